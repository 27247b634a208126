"""This module looks for results that are too good to be true. docs/verdict.md gives the reasons for its limits.

Every measure but the Sharpe ratio is on the scale of a correlation between a forecast and the return that followed,
which does not grow with the number of stocks.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from citedesk.lab.books import signal_sides
from citedesk.lab.foresight import share_far_ahead, share_of_foresight, share_of_timing
from citedesk.lab.panel import Panel
from citedesk.lab.scoring import information_coefficients, return_ranks, signal_quality
from citedesk.lab.statistics import sharpe, sharpe_error
from citedesk.market.prices import Floats
from citedesk.records.evidence import ANALYSTS
from citedesk.records.lab import SignalQuality
from citedesk.records.scrutiny import LeakCheck, LeakMeasure
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.scores import FEWEST_PEERS


class _Limits(NamedTuple):
    if_it_vanishes: float
    outright: float


_LIMITS = {"daily": _Limits(0.10, 0.15), "weekly": _Limits(0.15, 0.20), "monthly": _Limits(0.15, 0.30)}
_FIRST_SESSION_LIMITS = _Limits(0.20, 0.30)
_MONTHS_AHEAD, _FAR_AHEAD_LIMIT = (1, 3, 6, 12), 0.8
_BUILT_IN_LIMIT = 0.4
"""The built-in signals cannot peek, so only data with wrong dates takes them past this."""
_KEPT_WHEN_DELAYED = 1 / 3
_FEWEST_PERIODS, _LEAST_T, _MARGIN_IN_ERRORS = 8, 4, 2
_PLAUSIBLE_SHARPE = 2
"""A book that earns no more than this before costs is plausible, however well it seems to forecast."""
_LOWEST_SHARPE_LIMIT = 5


@dataclass(frozen=True, eq=False)
class OwnInputs:
    """These are what a user brought to a strategy, as dates × stocks. Nothing has kept the future out of them."""

    signals: Mapping[str, Floats] = field(default_factory=dict)
    weights: Floats | None = None

    def __bool__(self) -> bool:
        return bool(self.signals) or self.weights is not None


@dataclass
class _Measured:
    """This keeps what was measured on a panel, which every point of a sweep would measure again."""

    built_in: dict[str, SignalQuality] = field(default_factory=dict)
    own: dict[str, tuple[Floats, list[LeakCheck]]] = field(default_factory=dict)


_MEASURED: WeakKeyDictionary[Panel, _Measured] = WeakKeyDictionary()


def built_in_qualities(panel: Panel) -> dict[str, SignalQuality]:
    """Return how well each analyst's score foretold returns."""
    known = _MEASURED.setdefault(panel, _Measured()).built_in
    if not known:
        ranked = return_ranks(panel.close_returns, panel.live)
        for place, name in enumerate(ANALYSTS):
            known[name] = signal_quality(np.nan_to_num(panel.scores.values[..., place]), panel.live, ranked)
    return dict(known)


def check_inputs(inputs: OwnInputs, panel: Panel, options: BacktestOptions) -> list[LeakCheck]:
    """Measure how well a user's signals and weights foretold returns, as given and a period late."""
    known, checks = _MEASURED.setdefault(panel, _Measured()).own, list[LeakCheck]()
    for name, signal in inputs.signals.items():
        if name not in known or known[name][0] is not signal:
            known[name] = signal, list(_check_signal(name, signal, panel, options))
        checks += known[name][1]
    if inputs.weights is not None:
        checks += _check_book("custom", np.nan_to_num(inputs.weights), panel, options)
    return checks


def check_sharpe(name: str, ratio: float, periods: int, stocks: float, options: BacktestOptions) -> LeakCheck:
    """Hold a period's Sharpe ratio, before costs and after beta, against the most that its breadth allows."""
    scale = math.sqrt(options.periods_a_year)
    limit = max(_LIMITS[options.every].outright * math.sqrt(stocks) * scale, _LOWEST_SHARPE_LIMIT)
    value, error = ratio * scale, sharpe_error(ratio, periods) * scale
    return LeakCheck(
        of=name,
        measure="sharpe",
        value=value,
        error=error,
        delayed=None,
        limit=limit,
        vanishes=False,
        flagged=periods >= _FEWEST_PERIODS and _clearly_above(value, error, limit),
    )


def check_built_in(panel: Panel, options: BacktestOptions) -> Iterator[LeakCheck]:
    """Yield a check for each built-in signal that is so good that its data must be dated too early."""
    for name, quality in built_in_qualities(panel).items():
        if name not in options.analysts or quality.ic is None or quality.dates < _FEWEST_PERIODS:
            continue
        error = abs(quality.ic / quality.t) if quality.t else 0.0
        if _clearly_above(quality.ic, error, _BUILT_IN_LIMIT):
            yield LeakCheck(
                of=name,
                measure="ic",
                value=quality.ic,
                error=error,
                delayed=None,
                limit=_BUILT_IN_LIMIT,
                vanishes=False,
                flagged=True,
            )


