"""`imports` lists what each import added, and takes one back."""

from citedesk.ingest.fetched_spans import FetchedSpans
from citedesk.ingest.saving import undo_import
from citedesk.market.import_log import FETCH
from citedesk.records.import_log import Undone
from citedesk.runtime.context import Runtime


def undo(runtime: Runtime, reference: int | str) -> Undone:
    """Take an import back. After a fetch is undone, the sources will be asked for its rows again."""
    result = undo_import(runtime.store, reference)
    if result.undone.command == FETCH:
        FetchedSpans(runtime.store.folder).forget(result.undone.sources)
    return result
