"""This module builds the app from its routes, assets and guards, and explains its failures."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from citedesk.errors import CitedeskError
from citedesk.http_server import Guard, check_exposure, own_names, serving
from citedesk.text.formatting import one_line
from citedesk.web import api
from citedesk.web.context import Page
from citedesk.web.pages import chat, overview, runs, session, work
from citedesk.web.security import TOKEN_VARIABLE, Keys, SecurityMiddleware, refusal
from citedesk.web.service import Service
from citedesk.web.tasks import Tasks
from citedesk.workspace.api import Workspace

_STATUSES = {
    **dict.fromkeys(("not_found", "unknown_run", "unknown_ticker"), 404),
    **dict.fromkeys(("not_in_review", "not_approved", "altered", "run_busy", "not_resumable"), 409),
    "bad_origin": 403,
    "busy": 429,
    "journal": 503,
}
_ASSETS = {
    "app.css": (
        "text/css",
        [
            "present/templates/style.css",
            "web/static/app.css",
            "present/templates/note.css",
            "present/templates/sweep.css",
            "present/templates/tearsheet.css",
        ],
    ),
    "app.js": ("text/javascript", ["web/static/app.js"]),
    "icon.svg": ("image/svg+xml", ["web/static/icon.svg"]),
}


@dataclass(frozen=True)
class App:
    """This is the ASGI app, with the tasks that go on behind it."""

    routes: ASGIApp
    tasks: Tasks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.tasks.worker.start()  # under a server other than `serve`, nothing else has started it
        await self.routes(scope, receive, send)


def create_app(
    workspace: Workspace,
    host: str = "127.0.0.1",
    lines: Sequence[Path] = (),
    ticks: Sequence[Callable[[], object]] = (),
) -> App:
    """Build the app for a workspace. `host` is where it will listen, and `lines` are more lines to offer.

    Each of the `ticks` is called at the start and every twenty seconds, to queue the jobs that have fallen due.
    """
    settings = workspace.settings
    token = (workspace.variable(TOKEN_VARIABLE) or "").strip() or None
    check_exposure(host, token, TOKEN_VARIABLE)
    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(title="citedesk", version=version("citedesk"), docs_url=None, redoc_url=None)
    app.state.service, app.state.keys = Service(workspace, lines, ticks), Keys(token)
    app.include_router(api.router)
    for pages in (work, runs, overview, chat, session):
        app.include_router(pages.router, include_in_schema=False)
    app.add_api_route("/static/{name}", _asset, include_in_schema=False)
    for kind in (CitedeskError, RequestValidationError, ValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    guarded = Guard(
        SecurityMiddleware(app, app.state.keys, own_names(host, settings.allowed_hosts)),
        None,
        settings.rate_limit,
    )
    return App(guarded, app.state.service.tasks)


async def serve(app: App, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve the app until this is cancelled. Jobs that were left unfinished go on as soon as it listens."""
    try:
        async with serving(app, host, port, lifespan=False) as url:
            app.tasks.worker.start()
            on_ready(url)
            await asyncio.Event().wait()
    finally:
        app.tasks.worker.close()


def _asset(name: str) -> Response:
    if name not in _ASSETS:
        raise HTTPException(404)
    kind, parts = _ASSETS[name]
    content = b"".join(files("citedesk").joinpath(part).read_bytes() for part in parts)
    return Response(content, headers={"Cache-Control": "max-age=300"}, media_type=kind)


def _explain(request: Request, error: Exception) -> Response:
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
