"""`search` finds passages of documents and stories, and `passage` reads one in its context."""

from collections.abc import Sequence

from citedesk.documents.search import Filters, left_out_the_oldest, search
from citedesk.documents.search_matches import matched_words
from citedesk.documents.stored import passage_in_context
from citedesk.errors import CitedeskError
from citedesk.flows.documents import day_known
from citedesk.market.cutoff import When
from citedesk.records.documents import PassageInContext, SearchResults
from citedesk.records.finding import FoundPassage, FoundPassages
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


def find_passages(
    runtime: Runtime, query: str, tickers: Sequence[str], as_of: When, limit: int
) -> FoundPassages:
    """Return the passages of these companies, or of all, that best answer the query, with the words that matched."""
    only = tickers[0] if len(tickers) == 1 else None
    view = runtime.present().on(only, as_of)
    found = search(view, query, Filters(only, companies=tickers), limit)
    results = [
        FoundPassage(
            passage=passage.model_copy(update={"day": day_known(view, passage.ticker, passage.known_at)}),
            matched=matched,
        )
        for passage, matched in zip(found.results, matched_words(found.query, found.results), strict=True)
    ]
    return FoundPassages(
        results=results,
        tickers=found.tickers,
        documents_searched=found.documents_searched,
        stories_searched=found.stories_searched,
        oldest_left_out=left_out_the_oldest(found),
    )


def read_passage(runtime: Runtime, passage_id: str, as_of: When, around: int) -> PassageInContext:
    """Return a passage that was known on that date, with those around it."""
    if not 0 <= around <= _MOST_AROUND:
        raise CitedeskError("bad_option", f"`around` is {around}. Give a number from 0 to {_MOST_AROUND}.")
    return passage_in_context(runtime.present().on(None, as_of), passage_id, around)