def _check_signal(name: str, signal: Floats, panel: Panel, options: BacktestOptions) -> Iterator[LeakCheck]:
    ranked, values = return_ranks(panel.close_returns, panel.live), np.nan_to_num(signal)
    now, late = (information_coefficients(one, panel.live, ranked) for one in (values, _delayed(values)))
    yield from _check(name, "ic", now, late, _LIMITS[options.every], options)
    yield from _check_book(name, signal_sides(signal).astype(np.float64), panel, options)


def _check_book(name: str, weights: Floats, panel: Panel, options: BacktestOptions) -> Iterator[LeakCheck]:
    held, live, limits = weights[:-1], panel.live[:-1], _LIMITS[options.every]
    late = _delayed(held) * live
    stocks = np.maximum(live.sum(axis=1), 1)
    market = panel.returns.sum(axis=1, where=live) / stocks
    outcomes: dict[LeakMeasure, tuple[Floats, _Limits]] = {"picks": (panel.returns, limits)}
    if options.every != "daily":
        # A peek at one day is diluted by the rest of the period, but is plain on that day.
        first = panel.grid.value_at(panel.rows[:-1] + 1) / panel.grid.value_at(panel.rows[:-1]) - 1
        outcomes["first_session"] = np.nan_to_num(first), _FIRST_SESSION_LIMITS
    for measure, (returns, most) in outcomes.items():
        beyond = (returns - (returns.sum(axis=1, where=live) / stocks)[:, None]) * live
        ordered = np.sort(beyond, axis=1)
        now, delayed = (share_of_foresight(book, beyond, ordered) for book in (held, late))
        yield from _check(name, measure, now, delayed, most, options)
    if stocks.mean() >= FEWEST_PEERS:  # among a few stocks, the one that is held is often the best by luck
        yield from _check_far_ahead(name, weights, panel, options)
    now, delayed = (share_of_timing(book.sum(axis=1), market) for book in (held, late))
    # A book whose exposure only wobbles is not timing anything.
    if held.sum(axis=1).std() > 0.1 * np.abs(held).sum(axis=1).mean():
        yield from _check(name, "timing", now, delayed, limits, options)


def _check_far_ahead(name: str, weights: Floats, panel: Panel, options: BacktestOptions) -> list[LeakCheck]:
    """Check the horizon that the book foretells best. A peek at months of returns is faint in any one period."""
    checks = []
    for months in _MONTHS_AHEAD:
        found = share_far_ahead(weights, panel, months, options.periods_a_year)
        if found is None:
            continue
        value, error = found
        checks.append(
            LeakCheck(
                of=name,
                measure="far_ahead",
                months=months,
                value=value,
                error=error,
                delayed=None,
                limit=_FAR_AHEAD_LIMIT,
                vanishes=False,
                flagged=_clearly_above(value, error, _FAR_AHEAD_LIMIT),
            )
        )
    return sorted(checks, key=lambda check: (check.flagged, check.value))[-1:]


def _check(
    name: str, measure: LeakMeasure, now: Floats, late: Floats, limits: _Limits, options: BacktestOptions
) -> Iterator[LeakCheck]:
    """Yield the check of a measure that has one value for each period, unless the periods are too few."""
    if len(now) < _FEWEST_PERIODS:
        return
    value, error = float(now.mean()), float(now.std(ddof=1)) / math.sqrt(len(now))
    delayed = float(late.mean()) if len(late) else 0.0
    # What is left may be no more than noise, though it is over the share that counts as kept.
    vanishes = value > 0 and delayed < max(
        _KEPT_WHEN_DELAYED * value, min(_MARGIN_IN_ERRORS * error, value / 2)
    )
    limit = limits.if_it_vanishes if vanishes else limits.outright
    plausible = 0 < sharpe(now) * math.sqrt(options.periods_a_year) <= _PLAUSIBLE_SHARPE
    yield LeakCheck(
        of=name,
        measure=measure,
        value=value,
        error=error,
        delayed=delayed,
        limit=limit,
        vanishes=vanishes,
        flagged=_clearly_above(value, error, limit) and not plausible,
    )


def _clearly_above(value: float, error: float, limit: float) -> bool:
    return value - _MARGIN_IN_ERRORS * error > limit and value > _LEAST_T * error


def _delayed(values: Floats) -> Floats:
    return np.vstack([np.zeros_like(values[:1]), values[:-1]])
