"""A fetch copes with each rule that the real services enforce."""

import gzip
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

from citedesk import Workspace
from citedesk.ingest.vendors.client import Client, SourceError
from citedesk.market.schema import MACRO, NEWS
from tests.ingest.helpers import CONTACT, KEY, rows
from tests.support.markets import load, prices
from tests.support.vendor_server import Status, VendorServer, chart, hours_ago, yahoo_news

TICKERS = ["AAPL", "MSFT", "NVDA", "TSLA"]
FRED = {"api_key": KEY, "file_type": "json", "series_id": "GDP"}
SPAN = {"from": "2025-01-01", "to": "2025-01-02"}


@pytest.fixture
def apple(vendors, recorded):
    vendors.routes |= {
        "/company_tickers.json": recorded("company_tickers.json"),
        "/submissions/CIK0000320193.json": recorded("submissions_CIK0000320193.json.gz"),
        "/companyfacts/CIK0000320193.json": recorded("companyfacts_CIK0000320193.json.gz"),
    }
    return vendors


@pytest.mark.parametrize(
    ("path", "query", "allowed", "refusal"),
    [
        ("/submissions/CIK1.json", {}, 0, "403"),
        ("/v8/finance/chart/A", {}, 0, "429"),
        ("/streams/symbol/A.json", {}, 0, "403"),
        ("/r/stocks/search.json", {}, 0, "403"),
        ("/r/stocks/search.rss", {}, 1, "429"),
        ("/company-news", {"symbol": "A", **SPAN}, 0, "401"),
        ("/company-news", {"symbol": "RY.TO", "token": KEY, **SPAN}, 0, "403"),
        ("/query", {"function": "SPLITS", "apikey": KEY}, 25, "25 requests per day"),
        ("/query", {"function": "TIME_SERIES_DAILY", "outputsize": "full", "apikey": KEY}, 0, "premium"),
        ("/query", {"function": "NEWS_SENTIMENT", "tickers": "BRK.B", "apikey": KEY}, 0, "ticker format"),
        ("/series", FRED | {"api_key": "short"}, 0, "32 character"),
        ("/series", FRED | {"file_type": "xml"}, 0, "<?xml"),
    ],
)
def test_the_server_refuses_what_the_services_do(vendors, path, query, allowed, refusal):
    vendors.routes[""] = b"fine"
    with closing(Client(vendors.url, "", 1_000)) as client:
        client.tries = 1
        assert [client.get(path, **query) for _ in range(allowed)] == [b"fine"] * allowed
        try:
            said = client.get(path, **query).decode()
        except SourceError as error:
            said = error.message
    assert refusal in said


def test_the_secs_block_comes_with_speed_and_each_request_renews_it():
    server = VendorServer(speedup=1)
    server.shutdown()
    server.server_close()

    def ask():
        return server.rules.answer("/submissions/a", {}, {"User-Agent": CONTACT}, lambda: Status(200)).code

    assert [ask() for _ in range(11)] == [200] * 10 + [429]
    for seconds, code in ((400, 429), (400, 429), (601, 200)):
        server.rules.seconds_skipped += seconds
        assert ask() == code


def test_todays_stories_are_no_answer_for_a_past_date(keyed, vendors, recorded):
    vendors.routes["/"] = yahoo_news((hours_ago(n), f"Today {n}") for n in range(1, 40))
    vendors.routes["/query"] = recorded("AAPL_news.json")
    vendors.routes["/company-news"] = recorded("finnhub_news.json")
    result = keyed.fetch("AAPL", "2024-12-24", kinds="news")
    assert result.sources == {"AAPL": {"news": "alphavantage"}}
    assert len(rows(NEWS)) == 50
    assert "AAPL news: a free Finnhub key reaches back one year" in result.notes


def test_a_past_date_with_no_source_of_history_names_the_keys(vendors):
    vendors.routes["/"] = yahoo_news([(hours_ago(1), "Today")])
    result = Workspace().fetch("AAPL", "2024-12-24", kinds="news")
    assert [item.reason for item in result.missing] == ["needs FINNHUB_API_KEY or ALPHAVANTAGE_API_KEY"]
    assert rows(NEWS).is_empty()


def test_edgar_is_asked_for_nothing_filed_after_the_date(keyed, apple, recorded):
    apple.routes |= {".xml": b"<ownershipDocument/>", ".txt": b"<TYPE>EX-99.1<TEXT>Sales rose. More</TEXT>"}
    assert keyed.fetch("AAPL", "2022-06-01", kinds="releases,insiders").ok
    index = recorded("submissions_CIK0000320193.json.gz")["filings"]["recent"]
    filed = {
        key.replace("-", ""): day
        for key, day in zip(index["accessionNumber"], index["filingDate"], strict=True)
    }
    days = [filed[path.split("/")[-2]] for path, *_ in apple.requests if "Archives" in path]
    assert 2 <= len(days) <= 20
    assert max(days) <= "2022-06-01"


