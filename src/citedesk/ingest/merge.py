"""This module works out the store's tables after rows are added, or an import is taken back. It writes nothing."""

from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime, timedelta

import polars as pl

from citedesk.i18n import Phrase
from citedesk.ingest.copies import mark_copies_around
from citedesk.ingest.corrections import corrected_rows, figures_of, replaced_documents
from citedesk.ingest.dating import Dater
from citedesk.ingest.logged_rows import LoggedRows, in_turn, numbered
from citedesk.ingest.price_notes import (
    compare_prices,
    doubt_notes,
    far_values_note,
    hole_notes,
    level_dividend_notes,
    unshown_split_notes,
)
from citedesk.ingest.repeated_actions import without_repeats
from citedesk.ingest.staging import Batches
from citedesk.ingest.upsert import TURN, Upserted, upsert, without_superseded
from citedesk.market.history.build import build_prices
from citedesk.market.identity import Identity
from citedesk.market.schema import (
    ACTIONS,
    AS_IMPORTED,
    COMPANIES,
    DATED,
    DOCUMENTS,
    FIGURES,
    LEXICON,
    LOGGED,
    NEWS,
    PRICES,
    SEGMENTS,
    SESSIONS,
    STATEMENTS,
    SYMBOLS,
    TONES,
    Table,
)
from citedesk.market.store import Snapshot
from citedesk.records.imports import TableChange

Record = Callable[[Table, pl.DataFrame, pl.DataFrame | None], None]
"""This is handed each table's new rows, and the stored rows that they correct, to keep in the log."""
_ANOTHER_SCALE = 300
_QUOTES_LAG = timedelta(minutes=20)
"""Free quotes are delayed, so a bar fetched just after the close may not hold it."""


