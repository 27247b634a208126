"""This module serves an app over HTTP, and decides who may connect, how often, and with how much."""

import asyncio
import hmac
import ipaddress
import math
import socket
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase, translate

TOKEN_VARIABLE = "CITEDESK_MCP_TOKEN"
LARGEST_BODY = 256 << 10
_SHORTEST_TOKEN = 16
_BURST_SECONDS = 5


class Guard:
    """This middleware limits each address's rate, and then checks the bearer token.

    The limit comes first so that the token cannot be guessed at speed.
    """

    def __init__(self, app: ASGIApp, token: str | None, requests_per_second: float) -> None:
        self._app, self._token = app, token
        # The rate is counted over several seconds, so that a page can load all its parts at once.
        burst = math.ceil(requests_per_second * _BURST_SECONDS)
        self._limit = RateLimitItemPerSecond(burst, round(burst / requests_per_second))
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> ASGIApp | None:
        address = scope["client"][0] if scope.get("client") else ""
        if not self._limiter.hit(self._limit, address):
            wait = self._limiter.get_window_stats(self._limit, address).reset_time - time.time()
            return _too_many(Headers(scope=scope), seconds=max(math.ceil(wait), 1))
        offered = Headers(scope=scope).get("authorization", "")
        if self._token and not hmac.compare_digest(offered.encode(), f"Bearer {self._token}".encode()):
            return JSONResponse({"error": "A bearer token is needed."}, 401, {"WWW-Authenticate": "Bearer"})
        return None


def _too_many(asked: Headers, seconds: int) -> ASGIApp:
    """A browser gets a sentence, and a program gets JSON."""
    headers = {"Retry-After": str(seconds)}
    if "text/html" not in asked.get("accept", ""):
        return JSONResponse({"error": "Too many requests."}, 429, headers)
    message = Phrase("Too many requests. Wait a few seconds, and reload the page.")
    return PlainTextResponse(translate(message, asked.get("accept-language", "")[:10]), 429, headers)


def own_names(host: str, others: Sequence[str]) -> list[str]:
    """Return what a request's Host may say. Any other name could be an attacker's, pointed at this machine."""
    names = ["localhost", "127.0.0.1", "[::1]", *others]
    if host not in ("0.0.0.0", "::"):
        names.append(host)
    return names


def check_exposure(host: str, token: str | None, variable: str = TOKEN_VARIABLE) -> None:
    """Refuse to serve to other machines without a long enough token."""
    try:
        loopback = host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        loopback = False
    if not loopback and len(token or "") < _SHORTEST_TOKEN:
        fix = f"Set {variable} to a secret of {_SHORTEST_TOKEN} characters or more."
        raise CitedeskError("token_needed", f"Serving on {host} lets other machines in. {fix}")


class _EmbeddedServer(uvicorn.Server):
    """This server runs inside another program's event loop."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave Ctrl-C to the host program."""
        yield


@asynccontextmanager
async def serving(
    app: ASGIApp, host: str = "127.0.0.1", port: int = 0, *, lifespan: bool = True
) -> AsyncIterator[str]:
    """Serve the app in this event loop, and yield its address."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise CitedeskError(
            "cannot_listen", f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
        lifespan="on" if lifespan else "off",
    )
    server = _EmbeddedServer(config)
    with listener:
        task = asyncio.create_task(server.serve([listener]))
        try:
            while not (server.started or task.done()):
                await asyncio.sleep(0.005)
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await task
