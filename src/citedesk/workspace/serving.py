"""Wiring the MCP server, and a brief that gathers from one."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.journal import new_run_id
from citedesk.market.cutoff import When, parse_when
from citedesk.records.lines import Auth, ServerEntry
from citedesk.tools.clock import Clock
from citedesk.tools.gate import Gate
from citedesk.tools.gathering import SERVER, USES, RemoteSource
from citedesk.tools.loading import BUILT_IN, load_tools
from citedesk.tools.registry import Tool
from citedesk.workspace.home import Home
from citedesk.workspace.settings import Settings

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server


def local_tools(home: Home, settings: Settings, more: Sequence[str] = ()) -> dict[str, Tool]:
    return load_tools((name, home.path) for name in (*settings.tool_modules, *more))


def clock_at(home: Home, settings: Settings, cutoff: datetime | None) -> Clock:
    return Clock(home.present, home.shared_gatherers, settings, cutoff)


@contextmanager
def mcp_server(home: Home, as_of: When, settings: Settings) -> Iterator["Server[Any]"]:
    """Its calls are the audit entries of one run, of kind `mcp`."""
    from citedesk.tools.server import build_server

    tools, allowed = (
        local_tools(home, settings),
        BUILT_IN if settings.mcp_tools is None else settings.mcp_tools,
    )
    if unknown := [name for name in allowed if name not in tools]:
        raise CitedeskError(
            "bad_option", f"mcp_tools names {unknown[0]}, and the tools are: {', '.join(tools)}."
        )
    clock = clock_at(home, settings, home.present().cutoff_for(None, as_of)[0] if as_of else None)
    with _session(home, "mcp", {"tools": list(allowed), "cutoff": str(clock.locked)}) as run_id:
        yield build_server(
            Gate(tools, allowed, clock, home.journal, run_id, redact=home.redactor(), keep_results=False)
        )


async def serve(
    home: Home,
    as_of: When,
    settings: Settings,
    address: tuple[str, int] | None,
    on_ready: Callable[[str], None],
) -> None:
    """Until the input ends, or with an address until it is cancelled."""
    from citedesk.http_server import TOKEN_VARIABLE, check_exposure, serving
    from citedesk.tools.server import mcp_app, serve_stdio

    token = home.environment.get(TOKEN_VARIABLE, "").strip() or None
    if address:
        check_exposure(address[0], token)
    with mcp_server(home, as_of, settings) as server:
        if address is None:
            await serve_stdio(server)
            return
        async with serving(
            mcp_app(server, address[0], token, settings.allowed_hosts, settings.rate_limit), *address
        ) as url:
            on_ready(f"{url}/mcp")
            await asyncio.Event().wait()


@asynccontextmanager
async def remote_source(home: Home, url: str, as_of: When, settings: Settings) -> AsyncIterator[RemoteSource]:
    from citedesk.http_server import TOKEN_VARIABLE
    from citedesk.tools.remote import connect

    auth = Auth(token_ref=f"env.{TOKEN_VARIABLE}") if home.environment.get(TOKEN_VARIABLE) else None
    try:
        entry = ServerEntry(name=SERVER, url=url, auth=auth)
    except ValidationError as error:
        raise CitedeskError("bad_option", f"Bad value for mcp: {error.errors()[0]['msg']}.") from None
    when = parse_when(as_of)
    async with connect(entry, home.environment) as tools:
        with _session(home, "gather", {"url": url}) as run_id:
            named, clock = {tool.name: tool for tool in tools}, clock_at(home, settings, None)
            gate = Gate(
                named, USES, clock, home.journal, run_id, "flow", redact=home.redactor(), keep_results=False
            )
            yield RemoteSource(gate, when.isoformat() if when else None, asyncio.get_running_loop())


@contextmanager
def _session(home: Home, kind: str, settings: dict[str, Any]) -> Iterator[str]:
    home.journal.start(run_id := new_run_id(), kind, model="none", settings=settings, documents={})
    try:
        yield run_id
    finally:
        home.journal.finish(run_id, "success", None, {})
