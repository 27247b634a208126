"""This module builds the app from its routes, assets and guards."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from citedesk.errors import CitedeskError
from citedesk.http_server import Guard, check_exposure, own_names, serving
from citedesk.web import assets
from citedesk.web.credentials import TOKEN_VARIABLE, FormGuard, Keys
from citedesk.web.refusals import explain
from citedesk.web.security import SecurityMiddleware
from citedesk.web.services.service import Service
from citedesk.web.services.tasks import Tasks
from citedesk.web.warming import warm_up
from citedesk.workspace.api import Workspace

_API_AREAS = "work runs review lines digests schedules companies search results data imports settings".split()
_PAGE_AREAS = (
    "home watchlists digests schedules work tasks companies search documents run_list runs chat review results "
    "backtests data imports uploads settings session as_of"
).split()
"""Each area is a module with a `router`."""


@dataclass(frozen=True)
class App:
    """This is the ASGI app, with the tasks that go on behind it."""

    routes: ASGIApp
    tasks: Tasks
    warm_up: Callable[[], None]
    """This takes a second or two, after which the first pages come as quickly as later ones."""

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
    app.state.forms = FormGuard(app.state.keys, workspace.home)
    app.routes.extend(_routes())
    for kind in (CitedeskError, RequestValidationError, ValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, explain)
    guarded = Guard(
        SecurityMiddleware(app, app.state.keys, own_names(host, settings.allowed_hosts)),
        None,
        settings.rate_limit,
    )
    return App(guarded, app.state.service.tasks, partial(warm_up, app))


@cache
def _routes() -> Sequence[BaseRoute]:
    """Return every route. They are slow to prepare and hold nothing of a workspace, so all apps share them."""
    holder = FastAPI(openapi_url=None)
    holder.include_router(json_api())
    for area in _PAGE_AREAS:
        holder.include_router(import_module(f"citedesk.web.pages.{area}").router, include_in_schema=False)
    holder.include_router(assets.router, include_in_schema=False)
    return tuple(holder.routes)


def json_api() -> APIRouter:
    """Return every route of the JSON API."""
    router = APIRouter()
    for area in _API_AREAS:
        router.include_router(import_module(f"citedesk.web.api.{area}").router)
    return router


async def serve(app: App, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve the app until this is cancelled. Jobs that were left unfinished go on as soon as it listens."""
    try:
        async with serving(app, host, port, lifespan=False) as url:
            app.tasks.worker.start()
            on_ready(url)
            await asyncio.Event().wait()
    finally:
        app.tasks.worker.close()
