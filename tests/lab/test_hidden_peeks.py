"""Peeks that a mean IC hides are flagged, and honest signals that resemble them are not."""

import numpy as np
import pandas as pd
import pytest

from citedesk.lab.leaks import OwnInputs, check_inputs
from citedesk.settings.backtest import BacktestOptions
from tests.support.factor_markets import (
    blurred,
    factor_returns,
    future_return,
    judged,
    panel_of,
    past_return,
    workspace_of,
)

STOCKS = 60


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    return panel_of(workspace_of(tmp_path_factory.mktemp("peeks"), factor_returns(1, stocks=STOCKS)))


def from_closes(panel, make):
    return make(pd.DataFrame(panel.grid.value)).to_numpy()[panel.rows]


def flagged(panel, signal):
    checks = check_inputs(OwnInputs({"mine": signal}), panel, BacktestOptions())
    return {check.measure: check for check in checks if check.flagged}


def test_a_peek_with_the_wrong_sign_is_no_edge_once_a_fit_turns_it_round(panel):
    judgement = judged(panel, signal=-future_return(panel, 3), fit=True)
    assert judgement.performance.sharpe_net > 4
    assert (judgement.verdict.finding, judgement.verdict.likely_leak) == ("no_edge", True)
    assert "traded in reverse" in judgement.verdict.text


@pytest.mark.parametrize(
    ("measure", "make", "words"),
    [
        ("change", lambda c: c.shift(-5) / c.shift(250), "change IC"),
        ("change_first_session", lambda c: c.shift(-1) / c.shift(120), "first-session change IC"),
        ("centring", lambda c: (c.mean() - c) / c.std(), "expanding window"),
        ("centring", lambda c: -c.rank(pct=True), "expanding window"),
        ("anchor", lambda c: (c.max() - c) / (c.max() - c.min()), "come from later"),
        ("anchor", lambda c: c.iloc[-1] / c, "come from later"),
    ],
)
def test_common_slips_with_a_table_of_closes_are_flagged(panel, measure, make, words):
    signal = from_closes(panel, make)
    assert measure in flagged(panel, signal)
    assert words in judged(panel, signal=signal).verdict.text


def test_weights_are_checked_as_signals_are(panel):
    weights = from_closes(panel, lambda c: (c.mean() - c) / c.std()) / STOCKS
    assert "centring score" in judged(panel, weights=weights).verdict.text


def test_a_peek_at_one_stock_or_on_some_dates_is_named(panel):
    future = future_return(panel, 5)
    peek, one_stock = blurred(future, 1), blurred(future, 0)
    some_dates = one_stock.copy()
    one_stock[:, 2], some_dates[100:113] = peek[:, 2], peek[100:113]
    assert flagged(panel, one_stock)["best_stock"].where == "SAC"
    assert flagged(panel, some_dates)["best_stretch"].where == panel.days[100].isoformat()


def test_timing_the_market_by_its_next_session_is_flagged(panel):
    rises = future_return(panel, 1).mean(axis=1, keepdims=True) > 0
    checks = judged(panel, weights=np.repeat(rises / STOCKS, STOCKS, axis=1)).leak_checks
    assert "timing_first_session" in [check.measure for check in checks if check.flagged]


@pytest.mark.parametrize(
    "make",
    [
        lambda c: c,
        lambda c: c / c.iloc[0],
        lambda c: (c - c.expanding(5).mean()) / c.expanding(5).std(),
        lambda c: c.shift(21) / c.shift(252),
        lambda c: (c / c.shift(60)).diff(60),
        lambda c: c * 0 + 1,
        lambda c: c * np.nan,
        # This turns once, halfway, from the high betas to the low.
        lambda c: pd.DataFrame(np.outer(np.sign(len(c) / 2 - c.index), np.linspace(-1, 1, STOCKS))),
    ],
)
def test_signals_of_the_past_alone_pass(panel, make):
    assert not flagged(panel, from_closes(panel, make))


def test_a_strong_signal_passes_with_either_sign_and_so_does_a_harmless_z_score(panel):
    strong, week = blurred(future_return(panel, 5), 0.1), past_return(panel, 5)
    assert not flagged(panel, strong)
    assert not flagged(panel, -strong)
    assert not flagged(panel, week - np.nanmean(week[:-1], axis=0))
