"""This module lays bars on the calendar's sessions, and makes them comparable across splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Indices, moment_of
from citedesk.market.joint_calendar import JointCalendar
from citedesk.market.schema import ACTIONS, PRICES

MAX_AGE = 5
"""A missing bar takes a close up to this many sessions old. Past that the stock is stale."""
_NEVER = 2**30

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
BARS_AT_ONCE = 500_000
"""Work on a long grid's bars goes in slices of this many, so that their columns are never copied whole."""


@dataclass(frozen=True, eq=False)
class PriceGrid:
    """A grid holds arrays of sessions × companies. Rows run from the calendar's session `first` to `last`."""

    calendar: Calendar
    first: int
    last: int
    companies: tuple[str, ...]
    bars: pl.DataFrame
    """These are the bars behind the grid, with their `row` and `column`."""
    actions: pl.DataFrame

    @cached_property
    def cells(self) -> tuple[Indices, Indices]:
        """Return the row and the column of each bar."""
        return self.bars["row"].to_numpy(), self.bars["column"].to_numpy()

    @cached_property
    def age(self) -> NDArray[np.int32]:
        """Return the number of sessions since the latest bar, which is 0 on a day that has one."""
        latest = np.full((self.last - self.first + 1, len(self.companies)), -_NEVER, dtype=np.int32)
        latest[self.cells] = self.cells[0]
        np.maximum.accumulate(latest, axis=0, out=latest)
        return np.subtract(np.arange(len(latest), dtype=np.int32)[:, None], latest, out=latest)

    @cached_property
    def live(self) -> Mask:
        """Return where a stock's latest bar is recent enough to use."""
        return self.age <= MAX_AGE

    def spread(self, value: pl.Expr) -> Floats:
        """Return a value of each bar as a grid, with NaN where there is no bar. It cannot depend on other bars."""
        grid = np.full(self.age.shape, np.nan)
        for bars in self.bars.iter_slices(BARS_AT_ONCE):
            values = bars.select(value.cast(pl.Float64)).to_series()
            grid[bars["row"].to_numpy(), bars["column"].to_numpy()] = values.to_numpy()
        return grid

    def carry(self, grid: Floats) -> Floats:
        """Fill each missing bar's cell from the latest bar, in place."""
        rows, columns = np.nonzero((self.age > 0) & (self.age < _NEVER))
        grid[rows, columns] = grid[rows - self.age[rows, columns], columns]
        return grid

    def level(self, name: str) -> Floats:
        """Return the grid of `open`, `high`, `low` or `close`, as traded where that is known."""
        return self.spread(pl.col(name))

    @cached_property
    def close(self) -> Floats:
        """Return the closes, with the latest one carried over each missing bar."""
        return self.carry(self.level("close"))

    def as_traded_at(self, rows: Indices) -> Mask:
        """Return whether each close in those rows is as traded. If it is not, only returns mean anything."""
        if self.bars["as_traded"].all():
            return np.ones((len(rows), len(self.companies)), dtype=bool)
        return np.asarray(self.carry(self.spread(pl.col("as_traded")))[rows] != 0)

    @cached_property
    def as_traded(self) -> Mask:
        """Return whether each company's last close is as traded."""
        return np.asarray(self.as_traded_at(np.array([-1]))[0])

    @cached_property
    def split_factor(self) -> Floats:
        """Return what to multiply each close by, so that they run on through splits from the grid's first."""
        return self.factor("split_factor")

    def factor(self, name: str) -> Floats:
        """Return the grid of `split_factor` or `dividend_factor`, which starts at 1."""
        if (self.bars[name] == 1).all():
            return np.ones(self.age.shape)
        grid = self.spread(pl.col(name))
        first_rows = (self.age == 0).argmax(axis=0)
        grid /= grid[first_rows, np.arange(len(self.companies))]
        return np.nan_to_num(self.carry(grid), copy=False, nan=1.0)

    def splits_between(self, starts: Floats, ends: np.ndarray) -> Floats:
        """Return the product of the recorded splits in (start, end], with times in microseconds.

        `starts` is dates × companies, and `ends` is a column with one time for each date.
        """
        product = np.ones(starts.shape)
        splits = self.actions.filter(kind="split").select("column", pl.col("known_at").dt.epoch(), "value")
        for column, when, ratio in splits.iter_rows():
            product[(starts[:, column] < when) & (when <= ends[:, 0]), column] *= ratio
        return product

    def doubts(self) -> pl.DataFrame:
        """Return the `company`, `row`, `day` and `doubt` of each bar that has one."""
        parts = [self.bars.clear(), *self.bars.iter_slices(BARS_AT_ONCE)]
        return pl.concat(part.select("company", "row", "day", "doubt").drop_nulls() for part in parts)

    @cached_property
    def value(self) -> Floats:
        """Return closes that run on through splits, so that the ratio of two is a price return."""
        return self.close * self.split_factor

    def value_at(self, rows: Indices) -> Floats:
        """Return those rows of `value`, with NaN where the stock was stale or the row is before the grid."""
        within = np.maximum(rows, 0)
        return np.where(self.live[within] & (rows >= 0)[:, None], self.value[within], np.nan)


def price_grid(
    view: AsOf, companies: Sequence[str], calendar: Calendar, first: int, fields: Sequence[str] = ()
) -> PriceGrid:
    """Return the companies' closes, and any other `fields`, from session `first` to the view's cutoff.

    Bars on days with no session are left out.
    """
    first = max(first, 1)
    wanted = ["day", "close", "as_traded", "split_factor", "doubt", *fields]
    bars = view.rows(PRICES, companies, after=moment_of(calendar.closes[first - 1]), columns=wanted)
    days = calendar.days[first:].astype(np.int32)
    row_of = np.full(days[-1] - days[0] + 2, -1, dtype=np.int32)  # the last entry serves every earlier day
    row_of[days - days[0]] = np.arange(len(days))
    rows = row_of[np.maximum(bars["day"].to_physical().to_numpy() - days[0], -1)]
    if isinstance(calendar, JointCalendar):
        # A stray bar on one exchange's holiday can be later than the others' closes.
        rows[bars["known_at"].to_numpy() > calendar.closes[first + rows]] = -1
    bars = bars.with_columns(row=rows, column=columns_of(bars, companies))
    # Sources are read only if they are wanted, since hiding later names in thousands of them is slow.
    of_actions = ["day", "kind", "value", "paid", *({"source"} & set(fields))]
    actions = view.rows(ACTIONS, companies, columns=of_actions)
    return PriceGrid(
        calendar=calendar,
        first=first,
        last=max(calendar.session_at(view.cutoff), first),
        companies=tuple(companies),
        bars=bars.filter(rows >= 0) if (rows < 0).any() else bars,
        actions=actions.with_columns(column=columns_of(actions, companies)),
    )


def columns_of(rows: pl.DataFrame, companies: Sequence[str]) -> NDArray[np.int32]:
    """Return each row's place among the companies. The rows must be grouped by company."""
    if len(companies) == 1:
        return np.zeros(len(rows), dtype=np.int32)
    runs, place = rows["company"].rle().struct.unnest(), {key: at for at, key in enumerate(companies)}
    return np.repeat(np.array([place[key] for key in runs["value"]], dtype=np.int32), runs["len"])


def first_doubts(bars: pl.DataFrame) -> list[tuple[str, date]]:
    """Return each kind of doubt that one stock's bars have, with the first day that has it."""
    if not bars["doubt"].count():
        return []
    return bars.drop_nulls("doubt").group_by("doubt").agg(pl.min("day")).sort("day", "doubt").rows()
