"""This module finds the address of this app that a reader can be sent back to."""

import re
from pathlib import PurePosixPath
from urllib.parse import quote, urlsplit

from starlette.requests import Request
from starlette.routing import Match

from citedesk.web.navigation import navigation_at

_OWN_PAGE = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f]*")
"""A browser reads a second slash, or a backslash in its place, as the start of another site's name."""


def own_page(address: str) -> str:
    """Return the address if it is on this server, or else the home page's."""
    return address if _OWN_PAGE.fullmatch(address) else "/"


def is_for_programs(request: Request) -> bool:
    """Say whether a request is to be answered in JSON."""
    path: str = request.scope["path"]
    return path.startswith(("/api/", "/openapi"))


def page_to_return_to(request: Request) -> str:
    """Return the page that was asked for, with its query. For a form that was posted, it is the form's page."""
    if request.method in ("GET", "HEAD"):
        return _with_query(quote(request.scope["path"]), request.scope["query_string"].decode("latin-1"))
    return page_before(request) or nearest_page(request)


def page_before(request: Request) -> str | None:
    """Return the page of this app that the request was made from, if it can be opened again."""
    try:
        referrer = urlsplit(request.headers.get("referer", ""))
    except ValueError:
        return None
    if referrer.netloc == request.headers.get("host") and _can_be_opened(request, referrer.path):
        return _with_query(referrer.path, referrer.query)
    return None


def nearest_page(request: Request) -> str:
    """Return the page that an address belongs to, such as `/tasks/ID` for `/tasks/ID/stop`."""
    path = PurePosixPath(request.scope["path"])
    for candidate in (path, *path.parents[:-1]):
        if _can_be_opened(request, str(candidate)):
            return own_page(quote(str(candidate)))
    tab = navigation_at(str(path)).page
    return tab.path if tab else "/"


def _can_be_opened(request: Request, path: str) -> bool:
    scope = {"type": "http", "method": "GET", "path": path, "headers": []}
    return any(route.matches(scope)[0] == Match.FULL for route in request.app.routes)


def _with_query(path: str, query: str) -> str:
    return own_page(f"{path}?{query}" if query else path)
