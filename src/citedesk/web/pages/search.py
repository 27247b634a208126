"""These pages find companies, passages and reports."""

from fastapi import APIRouter, Response

from citedesk.present.document_page import form_name
from citedesk.present.search_excerpt import excerpt_of
from citedesk.text.formatting import one_line
from citedesk.web.context import PageDependency, ServiceDependency
from citedesk.web.parameters import PassageCount

router = APIRouter()
_LONGEST_QUERY, _LONGEST_TICKER, _MOST_DOCUMENTS = 300, 40, 12


@router.get("/search")
def search(
    service: ServiceDependency,
    page: PageDependency,
    q: str = "",
    ticker: str = "",
    everywhere: bool = False,
    passages: PassageCount | None = None,
) -> Response:
    """Show companies and reports at once. Passages take longer, so they come only when `passages` says how many.

    The page's script asks for them as soon as it has loaded. Without scripts, a button does.
    """
    workspace, as_of = service.workspace, page.as_of
    query, ticker = one_line(q[:_LONGEST_QUERY]), one_line(ticker[:_LONGEST_TICKER]).upper()
    found = workspace.find(query, ticker or None, as_of.when, until=as_of.until) if query or ticker else None
    topic, tickers = (found.topic, tuple(found.tickers)) if found else ("", ())
    if everywhere and not ticker:
        topic, tickers = query, ()
    found_passages = None
    if passages and topic:
        found_passages = service.cache.get(
            ("passages", topic, tickers, as_of.day, as_of.when, passages),
            lambda: workspace.find_passages(topic, tickers, as_of.when, limit=passages),
        )
    return page(
        "reading/search.html",
        query=query,
        ticker=ticker,
        everywhere=everywhere,
        found=found,
        topic=topic,
        tickers=tickers,
        passages=found_passages,
        documents=workspace.documents(tickers[0], as_of.when)[:_MOST_DOCUMENTS]
        if tickers and not topic
        else [],
        most_passages=passages,
        excerpt_of=excerpt_of,
        form_name=form_name,
    )
