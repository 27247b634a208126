"""Each live source is tested against recorded, empty and broken replies."""

import json
import logging
from datetime import UTC, date, datetime

import pytest

from citedesk import Workspace
from citedesk.market.schema import INSIDERS, MACRO, NEWS, POSTS, STATEMENTS
from tests.ingest.helpers import CONTACT, KEY, rows
from tests.support.markets import load, prices
from tests.support.vendor_server import Status, in_turn


def test_yahoo_recorded_in_pence(vendors, recorded):
    vendors.routes["/chart/OCDO.L"] = recorded("chart-OCDO.L-*")
    result = Workspace().fetch("OCDO.L", kinds="prices", start="2020-01-01")
    close = Workspace().evidence("OCDO.L", "2020-01-02").facts["close"]
    assert close.value == 1259.5
    assert close.unit == "GBp"
    assert close.known_at.hour == 16
    assert close.known_at.minute == 30
    assert [(item.ticker, item.failed) for item in result.missing] == [("^FTSE", True)]


def test_alpha_vantage_pages_and_reads_its_times_as_new_yorks(keyed, vendors, recorded, monkeypatch):
    monkeypatch.setattr("citedesk.ingest.vendors.alphavantage._PAGE", 30)
    feed = sorted(recorded("AAPL_news.json")["feed"], key=lambda item: item["time_published"], reverse=True)
    vendors.routes["/query"] = lambda q: {
        "feed": [i for i in feed if i["time_published"][:13] <= q.get("time_to", "9")][:30]
    }
    keyed.fetch("AAPL", sources="alphavantage", kinds="news", start="2024-12-01")
    assert len(rows(NEWS)) == 50
    assert len(vendors.asked("/query")) == 2
    assert rows(NEWS)["known_at"][-1] == datetime(2024, 12, 24, 1, 32, 22, tzinfo=UTC)


def test_finnhub_halves_a_window_that_comes_back_full(keyed, vendors, recorded):
    stories = recorded("finnhub_news.json")
    stories += [
        story | {"id": -story["id"], "datetime": story["datetime"] - 30 * 86_400} for story in stories
    ]

    def within(query):
        days = (str(datetime.fromtimestamp(story["datetime"], UTC).date()) for story in stories)
        return [s for s, day in zip(stories, days, strict=True) if query["from"] <= day <= query["to"]][:250]

    vendors.routes["/company-news"], vendors.rules.today = within, date(2026, 4, 16)
    assert (
        keyed.fetch("AAPL", sources="finnhub", kinds="news", start="2026-01-01").tables["news"].added == 498
    )


def test_stocktwits_pages_back_and_gives_each_account_its_age(keyed, vendors, recorded):
    first, second = recorded("AAPL_2020.json"), recorded("get_symbol_msgs.json")
    second["cursor"]["more"] = False
    vendors.rules.lifted.add("stocktwits_wants_a_browser")
    vendors.routes["/AAPL.json"] = lambda query: second if query.get("max") == "189066312" else first
    keyed.fetch("AAPL", kinds="posts", start="2019-01-01")
    posts = rows(POSTS).filter(id="189068692")
    assert rows(POSTS)["id"].n_unique() == 32
    assert posts["account_age_days"][0] == 1065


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
    assert evidence.market_news[0].ref == "m1"
    assert evidence.news == []
    assert evidence.posts[0].text == "Loading up"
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
    assert "$19.41 trillion" in keyed.analyze("ACME", "2020-07-31", depth="quick").report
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
    assert revenue["value"] == 143_756e6
    assert revenue["known_at"].date() == date(2026, 1, 30)
    assert revenue["day"] is None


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
    vendors.rules.lifted.add("stocktwits_wants_a_browser")

    def fetch(reply):
        vendors.rules.forget()
        (keyed.home / "store" / "blocked.json").unlink(missing_ok=True)
        vendors.routes[path] = reply
        return keyed.fetch("ACME", sources=name, kinds=kind, series="GDP", feeds=f"{vendors.url}/feed")

    assert fetch(nothing).ok
    assert fetch(nothing).tables == {}
    # EDGAR's block lasts longer for being asked again.
    assert fetch(in_turn(Status(429, retry_after="0"), nothing)).ok == (name != "edgar")
    forbidden = Status(403, json.dumps({"error": {"code": "Forbidden", "description": KEY}}))
    broken = (b"{not json", {"surprise": None})
    for reply in (error, Status(429), Status(500), Status(500, "{}"), Status(403, KEY), forbidden, *broken):
        result = fetch(reply)
        assert not result.ok, reply
        assert KEY not in result.model_dump_json() + caplog.text


@pytest.mark.parametrize(("ticker", "kind"), [("DENY", "prices"), ("SHUT", "news")])
def test_a_refusal_from_yahoo_is_not_taken_for_no_data(vendors, ticker, kind):
    vendors.routes[""] = Status(
        403, json.dumps({"finance": {"result": None, "error": {"code": "Forbidden"}}})
    )
    result = Workspace().fetch(ticker, sources="yahoo", kinds=kind)
    assert vendors.requests
    assert ticker in [item.ticker for item in result.missing if item.failed]
