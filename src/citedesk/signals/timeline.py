"""This module holds the moments at which scores are wanted, and places dated rows among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from citedesk.market.calendar import Calendar, Indices, Times
from citedesk.market.prices import Floats, columns_of

WEEK = np.timedelta64(7, "D")


@dataclass(frozen=True, eq=False)
class Timeline:
    """A timeline is a series of cutoffs, each with the week that leads up to it."""

    cutoffs: Times
    """The cutoffs are in ascending order."""
    starts: Times
    """Each cutoff's week is (start, cutoff]."""

    @classmethod
    def at(cls, calendar: Calendar, cutoffs: Times) -> Self:
        """Make a timeline of these cutoffs.

        At a week's last close, the week began at the previous one's. At any other time, it began seven days
        ago.
        """
        ends = calendar.closes[calendar.week_ends]
        place = np.clip(np.searchsorted(ends, cutoffs), 1, len(ends) - 1)
        return cls(cutoffs, np.where(ends[place] == cutoffs, ends[place - 1], cutoffs - WEEK))

    def weekly_totals(
        self, rows: pl.DataFrame, values: Floats, companies: Sequence[str]
    ) -> tuple[Floats, Floats]:
        """Return each week's sum and count of the values, as dates × companies, with NaN where there are
        none.
        """
        known, column = rows["known_at"].to_numpy(), columns_of(rows, companies)
        order = np.argsort(self.starts, kind="stable")
        enters, leaves = np.searchsorted(self.cutoffs, known), np.searchsorted(self.starts[order], known)
        shape = (len(self.cutoffs) + 1, len(companies))

        def running(weights: Floats) -> Floats:
            came, went = (
                np.bincount(row * shape[1] + column, weights, shape[0] * shape[1]) for row in (enters, leaves)
            )
            totals = np.cumsum((came - went).reshape(shape), axis=0, dtype=np.float64)[:-1]
            # After a holiday, a Friday's week can begin before its Thursday's, so some rows have the wrong start.
            gone = went.reshape(shape)
            for place in np.flatnonzero(order != np.arange(len(order))):
                row = order[place]
                between = gone[min(row, place) + 1 : max(row, place) + 1].sum(axis=0)
                totals[row] += between if row > place else -between
            return totals

        counts = running(np.ones(len(values)))
        counts[counts == 0] = np.nan
        return np.where(np.isnan(counts), np.nan, running(values)), counts

    def latest(self, rows: pl.DataFrame, companies: Sequence[str]) -> Indices:
        """Return the number of each company's latest row at each cutoff, or -1.

        Its rows must run oldest first.
        """
        grid = np.full((len(self.cutoffs) + 1, len(companies)), -1, dtype=np.intp)
        cells = np.searchsorted(self.cutoffs, rows["known_at"].to_numpy()), columns_of(rows, companies)
        np.maximum.at(grid, cells, np.arange(len(rows)))
        return np.maximum.accumulate(grid, axis=0)[:-1]


def values_at(values: pl.Series, latest: Indices) -> Floats:
    """Return the values of the rows that `Timeline.latest` found, with NaN where it found none."""
    return np.append(values.cast(pl.Float64).to_numpy(), np.nan)[latest]
