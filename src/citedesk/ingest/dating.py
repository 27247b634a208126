"""This module works out each row's company, and the moment at which it became known."""

from collections import defaultdict
from datetime import time

import polars as pl

from citedesk.market.calendar import Calendar
from citedesk.market.identity import Identity
from citedesk.market.schema import MACRO, SESSIONS, Table
from citedesk.market.store import Snapshot
from citedesk.market.symbols import DEFAULT_EXCHANGE


class Dater:
    """A dater knows the companies as they will be after a change, and remembers the calendars that it used."""

    def __init__(self, snapshot: Snapshot, identity: Identity) -> None:
        self.identity = identity
        self._snapshot = snapshot
        self._calendars: dict[str, Calendar] = {}

    def date_rows(self, table: Table, frame: pl.DataFrame) -> pl.DataFrame:
        """Set each row's company, and `known_at` where the row has only a day."""
        if table.known is None:
            return frame
        day = pl.coalesce("day", pl.col("known_at").dt.date())
        frame = frame.with_columns(company="symbol" if table is MACRO else self.identity.owners(frame, day))
        by_exchange = defaultdict(list)
        for key in frame["company"].filter(frame["day"].is_not_null()).unique():
            by_exchange[self.identity.company(key).exchange].append(key)
        days, known = frame["day"].drop_nulls().unique(), pl.col("known_at")
        for exchange, keys in by_exchange.items():
            calendar = self._calendar(exchange)
            if table.known == "close":
                moments = pl.Series(calendar.closes_on(days.to_numpy())).dt.replace_time_zone("UTC")
            else:
                last_instant = days.dt.combine(time.max).dt.replace_time_zone(
                    calendar.zone, ambiguous="latest"
                )
                moments = last_instant.dt.convert_time_zone("UTC")
            dated = pl.col("day").is_not_null() & pl.col("company").is_in(keys)
            known = (
                pl.when(dated)
                .then(pl.col("day").replace_strict(days, moments, default=None))
                .otherwise(known)
            )
        return frame.with_columns(known_at=known) if len(days) else frame

    def calendar_of(self, company: str) -> Calendar:
        """Return the calendar of a company's exchange."""
        return self._calendar(self.identity.company(company).exchange)

    def calendars_to_keep(self) -> pl.DataFrame | None:
        """Return the store's table of sessions with any newly used calendars, or None if it has them all."""
        kept = SESSIONS.conform(self._snapshot.frame(SESSIONS))
        new = sorted({*self._calendars, DEFAULT_EXCHANGE} - set(kept["exchange"].unique()))
        return (
            pl.concat([kept, *(SESSIONS.conform(self._calendar(name).to_frame()) for name in new)])
            if new
            else None
        )

    def _calendar(self, exchange: str) -> Calendar:
        return self._calendars.setdefault(exchange, self._snapshot.calendar(exchange))
