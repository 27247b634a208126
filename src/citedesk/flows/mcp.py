"""These flows serve the tools over MCP, and gather a brief's data from such a server."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.flows import watchlists
from citedesk.flows.base import Flow
from citedesk.flows.digest.for_tools import digest_for_tool
from citedesk.market.cutoff import When, parse_when
from citedesk.records.lines import Auth, ServerEntry
from citedesk.runtime.context import Runtime
from citedesk.settings.workspace import Settings
from citedesk.stops import Ending
from citedesk.tools.clock import Clock
from citedesk.tools.gate import Gate
from citedesk.tools.gathering import SERVER, USES, RemoteSource
from citedesk.tools.loading import BUILT_IN, load_tools
from citedesk.tools.registry import Tool, tools_in

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server


class McpServerFlow(Flow):
    """The calls to one server are the audit entries of one run."""

    kind = "mcp"

    async def execute(
        self, as_of: When, address: tuple[str, int] | None, on_ready: Callable[[str], None]
    ) -> None:
        """Serve on standard input until it ends, or at an address until cancelled."""
        from citedesk.http_server import TOKEN_VARIABLE, check_exposure, serving
        from citedesk.tools.server import mcp_app, serve_stdio

        token = self.runtime.environment.get(TOKEN_VARIABLE, "").strip() or None
        if address:
            check_exposure(address[0], token)
        with self.server(as_of) as server:
            if address is None:
                await serve_stdio(server)
                return
            app = mcp_app(server, address[0], token, self.settings.allowed_hosts, self.settings.rate_limit)
            async with serving(app, *address) as url:
                on_ready(f"{url}/mcp")
                await asyncio.Event().wait()

    @contextmanager
    def server(self, as_of: When) -> Iterator["Server[Any]"]:
        """Yield the server as an object, with its clock locked at `as_of` if that is given."""
        from citedesk.flows import note_tools
        from citedesk.tools.server import build_server

        runtime, settings = self.runtime, self.settings
        tools = local_tools(runtime, settings, [note_tools.__name__])
        for_notes = [tool.name for tool in tools_in(note_tools)]
        allowed = list([*BUILT_IN, *for_notes] if settings.mcp_tools is None else settings.mcp_tools)
        if unknown := [name for name in allowed if name not in tools]:
            raise CitedeskError(
                "bad_option", f"mcp_tools names {unknown[0]}, and the tools are: {', '.join(tools)}."
            )
        clock = clock_at(runtime, settings, runtime.present().cutoff_for(None, as_of)[0] if as_of else None)
        with _audit_trail(self, {"tools": allowed, "cutoff": str(clock.locked)}) as run_id:
            gate = Gate(
                tools, allowed, clock, runtime.journal, run_id, redact=runtime.redactor(), keep_results=False
            )
            yield build_server(
                gate, [note_tools.note_prompt(settings)] if set(for_notes) <= set(allowed) else []
            )


class RemoteGatherFlow(Flow):
    """The calls that briefs make to a server are the audit entries of one run."""

    kind = "gather"

    @asynccontextmanager
    async def connect(self, url: str, as_of: When) -> AsyncIterator[RemoteSource]:
        """Yield the server as a source of briefs' data."""
        from citedesk.http_server import TOKEN_VARIABLE
        from citedesk.tools.remote import connect

        runtime, when = self.runtime, parse_when(as_of)
        auth = Auth(token_ref=f"env.{TOKEN_VARIABLE}") if runtime.environment.get(TOKEN_VARIABLE) else None
        try:
            entry = ServerEntry(name=SERVER, url=url, auth=auth)
        except ValidationError as error:
            raise CitedeskError("bad_option", f"Bad value for mcp: {error.errors()[0]['msg']}.") from None
        async with connect(entry, runtime.environment) as tools:
            with _audit_trail(self, {"url": url}) as run_id:
                named, clock = {tool.name: tool for tool in tools}, clock_at(runtime, self.settings, None)
                gate = Gate(
                    named,
                    USES,
                    clock,
                    runtime.journal,
                    run_id,
                    "flow",
                    redact=runtime.redactor(),
                    keep_results=False,
                )
                moment, loop = when.isoformat() if when else None, asyncio.get_running_loop()
                yield RemoteSource(gate, moment, loop, has_events=f"{SERVER}.events" in named)


def local_tools(runtime: Runtime, settings: Settings, more: Sequence[str] = ()) -> dict[str, Tool]:
    """Load the built-in tools, the workspace's own, and those of `more` modules."""
    return load_tools((name, runtime.path) for name in (*settings.tool_modules, *more))


def clock_at(runtime: Runtime, settings: Settings, cutoff: datetime | None) -> Clock:
    """Return the clock that tools see. With no cutoff, it follows the present."""
    lists, digests = partial(watchlists.named, runtime), partial(digest_for_tool, runtime, settings)
    return Clock(runtime.present, runtime.gatherers, settings, cutoff, lists, digests)


@contextmanager
def _audit_trail(flow: Flow, settings: Mapping[str, Any]) -> Iterator[str]:
    """Such a run has nothing to resume, so it ends well however the serving ends."""
    with flow.runtime.run(flow.kind, settings=settings) as run:
        try:
            yield run.id
        finally:
            run.finish({}, Ending("success"))
