"""This module studies each signal: its decay by horizon, its returns by quintile, and its likeness to the others."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from citedesk.lab.backtest import Experiment
from citedesk.lab.ordering import Ordering
from citedesk.market.calendar import Indices
from citedesk.market.prices import Floats, Mask
from citedesk.records.evidence import ANALYSTS
from citedesk.records.signal_study import SignalStudy

HORIZONS = (1, 2, 3, 4, 8, 13)
FEWEST_STOCKS = 10
"""A date counts if at least this many stocks have the values that are compared."""
FEWEST_DATES = 20
"""A mean of fewer dates than this is not reported."""
MOST_CELLS = 600_000
"""Past this many stock-dates, the decay and the correlations are measured on a sample of the dates."""
_FEWEST_SAMPLED = 100
_BLOCK_CELLS = 30_000
_QUINTILES = 5
_FLAT = 1e-12


class Signal(NamedTuple):
    """A signal's values are dates × stocks. A stock lacks one where it is NaN, or where `has_data` is False."""

    values: Floats
    has_data: Mask | None = None


@dataclass(frozen=True, eq=False)
class Outcomes:
    """These are what signals are measured against. Returns have a row for each date but the last."""

    live: Mask
    returns: Floats
    """Quintiles earn these, which run from fill to fill."""
    close_returns: Floats
    """Rank correlations are with these."""
    periods_a_year: float


class _Estimate(NamedTuple):
    mean: float | None
    error: float | None


def study_signals(experiment: Experiment) -> dict[str, SignalStudy]:
    """Return a study of each of the experiment's signals."""
    panel, signals = experiment.panel, {}
    for name, values in experiment.signals():
        has_data = panel.scores.has_data[..., ANALYSTS.index(name)] if name in ANALYSTS else None
        signals[name] = Signal(values, has_data)
    outcomes = Outcomes(panel.live, panel.returns, panel.close_returns, experiment.options.periods_a_year)
    return study(signals, outcomes)


def study(signals: Mapping[str, Signal], outcomes: Outcomes) -> dict[str, SignalStudy]:
    """Return a study of each signal. The work goes in small blocks of dates, so it takes next to no memory."""
    periods, stocks = outcomes.returns.shape
    sampled = min(periods, max(MOST_CELLS // stocks, _FEWEST_SAMPLED))
    rows = np.linspace(0, periods - 1, sampled).round().astype(np.intp)
    decay, likeness = _correlations(signals, outcomes, rows)
    studies, yearly = {}, 100 * outcomes.periods_a_year
    for name, signal in signals.items():
        earned, counts = _quintile_returns(signal, outcomes)
        spread, error = _estimate(yearly * (earned[:, -1] - earned[:, 0]))
        studies[name] = SignalStudy(
            decay={horizon: decay[name, horizon].mean for horizon in HORIZONS},
            decay_se={horizon: decay[name, horizon].error for horizon in HORIZONS},
            quintiles_pct=[_estimate(yearly * quintile).mean for quintile in earned.T],
            spread_pct=spread,
            spread_se_pct=error,
            spread_t=spread / error if spread is not None and error and error > _FLAT else None,
            correlations={
                other: likeness[frozenset((name, other))].mean for other in signals if other != name
            },
            dates=len(counts),
            stocks=float(counts.mean()) if len(counts) else None,
            sampled_dates=sampled if sampled < periods else None,
        )
    return studies


def _correlations(
    signals: Mapping[str, Signal], outcomes: Outcomes, rows: Indices
) -> tuple[dict[tuple[str, int], _Estimate], dict[frozenset[str], _Estimate]]:
    """Return each signal's mean rank correlation with the returns at each horizon, and with each other signal."""
    decay: dict[tuple[str, int], list[float]] = defaultdict(list)
    likeness: dict[frozenset[str], list[float]] = defaultdict(list)
    for block in _blocks(rows, outcomes):
        orderings = {name: _ordering(signal, outcomes, block) for name, signal in signals.items()}
        for horizon in HORIZONS:
            returns = _later_returns(outcomes, block + horizon - 1)
            for name, ordering in orderings.items():
                decay[name, horizon] += _rank_correlations(ordering, returns)
        for one, other in combinations(signals, 2):
            likeness[frozenset((one, other))] += _rank_correlations(orderings[one], orderings[other])
    return (
        {key: _estimate(by_date) for key, by_date in decay.items()},
        {key: _estimate(by_date) for key, by_date in likeness.items()},
    )


def _quintile_returns(signal: Signal, outcomes: Outcomes) -> tuple[Floats, Floats]:
    """Return the fifths' returns as dates × 5, and the number of stocks, on the dates that count.

    Tied stocks fill a run of places together, and each belongs to a fifth by the share of that run which lies in it.
    That is the mean over every way to break the tie, so no order of the stocks can matter.
    """
    earned, counts = [], []
    for block in _blocks(np.arange(len(outcomes.returns)), outcomes):
        ordering = _ordering(signal, outcomes, block)
        below, up_to = ordering.places(ordering.present)
        count, tied = ordering.present.sum(axis=1), np.maximum(up_to - below, 1)
        usable = (count >= FEWEST_STOCKS) & (tied.max(axis=1) < count)
        a_place = np.where(ordering.present, outcomes.returns[block], 0) / tied
        size = np.maximum(count, 1)[:, None] / _QUINTILES
        up_to_each_edge = [
            _row_products(np.clip(edge * size - below, 0, tied), a_place) for edge in range(1, _QUINTILES + 1)
        ]
        earned.append((np.diff(np.column_stack(up_to_each_edge), prepend=0) / size)[usable])
        counts.append(count[usable])
    return np.concatenate(earned), np.concatenate(counts)


def _blocks(rows: Indices, outcomes: Outcomes) -> Iterator[Indices]:
    size = max(_BLOCK_CELLS // outcomes.live.shape[1], 1)
    for start in range(0, len(rows), size):
        yield rows[start : start + size]


def _ordering(signal: Signal, outcomes: Outcomes, rows: Indices) -> Ordering:
    counted = outcomes.live[rows] if signal.has_data is None else outcomes.live[rows] & signal.has_data[rows]
    return Ordering(np.where(counted, signal.values[rows], np.nan))


def _later_returns(outcomes: Outcomes, rows: Indices) -> Ordering:
    """Order these periods' returns. A stock that has stopped trading has none, and nor has a period past the end."""
    within = np.minimum(rows, len(outcomes.close_returns) - 1)
    counted = outcomes.live[within] & (rows == within)[:, None]
    return Ordering(np.where(counted, outcomes.close_returns[within], np.nan))


def _rank_correlations(one: Ordering, other: Ordering) -> list[float]:
    """Return Spearman's correlation among the stocks that have both values, on each date that has one."""
    both = one.present & other.present
    enough = both.sum(axis=1) >= FEWEST_STOCKS
    if not enough.any():
        return []
    x, y = one.centred_ranks(both), other.centred_ranks(both)
    spread = np.sqrt(_row_products(x, x) * _row_products(y, y))
    usable = enough & (spread > 0)
    return list(_row_products(x, y)[usable] / spread[usable])


def _row_products(x: Floats, y: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", x, y))


def _estimate(by_date: Floats | Sequence[float]) -> _Estimate:
    if len(by_date) < FEWEST_DATES:
        return _Estimate(None, None)
    return _Estimate(float(np.mean(by_date)), float(np.std(by_date, ddof=1)) / math.sqrt(len(by_date)))
