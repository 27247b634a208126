"""This module says who may ask, from which page, and with how much."""

import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

from fastapi import FastAPI
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse
from starlette.types import Message, Receive, Scope, Send

from citedesk.errors import CitedeskError
from citedesk.http_server import LARGEST_BODY
from citedesk.i18n import Phrase
from citedesk.web.addresses import is_for_programs, page_to_return_to
from citedesk.web.credentials import OPEN_PAGES, TOKEN_VARIABLE, Keys
from citedesk.web.refusals import bare_refusal, explain

_UPLOAD_PATHS = ("/imports", "/api/v1/imports")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class SecurityMiddleware:
    """This refuses other hosts, other sites' pages, strangers and large bodies, and sets the security headers."""

    def __init__(self, app: FastAPI, keys: Keys, names: Sequence[str]) -> None:
        self._app, self._keys, self._names = app, keys, {name.strip("[]").lower() for name in names}
        self._upload_mb: float = app.state.service.workspace.settings.max_upload_mb

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        request = Request({**scope, "app": self._app})
        objection = self._objection(request)
        if objection is None and scope["method"] == "POST" and scope["path"] in _UPLOAD_PATHS:
            objection = await self._pass_upload(scope, receive, send_guarded)
        elif objection is None:
            objection = await self._pass_small_request(scope, receive, send_guarded)
        if objection is None:
            return
        if objection.code == "token_needed" and not is_for_programs(request):
            await _to_sign_in(request)(scope, receive, send_guarded)
        elif objection.code in ("bad_host", "bad_origin"):
            # Another site may be reading, so it gets no page, with its forms' value and its header.
            await bare_refusal(request, objection)(scope, receive, send_guarded)
        else:
            response = await run_in_threadpool(explain, request, objection)
            await response(scope, receive, send_guarded)

    async def _pass_small_request(self, scope: Scope, receive: Receive, send: Send) -> CitedeskError | None:
        """The whole body is read first, so that a route never acts on a request that is then refused."""
        parts, size = list[Message](), 0
        while not parts or parts[-1].get("more_body"):
            parts.append(await receive())
            size += len(parts[-1].get("body", b""))
            if size > LARGEST_BODY:
                message = Phrase("A request can hold at most {size} KB.", size=LARGEST_BODY >> 10)
                return CitedeskError("too_large", message)

        async def replay() -> Message:
            return parts.pop(0) if parts else await receive()

        await self._app(scope, replay, send)
        return None

    async def _pass_upload(self, scope: Scope, receive: Receive, send: Send) -> CitedeskError | None:
        """The body is counted as it passes. Past the limit, the route is told that the sender has gone."""
        message = Phrase(
            "An upload can hold at most {size:g} MB, so nothing was added. "
            "Send fewer or smaller files, or raise max_upload_mb in citedesk.toml.",
            size=self._upload_mb,
        )
        room = self._upload_mb * (1 << 20)
        declared = Request(scope).headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > room:
            return CitedeskError("too_large", message)

        async def receive_counted() -> Message:
            nonlocal room
            part = await receive()
            room -= len(part.get("body", b""))
            return part if room >= 0 else {"type": "http.disconnect"}

        async def send_unless_refused(part: Message) -> None:
            if room >= 0:
                await send(part)

        with suppress(ClientDisconnect):
            await self._app(scope, receive_counted, send_unless_refused)
        return CitedeskError("too_large", message) if room < 0 else None

    def _objection(self, request: Request) -> CitedeskError | None:
        headers, path = request.headers, request.scope["path"]
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_ours(host):
            return CitedeskError(
                "bad_host", Phrase("This server is not known by that name. Add it to allowed_hosts.")
            )
        foreign = origin is not None and origin.lower() not in (
            f"http://{host.lower()}",
            f"https://{host.lower()}",
        )
        changes = request.method not in ("GET", "HEAD")
        if foreign or (changes and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")):
            return CitedeskError("bad_origin", Phrase("Requests from other sites' pages are refused."))
        if self._keys.admits(request) or path in OPEN_PAGES or path.startswith("/static/"):
            return None
        return CitedeskError("token_needed", f"Send the value of {TOKEN_VARIABLE} as a bearer token.")

    def _is_ours(self, host: str) -> bool:
        """Behind a token any address will do: only a name can be pointed here by someone else."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return "@" not in host and (
                name in self._names or bool(self._keys.token and ipaddress.ip_address(name))
            )
        except ValueError:
            return False


def _to_sign_in(request: Request) -> RedirectResponse:
    """Lead to the sign-in page, which leads on to the page that was wanted."""
    query = {"next": page_to_return_to(request)}
    if request.method == "POST":
        query["unsent"] = "true"
    return RedirectResponse("/login" if query == {"next": "/"} else f"/login?{urlencode(query)}", 303)
