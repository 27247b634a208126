"""This module sets every stock's returns on one exchange against the market's, all at once.

The market is the median stock, so that one stock's crash does not move it.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from citedesk.evidence.attention.period import Period
from citedesk.market.doubts import HISTORY_RESTARTS, JUMP, SPLICE
from citedesk.market.prices import Floats, price_grid
from citedesk.market.symbols import BENCHMARKS

_HISTORY = 120
"""A stock's usual move is measured over this many sessions before the period."""
_FEWEST_IN_MARKET = 4
"""The median of fewer stocks is no market."""
_ENOUGH_HISTORY, _ASSUMED_MOVE, _LEAST_USUAL_MOVE = 20, 1.75, 0.5
"""With fewer sessions than the first, the missing ones are taken to move by the second, in percent."""
_QUARTILE_IN_DEVIATIONS = 1.15
"""Three quarters of normal values are within this many standard deviations of their mean."""
_DOUBT_ABOUT_BETA, _LARGEST_BETA = 0.5, 3.0
"""Before anything is measured, a stock's beta is taken to be 1, with the first as its standard deviation."""
_SHOCK = 3.0
"""A day counts for at most this many usual moves when a beta is fitted."""


class Move(NamedTuple):
    """This is a stock's change from the close of one row of the grid to that of a later one."""

    start: int
    end: int
    change: float
    """This is in percent, with dividends."""
    market: float | None
    usual: float
    """This is the deviation to expect of `excess` over so many sessions."""
    has_dividend: bool
    beta: float
    """The stock tends to move this many points for each of the market's."""

    @property
    def excess(self) -> float:
        """Return the change less the market's, in percentage points."""
        return self.change - (self.market or 0.0)

    @property
    def unexplained(self) -> float:
        """Return the size of the part of `excess` that the stock's beta does not account for, in points."""
        expected = (self.beta - 1) * (self.market or 0.0)
        if expected * self.excess <= 0:
            return abs(self.excess)
        return max(abs(self.excess) - abs(expected), 0.0)

    @property
    def times_usual(self) -> float:
        """Return how many usual moves this one is worth."""
        return abs(self.excess) / self.usual


