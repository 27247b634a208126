"""This module says who may ask, from which page, and with how much."""

import hashlib
import hmac
import ipaddress
import re
import secrets
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citedesk.http_server import LARGEST_BODY
from citedesk.records.base import SCHEMA_VERSION

TOKEN_VARIABLE = "CITEDESK_WEB_TOKEN"
SESSION_COOKIE = "citedesk_session"
_OPEN_PATHS = ("/login", "/static/")
_OWN_PAGE = re.compile(r"/(?!/|quote)[\w/?=&%.:+-]*", re.ASCII)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Keys:
    """These are the token, the cookie that stands for it, and the value that this server's own forms carry."""

    def __init__(self, token: str | None) -> None:
        self.token, self.csrf = token, secrets.token_urlsafe(24)
        self.session = hmac.new((token or "").encode(), b"session", hashlib.sha256).hexdigest()

    def admits(self, request: Request) -> bool:
        """Say whether the request has the token or its cookie, where one is needed."""
        bearer, cookie = request.headers.get("authorization", ""), request.cookies.get(SESSION_COOKIE, "")
        return not self.token or same(bearer, f"Bearer {self.token}") or same(cookie, self.session)


def same(offered: str, secret: str) -> bool:
    """Compare a secret in constant time."""
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def own_page(address: str) -> str:
    """Return the address if it is a page of this app that can be gone back to, or else the home page's."""
    return address if _OWN_PAGE.fullmatch(address) else "/"


def refusal(status: int, code: str, message: str) -> JSONResponse:
    """Return an error in the form that `--json` gives it."""
    return JSONResponse(
        {"schema_version": SCHEMA_VERSION, "error": {"code": code, "message": message}}, status
    )


class SecurityMiddleware:
    """This refuses other hosts, other sites' pages, strangers and large bodies, and sets the security headers."""

    def __init__(self, app: ASGIApp, keys: Keys, names: Sequence[str]) -> None:
        self._app, self._keys, self._names = app, keys, {name.strip("[]").lower() for name in names}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        refused, parts, size = self._objection(Request(scope)), list[Message](), 0
        while refused is None and (not parts or parts[-1].get("more_body")):
            parts.append(await receive())
            size += len(parts[-1].get("body", b""))
            if size > LARGEST_BODY:
                refused = refusal(413, "too_large", f"A request can hold at most {LARGEST_BODY >> 10} KB.")

        async def replay() -> Message:
            return parts.pop(0) if parts else await receive()

        await (refused or self._app)(scope, replay, send_guarded)

    def _objection(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_ours(host):
            return refusal(421, "bad_host", "This server is not known by that name. Add it to allowed_hosts.")
        foreign = origin is not None and origin.lower() not in (
            f"http://{host.lower()}",
            f"https://{host.lower()}",
        )
        changes = request.method not in ("GET", "HEAD")
        if foreign or (changes and headers.get("sec-fetch-site", "none") not in ("same-origin", "none")):
            return refusal(403, "bad_origin", "Requests from other sites' pages are refused.")
        if self._keys.admits(request) or path.startswith(_OPEN_PATHS):
            return None
        if path.startswith(("/api/", "/openapi")) or changes:
            return refusal(401, "token_needed", f"Send the value of {TOKEN_VARIABLE} as a bearer token.")
        return RedirectResponse("/login", 303)

    def _is_ours(self, host: str) -> bool:
        """Behind a token any address will do: only a name can be pointed here by someone else."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return "@" not in host and (
                name in self._names or bool(self._keys.token and ipaddress.ip_address(name))
            )
        except ValueError:
            return False
