"""Every change to the store goes through this module: saving an import, undoing one, and adding derived rows."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.logged_rows import LoggedRows
from citedesk.ingest.merge import Merge
from citedesk.ingest.staging import Staging
from citedesk.market.document_texts import remove_other_texts, write_texts
from citedesk.market.import_log import (
    FETCH,
    IMPORT,
    MIGRATION,
    Part,
    log_of,
    parts_in,
    symbols_in,
    write_rows,
)
from citedesk.market.schema import DOCUMENTS, IMPORT_LOG, Table
from citedesk.market.store import Snapshot, Store
from citedesk.records.import_log import ImportEntry, Undone
from citedesk.records.imports import TableChange


class Saved(NamedTuple):
    """This says what an import changed."""

    import_id: int | None
    counts: dict[str, TableChange]
    notes: list[str]


def save_import(
    store: Store, staging: Staging, sources: Sequence[str], *, basis_given: bool, dry_run: bool
) -> Saved:
    """Merge the rows into the store, whole or not at all. `sources` names what the user imported."""
    if dry_run:
        snapshot = store.snapshot()
        merge = Merge(
            snapshot, LoggedRows(store.folder, _parts(snapshot)), staging.batches, basis_given=basis_given
        )
        return Saved(None, merge.counts, merge.notes)
    return _save(
        store, staging, Part(0, datetime.now(UTC), IMPORT, _as_text(sources), basis_given=basis_given)
    )


def save_fetch(
    store: Store,
    staging: Staging,
    sources: Sequence[str],
    span: tuple[datetime, datetime],
    import_id: int | None,
) -> Saved:
    """Save some of a fetch's rows, under the id of those before them if there were any. `span` is when it ran."""
    return _save(store, staging, Part(import_id or 0, span[1], FETCH, list(sources)), span)


def save_derived(store: Store, table: Table, rows: pl.DataFrame) -> None:
    """Add rows that citedesk worked out itself, such as a model's tones. They are not an import."""
    with store.edit() as (snapshot, changes):
        logged = LoggedRows(store.folder, _parts(snapshot))
        changes.update(Merge(snapshot, logged, {table.name: [table.conform(rows)]}).tables)


def list_imports(store: Store) -> list[ImportEntry]:
    """List the imports that stand, newest first."""
    return _entries(_parts(store.snapshot()))[::-1]


def undo_import(store: Store, reference: int | str) -> Undone:
    """Make the store what it would be had that import never happened. `reference` is an id, or `last`."""
    with store.edit() as (snapshot, changes):
        parts = _parts(snapshot)
        entry = _find(_entries(parts), reference)
        own = [part for part in parts if part.import_id == entry.id]
        if entry.command == MIGRATION:
            message = (
                f"Import {entry.id} is everything that an earlier citedesk stored, and cannot be undone."
            )
            raise CitedeskError("not_undoable", f"{message} Import corrected rows over it.")
        others = [part for part in parts if part.import_id != entry.id]
        merge = Merge(
            snapshot, LoggedRows(store.folder, others), {}, remake={part.table or "" for part in own}
        )
        changes.update(merge.tables)
        changes[IMPORT_LOG.name] = log_of([*others, Part(entry.id, entry.at, entry.command, [])])
        rows = {name: len(table) for name, table in merge.tables.items() if name in entry.tables}
    if DOCUMENTS.name in entry.tables:
        _remove_unused_texts(store)
    return Undone(undone=entry, rows_left=rows)


def _remove_unused_texts(store: Store) -> None:
    """A text that a later import replaced is kept, since undoing that import would bring it back."""
    with store.edit() as (snapshot, _):
        logged = LoggedRows(store.folder, _parts(snapshot)).rows(DOCUMENTS)
        remove_other_texts(store.folder, set(logged["text_id"]))


def _save(
    store: Store, staging: Staging, heading: Part, fetched: tuple[datetime, datetime] | None = None
) -> Saved:
    with store.edit() as (snapshot, changes):
        parts, new = _parts(snapshot), list[Part]()
        import_id = heading.import_id or max((part.import_id for part in parts), default=0) + 1

        def record(table: Table, rows: pl.DataFrame, corrected: pl.DataFrame | None) -> None:
            with store.writing():
                file = write_rows(store.folder, rows)
                retracted = None if corrected is None else write_rows(store.folder, corrected)
            part = heading._replace(import_id=import_id, table=table.name, symbols=symbols_in(rows))
            new.append(part._replace(file=file, retracted=retracted))

        logged = LoggedRows(store.folder, parts)
        merge = Merge(
            snapshot, logged, staging.batches, record=record, basis_given=heading.basis_given, fetched=fetched
        )
        with store.writing():
            write_texts(store.folder, staging.texts)
        standing = {(part.file, part.basis_given) for part in parts}
        repeated = all((part.file, part.basis_given) in standing for part in new)
        if not merge.tables and (fetched or repeated):  # it brought nothing that the log lacks
            return Saved(heading.import_id or None, merge.counts, merge.notes)
        counted = [part._replace(**merge.counts[part.table or ""].model_dump()) for part in new]
        changes.update(merge.tables | {IMPORT_LOG.name: log_of([*parts, *counted])})
    return Saved(import_id, merge.counts, merge.notes)


def _parts(snapshot: Snapshot) -> list[Part]:
    return parts_in(snapshot.frame(IMPORT_LOG))


def _entries(parts: Sequence[Part]) -> list[ImportEntry]:
    entries: dict[int, ImportEntry] = {}
    for part in parts:
        if part.table:
            entry = entries.setdefault(
                part.import_id,
                ImportEntry(id=part.import_id, at=part.at, command=part.command, sources=[], tables={}),
            )
            entry.sources[:] = dict.fromkeys([*entry.sources, *part.sources])
            change = TableChange(added=part.added, updated=part.updated, unchanged=part.unchanged)
            entry.tables[part.table] = entry.tables.get(part.table, TableChange()) + change
    return sorted(entries.values(), key=lambda entry: entry.id)


def _find(entries: Sequence[ImportEntry], reference: int | str) -> ImportEntry:
    if not entries:
        raise CitedeskError("unknown_import", "There is no import to undo: none is on record.")
    found = (
        entries[-1:]
        if reference == "last"
        else [entry for entry in entries if str(entry.id) == str(reference)]
    )
    if not found:
        message = (
            f"There is no import {str(reference)[:40]!r}, or it was undone. See `citedesk imports list`."
        )
        raise CitedeskError("unknown_import", message)
    return found[0]


def _as_text(names: Sequence[str]) -> list[str]:
    """Under an ASCII locale, a path's accents arrive as surrogates, which cannot be stored."""
    return [name.encode(errors="surrogateescape").decode(errors="replace") for name in names]
