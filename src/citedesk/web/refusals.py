"""This module explains why a request was refused, as a page or as JSON."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from citedesk.errors import CitedeskError
from citedesk.text.formatting import one_line
from citedesk.web.context import Page
from citedesk.web.security import refusal

_STATUSES = {
    **dict.fromkeys(("not_found", "unknown_run", "unknown_ticker"), 404),
    **dict.fromkeys(("not_in_review", "not_approved", "altered", "run_busy", "not_resumable"), 409),
    "bad_origin": 403,
    "busy": 429,
    "journal": 503,
}


def explain(request: Request, error: Exception) -> Response:
    """Answer an error with its status, its cause and its fix."""
    if isinstance(error, CitedeskError):
        status, code, message = _STATUSES.get(error.code, 400), error.code, error.message
    elif isinstance(error, HTTPException):
        status, code, message = error.status_code, "bad_request", f"{error.detail}."
    else:
        assert isinstance(error, RequestValidationError | ValidationError)
        fault = error.errors()[0]
        status, code, message = (
            422,
            "bad_option",
            f"Bad value for {'.'.join(map(str, fault['loc']))}: {fault['msg']}.",
        )
    message = one_line(message, 2_000)
    is_api = request.scope["path"].startswith("/api/") or code == "journal"
    response = (
        refusal(status, code, message) if is_api else Page(request)("error.html", status, message=message)
    )
    response.headers.update(getattr(error, "headers", None) or {})
    return response