class Returns:
    """These are the returns of the watched stocks and of their market, in and before a period."""

    def __init__(
        self, period: Period, watched: Sequence[str], members: Sequence[str], benchmark: str | None
    ) -> None:
        """`members` are the ids of the market's stocks. A `benchmark` on this exchange takes their place."""
        view, calendar = period.view, period.calendar
        index = view.find(benchmark or BENCHMARKS.get(calendar.name, ""))
        indices = [index.id] if index and index.exchange == calendar.name else []
        companies = sorted({*watched, *members, *indices})
        before = calendar.session_at(period.since)
        self.grid = price_grid(view, companies, calendar, before - _HISTORY, ["dividend_factor"])
        self.start = max(before - self.grid.first, 0)
        """This is the row of the last close before the period."""
        self.end = self.grid.last - self.grid.first
        self.column = {key: column for column, key in enumerate(companies)}
        self._members = np.array([self.column[key] for key in members], dtype=np.intp)
        self._index = self.column[indices[0]] if indices else None
        self._index_comes_first = benchmark is not None
        self._has_bar = self.grid.age == 0
        self._worth = self.grid.value * self.grid.factor("dividend_factor")
        doubt = pl.col("doubt").cast(pl.String)
        self._breaks = np.cumsum(self.grid.spread(doubt.is_not_null() & (doubt != SPLICE)) == 1, axis=0)
        self._rescaled = self.grid.spread(doubt.is_in([*HISTORY_RESTARTS, JUMP])) == 1
        self._markets: dict[tuple[int, int], float] = {}

    def moves(self, column: int) -> list[Move]:
        """Return a stock's moves from each bar to the next in the period, less those across a doubtful price."""
        ends = self.start + 1 + np.flatnonzero(self._has_bar[self.start + 1 :, column])
        found = (self.move(column, end - 1, end) for end in ends.tolist())
        return [move for move in found if move]

    def move(self, column: int, start: int, end: int, *, despite_doubts: bool = False) -> Move | None:
        """Return the move between the latest bars at two rows, or None if there are not two to compare."""
        start, end = start - int(self.grid.age[start, column]), end - int(self.grid.age[end, column])
        if not 0 <= start < end:
            return None
        if self._breaks[start, column] != self._breaks[end, column] and not despite_doubts:
            return None
        change = 100 * float(self._worth[end, column] / self._worth[start, column] - 1)
        of_price = 100 * float(self.grid.value[end, column] / self.grid.value[start, column] - 1)
        market = None if column == self._index else self.market(start, end)
        usual = self._usual_moves[market is not None][column] * (end - start) ** 0.5
        has_dividend = abs(change - of_price) >= 0.05
        return Move(start, end, change, market, float(usual), has_dividend, float(self._betas[column]))

    def price_change(self, column: int) -> float | None:
        """Return the change of the close over the period in percent, or None if it is not known."""
        if not self.grid.live[self.start, column] or self.grid.age[self.end, column] >= self.end - self.start:
            return None
        if self._breaks[self.start, column] != self._breaks[self.end, column]:
            return None
        return 100 * float(self.grid.value[self.end, column] / self.grid.value[self.start, column] - 1)

    def market_over_period(self, column: int) -> float | None:
        """Return the market's change between the same two bars as a stock's `price_change`."""
        start, end = (row - int(self.grid.age[row, column]) for row in (self.start, self.end))
        return self.market(start, end) if 0 <= start < end else None

    def market(self, start: int, end: int) -> float | None:
        """Return the market's change between two rows in percent, or None if too few stocks have both bars."""
        if (start, end) not in self._markets:
            self._markets[start, end] = float(self._market_of(self._changes([start], [end]))[0])
        change = self._markets[start, end]
        return None if np.isnan(change) else change

    def recent_closes(self, column: int) -> list[float]:
        """Return three months' closes on the scale of the last one, from the last change of scale in doubt."""
        first = max(self.end - 3 * self.grid.calendar.month, 0)
        first += int(np.flatnonzero(self._rescaled[first:, column]).max(initial=0))
        values = self.grid.value[first:, column][self._has_bar[first:, column]]
        closes: list[float] = (values / self.grid.split_factor[-1, column]).round(4).tolist()
        return closes

    def _changes(self, starts: Sequence[int], ends: Sequence[int]) -> Floats:
        """Return every stock's change between each pair of rows, with NaN where a bar is missing or in doubt."""
        first, last = np.array(starts, dtype=np.intp), np.array(ends, dtype=np.intp)
        sound = self._has_bar[first] & self._has_bar[last] & (self._breaks[first] == self._breaks[last])
        return np.where(sound, 100 * (self._worth[last] / self._worth[first] - 1), np.nan)

    def _market_of(self, changes: Floats) -> Floats:
        """Return the market's change for each row of changes. The median and the index stand in for each other."""
        median, counts = _quantile(changes[:, self._members].T, 0.5)
        median[counts < _FEWEST_IN_MARKET] = np.nan
        if self._index is None:
            return median
        index = changes[:, self._index]
        first, second = (index, median) if self._index_comes_first else (median, index)
        return np.where(np.isnan(first), second, first)

    @cached_property
    def _history(self) -> tuple[Floats, Floats]:
        """Return the stocks' daily changes before the period, and the market's as a column."""
        changes = self._changes(range(self.start), range(1, self.start + 1))
        return changes, np.nan_to_num(self._market_of(changes))[:, None]

    @cached_property
    def _betas(self) -> Floats:
        """Return each stock's beta before the period, drawn towards 1 the less its history says."""
        changes, market = self._history
        usual = self._usual_moves[True]
        limit = _SHOCK * usual + np.abs(market)
        excess = np.nan_to_num(np.clip(changes - market, -limit, limit))
        evidence = (np.isfinite(changes) * market**2).sum(axis=0)
        beyond_one = (excess * market).sum(axis=0) / (evidence + (usual / _DOUBT_ABOUT_BETA) ** 2)
        return np.asarray(np.clip(1 + beyond_one, 0, _LARGEST_BETA))

    @cached_property
    def _usual_moves(self) -> dict[bool, Floats]:
        """Return each stock's usual daily move before the period, by whether the market's is taken out."""
        changes, market = self._history
        return {False: _deviations(changes), True: _deviations(changes - market)}


def _deviations(changes: Floats) -> Floats:
    """Return each column's standard deviation, from its upper quartile so that earlier shocks do not swell it."""
    quartile, counts = _quantile(np.abs(changes), 0.75)
    trust = np.minimum(counts / _ENOUGH_HISTORY, 1)
    measured = np.nan_to_num(quartile) / _QUARTILE_IN_DEVIATIONS
    return np.asarray(np.maximum(trust * measured + (1 - trust) * _ASSUMED_MOVE, _LEAST_USUAL_MOVE))


def _quantile(values: Floats, share: float) -> tuple[Floats, Floats]:
    """Return a quantile of each column's numbers, and their count. NumPy's own loops over columns with NaN."""
    counts = np.isfinite(values).sum(axis=0)
    if not len(values):
        return np.full(len(counts), np.nan), counts
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])
    place = share * np.maximum(counts - 1, 0)
    below, above = (ordered[rounded(place).astype(int), columns] for rounded in (np.floor, np.ceil))
    return below + (above - below) * (place % 1), counts
