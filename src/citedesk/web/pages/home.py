"""The home page is the digest of the reader's watchlists, with what is scheduled and under way."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from citedesk.web.context import PageDependency, ServiceDependency
from citedesk.web.pages.home_page import home_page
from citedesk.web.parameters import ListName, Skip

router = APIRouter()


@router.get("/")
def home(
    service: ServiceDependency,
    page: PageDependency,
    name: ListName = "",
    skip: Skip = 0,
) -> Response:
    """Show the digest of one watchlist, or of them all. `/?kind=` has always meant the form that starts work."""
    if "kind" in page.request.query_params:
        return RedirectResponse(f"/new?{page.request.url.query}", 303)
    return home_page(service, page, name, skip=skip)
