import gzip
import json
import logging
from datetime import UTC, date, datetime, timedelta

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.market.schema import INSIDERS, MACRO, NEWS, POSTS, PRICES, STATEMENTS
from tests.support.markets import load, prices
from tests.support.vendor_server import Status, VendorServer, chart, in_turn

KEY = "sekret-0123456789"
CONTACT = "Ada Lovelace ada@example.org"


@pytest.fixture
def vendors(empty, monkeypatch, tmp_path):
    import yfinance

    yfinance.set_tz_cache_location(str(tmp_path))
    monkeypatch.setattr("citedesk.ingest.vendors.client.FIRST_WAIT", 0.001)
    server = VendorServer()
    empty.home.mkdir(exist_ok=True)
    (empty.home / "citedesk.toml").write_text(server.configuration())
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def keyed(vendors, monkeypatch):
    for name in ("ALPHAVANTAGE", "FINNHUB", "FRED"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    monkeypatch.setenv("CITEDESK_SEC_CONTACT", CONTACT)
    return Workspace()


@pytest.fixture
def recorded(data):
    def read(name):
        content = next(data.glob(f"**/{name}")).read_bytes()
        return json.loads(gzip.decompress(content) if name.endswith(".gz") else content)

    return read


def rows(table, company=None):
    return Workspace()._runtime.present().rows(table, company and [company])


def test_one_command_from_an_empty_workspace_to_a_report(vendors, cli):
    just_now = (datetime.now(UTC) + timedelta(hours=2)).isoformat()  # by a clock that runs fast
    asset = {
        "__typename": "Story",
        "id": "a",
        "title": "Acme wins",
        "contentAttributes": {"publishTime": just_now},
    }
    vendors.routes |= {
        "/chart/ACME": chart("ACME", [25.0] * 59 + [99.0], split=(10, 4)),
        "/chart/^GSPC": chart("^GSPC", [5000.0 + n for n in range(60)]),
        "/": {"data": {"lightyearList": {"main": {"edges": [{"node": {"asset": asset}}]}}}},
        "/ACME.json": Status(503),
    }
    assert "citedesk fetch ACME" in cli("analyze", "ACME").err
    done = cli("analyze", "ACME", "--fetch", "--json")
    assert (done.code, done.json["outcome"]) == (0, "published")
    assert "posts for ACME" in done.err
    assert "CITEDESK_SEC_CONTACT" in done.err
    evidence = Workspace().evidence("ACME")
    assert (evidence.name, evidence.price_basis, evidence.facts["market_return_20d"].source) == (
        "Acme Inc.",
        "traded",
        "^GSPC",
    )
    assert [story.headline for story in evidence.news] == ["Acme wins"]
    assert rows(PRICES, "ACME").select("close", "volume").row(0) == (100, 250)

    again = Workspace().fetch("ACME")
    assert not any(change.added for change in again.tables.values())
    starts = [int(query["period1"]) for query in vendors.asked("/chart/ACME") if "period1" in query]
    assert starts[-1] - starts[0] > 4 * 365 * 86_400


@pytest.mark.parametrize(("clock", "last_close"), [("19:00", 10), ("20:10", 10), ("20:30", 11)])
def test_an_unfinished_bar_is_never_stored(empty, monkeypatch, clock, last_close):
    monkeypatch.setattr(
        "citedesk.ingest.fetching._now", lambda: datetime.fromisoformat(f"2024-06-14T{clock}Z")
    )
    empty.home.mkdir()
    (empty.home / "mine.py").write_text(
        "from citedesk import Source\n"
        "class Mine(Source):\n"
        "    name, kinds = 'mine', ('prices', 'posts')\n"
        "    def fetch(self, wanted):\n"
        "        if wanted.kind == 'posts':\n"
        "            yield [{'id': 1, 'text': 'no date here'}]\n"
        "        else:\n"
        "            yield [{'date': '2024-06-13', 'close': 10}, {'date': '2024-06-14', 'close': 11}]\n"
    )
    assert empty.fetch("ACME", modules="mine.py", sources="mine").ok
    assert rows(PRICES, "ACME")["close"][-1] == last_close
    assert rows(POSTS)["known_at"].to_list() == [datetime.fromisoformat(f"2024-06-14T{clock}Z")]


def test_yahoo_recorded_in_pence(vendors, recorded):
    vendors.routes["/chart/OCDO.L"] = recorded("chart-OCDO.L-*")
    result = Workspace().fetch("OCDO.L", kinds="prices", start="2020-01-01")
    close = Workspace().evidence("OCDO.L", "2020-01-02").facts["close"]
    assert (close.value, close.unit, close.known_at.hour, close.known_at.minute) == (1259.5, "GBp", 16, 30)
    assert [(item.ticker, item.failed) for item in result.missing] == [("^FTSE", True)]


@pytest.mark.parametrize(
    "yahoo",
    [Status(429, "Too Many Requests"), {"chart": {"result": None, "error": {"description": "No data"}}}],
)
def test_prices_fall_back_to_the_next_source(keyed, vendors, recorded, yahoo):
    replies = {
        "TIME_SERIES_DAILY": in_turn(
            {"Information": "outputsize=full is a premium feature"},
            {"Note": "5 calls per minute"},
            recorded("AAPL_prices.json"),
        ),
        "SPLITS": lambda _: {"data": []},
        "DIVIDENDS": lambda _: {"data": [{"ex_dividend_date": "2024-11-08", "amount": "0.25"}]},
    }
    vendors.routes |= {"/chart/AAPL": yahoo, "/query": lambda query: replies[query["function"]](query)}
    result = keyed.fetch("AAPL", kinds="prices")
    assert (result.sources["AAPL"], result.tables["actions"].added) == ({"prices": "alphavantage"}, 1)
    assert keyed.evidence("AAPL", "2024-12-23").facts["close"].value == 255.27


def test_alpha_vantage_pages_and_reads_its_times_as_new_yorks(keyed, vendors, recorded, monkeypatch):
    monkeypatch.setattr("citedesk.ingest.vendors.alphavantage._PAGE", 30)
    feed = sorted(recorded("AAPL_news.json")["feed"], key=lambda item: item["time_published"], reverse=True)
    vendors.routes["/query"] = lambda q: {
        "feed": [i for i in feed if i["time_published"][:13] <= q.get("time_to", "9")][:30]
    }
    keyed.fetch("AAPL", sources="alphavantage", kinds="news")
    assert (len(rows(NEWS)), len(vendors.asked("/query"))) == (50, 2)
    assert rows(NEWS)["known_at"][-1] == datetime(2024, 12, 24, 1, 32, 22, tzinfo=UTC)


def test_finnhub_halves_a_window_that_comes_back_full(keyed, vendors, recorded):
    stories = recorded("finnhub_news.json")
    stories += [
        story | {"id": -story["id"], "datetime": story["datetime"] - 30 * 86_400} for story in stories
    ]

    def within(query):
        days = (str(datetime.fromtimestamp(story["datetime"], UTC).date()) for story in stories)
        return [s for s, day in zip(stories, days, strict=True) if query["from"] <= day <= query["to"]][:250]

    vendors.routes["/company-news"] = within
    assert (
        keyed.fetch("AAPL", sources="finnhub", kinds="news", start="2026-01-01").tables["news"].added == 498
    )


def test_stocktwits_pages_back_and_gives_each_account_its_age(keyed, vendors, recorded):
    first, second = recorded("AAPL_2020.json"), recorded("get_symbol_msgs.json")
    second["cursor"]["more"] = False
    vendors.routes["/AAPL.json"] = lambda query: second if query.get("max") == "189066312" else first
    keyed.fetch("AAPL", kinds="posts", start="2019-01-01")
    posts = rows(POSTS).filter(id="189068692")
    assert (rows(POSTS)["id"].n_unique(), posts["account_age_days"][0]) == (32, 1065)


def test_feeds_by_ticker_and_market_wide(keyed, vendors, data):
    entry = "<entry><id>t3_a</id><title>Loading up</title><link href='https://www.reddit.com/a'/>"
    entry += "<updated>2019-07-29T10:00:00Z</updated></entry>"
    vendors.routes |= {
        "/all": (data / "vendor-samples/rss/cnbc_finance.xml").read_bytes(),
        "/search.rss": f"<feed xmlns='http://www.w3.org/2005/Atom'>{entry}</feed>".encode(),
    }
    feeds = [f"{vendors.url}/{path}" for path in ("gone?key=private", "all", "search.rss?q={ticker}")]
    result = keyed.fetch("ACME", kinds="feeds", feeds=feeds)
    assert [(item.ticker, "private" in item.reason) for item in result.missing] == [("MARKET", False)]
    load(keyed, {"prices": prices("ACME", range(10, 40), "2019-07-29")})
    evidence = keyed.evidence("ACME", "2019-07-29")
    assert (evidence.market_news[0].ref, evidence.news, evidence.posts[0].text) == ("m1", [], "Loading up")
    assert "S&P 500 will fail" in " ".join(story.headline for story in evidence.market_news)


def test_fred_gives_gdp_as_it_was_known(keyed, vendors, recorded, monkeypatch):
    monkeypatch.setattr("citedesk.ingest.vendors.fred._MOST_VINTAGES", 25)
    releases = recorded("get_series_all_releases.json")["observations"]

    def observations(query):
        """As FRED does, it dates whatever is older from the window's first day."""
        first, last, offset = query["realtime_start"], query["realtime_end"], int(query["offset"])
        found = [
            row | {"realtime_start": max(row["realtime_start"], first)}
            for row in releases
            if row["realtime_start"] <= last
            and row["realtime_end"] >= first
            and row["date"] >= query["observation_start"]
        ]
        return {"count": len(found), "observations": found[offset : offset + 40]}

    vendors.routes |= {
        "/series": recorded("get_series_info.json"),
        "/vintagedates": recorded("get_series_vintagedates.json"),
        "/observations": observations,
    }
    assert keyed.fetch(kinds="macro", series="GDP", start="2019-01-01").ok
    quarter = [row for row in releases if row["date"] == "2020-04-01"]
    assert rows(MACRO).filter(period=date(2020, 4, 1))["value"].to_list() == [
        float(row["value"]) for row in quarter
    ]
    load(keyed, {"prices": prices("ACME", range(10, 60), "2020-08-28")})
    gdp = [
        keyed.evidence("ACME", day).facts["macro_gdp"] for day in ("2020-07-30", "2020-07-31", "2020-08-28")
    ]
    assert [fact.period for fact in gdp] == ["2020-01-01", "2020-04-01", "2020-04-01"]
    assert [(f.value, f.unit) for f in gdp[1:]] == [
        (pytest.approx(float(r["value"]) * 1e9), "USD") for r in quarter[:2]
    ]
    assert "$19.41 trillion" in keyed.analyze("ACME", "2020-07-31").report
    assert not keyed.fetch(kinds="macro", series="GDP").tables["macro"].added


def test_edgar(keyed, vendors, recorded, data):
    filer = recorded("submissions_CIK0000320193.json.gz")
    recent = filer["filings"]["recent"]
    filer["filings"] = {
        "recent": {name: column[:3] for name, column in recent.items()},
        "files": [
            {"name": "older.json", "filingTo": "2026-02-26"},
            {"name": "oldest.json", "filingTo": "2015-01-01"},
        ],
    }
    form = (data / "sec-edgar/374WaterForm4.xml").read_text()
    vendors.routes |= {
        "/company_tickers.json": recorded("company_tickers.json"),
        "/submissions/CIK0000320193.json": filer,
        "/older.json": {name: column[3:] for name, column in recent.items()},
        "/companyfacts/CIK0000320193.json": recorded("companyfacts_CIK0000320193.json.gz"),
        "000105923526000004/wk-form4_1772148856.xml": form.replace("0000933972", "0000320193").encode(),
        ".xml": form.encode(),
        ".txt": b"<TYPE>8-K<TEXT>x</TEXT><TYPE>EX-99.1<TEXT>Revenue was <b>$143.8</b>&#160;billion. More</TEXT>",
    }
    result = keyed.fetch("AAPL", sources="edgar", start="2026-01-01")
    assert result.ok
    assert {headers["User-Agent"] for *_, headers in vendors.requests} == {CONTACT}
    assert rows(NEWS).select("known_at", "body").rows() == [
        (datetime(2026, 1, 29, 21, 30, 33, tzinfo=UTC), "Revenue was $143.8 billion")
    ]
    assert rows(INSIDERS).select("known_at", "assumed").rows() == [
        (datetime(2026, 2, 26, 23, 34, 19, tzinfo=UTC), False)
    ]
    revenue = rows(STATEMENTS).filter(metric="revenue").row(-1, named=True)
    assert (revenue["value"], revenue["known_at"].date(), revenue["day"]) == (
        143_756e6,
        date(2026, 1, 30),
        None,
    )


SOURCES = {
    "finnhub": ("news", "/company-news", [], {"error": f"Invalid key {KEY}"}),
    "alphavantage": ("news", "/query", {"feed": []}, {"Information": f"{KEY} has 25 requests per day"}),
    "stocktwits": ("posts", "/ACME.json", {"cursor": {}, "messages": []}, {"errors": [{"message": "No"}]}),
    "edgar": ("statements", "/company_tickers.json", {}, b"<html>Undeclared Automated Tool</html>"),
    "fred": ("macro", "", {"seriess": [{"id": "GDP"}], "vintage_dates": []}, {"error_message": KEY}),
    "feeds": ("feeds", "/feed", b"<rss version='2.0'><channel/></rss>", b"<html>Blocked</html>"),
    "yahoo": ("news", "", {"data": {}}, b"Will be right back"),
}


@pytest.mark.parametrize("name", SOURCES)
def test_empty_throttled_and_broken_replies(keyed, vendors, caplog, name):
    kind, path, nothing, error = SOURCES[name]
    caplog.set_level(logging.INFO)

    def fetch(reply):
        vendors.routes[path] = reply
        return keyed.fetch("ACME", sources=name, kinds=kind, series="GDP", feeds=f"{vendors.url}/feed")

    assert (fetch(nothing).ok, fetch(nothing).tables) == (True, {})
    # EDGAR's block lasts longer for being asked again.
    assert fetch(in_turn(Status(429, retry_after="0"), nothing)).ok == (name != "edgar")
    for reply in (error, Status(429), Status(500), Status(403, KEY), b"{not json", {"surprise": None}):
        result = fetch(reply)
        assert not result.ok or (name, reply) in [
            ("yahoo", {"surprise": None}),
            ("yahoo", Status(403, KEY)),
        ], reply
        assert KEY not in result.model_dump_json() + caplog.text


def test_a_watchlist_and_a_contact_that_is_asked_for_once(vendors, cli, tmp_path):
    (tmp_path / "list.txt").write_text("# mine\nacme, $BOLT\n")
    vendors.routes["/company_tickers.json"] = {}
    assert cli("fetch", "--watchlist", "list.txt", "--contact", "Ada\nX: y a@b.org").code == 2
    unknown = cli("fetch", "--watchlist", "list.txt", "--kinds", "statements", "--contact", CONTACT)
    assert "no chosen source has for BOLT" in unknown.out
    again = cli("fetch", "list.txt", "--kinds", "statements", "--json").json["missing"]
    assert [item["reason"] for item in again] == [
        f"no chosen source has for {name}" for name in ("ACME", "BOLT")
    ]
    with pytest.raises(CitedeskError, match="no source 'yahooo'"):
        Workspace().fetch("ACME", sources="yahooo")


def test_a_page_that_was_lost_is_asked_for_again(keyed, vendors, recorded, monkeypatch):
    monkeypatch.setattr("citedesk.ingest.vendors.alphavantage._PAGE", 30)
    feed = sorted(recorded("AAPL_news.json")["feed"], key=lambda item: item["time_published"], reverse=True)

    def page(q):
        return {"feed": [i for i in feed if q["time_from"] <= i["time_published"][:13] <= q["time_to"]][:30]}

    asked = {"sources": "alphavantage", "kinds": "news", "start": "2024-01-01"}
    vendors.routes["/query"] = in_turn({"feed": feed[:30]}, {"Information": "25 requests per day"})
    assert not keyed.fetch("AAPL", **asked).ok
    vendors.routes["/query"] = page
    assert (keyed.fetch("AAPL", **asked).ok, len(rows(NEWS))) == (True, 50)
    keyed.fetch("AAPL", **asked)
    assert vendors.asked("/query")[-1]["time_from"] == "20241223T0000"


def test_a_past_date_asks_for_its_own_month(keyed, vendors):
    vendors.routes["/company-news"] = []
    keyed.fetch("ACME", "2020-03-02", sources="finnhub", kinds="news")
    assert [(q["from"], q["to"]) for q in vendors.asked("/company-news")] == [("2020-02-01", "2020-03-03")]


def test_one_tickers_failure_does_not_turn_a_source_off(keyed, vendors):
    vendors.routes["/company-news"] = lambda query: Status(500) if query["symbol"] == "AA" else []
    result = keyed.fetch(["AA", *(f"B{letter}" for letter in "ABCDEFGHIJ")], sources="finnhub", kinds="news")
    assert [item.ticker for item in result.missing] == ["AA"]


def test_a_market_with_no_known_calendar_is_refused(keyed):
    with pytest.raises(CitedeskError, match="companies table"):
        keyed.fetch("ABC.QQ")
