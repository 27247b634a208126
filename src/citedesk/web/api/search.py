"""These routes find companies, passages and reports, and give the documents that passages are in."""

from typing import Annotated

from fastapi import Query

from citedesk.records.documents import Document, DocumentSummary, PassageInContext
from citedesk.records.finding import Found, FoundPassages
from citedesk.web.api.routing import Name, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.parameters import Day, PassageCount

router = api_router()
SearchText = Annotated[str, Query(max_length=300)]


@router.get("/search", tags=["search"])
def search(service: ServiceDependency, q: SearchText, ticker: Name = None, as_of: Day = None) -> Found:
    """Find companies by ticker or name, and reports by company, kind or focus. Passages have a route of their own."""
    return service.workspace.find(q, ticker, as_of, until=as_of)


@router.get("/search/passages", tags=["search"])
def search_passages(
    service: ServiceDependency,
    q: SearchText,
    ticker: Name = None,
    as_of: Day = None,
    everywhere: bool = False,
    limit: PassageCount = 10,
) -> FoundPassages:
    """Find passages, with the words that matched. Unless `everywhere`, it keeps to the companies that `q` names."""
    if everywhere and not ticker:
        return service.workspace.find_passages(q, (), as_of, limit=limit)
    found = service.workspace.find(q, ticker, as_of)
    return service.workspace.find_passages(found.topic or q, found.tickers, as_of, limit=limit)


@router.get("/documents", tags=["documents"])
def documents(
    service: ServiceDependency, ticker: Annotated[str, Query(pattern=r"^[!-~]{1,40}$")], as_of: Day = None
) -> list[DocumentSummary]:
    """List a company's filings, releases, calls and notes that were known by a date, the latest first."""
    return service.workspace.documents(ticker, as_of)


@router.get("/documents/{document_id}", tags=["documents"])
def document(document_id: str, service: ServiceDependency, as_of: Day = None) -> Document:
    """Get a whole document or story, as its passages. One that became known after `as_of` is refused."""
    return service.workspace.document(document_id, as_of)


@router.get("/passages/{passage_id}", tags=["documents"])
def passage(
    passage_id: str,
    service: ServiceDependency,
    as_of: Day = None,
    around: Annotated[int, Query(ge=0, le=20)] = 1,
) -> PassageInContext:
    """Get a passage, with `around` others on each side. One that became known after `as_of` is refused."""
    return service.workspace.passage(passage_id, as_of, around=around)
