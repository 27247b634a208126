"""This module saves an import's rows in the store."""

from collections.abc import Sequence
from typing import NamedTuple

from citedesk.ingest.merge import Merge
from citedesk.ingest.staging import Batches
from citedesk.market.store import Store
from citedesk.records.imports import TableChange


class Saved(NamedTuple):
    """This says what an import changed."""

    import_id: int | None
    counts: dict[str, TableChange]
    notes: list[str]


def save_import(
    store: Store, batches: Batches, sources: Sequence[str], *, basis_given: bool, dry_run: bool
) -> Saved:
    """Merge the rows into the store, whole or not at all. `sources` names what the user imported."""
    if dry_run:
        merge = Merge(store.snapshot(), batches, basis_given=basis_given)
    else:
        with store.edit() as (snapshot, changes):
            merge = Merge(snapshot, batches, basis_given=basis_given)
            changes.update(merge.tables)
    return Saved(None, merge.counts, merge.notes)
