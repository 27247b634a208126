import polars as pl
import pytest

from citedesk import Workspace
from tests.support.markets import sample
from tests.support.model_server import ModelServer

DAY = "2025-05-09"


@pytest.fixture(scope="package")
def sample_market(tmp_path_factory):
    return sample(tmp_path_factory.mktemp("conclusion"), companies=12, years=4, filings=1)


@pytest.fixture(scope="package")
def sample_analyses(sample_market):
    """The rule's analyses of a few made-up stocks."""
    prices = pl.read_parquet(sample_market.home / "sample" / "made-up-prices.parquet")
    tickers = prices.filter(pl.col("date").cast(pl.String) == DAY)["ticker"].sort()[:4]
    return [sample_market.analyze(ticker, DAY, model="rules", depth="full") for ticker in tickers]


@pytest.fixture(scope="package")
def by_rule(sample_analyses):
    """A profitable company with no one-offs, whose multiple has a past."""
    return next(
        analysis
        for analysis in sample_analyses
        if "pe_ratio_median" in analysis.evidence.facts and not analysis.evidence.flags
    )


@pytest.fixture(scope="package")
def by_model(sample_market, by_rule):
    with ModelServer() as server:
        return sample_market.analyze(by_rule.ticker, DAY, rounds=2, **server.full_options)


@pytest.fixture(scope="package")
def real(data, tmp_path_factory):
    """Apple has a one-off, Boeing losses, JPMorgan a missing quarter, and UnitedHealth a crisis."""
    workspace = Workspace(tmp_path_factory.mktemp("real"))
    filings = [*data.glob("filings/BA-*"), *data.glob("sec-edgar/*CIK0000320193*")]
    workspace.import_data(data / "dow-2025", data / "busy-news-2025", *filings)
    days = {"AAPL": "2025-05-09", "BA": "2025-07-31", "JPM": "2025-05-09", "UNH": "2025-05-16"}
    return {
        ticker: workspace.analyze(ticker, day, model="rules", depth="full") for ticker, day in days.items()
    }
