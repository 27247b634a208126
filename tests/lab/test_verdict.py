"""The verdict tests what is left after beta, flags what is too good to be true, and agrees with its tables."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from citedesk.lab.backtest import Experiment
from citedesk.lab.books import signal_sides
from citedesk.lab.regression import regress
from citedesk.lab.reporting import report_on
from citedesk.lab.verdict import _wait
from citedesk.present.backtest.tables import backtest_tables
from citedesk.records.lab import Backtest
from citedesk.risk.engine import book
from citedesk.settings.backtest import BacktestOptions
from tests.support.factor_markets import (
    DAYS,
    blurred,
    factor_returns,
    future_return,
    highest_betas,
    judged,
    panel_of,
    past_return,
    workspace_of,
)

QUICK = {"runs": 1, "rounds": 1}


@pytest.fixture(scope="module")
def boom(tmp_path_factory):
    return workspace_of(tmp_path_factory.mktemp("boom"), factor_returns(0))


@pytest.fixture(scope="module")
def panel(boom):
    return panel_of(boom)


def reported(panel, signal=None, weights=None, **options):
    return report_on(
        Experiment(panel, BacktestOptions(**QUICK | options), signal=signal, weights=weights), "run", []
    )


def test_the_alphas_error_counts_the_betas_and_grows_with_autocorrelation():
    random = np.random.default_rng(0)
    market, noise = random.normal(0.02, 0.01, 400), random.normal(0, 0.01, 409)
    fit = regress(0.001 + 1.5 * market + noise[:400], market)
    assert [fit.slopes[0], fit.alpha] == pytest.approx(
        np.polyfit(market, 0.001 + 1.5 * market + noise[:400], 1)
    )
    assert fit.alpha_error == pytest.approx(0.01 / 20 * np.sqrt(1 + 2**2), rel=0.2)
    smoothed = np.convolve(noise, np.ones(10), "valid")
    assert regress(smoothed, market - 0.02).effective_periods < 400 / 5


@pytest.mark.parametrize("kind", ["boom", "boom and bust"])
def test_high_betas_and_momentum_are_seldom_an_edge_where_there_is_no_alpha(panel, kind):
    findings, rows = [], panel.rows - panel.rows[0]
    for seed in range(20):
        worth = np.cumprod(1 + factor_returns(seed, kind), axis=0)
        market = replace(panel, returns=worth[rows[1:]] / worth[rows[:-1]] - 1)
        momentum = book(signal_sides(worth[rows] / worth[np.maximum(rows - 60, 0)]), long_only=True)
        findings += [
            judged(market, weights=weights, cost_bp=0).verdict.finding
            for weights in (highest_betas(panel), momentum)
        ]
    assert findings.count("edge") <= 3


def test_a_planted_reversal_is_an_edge_though_it_vanishes_when_delayed(tmp_path):
    market = panel_of(workspace_of(tmp_path, factor_returns(1, reversal=0.2)), fill="close")
    own = judged(market, signal=-past_return(market, 5), fill="close", cost_bp=2)
    assert own.leak_checks[0].vanishes
    assert own.verdict.finding == judged(market, fill="close", cost_bp=2).verdict.finding == "edge"


@pytest.mark.parametrize(("every", "sessions"), [("daily", 1), ("weekly", 5), ("monthly", 21)])
def test_peeks_are_likely_leaks_and_a_modest_forecast_is_not(boom, every, sessions):
    market = panel_of(boom, every=every, fill="close")
    whole, options = future_return(market, sessions), {"every": every, "fill": "close"}
    peeks = [
        whole,
        blurred(whole, 0.4),
        blurred(future_return(market, 1), 0.5),
        future_return(market, 252),
        np.where(np.arange(30) % 5 == 0, whole, np.nan),
    ]
    for peek in peeks:
        verdict = judged(market, signal=peek, **options).verdict
        assert (verdict.finding, verdict.likely_leak) == ("no_edge", True)
        assert "Check that each row" in verdict.text
    assert not judged(market, signal=blurred(whole, 0.08), **options).verdict.likely_leak


def test_weights_that_peek_at_one_stock_or_at_the_market_are_likely_leaks(panel):
    ahead = np.vstack([panel.returns, panel.returns[:1]])
    best_stock = (ahead == ahead.max(axis=1, keepdims=True)).astype(float)
    timed = np.ones(ahead.shape) * (ahead.mean(axis=1, keepdims=True) > 0) / 30
    for weights, measure in ((best_stock, "picks"), (timed, "timing")):
        found = judged(panel, weights=weights)
        assert found.verdict.likely_leak
        assert next(check.measure for check in found.leak_checks if check.flagged) == measure


def test_a_rule_on_features_that_peek_is_a_likely_leak(panel):
    values = panel.scores.values.copy()
    values[..., 1] = blurred(future_return(panel, 5), 0.9)
    verdict = judged(replace(panel, scores=replace(panel.scores, values=values))).verdict
    assert verdict.likely_leak
    assert "dated before they were known" in verdict.text


def test_holding_one_stock_that_beat_the_benchmark_is_no_edge(tmp_path):
    returns = factor_returns(2, stocks=2)
    returns[:, 1] = 1.5 * returns[:, 0] + np.random.default_rng(0).normal(0.002, 0.005, len(DAYS))
    workspace = workspace_of(tmp_path, returns, ["BENCH", "STAR"])
    market = panel_of(workspace, benchmark="BENCH")
    held = judged(market, weights=np.ones(market.live.shape), benchmark="BENCH", cost_bp=0)
    assert held.performance.beta == pytest.approx(1.5, abs=0.1)
    assert held.confidence.deflated_sharpe > 0.99
    assert (held.verdict.finding, held.confidence.benchmark) == ("no_edge", "BENCH")


def test_loadings_find_the_factor_that_a_signal_sorts_on_and_name_those_that_are_missing(small, panel):
    market = panel_of(small)
    factors = reported(market, market.scores.inputs.book_to_price).factors
    assert factors.loadings.keys() == {"market", "size", "value", "momentum"}
    assert factors.loadings["value"].loading > 0.4 > abs(factors.loadings["momentum"].loading)
    assert reported(panel).factors.missing.keys() == {"size", "value"}


def test_nothing_is_earned_or_held_after_ruin(tmp_path):
    returns = factor_returns(3, stocks=3)
    returns[600, 0] = 2.0
    workspace = workspace_of(tmp_path, returns)
    result = workspace.backtest(weights={"date": [DAYS[0]], "SAA": [-1.0]}, holdout="2019-01-01", **QUICK)
    rows = result.returns().filter(strategy="custom")
    ruin = rows.filter(net=-1).row(0, named=True)
    assert ruin["date"] <= DAYS[600]
    assert not rows.filter(pl.col("date") > ruin["date"]).select("gross", "net", "turnover").to_numpy().any()
    assert rows["gross"].min() == -1
    assert result.weights().filter(strategy="custom")["date"].max() == ruin["date"]
    assert result.holdout.after["custom"].net_pct == 0
    assert result.costs["custom"][10] == pytest.approx(rows["net"].mean() * 5200)
    assert result.verdict.finding == "no_edge"
    assert f"lost everything by {ruin['until']}" in result.verdict.text


def test_fitted_is_judged_from_its_first_trade(panel):
    result = reported(panel, fit=True, cost_bp=0)
    assert result.tested.start == result.fit.first_traded
    assert result.confidence.periods == result.fit.same_dates.periods
    gap = result.fit.same_dates.fitted.net_pct - result.fit.same_dates.rule.net_pct
    assert result.fitted_minus_rule.net_pct == pytest.approx(gap)
    assert "The fitted rule nets" in result.verdict.text
    assert f"the plain rule: {gap:+z.2f} points" in result.verdict.text


_SAID_IN = {
    r"nets (\S+)% a year(?: from \S+ to \S+)?, with a Sharpe of (\S+) ± (\S+)\.": (
        "net %",
        "net Sharpe",
        "± s.e.",
    ),
    r"Its alpha is (\S+)% a year, after a beta of (\S+)\.": ("alpha %", "beta"),
    r"Held out from \S+, it nets (\S+)%": ("net % held out",),
    r"with (\d+) configuration": ("Configurations tried on this data",),
    r"takes ([\d.]+) years, and this has (\S+)\.": ("Years of record needed", "Years of record"),
    r"over a century, and this has (\S+)\.": ("Years of record",),
    r"a little more than these (\S+) years": ("Years of record",),
    r"the alpha is (\S+)% and the deflated Sharpe only (\S+%)": (
        "Alpha % on the strict test",
        "Deflated Sharpe on the strict test",
    ),
    r"the IC of custom is (\S+), and over (\S+) is": ("value", "limit"),
    r"it falls to (\S+)\.": ("a period late",),
}


@settings(max_examples=15, phases=[Phase.generate])
@given(
    skill=st.sampled_from([None, 0.0, 0.02, 0.04, 0.08, 0.6]),
    seed=st.integers(0, 100),
    holdout=st.none() | st.dates(date(2016, 6, 1), date(2019, 6, 1)),
    options=st.fixed_dictionaries(
        {"cost_bp": st.sampled_from([0, 10]), "long_only": st.booleans(), "fit": st.booleans()}
    ),
)
def test_every_figure_in_the_verdict_is_in_its_table_and_names_its_period(
    panel, skill, seed, holdout, options
):
    signal = None if skill is None else blurred(future_return(panel, 5), skill, seed)
    result = reported(panel, signal, holdout=holdout, **options)
    tables, text = backtest_tables(result), result.verdict.text
    shown = dict(tables["confidence"].rows)
    for name in ("leaks", "strategies", "alpha", "holdout", "tested"):  # the verdict's own dates come last
        for row in tables[name].rows if name in tables else ():
            if row[0] in (result.subject, "custom: IC"):
                shown |= dict(zip(tables[name].columns, row, strict=True))
    unread = re.sub(r"From \S+ to \S+ it .*|Over the whole test, the (?!IC).*", "", text)
    for pattern, headings in _SAID_IN.items():
        if said := re.search(pattern, unread):
            assert [figure.removeprefix("+") for figure in said.groups()] == [
                shown[name] for name in headings
            ]
            unread = unread.replace(said[0], "")
    assert not re.search(r"\d\.\d", unread)
    if needed := re.search(r"takes ([\d.]+) years, and this has (\S+)\.", text):
        assert float(needed[1]) > float(needed[2])
    if holdout or options["fit"]:
        dates = f"{result.tested.start} to {result.tested.end}"
        assert dates in tables["tested"].title
        assert dates in text or "Over the whole test" in text
        assert "over the whole test" in result.verdict.desk
    gap = result.strategies["desk"].net_pct - result.strategies["rule"].net_pct
    assert f"{gap:+z.2f} points" in result.verdict.desk


def test_the_years_needed_never_read_as_fewer_than_those_had():
    assert "takes 2.4 years, and this has 2.2" in _wait(2.4, 2.2)
    assert "a little more than these 2.2 years" in _wait(2.24, 2.21)


def test_a_backtest_stored_without_the_newer_fields_still_has_its_tables(panel):
    stored = reported(panel).model_dump(
        mode="json", exclude={"tested", "factors", "leak_checks", "set_aside"}
    )
    for name in ("strict_alpha_pct", "strict_deflated_sharpe", "benchmark", "leaks_left_out"):
        del stored["confidence"][name]
    for earned in stored["strategies"].values():
        del earned["alpha_pct"], earned["alpha_t"], earned["beta"], earned["ruined"]
    tables = backtest_tables(Backtest(**stored))
    assert "alpha" not in tables
    assert tables["confidence"].rows[0][0] == "Sharpe beyond its share of the market"
