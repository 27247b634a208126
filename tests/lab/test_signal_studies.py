"""The studies of signals agree with a slow computation in pandas, and stay silent where they would be noise."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from citedesk.lab import signal_studies
from citedesk.lab.signal_studies import HORIZONS, Outcomes, Signal, study
from citedesk.present.backtest.study_tables import study_tables
from tests.lab.helpers import QUICK
from tests.support.markets import TICKERS


def market(dates=40, stocks=33, seed=0):
    """Return a smooth signal, one that is mostly tied at zero, and returns with delistings and ties."""
    random = np.random.default_rng(seed)
    shape = (dates, stocks)
    live = np.arange(dates)[:, None] < random.integers(dates // 2, dates * 3, stocks)
    smooth = np.where(random.random(shape) < 0.9, random.normal(size=shape), np.nan)
    news = random.choice([-1.0, 0, 0, 0, 0, 1, 2], shape)
    closes = (0.01 * np.nan_to_num(smooth) + random.normal(0, 0.03, shape))[:-1].round(2)
    fills = closes + random.normal(0, 0.005, closes.shape)
    signals = {"smooth": Signal(smooth), "news": Signal(news, random.random(shape) < 0.5)}
    return signals, Outcomes(live, fills, closes, 52)


def frame_of(signal, outcomes):
    known = outcomes.live if signal.has_data is None else outcomes.live & signal.has_data
    return pd.DataFrame(signal.values).where(known).iloc[:-1]


def spearman_by_date(one, other):
    pairs = (pd.DataFrame({"x": one.loc[day], "y": other.loc[day]}).dropna() for day in one.index)
    return pd.Series([pair.corr("spearman").iloc[0, 1] for pair in pairs if len(pair) >= 10]).dropna()


def test_decay_and_correlations_are_those_of_pandas(monkeypatch):
    monkeypatch.setattr(signal_studies, "_BLOCK_CELLS", 230)
    signals, outcomes = market()
    studies = study(signals, outcomes)
    frames = {name: frame_of(signal, outcomes) for name, signal in signals.items()}
    returns = pd.DataFrame(outcomes.close_returns).where(outcomes.live[:-1])
    for name, frame in frames.items():
        for horizon in HORIZONS:
            ics = spearman_by_date(frame, returns.shift(1 - horizon))
            assert studies[name].decay[horizon] == pytest.approx(ics.mean())
            assert studies[name].decay_se[horizon] == pytest.approx(ics.sem())
    alike = pytest.approx(spearman_by_date(*frames.values()).mean())
    assert studies["smooth"].correlations == {"news": alike}
    assert studies["news"].correlations == {"smooth": alike}


@pytest.mark.parametrize("name", ["smooth", "news"])
def test_quintiles_are_those_of_pandas(name, monkeypatch):
    monkeypatch.setattr(signal_studies, "_BLOCK_CELLS", 230)
    signals, outcomes = market()
    by_date = []
    for day, values in frame_of(signals[name], outcomes).iterrows():
        stocks = (
            pd.DataFrame({"value": values, "earned": outcomes.returns[day]}).dropna().sort_values("value")
        )
        if len(stocks) >= 10:
            # Tied stocks each earn their group's mean, and five copies of every stock divide evenly into fifths.
            shared = stocks.groupby("value")["earned"].transform("mean")
            by_date.append(shared.repeat(5).to_numpy().reshape(5, -1).mean(axis=1) * 5200)
    expected = pd.DataFrame(by_date)
    spread, found = expected[4] - expected[0], study(signals, outcomes)[name]
    assert found.quintiles_pct == pytest.approx(expected.mean().tolist())
    assert (found.spread_pct, found.spread_se_pct) == pytest.approx((spread.mean(), spread.sem()))
    assert (found.spread_t, found.dates) == pytest.approx((spread.mean() / spread.sem(), len(spread)))


def test_the_order_of_the_stocks_changes_nothing():
    signals, outcomes = market()
    news, order = signals["news"], np.random.default_rng(1).permutation(33)
    shuffled = Outcomes(
        outcomes.live[:, order], outcomes.returns[:, order], outcomes.close_returns[:, order], 52
    )
    before = study({"news": news}, outcomes)["news"]
    after = study({"news": Signal(news.values[:, order], news.has_data[:, order])}, shuffled)["news"]
    assert after.quintiles_pct == pytest.approx(before.quintiles_pct)
    assert after.decay == pytest.approx(before.decay)


def test_a_signal_that_knows_a_later_period_peaks_at_that_horizon():
    _, outcomes = market()
    third = np.vstack([outcomes.close_returns[2:], np.full((3, 33), np.nan)])
    decay = study({"seer": Signal(third)}, outcomes)["seer"].decay
    assert decay.pop(3) == pytest.approx(1)
    assert max(map(abs, decay.values())) < 0.15


@pytest.mark.parametrize("size", [{"stocks": 9}, {"stocks": 1}, {"dates": 20}, {"dates": 3}])
def test_few_stocks_or_dates_give_no_figures(size):
    studies = study(*market(**size))
    for found in studies.values():
        figures = [*found.decay.values(), *found.quintiles_pct, *found.correlations.values(), found.spread_t]
        assert set(figures) == {None}
    assert study_tables(studies) == {}


def test_a_signal_that_never_varies_is_named_and_has_no_row():
    signals, outcomes = market()
    tables = study_tables(study(signals | {"flat": Signal(np.ones((40, 33)))}, outcomes))
    assert [[row[0] for row in table.rows] for table in tables.values()] == [["smooth", "news"]] * 3
    assert "Too few stocks or dates: flat." in tables["quintiles"].note


def test_a_large_panel_is_sampled_and_says_so_but_its_quintiles_use_every_date(monkeypatch):
    signals, outcomes = market(dates=400)
    whole = study(signals, outcomes)["smooth"]
    monkeypatch.setattr(signal_studies, "MOST_CELLS", 33 * 150)
    studies = study(signals, outcomes)
    sampled = studies["smooth"]
    assert (whole.sampled_dates, sampled.sampled_dates) == (None, 150)
    assert sampled.quintiles_pct == whole.quintiles_pct
    assert 0 < abs(sampled.decay[1] - whole.decay[1]) < 3 * sampled.decay_se[1]
    assert "150 evenly spaced dates" in study_tables(studies)["decay"].note


def test_no_copy_of_the_panel_is_made(monkeypatch):
    monkeypatch.setattr(signal_studies, "_BLOCK_CELLS", 4_000)
    signals, outcomes = market(dates=500, stocks=500)
    tracemalloc.start()
    study(signals, outcomes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < outcomes.returns.nbytes


def test_a_backtest_studies_only_stocks_with_data_and_its_spread_is_twice_the_gross_return(workspace):
    result = workspace.backtest(universe=TICKERS[:10], start="2023-03-01", **QUICK)
    fundamental, news = result.studies["fundamental"], result.studies["news"]
    technical = result.studies["technical"]
    assert (technical.dates, technical.stocks) == (result.decision_dates - 1, 10)
    assert technical.decay[1] == pytest.approx(result.signals["technical"].ic)
    assert fundamental.spread_pct == pytest.approx(2 * result.strategies["fundamental"].gross_pct, rel=1e-5)
    assert news.dates < 20 < result.signals["news"].dates
    assert news.spread_pct is None
