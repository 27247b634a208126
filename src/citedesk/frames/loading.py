"""This module makes each table once, so that the frames of many dates are slices of it.

A row of such a table holds only what was known at its own `known_at`. That is what makes a slice safe.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Indices, Times, stamp
from citedesk.market.schema import NAME, PRICES, UTC_TIME
from citedesk.market.universe import candidates
from citedesk.settings.signals import SignalOptions

_MOST_TABLES = 16

Build = Callable[[list[str], datetime | None], pl.DataFrame]
"""This makes some companies' rows from a moment on, with `company` and `known_at` among the columns."""


@dataclass(frozen=True)
class _Table:
    rows: pl.DataFrame
    known: Times
    companies: frozenset[str]
    since: datetime | None

    def reaches_back_to(self, since: datetime | None) -> bool:
        return self.since is None or (since is not None and self.since <= since)


class Loader:
    """A loader keeps the tables of one exchange, as far as the latest moment that any of its frames can see."""

    def __init__(
        self, view: AsOf, exchange: str, options: SignalOptions, moments: Sequence[datetime] = ()
    ) -> None:
        """`moments` are the cutoffs at which frames will be asked for, where those are known beforehand."""
        self.view, self.options, self.calendar = view, options, view.calendar(exchange)
        self.members = candidates(view, exchange, options.universe, options.benchmark)
        self._moments = [*moments, view.cutoff]
        self._tables: dict[Hashable, _Table] = {}
        self._dates: dict[str, Indices] = {}
        self._traded: Indices | None = None

    def rows(
        self, key: Hashable, build: Build, companies: Collection[str], since: datetime | None, until: datetime
    ) -> pl.DataFrame:
        """Return the rows known from `since` to `until`, oldest first. Other companies' may be among them."""
        table = self._tables.pop(key, None)
        if table is None:
            table = _built(build, set(companies), since)
        elif not table.companies.issuperset(companies) or not table.reaches_back_to(since):
            # Whoever asks twice is likely to ask again, so this time the table is made for any question.
            more = () if table.companies.issuperset(companies) else (*companies, *self.members)
            start = table.since if table.reaches_back_to(since) else None
            table = _built(build, {*table.companies, *more}, start)
        self._tables[key] = table
        if len(self._tables) > _MOST_TABLES:
            del self._tables[next(iter(self._tables))]
        first = int(table.known.searchsorted(stamp(since))) if since else 0
        last = int(table.known.searchsorted(stamp(until), side="right"))
        return table.rows.slice(first, max(last - first, 0))

    def dates(self, every: str, cutoff: datetime) -> Indices:
        """Return the last session of each period by the cutoff, and the latest on which anything traded."""
        traded = self._traded_by(cutoff)
        if not len(traded):
            return traded
        ends = self.calendar.period_ends(every)
        return np.append(ends[(ends >= traded[0]) & (ends < traded[-1])], traded[-1])

    def all_dates(self, every: str) -> Indices:
        """Return the dates that a history needs in order to serve each of the expected cutoffs."""
        if every not in self._dates:
            latest = [self._traded_by(moment)[-1:] for moment in self._moments]
            self._dates[every] = np.unique(np.concatenate([self.dates(every, self.view.cutoff), *latest]))
        return self._dates[every]

    def _traded_by(self, cutoff: datetime) -> Indices:
        if self._traded is None:
            quoted = [key for key, one in self.view.listed.items() if one.exchange == self.calendar.name]
            days = self.view.rows(PRICES, quoted, columns=["day"])["day"].unique().to_numpy()
            self._traded = np.flatnonzero(np.isin(self.calendar.days, days))
        return self._traded[: self._traded.searchsorted(self.calendar.session_at(cutoff), side="right")]


def cells(calendar: Calendar, sessions: Indices, companies: Sequence[str], live: np.ndarray) -> pl.DataFrame:
    """Return the company, the session and its date and close, for each marked cell of dates × companies."""
    row, column = np.nonzero(live)
    return pl.DataFrame(
        {
            "company": pl.Series(companies, dtype=NAME).gather(column),
            "known_at": pl.Series(calendar.closes[sessions]).cast(UTC_TIME).gather(row),
            "session": sessions[row],
            "date": calendar.days[sessions][row],
        }
    )


def _built(build: Build, companies: set[str], since: datetime | None) -> _Table:
    rows = build(sorted(companies), since).sort("known_at", maintain_order=True).rechunk()
    return _Table(rows, rows["known_at"].to_numpy(), frozenset(companies), since)
