"""The relay is a loopback stand-in for the provider, at which a vendor's SDK is pointed.

Not every SDK says when it is about to call its model, and one of them is another process. Passing their
requests through here is what lets each be reserved and journalled before it is sent, and its tool calls
be held to the caps before they run. The SDK never sees the real key.
"""

import hmac
import json
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2
from starlette.requests import Request as Incoming
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from citedesk.agent.runners.wire import CHAT_COMPLETIONS, MESSAGES, RESPONSES, read_reply, read_request
from citedesk.agent.turn import ChatTurn
from citedesk.http_server import serving
from citedesk.models.context_guard import ContextGuard
from citedesk.models.failures import explained
from citedesk.models.interface import FailureKind, ModelError, Reply, Request, failure_kind_of
from citedesk.models.redaction import Redactor
from citedesk.records.runs import Usage
from citedesk.stops import JobInterruption, RunStopped

_TOKEN_LIMITS = {MESSAGES: "max_tokens", RESPONSES: "max_output_tokens", CHAT_COMPLETIONS: "max_tokens"}
"""Only these paths may be called. Each has its own name for the limit on a reply."""
_CLAUDE_PREFIX = "mcp__citedesk__"
"""The Claude Agent SDK puts this before the name of each of our tools."""


@dataclass(frozen=True)
class Upstream:
    """This is the real provider, to which the relay forwards requests."""

    name: str
    base_url: str
    """The address goes up to and includes `/v1`."""
    key: str
    timeout: float
    cost: Callable[[Usage], float | None]
    redact: Redactor
    thinks: bool = False
    thinking_room: int = 0
    guard: ContextGuard | None = None


@dataclass
class Relay:
    """This ASGI app serves one turn. The SDK uses its `token` in place of a key."""

    turn: ChatTurn
    upstream: Upstream
    http: httpx2.AsyncClient
    url: str = ""
    token: str = field(default_factory=secrets.token_hex)
    ended: RunStopped | JobInterruption | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await self._handle(Incoming(scope, receive)))(scope, receive, send)

    async def _handle(self, incoming: Incoming) -> Response:
        offered = incoming.headers.get("x-api-key") or incoming.headers.get("authorization", "").removeprefix(
            "Bearer "
        )
        if (
            not hmac.compare_digest(offered.encode(), self.token.encode())
            or incoming.url.path not in _TOKEN_LIMITS
            or self.ended
        ):
            return _refusal()
        body, limit = await incoming.json(), _TOKEN_LIMITS[incoming.url.path]
        body[limit] = min(body.get(limit) or self.turn.max_tokens, self.turn.max_tokens)
        if incoming.url.path == RESPONSES:
            body["store"] = False
            if self.upstream.thinks:  # with nothing stored, its thinking can only come back in the request
                body["include"] = sorted({*(body.get("include") or ()), "reasoning.encrypted_content"})
        forward = _Forward(self.upstream.name, self, incoming)
        try:
            reply = await self.turn.ask(forward, Request("", json.dumps(body), None, body[limit]))
        except (RunStopped, JobInterruption) as end:
            self.ended = end
            return _refusal()
        # An SDK answers a call to a tool that it lacks by itself, and tells nobody.
        for call in reply.tool_calls:
            if call.name not in self.turn.tools:
                await self.turn.use(call.name, call.arguments)
        return Response(**json.loads(reply.native or "{}"))


@dataclass
class _Forward:
    """This presents one of an SDK's requests as a `Model`, so that it is charged like any other call.

    The reply's `native` is the response for the SDK, so a reply that was kept can be given to it again.
    """

    name: str
    relay: Relay
    incoming: Incoming

    @property
    def thinking_room(self) -> int:
        return self.relay.upstream.thinking_room

    async def complete(self, request: Request) -> Reply:
        guard = self.relay.upstream.guard
        if guard is None:
            return await self._post(request)
        shown = read_request(json.loads(request.prompt), request.max_tokens)
        return await guard.watch(shown, lambda _: self._post(request))

    async def _post(self, request: Request) -> Reply:
        upstream, path = self.relay.upstream, self.incoming.url.path
        headers = {
            name: value
            for name, value in self.incoming.headers.items()
            if name.startswith(("anthropic-", "user-agent"))
        }
        headers |= (
            {"x-api-key": upstream.key} if path == MESSAGES else {"authorization": f"Bearer {upstream.key}"}
        )
        url = upstream.base_url.rstrip("/") + path.removeprefix("/v1")
        body = json.loads(request.prompt) | {_TOKEN_LIMITS[path]: request.max_tokens}
        try:
            answer = await self.relay.http.post(
                url, params=self.incoming.url.query, headers=headers, json=body
            )
        except httpx2.HTTPError as error:
            kind: FailureKind = "unreachable" if isinstance(error, httpx2.ConnectError) else "timeout"
            raise ModelError(kind, upstream.redact(repr(error))) from None
        if answer.status_code != 200:
            wait = answer.headers.get("retry-after", "")
            status, said = answer.status_code, upstream.redact(answer.text)
            raise explained(
                self.name, failure_kind_of(status), status, said, float(wait) if wait.isdecimal() else None
            )
        try:
            reply, text = read_reply(path, answer.text, upstream.redact, streamed=bool(body.get("stream")))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ModelError("garbled", upstream.redact(repr(error))) from None
        response = {"content": text, "media_type": answer.headers.get("content-type")}
        calls = [replace(call, name=call.name.removeprefix(_CLAUDE_PREFIX)) for call in reply.tool_calls]
        return replace(reply, tool_calls=tuple(calls), native=json.dumps(response))

    def cost(self, usage: Usage) -> float | None:
        return self.relay.upstream.cost(usage)

    async def close(self) -> None:
        """Do nothing, because the connection belongs to the relay."""


@asynccontextmanager
async def relaying(turn: ChatTurn, upstream: Upstream) -> AsyncIterator[Relay]:
    """Serve a relay for one turn. If it refuses the SDK, its reason is raised in place of the SDK's error."""
    async with httpx2.AsyncClient(timeout=upstream.timeout) as http:
        relay = Relay(turn, upstream, http)
        async with serving(relay, lifespan=False) as relay.url:
            try:
                yield relay
            except Exception as error:
                raise relay.ended or RunStopped(
                    "runner_failed", upstream.redact(f"The SDK failed: {error!r}")[:500]
                ) from error
    if relay.ended:
        raise relay.ended


def _refusal() -> JSONResponse:
    error: dict[str, Any] = {"type": "invalid_request_error", "message": "citedesk has ended this turn."}
    return JSONResponse({"type": "error", "error": error}, 400, {"x-should-retry": "false"})
