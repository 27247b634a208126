"""This page shows what the store holds."""

from fastapi import APIRouter, Response

from citedesk.web.context import PageDependency, ServiceDependency

router = APIRouter()
_ROWS = 100


@router.get("/data")
def data(service: ServiceDependency, page: PageDependency) -> Response:
    """Show what the store holds."""
    return page("data.html", coverage=service.coverage(), most=3 * _ROWS)
