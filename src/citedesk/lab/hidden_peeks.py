"""This module looks for peeks that a mean over all stocks and dates would hide. docs/verdict.md gives the limits."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from citedesk.lab.leak_limits import (
    FEWEST_PERIODS,
    FIRST_SESSION_LIMITS,
    LIMITS,
    a_period_late,
    check_periods,
    clearly_above,
)
from citedesk.lab.panel import Panel
from citedesk.lab.signal_quality import centred_ranks, information_coefficients, return_ranks
from citedesk.market.prices import Floats, Mask
from citedesk.records.scrutiny import LeakCheck, LeakMeasure
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.ranks import DECIMALS
from citedesk.signals.scores import FEWEST_PEERS

_STRETCH, _STRETCH_LIMIT = 13, 0.6
_FEWEST_FOR_A_STOCK, _STOCK_LIMIT = 20, 0.5
_BLOCKS, _CENTRING_LIMIT = 6, 0.95
_LASTING = 0.5
"""A signal lasts if it has this correlation with itself a period later."""
_FEWEST_FOR_AN_ANCHOR, _ANCHOR_LIMIT = 24, 0.5
_TRACKING = 0.995
"""A signal tracks the price if their ranks through time have this correlation, in the median stock. An honest
book / price reaches 0.98, and where value pays it foretells as much as a leak does."""
_NOTHING = 1e-9


def hidden_peeks(name: str, values: Floats, panel: Panel, options: BacktestOptions) -> list[LeakCheck]:
    """Return the checks that a signal or weights, as dates × stocks, fail. Those that they pass are left out."""
    returns = return_ranks(panel.close_returns, panel.live)
    checks = list(_check_changes(name, values, returns, panel, options))
    known = (panel.live & np.isfinite(values))[:-1]
    known &= known.sum(axis=1, keepdims=True) >= FEWEST_PEERS
    if known.any():
        ranks, returns = centred_ranks(values[:-1].round(DECIMALS), known), centred_ranks(returns, known)
        checks += _check_best_stretch(name, ranks, returns, known, panel)
        checks += _check_best_stock(name, ranks, returns, known, panel)
        checks += _check_centring(name, values[:-1], known)
        checks += _check_anchor(name, values[:-1], ranks, known, panel)
    return [check for check in checks if check.flagged]


def first_session_returns(panel: Panel) -> Floats:
    """Return each stock's return over the session after each decision but the last."""
    rows = panel.rows[:-1]
    return np.nan_to_num(panel.grid.value_at(rows + 1) / panel.grid.value_at(rows) - 1)


def _check_changes(
    name: str, values: Floats, returns: Floats, panel: Panel, options: BacktestOptions
) -> Iterator[LeakCheck]:
    """A year's return that ends a week too late is mostly the past, but its change is half the future."""
    changes = np.nan_to_num(np.diff(values, axis=0, prepend=np.nan))
    both = changes, a_period_late(changes)
    now, late = (information_coefficients(one, panel.live, returns) for one in both)
    yield from check_periods(name, "change", now, late, LIMITS[options.every], options)
    if options.every != "daily":
        first = return_ranks(first_session_returns(panel), panel.live)
        now, late = (information_coefficients(one, panel.live, first) for one in both)
        yield from check_periods(name, "change_first_session", now, late, FIRST_SESSION_LIMITS, options)


def _check_best_stretch(
    name: str, ranks: Floats, returns: Floats, known: Mask, panel: Panel
) -> Iterator[LeakCheck]:
    """Check the periods in a row with the largest IC, for a table of which only some dates are wrong."""
    dates = np.flatnonzero(known.any(axis=1))
    if len(dates) < _STRETCH:
        return
    stretches = sliding_window_view(_correlations(ranks, returns)[dates], _STRETCH)
    best = int(np.abs(stretches.mean(axis=1)).argmax())
    error = stretches[best].std(ddof=1) / math.sqrt(_STRETCH)
    where = panel.days[dates[best]].isoformat()
    yield _held_to(name, "best_stretch", stretches[best].mean(), error, _STRETCH_LIMIT, where)


