"""`search` finds passages of documents and stories, and `passage` reads one in its context."""

from citedesk.documents.search import Filters, search
from citedesk.documents.stored import passage_in_context
from citedesk.errors import CitedeskError
from citedesk.market.cutoff import When
from citedesk.records.documents import PassageInContext, SearchResults
from citedesk.runtime.context import Runtime

_MOST_AROUND = 20


def search_passages(
    runtime: Runtime,
    query: str,
    as_of: When,
    limit: int,
    *,
    ticker: str | None,
    document: str | None,
    form: str | None,
    section: str | None,
) -> SearchResults:
    """Return the passages known on that date that best answer the query."""
    return search(runtime.present().on(ticker, as_of), query, Filters(ticker, document, form, section), limit)


def read_passage(runtime: Runtime, passage_id: str, as_of: When, around: int) -> PassageInContext:
    """Return a passage that was known on that date, with those around it."""
    if not 0 <= around <= _MOST_AROUND:
        raise CitedeskError("bad_option", f"`around` is {around}. Give a number from 0 to {_MOST_AROUND}.")
    return passage_in_context(runtime.present().on(None, as_of), passage_id, around)
