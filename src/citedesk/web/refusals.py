"""This module explains why a request was refused or failed, as a page or as JSON."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.base import SCHEMA_VERSION
from citedesk.text.formatting import one_line
from citedesk.text.paths import without_folders
from citedesk.web.addresses import is_for_programs, nearest_page, page_before
from citedesk.web.context import Page
from citedesk.web.navigation import navigation_at
from citedesk.web.wording.field_errors import describe_field_error
from citedesk.web.wording.problems import LONGEST_MESSAGE

_STATUSES = {
    **dict.fromkeys(("not_found", "unknown_run", "unknown_ticker", "unknown_import"), 404),
    **dict.fromkeys(("unknown_document", "unknown_passage"), 404),
    **dict.fromkeys(("not_in_review", "not_approved", "altered", "run_busy", "not_resumable"), 409),
    "token_needed": 401,
    "bad_origin": 403,
    "upload_busy": 409,
    "too_large": 413,
    "bad_host": 421,
    "busy": 429,
    "internal": 500,
    "journal": 503,
}
_WAYS_ON = {
    **dict.fromkeys(
        ("unknown_ticker", "no_data", "stale_data", "no_statements"), (Phrase("Add data"), "/imports")
    ),
    **dict.fromkeys(
        ("missing_key", "missing_extra", "unknown_model", "unknown_price"), (Phrase("Settings"), "/settings")
    ),
    **dict.fromkeys(("not_in_review", "not_approved"), (Phrase("Review"), "/review")),
    **dict.fromkeys(("unknown_run", "no_result"), (Phrase("Runs"), "/runs")),
}
"""Each is the name and the path of the page where an error of that code can be put right."""
_UNEXPECTED = Phrase("Something went wrong in citedesk itself. The server's log has the details.")


def explain(request: Request, error: Exception) -> Response:
    """Answer an error with its status, its cause and its fix."""
    status, refused = _as_refusal(error)
    if is_for_programs(request):
        message = without_folders(refused.message, request.app.state.service.workspace.home)
        response: Response = _as_json(status, refused.code, one_line(message, LONGEST_MESSAGE))
    elif status == 405 and request.method == "GET":  # the address of a form, opened as if it were a page
        return RedirectResponse(nearest_page(request), 303)
    else:
        response = _as_page(request, status, refused)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


def bare_refusal(request: Request, error: CitedeskError) -> Response:
    """Answer with the message alone, as text for a browser and as JSON for a program."""
    if "text/html" in request.headers.get("accept", ""):
        return PlainTextResponse(Page(request).problem(error), _STATUSES[error.code])
    return _as_json(_STATUSES[error.code], error.code, error.message)


def _as_refusal(error: Exception) -> tuple[int, CitedeskError]:
    """Nothing that an unexpected error says is passed on, since it could hold anything."""
    if isinstance(error, HTTPException):
        in_app = Phrase("That request cannot be answered.")
        if error.status_code == 404:
            in_app = Phrase("There is no page at this address.")
        return error.status_code, CitedeskError("bad_request", f"{error.detail}.", in_app=in_app)
    if isinstance(error, RequestValidationError | ValidationError):
        fault = error.errors()[0]
        message = f"Bad value for {'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        return 422, CitedeskError("bad_option", message, in_app=describe_field_error(fault))
    refused = error if isinstance(error, CitedeskError) else CitedeskError("internal", _UNEXPECTED)
    return _STATUSES.get(refused.code, 400), refused


def _as_json(status: int, code: str, message: str) -> JSONResponse:
    """Return an error in the form that `--json` gives it."""
    return JSONResponse(
        {"schema_version": SCHEMA_VERSION, "error": {"code": code, "message": message}}, status
    )


def _tab_of(request: Request) -> tuple[Phrase, str] | None:
    """Return the name and the path of the tab that an address is under. Home has a button of its own."""
    tab = navigation_at(request.scope["path"]).page
    return (tab.name, tab.path) if tab and tab.path != "/" else None


def _as_page(request: Request, status: int, error: CitedeskError) -> Response:
    page = Page(request)
    values = {
        "message": page.problem(error),
        "not_found": status == 404,
        "back": page_before(request),
        "way_on": _WAYS_ON.get(error.code) or _tab_of(request),
    }
    try:
        return page("layout/error.html", status, **values)
    except Exception:  # the header reads the journal and the store, either of which may be what failed
        return page.without_header("layout/error.html", status, **values)
