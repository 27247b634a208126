"""This module looks for results that are too good to be true. docs/verdict.md gives the reasons for its limits.

Every measure but the Sharpe ratio is on the scale of a correlation between a forecast and the return that followed,
which does not grow with the number of stocks. Its sign does not matter: a fit trades a signal that is always wrong
in reverse, and so does a user who sees it lose.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from citedesk.lab.alpha import market_of
from citedesk.lab.books import signal_sides
from citedesk.lab.foresight import share_far_ahead, share_of_foresight, share_of_timing
from citedesk.lab.hidden_peeks import first_session_returns, hidden_peeks
from citedesk.lab.leak_limits import (
    FEWEST_PERIODS,
    FIRST_SESSION_LIMITS,
    LIMITS,
    Limits,
    a_period_late,
    check_periods,
    clearly_above,
)
from citedesk.lab.panel import Panel
from citedesk.lab.signal_quality import information_coefficients, return_ranks, signal_quality
from citedesk.lab.statistics import sharpe_error
from citedesk.market.prices import Floats
from citedesk.records.evidence import ANALYSTS
from citedesk.records.lab import SignalQuality
from citedesk.records.scrutiny import LeakCheck, LeakMeasure
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.scores import FEWEST_PEERS

_MONTHS_AHEAD, _FAR_AHEAD_LIMIT = (1, 3, 6, 12), 0.8
_BUILT_IN_LIMIT = 0.4
"""The built-in signals cannot peek, so only data with wrong dates takes them past this."""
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
    weights: tuple[Floats, list[LeakCheck]] | None = None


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
    measured = _MEASURED.setdefault(panel, _Measured())
    known, checks = measured.own, list[LeakCheck]()
    for name, signal in inputs.signals.items():
        if name not in known or known[name][0] is not signal:
            plain = list(_check_signal(name, signal, panel, options))
            known[name] = signal, _with_hidden(name, signal, plain, panel, options)
        checks += known[name][1]
    if inputs.weights is not None:
        if measured.weights is None or measured.weights[0] is not inputs.weights:
            weights = np.nan_to_num(inputs.weights)
            plain = list(_check_book("custom", weights, panel, options))
            measured.weights = inputs.weights, _with_hidden("custom", weights, plain, panel, options)
        checks += measured.weights[1]
    return checks


def check_sharpe(name: str, ratio: float, periods: int, stocks: float, options: BacktestOptions) -> LeakCheck:
    """Hold a period's Sharpe ratio, before costs and after beta, against the most that its breadth allows."""
    scale = math.sqrt(options.periods_a_year)
    limit = max(LIMITS[options.every].outright * math.sqrt(stocks) * scale, _LOWEST_SHARPE_LIMIT)
    value, error = ratio * scale, sharpe_error(ratio, periods) * scale
    return LeakCheck(
        of=name,
        measure="sharpe",
        value=value,
        error=error,
        delayed=None,
        limit=limit,
        vanishes=False,
        flagged=periods >= FEWEST_PERIODS and clearly_above(value, error, limit),
    )


def check_built_in(panel: Panel, options: BacktestOptions) -> Iterator[LeakCheck]:
    """Yield a check for each built-in signal that is so good that its data must be dated too early."""
    for name, quality in built_in_qualities(panel).items():
        if name not in options.analysts or quality.ic is None or quality.dates < FEWEST_PERIODS:
            continue
        error = abs(quality.ic / quality.t) if quality.t else 0.0
        if clearly_above(abs(quality.ic), error, _BUILT_IN_LIMIT):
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


def _with_hidden(
    name: str, values: Floats, plain: list[LeakCheck], panel: Panel, options: BacktestOptions
) -> list[LeakCheck]:
    """Where the plain checks flag nothing, add any sign of a peek that their means would hide."""
    if any(check.flagged for check in plain):
        return plain
    return [*plain, *hidden_peeks(name, values, panel, options)]


def _check_signal(name: str, signal: Floats, panel: Panel, options: BacktestOptions) -> Iterator[LeakCheck]:
    ranked, values = return_ranks(panel.close_returns, panel.live), np.nan_to_num(signal)
    now, late = (information_coefficients(one, panel.live, ranked) for one in (values, a_period_late(values)))
    yield from check_periods(name, "ic", now, late, LIMITS[options.every], options)
    yield from _check_book(name, signal_sides(signal).astype(np.float64), panel, options)


def _check_book(name: str, weights: Floats, panel: Panel, options: BacktestOptions) -> Iterator[LeakCheck]:
    held, live, limits = weights[:-1], panel.live[:-1], LIMITS[options.every]
    late = a_period_late(held) * live
    market = market_of(panel, options)
    stocks = market.stocks
    outcomes: dict[LeakMeasure, tuple[Floats, Limits]] = {"picks": (panel.returns, limits)}
    if options.every != "daily":
        # A peek at one day is diluted by the rest of the period, but is plain on that day.
        outcomes["first_session"] = first_session_returns(panel), FIRST_SESSION_LIMITS
    for measure, (returns, most) in outcomes.items():
        beyond = (returns - (returns.sum(axis=1, where=live) / stocks)[:, None]) * live
        ordered = np.sort(beyond, axis=1)
        now, delayed = (share_of_foresight(book, beyond, ordered) for book in (held, late))
        yield from check_periods(name, measure, now, delayed, most, options)
    if stocks.mean() >= FEWEST_PEERS:  # among a few stocks, the one that is held is often the best by luck
        yield from _check_far_ahead(name, weights, panel, options)
    now, delayed = (share_of_timing(book.sum(axis=1), market.universe) for book in (held, late))
    # A book whose exposure only wobbles is not timing anything.
    if held.sum(axis=1).std() > 0.1 * np.abs(held).sum(axis=1).mean():
        yield from check_periods(name, "timing", now, delayed, limits, options)
        if "first_session" in outcomes:
            first = outcomes["first_session"][0].sum(axis=1, where=live) / stocks
            now, delayed = (share_of_timing(book.sum(axis=1), first) for book in (held, late))
            yield from check_periods(
                name, "timing_first_session", now, delayed, FIRST_SESSION_LIMITS, options
            )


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
                flagged=clearly_above(abs(value), error, _FAR_AHEAD_LIMIT),
            )
        )
    return sorted(checks, key=lambda check: (check.flagged, abs(check.value)))[-1:]