def _check_best_stock(
    name: str, ranks: Floats, returns: Floats, known: Mask, panel: Panel
) -> Iterator[LeakCheck]:
    """Check the stock whose rank best follows its return's, for a table of which only some stocks are wrong."""
    dates = known.sum(axis=0)
    stocks = np.flatnonzero(dates >= _FEWEST_FOR_A_STOCK)
    if not len(stocks):
        return
    breadth = np.maximum(known.sum(axis=1, keepdims=True), 1)
    shares = (_less_each_mean(one / breadth, known) for one in (ranks, returns))
    found, dates = _correlations(*(one.T for one in shares))[stocks], dates[stocks]
    # The limit rises by what luck gives the best of so many stocks, on Fisher's scale.
    limits = np.tanh(math.atanh(_STOCK_LIMIT) + np.sqrt(2 * math.log(len(stocks)) / (dates - 3)))
    errors = (1 - limits**2) / np.sqrt(dates - 3)
    best = int(((np.abs(found) - limits) / errors).argmax())
    ticker = panel.view.symbol(panel.view.listed[panel.grid.companies[stocks[best]]])
    yield _held_to(name, "best_stock", found[best], errors[best], limits[best], ticker)


def _check_centring(name: str, values: Floats, known: Mask) -> Iterator[LeakCheck]:
    """Check whether each stock's slow swings cancel out over the test, as only hindsight can arrange.

    That is the mark of a z-score or a rank that was taken over the stock's whole history. It leaks next to nothing
    from a signal that does not last, so such a signal passes.
    """
    dates, stocks = known.any(axis=1), known.any(axis=0)
    if dates.sum() < _BLOCKS * FEWEST_PERIODS // 2:
        return
    centred = np.where(known, values - values.mean(where=known), 0)[dates]
    if np.vdot(centred[1:], centred[:-1]) <= _LASTING * np.vdot(centred, centred):
        return
    sums = np.array([block.sum(axis=0) for block in np.array_split(centred, _BLOCKS)])
    # One swing that the stocks share, such as a turn from high betas to low, can cancel by chance.
    paths, sizes, _ = np.linalg.svd(sums, full_matrices=False)
    if sizes[1] <= _NOTHING * sizes[0]:
        return
    left_over = (paths.sum(axis=0) * sizes) ** 2
    share = max(left_over.sum() / (sizes**2).sum(), left_over[1:].sum() / (sizes[1:] ** 2).sum())
    yield _held_to(name, "centring", max(1 - share, 0), 2 * share / math.sqrt(stocks.sum()), _CENTRING_LIMIT)


def _check_anchor(name: str, values: Floats, ranks: Floats, known: Mask, panel: Panel) -> Iterator[LeakCheck]:
    """Check a signal that is each stock's price against one fixed level, for whether that level came from later.

    Such levels are the whole history's mean, high or low, and today's price, earnings or target. The signal's early
    values then say where the price went on to be.
    """
    prices = panel.grid.value_at(panel.rows[:-1])
    known = known & (prices > 0)
    dates, stocks = np.flatnonzero(known.any(axis=1)), known.sum(axis=0) >= _FEWEST_FOR_AN_ANCHOR
    if stocks.sum() < FEWEST_PEERS:
        return
    logs = np.log(prices, where=known, out=np.zeros(known.shape))
    with_dividends = a_period_late((1 + panel.close_returns).cumprod(axis=0) - 1)
    through_time = centred_ranks(values.T, known.T)
    tracking = (
        np.median(_correlations(through_time, centred_ranks(level.T, known.T))[stocks])
        for level in (logs, with_dividends)
    )
    if max(map(abs, tracking)) < _TRACKING:
        return
    later = np.cumsum(logs[::-1], axis=0)[::-1] / np.maximum(np.cumsum(known[::-1], axis=0)[::-1], 1)
    early = dates[: len(dates) // 4]
    value = _correlations(ranks[early], centred_ranks((later - logs)[early], known[early])).mean()
    # The dates share one future, so together they count as one sample of the stocks.
    error = (1 - value**2) / math.sqrt(max(known[early].sum(axis=1).mean() - 3, 1))
    yield _held_to(name, "anchor", value, error, _ANCHOR_LIMIT)


def _held_to(
    name: str, measure: LeakMeasure, value: float, error: float, limit: float, where: str | None = None
) -> LeakCheck:
    return LeakCheck(
        of=name,
        measure=measure,
        where=where,
        value=float(value),
        error=float(error),
        delayed=None,
        limit=float(limit),
        vanishes=False,
        flagged=bool(clearly_above(abs(value), error, limit)),
    )


def _less_each_mean(values: Floats, known: Mask) -> Floats:
    return np.where(known, values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)


def _correlations(one: Floats, other: Floats) -> Floats:
    """Return the correlation of each pair of centred rows, or 0 where one of them is constant."""
    spread = np.sqrt(np.einsum("ij,ij->i", one, one) * np.einsum("ij,ij->i", other, other))
    return np.asarray(np.einsum("ij,ij->i", one, other) / np.maximum(spread, _NOTHING))