@pytest.mark.parametrize("page", [None, Status(403, "<html>Request Rate Threshold Exceeded</html>")])
def test_the_secs_block_is_met_once_and_left_alone_for_ten_minutes(keyed, apple, monkeypatch, page):
    tickers = apple.routes["/company_tickers.json"]
    if page:
        apple.routes["/company_tickers.json"] = page
    else:
        apple.rules.block_sec()
    for _ in range(2):
        result = Workspace().fetch(TICKERS, sources="edgar")
        assert not result.ok
        assert "left alone for 10 min" in result.missing[0].reason
        assert len(apple.requests) == 1
    apple.routes["/company_tickers.json"], apple.rules.seconds_skipped = tickers, 601
    later = datetime.now(UTC) + timedelta(seconds=601)
    monkeypatch.setattr("citedesk.ingest.fetching._now", lambda: later)
    assert Workspace().fetch("AAPL", kinds="insiders", start=later.date()).ok


def test_a_block_amid_the_documents_stops_every_thread(keyed, apple):
    apple.routes[".xml"] = apple.routes[".txt"] = apple.routes[".htm"] = Status(403, "<html>Blocked</html>")
    keyed.fetch("AAPL", "2025-08-08", kinds="filings,releases,insiders")
    assert len(apple.refused) == 1


def test_a_role_is_shown_a_releases_results_and_not_its_letterhead(keyed, apple, data):
    release = gzip.decompress((data / "filings/BKE-EX-99.1-2024-11-22.html.gz").read_bytes())
    apple.routes[".txt"] = b"<TYPE>EX-99.1<TEXT>" + release + b"</TEXT>"
    keyed.fetch("AAPL", "2024-11-04", kinds="releases,statements")
    load(keyed, {"prices": prices("AAPL", range(200, 240), "2024-11-04")})
    evidence = keyed.evidence("AAPL", "2024-11-04")
    assert "was $44.2 million" in evidence.news[0].lead
    assert "308" not in evidence.news[0].lead
    # The 10-K of three days before gives no fourth quarter. Apple's release put it at 0.97.
    eps = evidence.facts["eps_diluted"]
    assert (eps.value, eps.period_end) == (pytest.approx(0.97), date(2024, 9, 28))
    assert eps.source.endswith("less the quarters before")


def test_stocktwits_and_reddit_neither_fail_a_fetch_nor_hold_it_up(vendors, cli, monkeypatch):
    pauses = []
    monkeypatch.setattr(
        "citedesk.ingest.vendors.client._RateLimit.pause", lambda _, wait: pauses.append(wait)
    )
    vendors.routes |= {f"/chart/{name}": chart(name, [10.0] * 5) for name in (*TICKERS, "^GSPC")}
    vendors.routes |= {"/": yahoo_news([]), ".rss": b"<rss version='2.0'><channel/></rss>"}
    done = cli("fetch", *TICKERS, "--feed", vendors.url + "/r/stocks/search.rss?q={ticker}")
    assert done.code == 0
    assert "Going without: posts" in done.out
    assert sorted(path.split("/")[1] for path in vendors.refused) == ["r", "streams"]
    assert not any(pauses)
    assert cli("fetch", "AAPL", "--kinds", "posts").code == 1


def test_a_free_alpha_vantage_key_is_found_out_once_and_its_quota_ends_the_asking(keyed, vendors, recorded):
    bars = recorded("AAPL_prices.json")
    vendors.routes["/query"] = lambda query: (
        bars if query["function"] == "TIME_SERIES_DAILY" else {"data": []}
    )
    result = keyed.fetch([f"A{letter}" for letter in "ABCDEFGHIJKL"], sources="alphavantage", kinds="prices")
    assert [query.get("outputsize") for query in vendors.asked("/query")].count("full") == 1
    assert len(vendors.requests) == 26
    assert "25 requests per day" in result.missing[0].reason
    assert KEY not in result.model_dump_json()


def test_a_market_outside_finnhubs_plan_is_left_to_the_next_source(keyed, vendors):
    vendors.routes["/"] = yahoo_news([])
    assert keyed.fetch("RY.TO", kinds="news").ok
    assert vendors.refused == ["/company-news"]


def test_fred_is_not_asked_again_with_a_bad_key(keyed, vendors, monkeypatch):
    monkeypatch.setenv("FRED_API_KEY", "mistyped")
    result = Workspace().fetch(kinds="macro", series=[f"S{number}" for number in range(12)])
    assert "FRED_API_KEY" in result.missing[0].reason
    assert len(vendors.requests) <= 4


def test_fred_series_with_too_many_vintages_or_none(keyed, vendors):
    today = datetime.now(UTC).date()
    days = [str(today - timedelta(back)) for back in range(2_500, 0, -1)]

    def observations(query):
        row = {"date": days[0], "value": "1", "realtime_start": query.get("realtime_start", str(today))}
        return {"count": 1, "observations": [row]}

    vendors.routes |= {
        "/series": lambda query: {"seriess": [{"id": query["series_id"]}]},
        "/vintagedates": {"count": len(days), "vintage_dates": days},
        "/observations": observations,
    }
    result = keyed.fetch(kinds="macro", series="DGS10,SP500", start=days[0])
    assert result.ok
    assert "no vintages" in " ".join(result.notes)
    assert rows(MACRO, "SP500")["known_at"].dt.date().to_list() == [today]
    with closing(Client(vendors.url, "", 1_000)) as client, pytest.raises(SourceError, match="2000"):
        client.get("/series/observations", **FRED | {"series_id": "DGS10", "realtime_start": days[0]})
