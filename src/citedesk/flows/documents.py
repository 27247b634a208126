"""`documents` lists a company's documents, and `document` reads one."""

from datetime import date, datetime

from citedesk.documents.kinds import kind_of
from citedesk.documents.stored import (
    DOCUMENT_ID,
    STORY,
    StoredDocument,
    as_passage,
    documents_known,
    first_copy,
    table_holding,
)
from citedesk.errors import CitedeskError
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.records.documents import Document, DocumentSummary, Passage
from citedesk.runtime.context import Runtime


def list_documents(runtime: Runtime, ticker: str, as_of: When) -> list[DocumentSummary]:
    """Return the company's documents that were known on that date, the latest first."""
    view = runtime.present().on(ticker, as_of)
    known = documents_known(view, [view.owner(ticker).id])
    return [_summary(view, document) for document in reversed(known)]


def read_document(runtime: Runtime, document_id: str, as_of: When) -> Document:
    """Return a whole document or story. Unlike a model's tools, this tells a later one from one that is not there."""
    present, parts = runtime.present(), DOCUMENT_ID.fullmatch(document_id)
    table = table_holding(present, parts) if parts else None
    if parts is None or table is None or table.is_empty():
        raise CitedeskError(
            "unknown_document",
            "The workspace has no document with this id. Its import may have been undone: import it again.",
        )
    passages = [as_passage(row) for row in table.iter_rows(named=True)]
    # A date means a close. A search of all companies takes New York's, and one company's search takes its own.
    view = max(present.on(passages[0].ticker, as_of), present.on(None, as_of), key=lambda one: one.cutoff)
    if passages[0].known_at > view.cutoff:
        raise CitedeskError(
            "after_cutoff", "This document became known after the as-of date. Choose a later date to read it."
        )
    stored = first_copy(view, parts["text_id"]) if parts["text_id"] else None
    summary = _summary(view, stored) if stored else _story_summary(view, document_id, passages)
    return Document(
        summary=summary,
        company_name=view.owner(summary.ticker).name,
        has_prices=view.find(summary.ticker) is not None,
        passages=[passage.model_copy(update={"ticker": summary.ticker}) for passage in passages],
    )


def day_known(view: AsOf, ticker: str, known_at: datetime) -> date:
    """Return the day of a moment on the company's exchange."""
    return view.calendar(view.owner(ticker).exchange).local_day(known_at)


def _story_summary(view: AsOf, story_id: str, passages: list[Passage]) -> DocumentSummary:
    first = passages[0]
    return DocumentSummary(
        id=story_id,
        ticker=view.symbol(view.owner(first.ticker)),
        form=STORY,
        kind=STORY,
        title=first.heading,
        file_name=first.document,
        period_end=None,
        filed=day_known(view, first.ticker, first.known_at),
        known_at=first.known_at,
        passages=len(passages),
    )


def _summary(view: AsOf, document: StoredDocument) -> DocumentSummary:
    return DocumentSummary(
        id=f"d{document.text_id}",
        ticker=document.symbol,
        form=document.form,
        kind=kind_of(document),
        title=document.title,
        file_name=document.source,
        period_end=document.period_end,
        filed=day_known(view, document.symbol, document.known_at),
        known_at=document.known_at,
        passages=document.passages,
    )
