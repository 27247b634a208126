"""This module lays bars on the calendar's sessions, and makes them comparable across splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Indices, moment_of
from citedesk.market.schema import ACTIONS, PRICES

MAX_AGE = 5
"""A missing bar takes a close up to this many sessions old. Past that the stock is stale."""
_NEVER = 2**30
_VISIBLE_SPLIT = np.log(1.15)  # a smaller split cannot be told from an ordinary day

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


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
        """Return a column of the bars as a grid, with NaN where there is no bar."""
        grid = np.full(self.age.shape, np.nan)
        grid[self.cells] = self.bars.select(value.cast(pl.Float64)).to_series().to_numpy()
        return grid

    def carry(self, grid: Floats) -> Floats:
        """Fill each missing bar's cell from the latest bar, in place."""
        rows, columns = np.nonzero((self.age > 0) & (self.age < _NEVER))
        grid[rows, columns] = grid[rows - self.age[rows, columns], columns]
        return grid

    def level(self, name: str) -> Floats:
        """Return the grid of `open`, `high`, `low` or `close`, as traded where that is known."""
        return self.spread(pl.col(name) * pl.col("restore").fill_null(1.0))

    @cached_property
    def close(self) -> Floats:
        """Return the closes, with the latest one carried over each missing bar."""
        return self.carry(self.level("close"))

    @cached_property
    def as_traded(self) -> Mask:
        """Return whether each company's levels are as traded.

        If they are not, only its returns mean anything.
        """
        known = np.ones(len(self.companies), dtype=bool)
        known[self.bars.filter(pl.col("restore").is_null())["column"].unique().to_numpy()] = False
        return known

    @cached_property
    def split_factor(self) -> Floats:
        """Return how many shares one share at row 0 has become, counting the splits that the levels show."""
        steps = np.ones(self.close.shape)
        for row, column, ratio in self.events("split"):
            jump = np.log(self.close[row - 1, column] / self.close[row, column])
            size = np.log(ratio)
            # A file said to be as traded may have been adjusted all the same. Applying the split to it
            # would invent a gain.
            if self.as_traded[column] and (abs(size) < _VISIBLE_SPLIT or abs(jump - size) < abs(jump)):
                steps[row, column] *= ratio
        return np.cumprod(steps, axis=0, out=steps)

    @cached_property
    def value(self) -> Floats:
        """Return closes that run on through splits, so that the ratio of two is a price return."""
        return self.close * self.split_factor

    def value_at(self, rows: Indices) -> Floats:
        """Return those rows of `value`, with NaN where the stock was stale or the row is before the grid."""
        within = np.maximum(rows, 0)
        return np.where(self.live[within] & (rows >= 0)[:, None], self.value[within], np.nan)

    def events(self, kind: str) -> list[tuple[int, int, float]]:
        """Return each split or dividend as (row of the first bar that reflects it, column, value)."""
        found: list[tuple[int, int, float]] = []
        if self.actions.is_empty():
            return found
        of_kind = self.actions.filter(pl.col("kind") == kind)
        rows = np.searchsorted(self.calendar.days, of_kind["day"].to_numpy()) - self.first
        for row, column, value in zip(rows.tolist(), of_kind["column"], of_kind["value"], strict=True):
            if 0 < row < len(self.age):
                if self.age[row, column]:
                    later = np.flatnonzero(self.age[row:, column] == 0)
                    if not len(later):
                        continue
                    row += int(later[0])
                found.append((row, column, value))
        return found


def price_grid(
    view: AsOf, companies: Sequence[str], calendar: Calendar, first: int, fields: Sequence[str] = ()
) -> PriceGrid:
    """Return the companies' closes, and any other `fields`, from session `first` to the view's cutoff.

    Bars on days with no session are left out.
    """
    first = max(first, 1)
    wanted = ["day", "series", "close", "restore", *fields]
    bars = _one_series(
        view.rows(PRICES, companies, after=moment_of(calendar.closes[first - 1]), columns=wanted)
    )
    days = calendar.days[first:].astype(np.int32)
    row_of = np.full(days[-1] - days[0] + 2, -1, dtype=np.int32)  # the last entry serves every earlier day
    row_of[days - days[0]] = np.arange(len(days))
    rows = row_of[np.maximum(bars["day"].to_physical().to_numpy() - days[0], -1)]
    bars = bars.with_columns(row=rows, column=columns_of(bars, companies))
    actions = view.rows(ACTIONS, companies)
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


def _one_series(bars: pl.DataFrame) -> pl.DataFrame:
    """Keep one series for each company: the longest that is up to date, and in a tie the one as traded."""
    if not bars["series"].max():
        return bars
    chosen = (
        bars.group_by("company", "series")
        .agg(end=pl.col("day").max(), size=pl.len(), adjusted=pl.col("restore").is_null().any())
        .filter(pl.col("end") >= pl.col("end").max().over("company") - pl.duration(days=MAX_AGE))
        .sort("size", "adjusted", "series", descending=[True, False, True])
        .unique("company", keep="first")
    )
    kept = bars.join(chosen, on=["company", "series"], how="semi", maintain_order="left")
    # Two series that differ by a split cannot both be as traded, and splits lower the one that is not.
    traded = bars.select("company", "day", level=pl.col("close") * pl.col("restore"))
    lowered = (
        kept.join(
            traded.group_by("company", "day").agg(highest=pl.col("level").max(), both=pl.len() > 1),
            on=["company", "day"],
        )
        .filter("both")
        .group_by("company")
        .agg(ratio=(pl.col("highest") / pl.col("close") / pl.col("restore")).median())
        .filter(pl.col("ratio") > 1.4)
    )
    return kept.with_columns(
        restore=pl.when(~pl.col("company").is_in(lowered["company"].to_list())).then("restore")
    )
