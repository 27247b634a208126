"""This module merges new rows into the store's tables, and works out their company, time and derived columns."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.copies import mark_copies
from citedesk.ingest.series import assign_series, restore_levels
from citedesk.ingest.staging import Batches
from citedesk.market.calendar import Calendar, holes_in
from citedesk.market.identity import Identity
from citedesk.market.schema import (
    ACTIONS,
    COMPANIES,
    DATED,
    LEXICON,
    MACRO,
    NEWS,
    PRICES,
    SESSIONS,
    STATEMENTS,
    SYMBOLS,
    Table,
)
from citedesk.market.store import Snapshot
from citedesk.market.symbols import DEFAULT_EXCHANGE
from citedesk.records.imports import TableChange

_CORRECTION, _ANOTHER_SCALE = 1.02, 300
_QUOTES_LAG = timedelta(minutes=20)
"""Free quotes are delayed, so a bar fetched just after the close may not hold it."""


class Merge:
    """A merge works out the tables that replace a snapshot's. It writes nothing."""

    def __init__(
        self,
        snapshot: Snapshot,
        batches: Batches,
        *,
        basis_given: bool = False,
        fetched: tuple[datetime, datetime] | None = None,
    ) -> None:
        """Merge `batches`, and empty it on the way. `fetched` is when a fetch of the rows began and ended."""
        self._fetched = fetched
        self.tables: dict[str, pl.DataFrame] = {}
        self.counts: dict[str, TableChange] = {}
        self.notes: list[str] = []
        self._snapshot = snapshot
        self._basis_given = basis_given
        self._touched: dict[str, set[str]] = defaultdict(set)
        self._calendars: dict[str, Calendar] = {}

        for table in (COMPANIES, SYMBOLS):
            self._upsert(table, batches.get(table.name, []))
        if words := batches.get(LEXICON.name):
            self._replace_lexicon(pl.concat(words))
        self._identity = Identity(self._current(COMPANIES), self._current(SYMBOLS))
        identity_changed = any(self._regroups(table) for table in (COMPANIES, SYMBOLS))
        for table in DATED:
            if identity_changed and table.name in snapshot.files:
                placed = self._place(table, self._current(table))
                self.tables[table.name] = placed.unique(table.key, keep="last", maintain_order=True)
            self._add(table, batches.pop(table.name, []))
            self._derive(table, everywhere=identity_changed)
        self._keep_calendars()

    def _regroups(self, table: Table) -> bool:
        """Return whether stored rows may now belong to another company, or close at another time."""
        if table.name not in self.tables or table is SYMBOLS:
            return table.name in self.tables
        before, after = self._snapshot.identity, self._identity
        if (
            not self._snapshot.frame(table)
            .drop_nulls("ref")
            .equals(self.tables[table.name].drop_nulls("ref"))
        ):
            return True
        stored = {key for dated in DATED for key in self._snapshot.first_known(dated)}
        return any(before.company(key).exchange != after.company(key).exchange for key in stored)

    def _current(self, table: Table) -> pl.DataFrame:
        return (
            self.tables[table.name]
            if table.name in self.tables
            else table.conform(self._snapshot.frame(table))
        )

    def _add(self, table: Table, frames: list[pl.DataFrame]) -> None:
        frames[:] = [self._place(table, frame) for frame in frames]
        if table is MACRO and frames:
            frames = [_without_repeats(pl.concat(frames), self._current(MACRO))]
        if table is STATEMENTS and frames:
            self._note_changes(table, pl.concat(frames), "value", _ANOTHER_SCALE)
        if table is not PRICES:
            self._upsert(table, [self._known_by_fetch(table, frame) for frame in frames])
            return
        for bars in _by_independent_runs(frames):
            bars, notes = assign_series(
                self._current(PRICES), self._finished(bars), basis_given=self._basis_given
            )
            self.notes += notes
            self._note_changes(PRICES, bars, "close", _CORRECTION)
            self._upsert(PRICES, [bars])

    def _note_changes(self, table: Table, new: pl.DataFrame, column: str, factor: float) -> None:
        """Warn of figures far from the stored ones, which more often mean another unit than a correction."""
        if (stored := self._current(table)).is_empty():
            return
        same = table.key if table is PRICES else ("company", "metric", "period_start", "period_end")
        ratio = (pl.col(column) / pl.col(f"{column}_right")).abs()
        pairs = new.select(*same, column).join(stored.select(*same, column), on=same)
        far = pairs.filter(
            pl.col(column) != 0, ratio.is_finite(), ~ratio.is_between(1 / factor, factor)
        ).sort(same)
        for key in far["company"].unique().sort() if table is PRICES else ():
            was, now = self._snapshot.identity.company(key).currency, self._identity.company(key).currency
            if was != now:
                message = f"These prices of {key} are in {now}, and the stored ones in {was}."
                raise CitedeskError(
                    "other_currency", f"{message} Nothing was imported: give them another ticker."
                )
        if len(far):
            first = far.row(0, named=True)
            self.notes.append(
                f"Check this: {len(far):,} values in {table.name} are far from the stored ones, such as "
                f"{first['company']}'s {first[column]:,.10g} for {first[f'{column}_right']:,.10g}. "
                "The new ones now count."
            )

    def _known_by_fetch(self, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
        """Date fetched rows no later than the fetch. A story that is already stored keeps its first time."""
        if self._fetched is None or table is ACTIONS:
            return rows
        known = pl.min_horizontal("known_at", pl.lit(self._fetched[1]))
        if "id" in table.key:
            same = [name for name in table.key if name != "known_at"]
            first = (
                self._current(table)
                .join(rows, on=same, how="semi")
                .group_by(same)
                .agg(first=pl.min("known_at"))
            )
            rows, known = rows.join(first, on=same, how="left"), pl.coalesce("first", known)
        return table.conform(
            rows.with_columns(known_at=known, day=pl.when(known == pl.col("known_at")).then("day"))
        )

    def _place(self, table: Table, frame: pl.DataFrame) -> pl.DataFrame:
        """Set each row's company, and `known_at` where the row has only a day."""
        day = pl.coalesce("day", pl.col("known_at").dt.date())
        frame = frame.with_columns(company="symbol" if table is MACRO else self._identity.owners(frame, day))
        by_exchange = defaultdict(list)
        for key in frame["company"].filter(frame["day"].is_not_null()).unique():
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
        early = bars["known_at"] > (self._fetched[0] - _QUOTES_LAG if self._fetched else datetime.now(UTC))
        if not early.any():
            return bars
        self.notes.append(f"{early.sum():,} bars of sessions that are not over yet were left out.")
        return bars.filter(~early)

    def _upsert(self, table: Table, frames: Sequence[pl.DataFrame]) -> None:
        """Add new rows and update stored ones. An empty cell never erases a stored value."""
        if not frames:
            return
        stored, key = self._current(table), list(table.key)
        new = pl.concat(frames)
        if table is COMPANIES:  # one file may give a name, and another a currency
            new = new.with_columns(pl.exclude(key).forward_fill().over(key))
        if new.select(pl.struct(key).hash().n_unique()).item() < len(new):
            new = new.unique(key, keep="last", maintain_order=True)
        if "company" in key:
            self._touched[table.name] |= set(new["company"].unique())
        if stored.is_empty():
            self._count(table, len(new), 0, 0)
            if len(new):
                self.tables[table.name] = new
            return
        held = stored.select(*key, *table.values, held=True)
        both = new.join(held, on=key, how="left", suffix="_was", nulls_equal=True, maintain_order="left")
        differs = pl.any_horizontal(
            pl.col(name).is_not_null() & pl.col(name).ne_missing(pl.col(f"{name}_was"))
            for name in table.values
        )
        changed = both.filter(pl.col("held").is_null() | differs)
        updated = changed["held"].count()
        self._count(table, len(changed) - updated, updated, len(new) - len(changed))
        if len(changed):
            filled = changed.with_columns(pl.coalesce(name, f"{name}_was") for name in table.values)
            kept = stored.join(changed, on=key, how="anti", nulls_equal=True) if updated else stored
            self.tables[table.name] = pl.concat([kept, filled.select(stored.columns)])

    def _replace_lexicon(self, words: pl.DataFrame) -> None:
        words = words.unique().sort(LEXICON.key)
        same = words.equals(self._current(LEXICON))
        self._count(LEXICON, 0 if same else len(words), 0, len(words) if same else 0)
        if not same:
            self.tables[LEXICON.name] = words
            self.notes.append("The imported lexicon now scores tone, in place of the built-in one.")

    def _count(self, table: Table, added: int, updated: int, unchanged: int) -> None:
        change = TableChange(added=added, updated=updated, unchanged=unchanged)
        self.counts[table.name] = self.counts.get(table.name, TableChange()) + change

    def _derive(self, table: Table, *, everywhere: bool) -> None:
        splits_changed = table is PRICES and ACTIONS.name in self.tables and len(self._current(PRICES))
        if table.name not in self.tables and not splits_changed:
            return
        frame = self.tables[table.name] = self._current(table)
        order = frame.select(pl.arg_sort_by(table.key)).to_series()
        if not order.is_sorted():
            for place, name in enumerate(frame.columns):  # one at a time, so that there are never two copies
                frame.replace_column(place, frame[name].gather(order))
        touched = frame["company"].is_in(list(self._touched[table.name])) | everywhere
        if table is PRICES:
            frame = restore_levels(frame, self._current(ACTIONS))
            self._note_holes(frame.select("company", "day").filter(touched))
        elif table is NEWS:
            marks = mark_copies(frame.filter(touched) if not touched.all() else frame)["copy_of"]
            frame = frame.with_columns(frame["copy_of"].clone().scatter(touched.arg_true(), marks))
            if copies := marks.count():
                self.notes.append(f"{copies:,} stories repeat an earlier one and are marked as copies.")
        self.tables[table.name] = frame

    def _note_holes(self, prices: pl.DataFrame) -> None:
        holes = {
            str(key): holes_in(
                bars["day"].to_numpy(), self._calendar(self._identity.company(str(key)).exchange)
            )
            for (key,), bars in prices.group_by("company")
        }
        if missing := {key: len(found.missing) for key, found in holes.items() if len(found.missing)}:
            worst = min(missing, key=lambda key: (-missing[key], key))
            self.notes.append(
                f"{len(missing):,} tickers lack {sum(missing.values()):,} sessions in all ({worst} lacks "
                f"{missing[worst]:,}). A missing bar takes the last close for up to five sessions."
            )
        if off_days := sum(len(found.shut) for found in holes.values()):
            self.notes.append(f"{off_days:,} bars fall on days when the exchange was shut, and are not used.")

    def _calendar(self, exchange: str) -> Calendar:
        return self._calendars.setdefault(exchange, self._snapshot.calendar(exchange))

    def _keep_calendars(self) -> None:
        kept = self._current(SESSIONS)
        new = {*self._calendars, DEFAULT_EXCHANGE} - set(kept["exchange"].unique())
        if new and self.tables:
            frames = (SESSIONS.conform(self._calendar(name).to_frame()) for name in sorted(new))
            self.tables[SESSIONS.name] = pl.concat([kept, *frames])


def _without_repeats(new: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """Drop values that have not changed, since FRED repeats each at the start of every window asked for."""
    both = pl.concat([stored.with_columns(fresh=False), new.with_columns(fresh=True)])
    same_release = ["company", "period", "known_at"]
    both = both.unique(same_release, keep="last").sort(same_release)
    changed = pl.col("value").ne_missing(pl.col("value").shift().over("company", "period"))
    return both.filter(changed & pl.col("fresh")).drop("fresh")


def _by_independent_runs(files: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Join neighbouring files that share a basis and no company, so that a folder merges in one pass."""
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
