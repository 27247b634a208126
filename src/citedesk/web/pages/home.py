"""The home page is the digest of the reader's watchlists."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

router = APIRouter()


@router.get("/")
def home(request: Request) -> Response:
    """Send the reader to the form that starts work, which `/?kind=` has always meant."""
    return RedirectResponse(f"/new?{request.url.query}", 303)
