"""A backtest of the rule follows its settings, and counts what was tried."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk import CitedeskError, Workspace
from citedesk.lab.panel import build_panel
from citedesk.records.evidence import ANALYSTS
from citedesk.settings.backtest import BacktestOptions
from tests.lab.helpers import QUICK
from tests.support.markets import load, prices


@pytest.mark.parametrize("options", [{}, {"every": "monthly"}, {"every": "daily"}, {"universe": 4}])
def test_a_panels_score_is_the_score_from_that_dates_own_view(small, options):
    market = small._runtime.present()
    shared = {"universe": list(market.listed)[:4]} if "universe" in options else {}
    panel = build_panel(market, BacktestOptions(**options | shared))

    @settings(max_examples=15)
    @given(st.integers(0, len(panel.sessions) - 2), st.integers(0, len(panel.grid.companies) - 1))
    def check(row, column):
        if panel.live[row, column]:
            rule = small.evidence(panel.grid.companies[column], panel.days[row], **shared).rule
            cells = zip(ANALYSTS, panel.scores.values[row, column], panel.scores.seated[row], strict=True)
            assert rule.scores == pytest.approx({name: value for name, value, sat in cells if sat}, abs=1e-6)

    check()


def test_each_new_configuration_deflates_the_sharpe_and_a_repeat_does_not(workspace):
    tried = [
        workspace.backtest(threshold=t, runs=runs, rounds=1).confidence
        for t, runs in ((0.75, 1), (0.75, 2), (0.5, 1), (0.3, 1), (0.75, 1))
    ]
    assert [one.configurations for one in tried] == [1, 1, 2, 3, 3]
    assert tried[-1].deflated_sharpe < tried[0].deflated_sharpe == tried[-1].probabilistic_sharpe


def test_holdout_splits_the_record(small):
    result = small.backtest(holdout="2025-01-01", **QUICK)
    net = result.returns().filter(pl.col("date").dt.year() == 2025, strategy="rule")["net"]
    assert result.holdout.after["rule"].net_pct == pytest.approx(net.mean() * 5200)
    assert result.confidence.periods == result.decision_dates - 1 - len(net)


def test_a_few_stocks_get_the_timing_baselines(empty):
    load(empty, {"prices": prices("ACME", 100 + 20 * np.sin(np.arange(400) / 15) + np.arange(400) / 10)})
    result = empty.backtest(fill="close", cost_bp=0, **QUICK)
    assert result.parameters.keys() == {"macd", "kdj_rsi", "zero_mean_reversion", "sma_crossover"}
    assert all(result.strategies[name].turnover > 0 for name in result.parameters)
    assert (
        result.strategies["macd"].net_pct > result.strategies["buy_and_hold"].net_pct
    )  # a smooth wave is easy to follow
    assert result.strategies["buy_and_hold"].net_pct == pytest.approx(result.strategies["market"].net_pct)
    assert result.signals["technical"].ic is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2030-01-01"}, "Prices run from 2023-01-03"),
        ({"end": "2001-01-01"}, "No prices fall"),
        ({"start": "2024-01-01", "end": "2023-01-01"}, "start must come before end"),
        ({"holdout": "2030-01-01"}, "must fall well within"),
        ({"preset": "magic"}, "default or course"),
        ({"rounds": "0"}, "Bad value for rounds"),
        ({"cost": 5}, "Did you mean cost_bp"),
        ({"universe": "NOPE"}, "No prices for 'NOPE'"),
        ({"signal": {"day": [1]}}, "Give columns date"),
        ({"weights": {"date": ["2024-01-05"], "NOPE": [1.0]}}, "universe: NOPE"),
    ],
)
def test_bad_settings(small, options, message):
    with pytest.raises(CitedeskError, match=message):
        small.backtest(**options)


def test_the_file_then_the_preset_then_the_flags(workspace):
    (workspace.home / "citedesk.toml").write_text(
        'threshold = 0.5\n[backtest]\ncost_bp = 3\nstd = "sample"\n'
    )
    used = Workspace().backtest(preset="course", fill="next_open", **QUICK).settings
    assert [used[name] for name in ("threshold", "cost_bp", "std", "fill")] == [
        0.5,
        3,
        "population",
        "next_open",
    ]
