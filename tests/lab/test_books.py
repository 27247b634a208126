"""Positions, returns and costs agree with figures worked out by hand."""

import numpy as np
import polars as pl
import pytest

from citedesk.lab.books import fifths, hold_on
from citedesk.settings.backtest import BacktestOptions
from tests.lab.helpers import QUICK
from tests.support.markets import DAY, load, prices


def own(result, column):
    return result.returns().filter(strategy="custom")[column].to_list()


def three_weeks(ticker, levels):
    """Closes on three Fridays, and opens on the two Mondays between."""
    days = ["2024-05-31", "2024-06-03", "2024-06-07", "2024-06-10", DAY]
    return pl.DataFrame({"date": days, "ticker": ticker, "open": levels}).with_columns(close="open")


def test_returns_turnover_and_costs_by_hand(empty):
    load(
        empty,
        {"prices": pl.concat([three_weeks("UP", [100, 105, 110, 126, 132]), three_weeks("FLAT", [50] * 5)])},
    )
    weights = {"date": ["2024-05-31"] * 2, "ticker": ["UP", "FLAT"], "weight": [0.5, -0.5]}
    at_close = empty.backtest(weights=weights, fill="close", borrow_pct=5.2, **QUICK)
    drifted = abs(0.5 - 0.55 / 1.05) + abs(-0.5 + 0.5 / 1.05)
    assert own(at_close, "gross") == pytest.approx([0.05, 0.1])
    assert own(at_close, "turnover") == pytest.approx([1, drifted])
    assert own(at_close, "net") == pytest.approx([0.05 - 0.001 - 0.0005, 0.1 - 0.001 * drifted - 0.0005])
    assert own(empty.backtest(weights=weights, **QUICK), "gross") == pytest.approx(
        [0.1, 0.5 * (132 / 126 - 1)]
    )
    assert own(empty.backtest(weights=weights, drift=False, **QUICK), "turnover") == [1, 0]
    even = empty.backtest(weights=weights, fill="close", borrow_pct=5.2, cost_bp=1000, **QUICK).strategies[
        "custom"
    ]
    assert even.net_pct == pytest.approx((even.break_even_bp - 1000) / 1e4 * even.turnover * 5200)


def test_splits_are_no_loss_and_dividends_count(empty):
    actions = "ticker,ex_date,split,dividend\nACME,2024-06-03,2,\nACME,2024-06-10,,1\n"
    load(empty, {"prices": three_weeks("ACME", [100, 50, 50, 50, 50]), "actions": actions})
    assert empty.backtest(fill="close", **QUICK).returns().filter(strategy="market")[
        "gross"
    ].to_list() == pytest.approx([0, 0.02])


def test_a_delisted_stock_exits_at_its_last_price_and_the_end_of_the_data_is_no_delisting(empty):
    load(
        empty,
        {"prices": pl.concat([prices("STAY", [10] * 60), prices("GONE", [10] * 34 + [4], "2024-05-08")])},
    )
    result = empty.backtest(fill="close", **QUICK)
    assert result.stocks == 2
    assert result.delisted == 1
    assert result.returns().filter(strategy="market")["gross"].sum() == pytest.approx(-0.3)
    held = (
        result.weights()
        .filter(strategy="market")
        .group_by("ticker")
        .agg(pl.col("date").max().cast(pl.String))
    )
    assert dict(held.rows()) == {"GONE": "2024-05-10", "STAY": DAY}


def test_turnover_controls():
    enter, stay = (np.array([row], dtype=np.int8).T for row in ([1, 0, 0, -1, 0, 0], [1, 1, 0, -1, 0, 0]))
    live = np.ones(enter.shape, dtype=bool)
    assert hold_on(enter, stay, live, BacktestOptions(exit_threshold=0.2)).ravel().tolist() == [
        1,
        1,
        0,
        -1,
        0,
        0,
    ]
    assert hold_on(enter, enter, live, BacktestOptions(min_hold=4)).ravel().tolist() == [1, 1, 1, 1, 0, 0]


def test_fifths_leave_out_stocks_without_data():
    values = np.array([[0, 5, 1, 2, 3, 4, 0, 0, 0, 0.0]])
    assert fifths(values, values > 0).tolist() == [[0, 1, -1, 0, 0, 0, 0, 0, 0, 0]]


def test_long_only_is_fully_invested_and_never_short(small):
    weights = small.backtest(long_only=True, **QUICK).weights()
    assert weights["weight"].min() > 0
    assert weights.group_by("date", "strategy").agg(pl.col("weight").sum())[
        "weight"
    ].to_list() == pytest.approx([1] * weights.n_unique(["date", "strategy"]))


def test_controls_cut_turnover_for_the_rule_and_the_desk(small):
    free, held = (
        small.backtest(**QUICK, **options).strategies
        for options in ({}, {"exit_threshold": 0.1, "min_hold": 3})
    )
    assert all(held[name].turnover < free[name].turnover / 1.5 for name in ("rule", "desk"))


@pytest.mark.parametrize("fill", ["close", "next_open"])
def test_a_halt_does_not_erase_its_loss(empty, fill):
    load(empty, {"prices": pl.concat([prices("ACME", [100] * 30, "2024-03-15"), prices("ACME", [10] * 20)])})
    assert empty.backtest(fill=fill, **QUICK).returns().filter(strategy="market")[
        "gross"
    ].sum() == pytest.approx(-0.9)
