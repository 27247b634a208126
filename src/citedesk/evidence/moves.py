"""This module gives the return of a stock, or of a market, in each recent session."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from statistics import median
from typing import TypeVar

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar
from citedesk.market.doubts import HISTORY_RESTARTS
from citedesk.market.identity import Company
from citedesk.market.prices import Mask, PriceGrid, price_grid
from citedesk.signals.scores import FEWEST_PEERS

EVENTS_FOR = timedelta(days=90)
Moves = dict[int, float]
"""These are returns in percent, by the session's place in the calendar."""
_Key = TypeVar("_Key")
_MOST_LARGE_MOVES, _LARGE_MOVE, _TIMES_THE_USUAL = 3, 4.0, 3.0


def daily_moves(view: AsOf, calendar: Calendar, companies: Sequence[str]) -> Moves:
    """Return the companies' mean return in each session of the last 90 days.

    A company counts only in a session for which it has that bar and the one before, so that several days never
    pass for one. A session in which too few count is left out.
    """
    if not companies:
        return {}
    grid = price_grid(view, companies, calendar, calendar.session_at(view.cutoff - EVENTS_FOR) - 1)
    closes = np.where(grid.age == 0, grid.value, np.nan)
    returns = 100 * (closes[1:] / closes[:-1] - 1)
    returns[_restarts(grid)[1:]] = np.nan
    enough = np.isfinite(returns).sum(axis=1) >= min(len(companies), FEWEST_PEERS)
    sessions = grid.first + 1 + np.flatnonzero(enough)
    return dict(zip(sessions.tolist(), np.nanmean(returns[enough], axis=1).tolist(), strict=True))


def market_levels(grid: PriceGrid, columns: list[int]) -> dict[date, float]:
    """Return the columns' equal-weighted daily return over the last year, compounded from 100.

    The levels start after the last session in which too few of the columns have a price.
    """
    year = slice(-grid.calendar.year - 1, None)
    closes = np.where(grid.live[year, columns], grid.value[year, columns], np.nan)
    returns = closes[1:] / closes[:-1] - 1
    returns[_restarts(grid)[year, columns][1:]] = np.nan
    too_few = np.flatnonzero(np.isfinite(returns).sum(axis=1) < min(len(columns), FEWEST_PEERS))
    returns = returns[too_few[-1] + 1 :] if len(too_few) else returns
    if not len(returns):
        return {}
    levels = 100 * np.cumprod([1, *(1 + np.nanmean(returns, axis=1))])
    days = grid.calendar.days[grid.last - len(returns) : grid.last + 1].tolist()
    return {day: round(level, 4) for day, level in zip(days, levels.tolist(), strict=True)}


def _restarts(grid: PriceGrid) -> Mask:
    """Return where a bar cannot be compared with the one before it."""
    return np.asarray(grid.spread(pl.col("doubt").cast(pl.String).is_in(HISTORY_RESTARTS)) == 1)


def traded_more_than(view: AsOf, company: Company, session: int, later: int) -> bool:
    """Say whether more shares were traded in a session than in a later one. It is not so if either is unknown."""
    grid = price_grid(view, [company.id], view.calendar(company.exchange), session, ["volume"])
    volumes = grid.spread(pl.col("volume"))[session - grid.first :, 0]
    return len(volumes) > later - session and bool(volumes[0] > volumes[later - session])


def largest_moves(moves: Mapping[_Key, float]) -> list[_Key]:
    """Return the few sessions whose returns were large, and far beyond the usual one. The largest is first."""
    sizes = {session: abs(change) for session, change in moves.items()}
    least = max(_LARGE_MOVE, _TIMES_THE_USUAL * median(sizes.values())) if sizes else 0
    large = [session for session, size in sizes.items() if size >= least]
    return sorted(large, key=lambda session: -sizes[session])[:_MOST_LARGE_MOVES]
