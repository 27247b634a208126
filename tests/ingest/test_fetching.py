"""A fetch asks for what is missing, and falls back from one source to the next."""

from datetime import UTC, datetime, timedelta

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.market.schema import NEWS, POSTS, PRICES
from tests.ingest.helpers import CONTACT, rows
from tests.support.vendor_server import Status, chart, in_turn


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
    assert done.code == 0
    assert done.json["outcome"] == "published"
    assert "posts for ACME" in done.err
    assert "CITEDESK_SEC_CONTACT" in done.err
    evidence = Workspace().evidence("ACME")
    assert evidence.name == "Acme Inc."
    assert evidence.price_basis == "traded"
    assert evidence.facts["market_return_20d"].source == "^GSPC"
    assert [story.headline for story in evidence.news] == ["Acme wins"]
    assert rows(PRICES, "ACME").select("close", "volume").row(0) == (100, 250)

    again = Workspace().fetch("ACME")
    assert again.tables["prices"].unchanged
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


@pytest.mark.parametrize(
    "yahoo",
    [Status(429, "Too Many Requests"), {"chart": {"result": None, "error": {"description": "No data"}}}],
)
def test_prices_fall_back_to_the_next_source(keyed, vendors, recorded, yahoo):
    replies = {
        "TIME_SERIES_DAILY": in_turn(
            {"Note": "5 calls per minute"},
            recorded("AAPL_prices.json"),
        ),
        "SPLITS": lambda _: {"data": []},
        "DIVIDENDS": lambda _: {"data": [{"ex_dividend_date": "2024-11-08", "amount": "0.25"}]},
    }
    vendors.routes |= {"/chart/AAPL": yahoo, "/query": lambda query: replies[query["function"]](query)}
    result = keyed.fetch("AAPL", kinds="prices")
    assert result.sources["AAPL"] == {"prices": "alphavantage"}
    assert result.tables["actions"].added == 1
    assert keyed.evidence("AAPL", "2024-12-23").facts["close"].value == 255.27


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
    assert keyed.fetch("AAPL", **asked).ok
    assert len(rows(NEWS)) == 50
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
