"""New rows into the store's tables: identify, date, merge, derive."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, time

import numpy as np
import polars as pl

from citedesk.ingest.copies import mark_copies
from citedesk.ingest.series import assign_series, restore_levels
from citedesk.market.calendar import Calendar
from citedesk.market.identity import Identity
from citedesk.market.schema import ACTIONS, COMPANIES, DATED, LEXICON, NEWS, PRICES, SESSIONS, SYMBOLS, Table
from citedesk.market.store import Snapshot
from citedesk.market.symbols import DEFAULT_EXCHANGE
from citedesk.records.imports import TableChange

Batches = dict[str, list[pl.DataFrame]]
"""For each table, the rows from each file."""


class Merge:
    """Works out the tables that replace a snapshot's. It writes nothing."""

    def __init__(self, snapshot: Snapshot, batches: Batches, *, basis_given: bool = False) -> None:
        self.tables: dict[str, pl.DataFrame] = {}
        self.counts: dict[str, TableChange] = {}
        self.notes: list[str] = []
        self._snapshot = snapshot
        self._basis_given = basis_given
        self._calendars: dict[str, Calendar] = {}

        for table in (COMPANIES, SYMBOLS):
            self._upsert(table, batches.get(table.name, []))
        if words := batches.get(LEXICON.name):
            self._replace_lexicon(pl.concat(words))
        self._identity = Identity(self._current(COMPANIES), self._current(SYMBOLS))
        identity_changed = bool(self.tables.keys() & {COMPANIES.name, SYMBOLS.name})
        for table in DATED:
            if identity_changed and table.name in snapshot.files:
                placed = self._place(table, self._current(table))
                self.tables[table.name] = placed.unique(table.key, keep="last", maintain_order=True)
            self._add(table, batches.get(table.name, []))
            self._derive(table)
        self._keep_calendars()

    def _current(self, table: Table) -> pl.DataFrame:
        return (
            self.tables[table.name]
            if table.name in self.tables
            else table.conform(self._snapshot.frame(table))
        )

    def _add(self, table: Table, frames: Sequence[pl.DataFrame]) -> None:
        placed = [self._place(table, frame) for frame in frames]
        if table is not PRICES:
            self._upsert(table, placed)
            return
        for bars in _by_independent_runs(placed):
            bars, notes = assign_series(
                self._current(PRICES), self._finished(bars), basis_given=self._basis_given
            )
            self.notes += notes
            self._upsert(PRICES, [bars])

    def _place(self, table: Table, frame: pl.DataFrame) -> pl.DataFrame:
        """Set each row's company, and `known_at` where the row has only a day."""
        day = pl.coalesce("day", pl.col("known_at").dt.date())
        frame = frame.with_columns(company=self._identity.owners(pl.col("symbol"), day))
        by_exchange = defaultdict(list)
        for key in frame.filter(pl.col("day").is_not_null())["company"].unique():
            by_exchange[self._identity.company(key).exchange].append(key)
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

    def _finished(self, bars: pl.DataFrame) -> pl.DataFrame:
        finished = bars.filter(pl.col("known_at") <= datetime.now(UTC))
        if early := len(bars) - len(finished):
            self.notes.append(f"{early:,} bars of sessions that have not closed yet were not imported.")
        return finished

    def _upsert(self, table: Table, frames: Sequence[pl.DataFrame]) -> None:
        """An empty cell never erases a stored value."""
        if not frames:
            return
        stored, key = self._current(table), list(table.key)
        new = pl.concat(frames)
        if table is COMPANIES:  # one file may give a name, and another a currency
            new = new.with_columns(pl.exclude(key).forward_fill().over(key))
        new = new.unique(key, keep="last", maintain_order=True)
        both = new.join(stored.select(*key, *table.values, held=True), on=key, how="left", suffix="_was")
        differs = pl.any_horizontal(
            pl.col(name).is_not_null() & pl.col(name).ne_missing(pl.col(f"{name}_was"))
            for name in table.values
        )
        changed = both.filter(pl.col("held").is_null() | differs)
        updated = changed["held"].count()
        self._count(table, len(changed) - updated, updated, len(new) - len(changed))
        if len(changed):
            filled = changed.with_columns(pl.coalesce(name, f"{name}_was") for name in table.values)
            kept = stored.join(changed, on=key, how="anti") if updated else stored
            self.tables[table.name] = pl.concat([kept, filled.select(stored.columns)])

    def _replace_lexicon(self, words: pl.DataFrame) -> None:
        words = words.unique().sort(LEXICON.key)
        same = words.equals(self._current(LEXICON))
        self._count(LEXICON, 0 if same else len(words), 0, len(words) if same else 0)
        if not same:
            self.tables[LEXICON.name] = words
            self.notes.append("The imported lexicon now scores tone, in place of the built-in one.")

    def _count(self, table: Table, added: int, updated: int, unchanged: int) -> None:
        so_far = self.counts.get(table.name, TableChange())
        self.counts[table.name] = TableChange(
            added=so_far.added + added,
            updated=so_far.updated + updated,
            unchanged=so_far.unchanged + unchanged,
        )

    def _derive(self, table: Table) -> None:
        splits_changed = table is PRICES and ACTIONS.name in self.tables and len(self._current(PRICES))
        if table.name not in self.tables and not splits_changed:
            return
        frame = self._current(table).sort(table.key)
        if table is PRICES:
            frame = restore_levels(frame, self._current(ACTIONS))
            self._note_holes(frame)
        elif table is NEWS:
            frame = mark_copies(frame)
            if copies := frame["copy_of"].count():
                self.notes.append(
                    f"{copies:,} stored stories repeat an earlier one and are marked as copies."
                )
        self.tables[table.name] = frame

    def _note_holes(self, prices: pl.DataFrame) -> None:
        missing, off_days = {}, 0
        for (key,), bars in prices.select("company", "day").group_by("company"):
            sessions = self._calendar(self._identity.company(str(key)).exchange).days
            days = np.unique(bars["day"].to_numpy())
            within = sessions[(sessions >= days[0]) & (sessions <= days[-1])]
            shared = len(np.intersect1d(days, within, assume_unique=True))
            off_days += len(days) - shared
            if len(within) > shared:
                missing[str(key)] = len(within) - shared
        if missing:
            worst = min(missing, key=lambda key: (-missing[key], key))
            self.notes.append(
                f"{len(missing):,} tickers lack {sum(missing.values()):,} sessions in all ({worst} lacks "
                f"{missing[worst]:,}). A missing bar takes the last close for up to five sessions."
            )
        if off_days:
            self.notes.append(f"{off_days:,} bars fall on days when the exchange was shut, and are not used.")

    def _calendar(self, exchange: str) -> Calendar:
        return self._calendars.setdefault(exchange, self._snapshot.calendar(exchange))

    def _keep_calendars(self) -> None:
        kept = self._current(SESSIONS)
        new = {*self._calendars, DEFAULT_EXCHANGE} - set(kept["exchange"].unique())
        if new and self.tables:
            frames = (SESSIONS.conform(self._calendar(name).to_frame()) for name in sorted(new))
            self.tables[SESSIONS.name] = pl.concat([kept, *frames])


def _by_independent_runs(files: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Join neighbouring files that share a basis and no company: a folder of tickers merges in one pass."""
    runs: list[list[pl.DataFrame]] = []
    seen: set[str] = set()
    for bars in (bars for bars in files if len(bars)):
        companies = set(bars["company"].unique())
        if not runs or companies & seen or bars["basis"][0] != runs[-1][0]["basis"][0]:
            runs.append([])
            seen = set()
        runs[-1].append(bars)
        seen |= companies
    return [pl.concat(run) for run in runs]
