"""`documents` lists a company's documents, and `document` reads one."""

from citedesk.documents.kinds import kind_of
from citedesk.documents.stored import StoredDocument, documents_known
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.records.documents import DocumentSummary
from citedesk.runtime.context import Runtime


def list_documents(runtime: Runtime, ticker: str, as_of: When) -> list[DocumentSummary]:
    """Return the company's documents that were known on that date, the latest first."""
    view = runtime.present().on(ticker, as_of)
    known = documents_known(view, [view.owner(ticker).id])
    return [_summary(view, document) for document in reversed(known)]


def _summary(view: AsOf, document: StoredDocument) -> DocumentSummary:
    calendar = view.calendar(view.owner(document.symbol).exchange)
    return DocumentSummary(
        id=f"d{document.text_id}",
        ticker=document.symbol,
        form=document.form,
        kind=kind_of(document),
        title=document.title,
        file_name=document.source,
        period_end=document.period_end,
        filed=calendar.local_day(document.known_at),
        known_at=document.known_at,
        passages=document.passages,
    )
