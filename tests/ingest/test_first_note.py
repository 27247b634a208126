"""`analyze --fetch` on an empty workspace brings all that the full note needs."""

import csv
import gzip
from datetime import date

import pytest

from citedesk import Workspace
from tests.support.filings import submission, submissions
from tests.support.markets import sessions
from tests.support.vendor_server import chart, hours_ago, yahoo_industry, yahoo_news

PEERS = {"NVDA": (1045810, 139), "GOOGL": (1652044, 194), "MRVL": (1835632, 113), "SNOW": (1640147, 162)}
"""These have recorded statements. Their prices, and their being in Apple's industry, are made up."""
RELEASE = (
    "<p>Exhibit 99.1</p><p>Apple reports fourth quarter results</p><p>CUPERTINO, CALIFORNIA — Apple today "
    "announced financial results for its fourth quarter. The Company posted quarterly revenue of $94.9 billion, "
    "up 6 percent year over year. A call will follow.</p>"
)


def made_up_chart(symbol, level, bars, last=None, split=None):
    return chart(symbol, [level * (1 + n % 9 / 200) for n in range(bars)], split, last)


@pytest.fixture
def apple(vendors, recorded, data):
    def filing(name):
        return gzip.decompress((data / f"filings/AAPL-{name}.html.gz").read_bytes())

    last = date(2024, 12, 31)
    lines = (data / "vendor-samples/yfinance/AAPL_price_first.csv").read_text().splitlines()
    closes = [float(row[1]) for row in csv.reader(lines[-1_270:])]
    weights = {"AAPL": 0.4, "TINY": 0.001, **dict.fromkeys(PEERS, 0.1)}
    vendors.routes |= {
        "/chart/AAPL": chart("AAPL", closes, (len(sessions("2020-08-31", last)), 4), last),
        "/chart/^GSPC": made_up_chart("^GSPC", 5_900, 1_270, last),
        "/": yahoo_news((hours_ago(n), f"Today {n}") for n in range(1, 40)),
        "/query": recorded("AAPL_news.json"),
        "/company-news": recorded("finnhub_news.json"),
        "/company_tickers.json": recorded("company_tickers.json"),
        "/submissions/CIK0000320193.json": recorded("submissions_CIK0000320193.json.gz"),
        "/companyfacts/CIK0000320193.json": recorded("companyfacts_CIK0000320193.json.gz"),
        "/aapl-20240928.htm": filing("10-K-2024-11-01"),
        "/aapl-20240629.htm": filing("10-Q-2024-08-02"),
        ".htm": b"<html><p>This report was not recorded.</p></html>",
        ".txt": submission(("EX-99.1", RELEASE)).encode(),
        ".xml": (data / "sec-edgar/374WaterForm4.xml").read_bytes(),
        **yahoo_industry("AAPL", "Consumer Electronics", weights),
    }
    for ticker, (cik, level) in PEERS.items():
        split = (len(sessions("2024-06-10", last)), 10) if ticker == "NVDA" else None
        vendors.routes |= {
            f"/chart/{ticker}": made_up_chart(ticker, level, 550, last, split),
            f"/submissions/CIK{cik:010}.json": submissions([], ticker=ticker, cik=cik),
            f"/companyfacts/CIK{cik:010}.json": recorded(f"companyfacts_CIK{cik:010}.json.gz"),
        }
    return vendors


def test_the_full_note_from_an_empty_workspace(keyed, apple, cli, monkeypatch):
    for name in ("FINNHUB", "FRED"):
        monkeypatch.delenv(f"{name}_API_KEY")
    apple.routes["/query"] = lambda query, news=apple.routes["/query"]: (
        news if "tickers" in query else {"feed": []}
    )
    done = cli("analyze", "AAPL", "--fetch", "--as-of", "2024-12-24", "--json")
    assert done.code == 0, done.err
    assert "Missing" not in done.err
    assert apple.refused == ["/streams/symbol/AAPL.json"]
    assert len([path for path, *_ in apple.requests if path != "/"]) < 60  # the rest are for Yahoo's cookie
    report = done.json["report"]
    assert all(ticker in report for ticker in PEERS)
    assert "Peers by industry: Consumer Electronics" in report
    assert not apple.asked("/chart/TINY")
    evidence = Workspace().evidence("AAPL", "2024-12-24")
    assert evidence.facts["own_past_months"].value >= 48
    assert evidence.facts["market_return_20d"].source == "^GSPC"
    assert 15 < evidence.facts["pe_ratio_low"].value < 25
    assert evidence.news
    assert any(passage.form == "10-K" for passage in evidence.passages)


@pytest.fixture
def acme(vendors):
    names = ("ACME", "BOLT", "COGS", "^GSPC")
    vendors.routes |= {f"/chart/{name}": made_up_chart(name, 20, 40) for name in names}
    vendors.routes |= {"/": yahoo_news([]), **yahoo_industry("ACME", "Tools", {"ACME": 0.5, "BOLT": 0.4})}
    return vendors


def test_named_peers_are_fetched_instead_and_a_missing_contact_is_explained(acme, cli):
    done = cli("analyze", "ACME", "--fetch", "--peers", "COGS")
    assert done.code == 0
    assert acme.asked("/chart/COGS")
    assert not acme.asked("/quoteSummary/ACME")
    assert "CITEDESK_SEC_CONTACT" in done.err
    assert "--contact" in done.err


def test_a_peer_that_fails_is_no_failed_fetch_and_progress_runs_once_to_the_end(acme):
    acme.routes |= yahoo_industry("ACME", "Tools", {"GONE": 0.4})
    shares = []
    result = Workspace().fetch("ACME", peer_count=4, on_progress=lambda _, share: shares.append(share))
    assert result.ok
    assert ("GONE", True) in [(item.ticker, item.optional) for item in result.missing]
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_peers_that_the_store_has_are_brought_up_to_date_without_a_search(acme):
    for _ in range(2):
        result = Workspace().fetch("ACME", peer_count=1, kinds="prices")
        assert result.sources["BOLT"] == {"prices": "yahoo"}
    assert len(acme.asked("/quoteSummary/ACME")) == 1
