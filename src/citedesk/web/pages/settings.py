"""These pages show how the server is set up, and its JSON API."""

from fastapi import APIRouter, Request, Response

from citedesk.web.context import PageDependency

router = APIRouter()


@router.get("/api")
def reference(page: PageDependency, request: Request) -> Response:
    """Describe the JSON API."""
    return page("api.html", spec=request.app.openapi())
