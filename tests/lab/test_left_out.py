"""Funds are not ranked among stocks, and a backtest names whatever it leaves out."""

import numpy as np
import polars as pl
import pytest

from citedesk.market.funds import looks_like_fund
from tests.support.markets import DAY, load, prices


def bars(*tickers):
    random = np.random.default_rng(0)
    return pl.concat(prices(ticker, 50 + random.random(40)) for ticker in tickers)


@pytest.mark.parametrize(
    "name",
    [
        "SPDR S&P 500 ETF Trust",
        "Invesco QQQ Trust, Series 1",
        "Vanguard Total Stock Market Index Fund",
        "Sprott Physical Gold Trust",
        "GRAYSCALE BITCOIN MINI TRUST",
        "United States Oil Fund, LP",
        "Amundi MSCI World UCITS",
        "华夏沪深300ETF",
    ],
)
def test_a_funds_name(name):
    assert looks_like_fund([], name)


@pytest.mark.parametrize(
    "name",
    [
        "Northern Trust Corporation",
        "Digital Realty Trust, Inc.",
        "Federal Realty Investment Trust",
        "Washington Trust Bancorp",
        "NETFLIX INC",
        "Invesco Ltd.",
        "Jupiter Fund Management plc",
        "Funding Circle Holdings",
        "Royal Gold, Inc.",
    ],
)
def test_a_companys_name(name):
    assert not looks_like_fund([], name)


def test_funds_stay_out_of_the_default_universe_unless_typed_as_stocks(empty):
    companies = "ticker,name,type\nNAMED,Acme Index Fund,\nTYPED,Bolt,etf\nGLD,Gold Fund,stock\n"
    load(empty, {"prices": bars("ACME", "SPY", "NAMED", "TYPED", "GLD"), "companies": companies})
    assert empty.evidence("ACME", DAY).universe == ["ACME", "GLD"]
    assert empty.evidence("SPY", DAY).universe == ["ACME", "GLD"]
    assert empty.evidence("ACME", DAY, universe="ACME,SPY").universe == ["ACME", "SPY"]
    assert "funds (2): NAMED,SPY." in empty.backtest(runs=1).verdict.warnings[0]


def test_funds_alone_are_tested_among_themselves(empty):
    load(empty, {"prices": bars("SPY", "QQQ")})
    result = empty.backtest(runs=1)
    assert result.stocks == 2
    assert len(result.verdict.warnings) == 1


def test_stocks_on_another_exchange_are_named_with_how_to_test_them(empty):
    load(empty, {"prices": bars("ACME", "BOLT", "CRUX", "KILN.L", "LOOM.L")})
    result = empty.backtest(runs=1)
    assert result.stocks == 3
    assert "(2): KILN.L,LOOM.L." in result.verdict.warnings[0]
    assert "citedesk fetch GBPUSD=X" in result.verdict.warnings[0]
    london = empty.backtest(runs=1, universe="KILN.L,LOOM.L")
    assert london.stocks == 2
    assert len(london.verdict.warnings) == 1


def test_a_second_currency_on_one_exchange_is_named(empty):
    load(
        empty,
        {
            "prices": bars("KILN.L", "LOOM.L", "MILL.L"),
            "companies": "ticker,name,currency\nMILL.L,Mill,USD\n",
        },
    )
    assert "not converted (1): MILL.L." in empty.backtest(runs=1).verdict.warnings[0]
