from datetime import date

import polars as pl
import pytest

from citedesk import Workspace
from tests.support.markets import full_market, load

SPLIT_DAY = date(2024, 5, 20)


def troubled_market():
    """Each of several stocks has one thing that the evidence treats specially."""
    tables = full_market()
    ticker, day, levels = pl.col("ticker"), pl.col("date"), pl.col("open", "high", "low", "close")
    halved = ticker.is_in(["BOLT", "CRUX"]) & (day >= SPLIT_DAY)  # only BOLT's split is recorded
    halted = (ticker == "DYNA") & day.is_between(date(2024, 6, 12), date(2024, 7, 10))
    delisted = (ticker == "KITE") & (day > date(2024, 5, 31))
    tables["prices"] = tables["prices"].with_columns(levels / pl.when(halved).then(2).otherwise(1))
    tables["prices"] = tables["prices"].remove(halted | delisted)
    amounts = pl.col("revenue", "operating_income", "net_income", "equity", "assets", "liabilities")
    tables["statements"] = (
        tables["statements"]
        .with_columns(amounts / pl.when(ticker == "EPIC").then(100_000).otherwise(1))
        .with_columns(
            net_income=pl.col("net_income") * pl.when(ticker == "FLUX").then(-1).otherwise(1),
            liabilities=pl.when(ticker == "GRID").then(1000).otherwise("liabilities"),
            debt=pl.when(ticker != "GRID").then(5 * 10**8),
            cash=2 * 10**8,
            gross_profit=pl.col("revenue") / 2,
            capex=10**7,
            depreciation=10**7,
            dividends_paid=10**7,
            buybacks=10**6,
            research_development=10**6,
            pretax_income=10**8,
            income_tax=2 * 10**7,
        )
    )
    tables["companies"] = tables["companies"].with_columns(
        sector=pl.when(ticker == "HALO").then(pl.lit("Banks"))
    )
    paid = [date(2023, 5, 10), date(2023, 11, 10), date(2024, 5, 10)]
    return tables | {
        "actions": pl.DataFrame({"ticker": "BOLT", "ex_date": paid, "dividend": 0.25}),
        "splits": f"ticker,ex_date,split\nBOLT,{SPLIT_DAY},2\n",
        "renames": "old_ticker,new_ticker,date\nJADE,AAAA,2024-06-03\n",
        "restated": "ticker,period_start,period_end,filed,revenue\nACME,2024-01-01,2024-03-31,2024-06-05,700000000\n",
        "copies": tables["news"]
        .head(1)
        .with_columns(id=pl.lit("copy"), published_at=pl.col("published_at").dt.offset_by("1h")),
    }


@pytest.fixture(scope="package")
def troubled(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("troubled"))
    load(workspace, troubled_market())
    return workspace
