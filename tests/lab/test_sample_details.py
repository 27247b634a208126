"""The sample's detailed statements add up, its filings agree with them, and its prices and stories stay put."""

import hashlib

import polars as pl
import pytest

from citedesk import CitedeskError, Workspace, write_sample

RELEASED = {
    "companies": (3, "28069397de6e"),
    "symbols": (3, "1403ad0ee648"),
    "prices": (7, "ba3bc060068d"),
    "actions": (4, "118c3380cfba"),
    "statements": (13, "b36b30b6b8af"),
    "news": (12, "ffc9f188e6e5"),
    "posts": (5, "4c2f939b9b71"),
}
"""These are each table's count of columns and their digest, from before the sample had any details."""
PERIOD = ["ticker", "period_end"]
col = pl.col


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    write_sample(folder, companies=40, years=3, filings=2)
    return folder


@pytest.fixture(scope="module")
def tables(folder):
    return {path.stem.removeprefix("made-up-"): pl.read_parquet(path) for path in folder.glob("*.parquet")}


@pytest.fixture(scope="module")
def market(folder, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("home"))
    assert not workspace.import_data(folder).skipped
    return workspace


@pytest.mark.parametrize("name", RELEASED)
def test_a_seed_still_gives_the_same_prices_stories_and_main_figures(tables, name):
    columns, digest = RELEASED[name]
    text = tables[name][:, :columns].write_csv(float_precision=4)
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == digest


@pytest.mark.parametrize(
    ("name", "items"), [("segments", ["revenue", "operating_income"]), ("products", ["revenue"])]
)
def test_the_parts_add_up_to_the_company(tables, name, items):
    totals = tables[name].group_by(PERIOD).agg(pl.sum(*items))
    assert len(totals) > 400
    assert totals.join(tables["statements"], on=[*PERIOD, *items], how="anti").is_empty()


def test_income_and_cash_add_up(tables):
    quarters = tables["statements"].drop_nulls("cash")
    assert (quarters["pretax_income"] - quarters["income_tax"] == quarters["net_income"]).all()
    assert (
        quarters["gross_profit"] > quarters["operating_income"] + quarters["impairment"].fill_null(0)
    ).all()
    assert (quarters["debt"] < quarters["liabilities"]).all()
    net_cash = col("cash") + col("short_term_investments") - col("debt")
    kept = col("operating_cash_flow") - col("capex") - col("buybacks") - col("dividends_paid")
    at_its_limit = col("debt") > 0.85 * col("liabilities")
    unexplained = quarters.select(pl.when(~at_its_limit).then(net_cash.diff().over("ticker") - kept))
    assert unexplained.to_series().count() > 900
    assert unexplained.to_series().abs().max() == 0


def test_dividends_paid_are_those_that_the_prices_show(tables):
    dividends = tables["actions"].drop_nulls("dividend")
    paid = dividends.group_by("ticker", period_end=_quarter_end("ex_date")).agg(pl.sum("dividend"))
    both = paid.join(tables["statements"], on=PERIOD).join(
        tables["actions"].drop_nulls("split"), on="ticker", how="anti"
    )
    assert len(both) > 150
    assert (both["dividend"] * both["shares_diluted"] - both["dividends_paid"]).abs().max() <= 50_000


def _quarter_end(column):
    return col(column).dt.truncate("1q").dt.offset_by("3mo").dt.offset_by("-1d")


def test_a_company_with_filings_has_all_that_a_note_needs(market, tables):
    evidence = market.evidence(tables["companies"]["ticker"][0], "2025-06-02")
    assert not [gap for gap in evidence.gaps if gap.topic == "fundamental"]
    assert {"quarters", "years", "by_segment", "by_product", "valuation", "peers"} <= {
        exhibit.id for exhibit in evidence.exhibits
    }
    assert {"business", "results", "outlook", "new_risk"} <= {passage.topic for passage in evidence.passages}
    assert {"new", "dropped"} <= {change.change for change in evidence.risk_changes.changes}


def test_a_filing_agrees_with_the_statements_and_is_known_from_their_date(market, tables):
    ticker = tables["companies"]["ticker"][0]
    quarter = tables["statements"].filter(ticker=ticker).row(-1, named=True)
    revenue = f"${quarter['revenue'] / 1e6:,.1f} million"

    def is_told(as_of):
        return any(revenue in passage.text for passage in market.evidence(ticker, as_of).passages)

    assert not is_told(quarter["filed"])
    assert is_told("2025-12-31")


def test_every_filing_says_that_it_is_made_up(folder):
    filings = list(folder.glob("filings/*.md"))
    assert len(filings) == 18
    assert all("This document is made up" in path.read_text(encoding="utf-8") for path in filings)


def test_there_cannot_be_filings_for_more_companies_than_there_are(tmp_path):
    with pytest.raises(CitedeskError, match="filings must be from 0 to 2"):
        write_sample(tmp_path, companies=2, filings=3)
