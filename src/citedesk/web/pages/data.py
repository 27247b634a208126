"""This page shows what the store holds."""

from fastapi import APIRouter, Response

from citedesk.present.imports import table_name
from citedesk.web.context import PageDependency, ServiceDependency
from citedesk.web.pages.numbered_pages import PageNumber, paged
from citedesk.web.services.adding_data import sample_import
from citedesk.web.services.stored_data import counts_on, flaws_on

router = APIRouter()
_ROWS = 50
_COLUMNS = ("prices", "statements", "documents", "news", "posts")


@router.get("/data")
def data(
    service: ServiceDependency, page: PageDependency, number: PageNumber = 1, find: str = ""
) -> Response:
    """Show what was known on the header's date, with the stocks that have prices first."""
    counts, start = counts_on(service, page.as_of.when), find.strip().upper()
    tickers = [ticker for ticker in counts.tickers if ticker.startswith(start)]
    shown = paged(sorted(tickers, key=lambda ticker: "prices" not in counts.tickers[ticker]), number, _ROWS)
    return page(
        "data/data.html",
        counts=counts,
        is_empty=not counts.tables and not counts_on(service, None).tables,
        columns=[name for name in _COLUMNS if name in counts.tables],
        shown=shown,
        flaws=flaws_on(service, shown.items, page.as_of.when) if shown.items else [],
        find=find,
        sample=sample_import(service),
        table_name=table_name,
    )