class Merge:
    """A merge holds the `tables` that replace a snapshot's, with `counts` and `notes` for the user."""

    def __init__(
        self,
        snapshot: Snapshot,
        logged: LoggedRows,
        batches: Batches,
        *,
        remake: Collection[str] = (),
        record: Record = lambda *_: None,
        basis_given: bool = False,
        fetched: tuple[datetime, datetime] | None = None,
    ) -> None:
        """Merge `batches`, and empty it on the way.

        The tables named in `remake` are first made again from the log. `fetched` is when a fetch of the rows
        began and ended.
        """
        self.tables: dict[str, pl.DataFrame] = {}
        self.counts: dict[str, TableChange] = {}
        self.notes: list[str] = []
        self._snapshot, self._logged, self._record = snapshot, logged, record
        self._basis_given, self._fetched = basis_given, fetched
        self._dater = Dater(snapshot, snapshot.identity)
        self._new_actions: set[str] = set()
        self._replaced_documents = DOCUMENTS.empty()

        for table in (COMPANIES, SYMBOLS):
            self._update(table, batches.pop(table.name, []), remake=table.name in remake)
        self._update_lexicon(batches.pop(LEXICON.name, []), remake=LEXICON.name in remake)
        self._dater.identity = Identity(self._current(COMPANIES), self._current(SYMBOLS))
        regrouped = self._regrouped()
        for table in DATED:
            stale = table.name in remake or (regrouped and table.name in snapshot.files)
            if table is PRICES:
                self._update_prices(batches.pop(table.name, []), remake=stale or ACTIONS.name in remake)
            else:
                self._update(table, batches.pop(table.name, []), remake=stale)
        if NEWS.name in self.tables or DOCUMENTS.name in self.tables:
            self._drop_readings_of_lost_stories()
        if self.tables and (sessions := self._dater.calendars_to_keep()) is not None:
            self.tables[SESSIONS.name] = sessions

    def _current(self, table: Table) -> pl.DataFrame:
        if table.name in self.tables:
            return self.tables[table.name]
        return table.conform(self._snapshot.frame(table))

    def _regrouped(self) -> bool:
        """Say whether stored rows may now belong to another company, close at another time or have another unit."""
        if SYMBOLS.name in self.tables or COMPANIES.name not in self.tables:
            return SYMBOLS.name in self.tables
        references = (
            frame.drop_nulls("ref").sort("symbol")
            for frame in (self._snapshot.frame(COMPANIES), self._current(COMPANIES))
        )
        if not next(references).equals(next(references)):
            return True
        stored = {key for dated in DATED for key in self._snapshot.first_known(dated)}
        pairs = ((self._snapshot.identity.company(key), self._dater.identity.company(key)) for key in stored)
        return any((was.exchange, was.currency) != (now.exchange, now.currency) for was, now in pairs)

    def _update(self, table: Table, frames: list[pl.DataFrame], *, remake: bool) -> None:
        if remake:
            self._keep(table, self._remade(table))
        if not frames:
            return
        stored, new = self._current(table), self._dated(table, pl.concat(frames))
        frames.clear()
        corrected = stored.clear()
        if self._fetched:
            new = self._known_by_fetch(table, new)
        elif table in LOGGED:
            corrected = self._corrected(table, stored, new)
        if table in LOGGED:
            as_imported = AS_IMPORTED[table.name].conform
            self._record(table, as_imported(new), as_imported(corrected) if len(corrected) else None)
        if table is STATEMENTS:
            self._note_other_scales(stored, new)
        result = upsert(table, stored, *(in_turn(rows.lazy(), 0).collect() for rows in (new, corrected)))
        moved = min(len(corrected), result.change.added)
        if moved:
            change = "another time or text" if table is DOCUMENTS else "another time"
            self.notes.append(
                f"Rows of {table.name} that came with {change}, and replace the earlier ones: {moved:,}."
            )
        counts = result.change + TableChange(added=-moved, updated=moved)
        self.counts[table.name] = counts
        if len(result.changed) or len(corrected):
            self._keep(table, result._replace(changed=pl.concat([result.changed, corrected])))

    def _corrected(self, table: Table, stored: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
        """Return the stored rows that the new ones replace. A document takes its tagged figures with it."""
        if table is DOCUMENTS:
            self._replaced_documents = replaced_documents(stored, new)
            return self._replaced_documents
        corrected = corrected_rows(table, stored, new)
        if table in (STATEMENTS, SEGMENTS) and len(self._replaced_documents):
            tagged = figures_of(self._replaced_documents, stored)
            return pl.concat([corrected, tagged]).unique(table.key, maintain_order=True)
        return corrected

    def _remade(self, table: Table) -> Upserted:
        """What a model has read or scored is not in the log, so its stored rows are only dated again."""
        if table not in LOGGED:
            rows = in_turn(self._dated(table, self._current(table)).lazy(), 0).collect()
            return upsert(table, table.empty(), rows, None)
        rows, retracted = (
            self._dated(table, frame).with_columns(frame[TURN])
            for frame in (self._logged.rows(table), self._logged.retracted(table))
        )
        return upsert(table, table.empty(), rows, retracted)

    def _dated(self, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
        return table.conform(self._dater.date_rows(table, rows))

    def _keep(self, table: Table, result: Upserted) -> None:
        """Sort a table, and work out what follows from its changed rows."""
        frame = without_superseded(table, result.table) if table.known else result.table
        order = frame.select(pl.arg_sort_by(table.key)).to_series()
        if not order.is_sorted():
            frame = frame.clone()
            for place, name in enumerate(frame.columns):  # one at a time, so that there are never two copies
                frame.replace_column(place, frame[name].gather(order))
        if table is NEWS:
            frame, copies = mark_copies_around(frame, result.changed)
            if copies:
                self.notes.append(
                    Phrase(
                        "{copies:,} stories repeat an earlier one and are marked as copies.", copies=copies
                    )
                )
        if table is ACTIONS:
            frame, notes = without_repeats(frame)
            self.notes += notes
            self._new_actions |= set(result.changed["company"].unique())
        self.tables[table.name] = frame

    def _update_prices(self, frames: list[pl.DataFrame], *, remake: bool) -> None:
        """Join each affected stock's history again, from all of its downloads."""
        new = self._new_bars(frames)
        companies = self._new_actions | (set() if new is None else set(new["company"].unique()))
        if not (companies or remake):
            return
        bars = [
            found
            for found in (self._logged.bars(None if remake else companies, self._dater), new)
            if found is not None
        ]
        if not bars and PRICES.name not in self._snapshot.files:
            return
        stored = self._current(PRICES)
        affected = pl.lit(True) if remake else pl.col("company").is_in(list(companies))
        before, after = stored.filter(affected), stored.clear()
        if bars:
            after, actions = build_prices(pl.concat(bars), self._current(ACTIONS), self._dater.identity)
            if not actions.equals(self._current(ACTIONS)):
                self.tables[ACTIONS.name] = actions
            self.notes += [
                *doubt_notes(before, after),
                *unshown_split_notes(after, actions),
                *level_dividend_notes(actions, companies),
            ]
        if new is not None:
            self.counts[PRICES.name], notes = compare_prices(
                before, after, new, self._snapshot.identity, self._dater.identity
            )
            self.notes += [*notes, *hole_notes(after, self._dater)]
        if not after.equals(before):
            others = stored.remove(affected)
            self.tables[PRICES.name] = (
                pl.concat([others, after]).sort("company", maintain_order=True) if len(others) else after
            )

    def _new_bars(self, frames: list[pl.DataFrame]) -> pl.DataFrame | None:
        """Each frame is one file's, and so a download of each stock in it."""
        if not frames:
            return None
        bars = pl.concat(
            [frame.with_columns(download=pl.lit(number, pl.Int64)) for number, frame in enumerate(frames)]
        )
        frames.clear()
        bars = self._dater.date_rows(PRICES, bars)
        early = bars["known_at"] > (self._fetched[0] - _QUOTES_LAG if self._fetched else datetime.now(UTC))
        if early.any():
            self.notes.append(
                Phrase("{bars:,} bars of sessions that are not over yet were left out.", bars=early.sum())
            )
            bars = bars.filter(~early)
        if bars.is_empty():
            return None
        self._record(PRICES, bars, None)
        return numbered(bars.lazy(), self._logged.next_turn, basis_given=self._basis_given).collect()

    def _update_lexicon(self, frames: Sequence[pl.DataFrame], *, remake: bool) -> None:
        """The last lexicon that was imported stands alone."""
        if remake:
            words = self._logged.rows(LEXICON)
            self.tables[LEXICON.name] = words.filter(pl.col(TURN) == pl.max(TURN)).drop(TURN)
        if frames:
            words = pl.concat(frames).unique().sort(LEXICON.key)
            self._record(LEXICON, words, None)
            if words.equals(self._current(LEXICON)):
                self.counts[LEXICON.name] = TableChange(unchanged=len(words))
                return
            self.counts[LEXICON.name], self.tables[LEXICON.name] = TableChange(added=len(words)), words
            self.notes.append("The imported lexicon now scores tone, in place of the built-in one.")

    def _drop_readings_of_lost_stories(self) -> None:
        """A figure or a tone must not outlive its story or document, or stay visible at its old time."""
        key = ["company", "known_at", "text"]
        for table in (table for table in (TONES, FIGURES) if table.name in self._snapshot.files):
            texts = pl.concat(
                [
                    self._current(NEWS).select(*key[:2], text="id"),
                    self._current(DOCUMENTS).select(*key[:2], text="text_id"),
                ]
            )
            rows = self._current(table)
            read = rows.with_columns(text=pl.coalesce("text_id", "id") if table is FIGURES else "id")
            kept = read.join(texts, on=key, how="semi", maintain_order="left").drop("text")
            if len(kept) < len(rows):
                self.tables[table.name] = kept

    def _note_other_scales(self, stored: pl.DataFrame, new: pl.DataFrame) -> None:
        same = ["company", "metric", "period_start", "period_end"]
        ratio = (pl.col("value_new") / pl.col("value")).abs()
        pairs = stored.select(*same, "value").join(new.select(*same, "value"), on=same, suffix="_new")
        far = pairs.filter(
            ratio > 0, ratio.is_finite(), ~ratio.is_between(1 / _ANOTHER_SCALE, _ANOTHER_SCALE)
        )
        if len(far):
            self.notes.append(far_values_note(STATEMENTS.name, far.sort(same), "value"))

    def _known_by_fetch(self, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
        """Date fetched rows no later than the fetch. A story that is already stored keeps its first time."""
        if self._fetched is None or table is ACTIONS or table.known is None:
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
