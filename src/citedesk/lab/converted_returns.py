"""This module measures returns in a base currency, for stocks that trade at different hours and on different days.

A price is converted at the last rate that was known when it was struck. No return starts from a price that
was struck before its decision, as London's close is before New York's.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Times, stamp, usual_open
from citedesk.market.identity import Company
from citedesk.market.joint_calendar import by_exchange
from citedesk.market.prices import MAX_AGE, Floats, Mask, PriceGrid, price_grid
from citedesk.market.rate_history import RateHistory
from citedesk.signals.scores import Scores

_LEVELS = ("open", "high", "low", "close")


class _Prices(NamedTuple):
    """These are prices with dividends reinvested, as dates × stocks, and when each one's session closed."""

    values: Floats
    closed: Times


class Converted(NamedTuple):
    """These are the arrays of a `Panel` that have the same names."""

    returns: Floats
    close_returns: Floats
    fills_known: Times


def converted_returns(view: AsOf, scores: Scores, currency: str, fill: str) -> Converted:
    """Return the returns from fill to fill, and those from each decision's first price to the next one's close."""
    cutoffs, live = scores.timeline.cutoffs, scores.inputs.live
    traded, to_close = np.empty((2, len(cutoffs) - 1, live.shape[1]))
    known = np.empty(live.shape, dtype=cutoffs.dtype)
    for calendar, keys, columns in by_exchange(view, scores.grid.companies, scores.grid.calendar):
        exchange = _Exchange(view, keys, calendar, currency, cutoffs)
        fills = exchange.fills(fill)
        traded[:, columns], known[:, columns] = (
            np.nan_to_num(fills.values[1:] / fills.values[:-1] - 1),
            fills.closed,
        )
        to_close[:, columns] = exchange.returns_to_close()
    return Converted(traded, to_close, known)


def returns_of(view: AsOf, company: Company, currency: str, cutoffs: Times, fill: str) -> Floats | None:
    """Return one company's returns from fill to fill, or None if its prices or rates miss a decision."""
    exchange = _Exchange(view, [company.id], view.calendar(company.exchange), currency, cutoffs)
    rates = RateHistory(view).fresh(company.currency, currency, cutoffs[1:])
    fills = exchange.fills(fill).values[:, 0]
    if not exchange.live.all() or np.isnan(rates).any() or np.isnan(fills).any():
        return None
    return np.asarray(fills[1:] / fills[:-1] - 1)


def has_rate(view: AsOf, companies: Sequence[str], currency: str, moments: Times) -> Mask:
    """Mark where any rate from a company's currency to the base one was known, as moments × companies."""
    known: Mask = ~np.isnan(_rates(view, companies, currency, moments))
    return known


def in_currency(view: AsOf, grid: PriceGrid, currency: str) -> PriceGrid:
    """Return the grid with each bar converted at the rate known by its close. A bar with none is left out."""
    moments = grid.bars["known_at"].unique().sort().to_numpy()
    rows = np.searchsorted(moments, grid.bars["known_at"].to_numpy())
    rates = pl.Series(_rates(view, grid.companies, currency, moments)[rows, grid.cells[1]])
    bars = grid.bars.with_columns(pl.col(name) * rates for name in _LEVELS if name in grid.bars.columns)
    return replace(grid, bars=bars.filter(rates.is_not_nan()))


def _rates(view: AsOf, companies: Sequence[str], currency: str, moments: Times) -> Floats:
    """Return what each company's unit of price was last known to be worth, as moments × companies."""
    units, places = np.unique([view.listed[key].currency for key in companies], return_inverse=True)
    history = RateHistory(view)
    rates = np.column_stack([history.last_known(str(unit), currency, moments) for unit in units])
    return rates[:, places]


class _Exchange:
    """This finds one exchange's prices around each decision."""

    def __init__(
        self, view: AsOf, companies: Sequence[str], calendar: Calendar, currency: str, cutoffs: Times
    ) -> None:
        first = int(calendar.last_closed(cutoffs[:1])[0]) - MAX_AGE
        grid = price_grid(view, companies, calendar, first, ("open", "dividend_factor"))
        sessions = slice(grid.first, grid.last + 1)
        self._view, self._grid, self._currency, self._cutoffs = view, grid, currency, cutoffs
        self._closes = calendar.closes[sessions]
        self._opens = np.array(
            [stamp(usual_open(calendar.name, day)) for day in calendar.days[sessions].tolist()]
        )
        self._rows = calendar.last_closed(cutoffs) - grid.first
        self.live: Mask = grid.live[self._rows]
        self._closes_at_decision: Mask = self._closes[self._rows] == cutoffs
        self._worth = grid.factor("dividend_factor") * grid.value
        # What is left of a delisted stock is cash in the base currency, which no later rate changes.
        self._at_close = grid.carry(self._worth * self._rates(self._closes))

    def fills(self, fill: str) -> _Prices:
        """Return the price that each decision is filled at."""
        return self._next_open if fill == "next_open" else self._close_then_or(self._next_close())

    def returns_to_close(self) -> Floats:
        """Return the returns from the first price at or after each decision to the last close by the next one."""
        starts = self._close_then_or(self._next_open)
        ends = np.where(self.live, self._last_close().values, self._next_open.values)
        shut_throughout = self.live[1:] & (starts.closed[:-1] > self._cutoffs[1:, None])
        return np.where(shut_throughout, 0, np.nan_to_num(ends[1:] / starts.values[:-1] - 1))

    def _close_then_or(self, later: _Prices) -> _Prices:
        """Return the close of each stock whose exchange closes at the decision's moment, and else the later price."""
        closes, then = self._last_close(), self.live & self._closes_at_decision[:, None]
        return _Prices(
            np.where(then, closes.values, later.values), np.where(then, closes.closed, later.closed)
        )

    def _last_close(self) -> _Prices:
        """Return each stock's last close by each decision."""
        values = self._at_close[self._rows]
        return _Prices(values, np.broadcast_to(self._closes[self._rows, None], values.shape))

    def _next_close(self) -> _Prices:
        """Return each stock's first close after each decision."""
        return self._first_bar(self._rows + 1, self._at_close)

    @cached_property
    def _next_open(self) -> _Prices:
        """Return each stock's first open after each decision, or that session's close if the bar has no open."""
        at_open = self._worth * self._grid.spread(pl.col("open") / pl.col("close")) * self._rates(self._opens)
        # A session that is under way at the decision is missed. A coin's opens just as its last one closes.
        first = np.where(
            self._closes_at_decision,
            self._rows + 1,
            np.searchsorted(self._opens, self._cutoffs, side="right"),
        )
        return self._first_bar(first, np.where(np.isnan(at_open), self._at_close, at_open))

    def _first_bar(self, rows: np.ndarray, prices: Floats) -> _Prices:
        """Return the price of the first bar in or after each of these rows, or else the stock's last close."""
        count, stocks = prices.shape
        upcoming = np.full((count + 1, stocks), count, dtype=np.int32)
        upcoming[self._grid.cells] = self._grid.cells[0]
        found = np.minimum.accumulate(upcoming[::-1], axis=0)[::-1][rows]
        within = np.minimum(found, count - 1)
        values = np.where(found < count, np.take_along_axis(prices, within, axis=0), self._at_close[-1])
        return _Prices(values, np.append(self._closes, self._cutoffs[-1] + np.timedelta64(1, "D"))[found])

    def _rates(self, moments: Times) -> Floats:
        return _rates(self._view, self._grid.companies, self._currency, moments)
