"""These commands run the MCP server and the agent."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import (
    MODEL,
    SIGNALS,
    VERIFIER,
    WRITING,
    JsonFlag,
    flags_of,
    open_workspace,
    with_flags,
)
from citedesk.cli.output import NO_RESULT, confirm, console, print_json, say
from citedesk.settings.tools import AgentOptions, ServerOptions

if TYPE_CHECKING:
    from citedesk import Chat, Conversation

Locked = Annotated[
    str | None,
    typer.Option("--as-of", metavar="DATE", help="Lock the clock: no built-in tool sees later data."),
]


@with_flags(flags_of(ServerOptions), SIGNALS)
def mcp(
    context: typer.Context,
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP instead of stdio.")] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on.")] = 8765,
    as_of: Locked = None,
    **settings: Any,
) -> None:
    """Serve the read-only tools over MCP."""
    import asyncio

    def announce(url: str) -> None:
        say(f"Serving MCP at {url}", stderr=True)

    workspace = open_workspace(context)
    if not http:  # the thread that reads stdin cannot be cancelled, and nothing waits to be written
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    asyncio.run(
        workspace.serve_mcp(as_of, address=(host, port) if http else None, on_ready=announce, **settings)
    )


@with_flags(flags_of(AgentOptions), MODEL, WRITING, VERIFIER)
def chat(
    context: typer.Context,
    message: Annotated[
        str | None, typer.Option("--message", "-m", metavar="TEXT", help="Send this one message, and exit.")
    ] = None,
    line: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="An agent line: its configuration, in JSON or TOML. Default: stock research."
        ),
    ] = None,
    run: Annotated[
        str | None, typer.Option("--continue", metavar="RUN", help="Go on with a conversation.")
    ] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="SERVER", help="Accept this MCP server's tools after they have changed."),
    ] = None,
    as_of: Locked = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Talk to an agent that calls tools. Its figures are checked."""
    import asyncio

    workspace, ask_person = open_workspace(context), _confirm if sys.stdin.isatty() else None

    async def talk() -> "Chat | None":
        last = None
        async with workspace.conversation(
            line, run=run, as_of=as_of, confirm=ask_person, accept=accept or (), **settings
        ) as agent:
            for note in agent.notes:
                console(stderr=True).print(note, style="yellow")
            while (text := message if message is not None else _prompt()) is not None:
                last = await _turn(agent, text, as_json)
                if message is not None or last.outcome in ("handoff", "capped"):
                    break
        return last

    # With asyncio's own handler in place, Ctrl-C would not interrupt a prompt.
    previous = signal.signal(signal.SIGINT, lambda number, frame: signal.default_int_handler(number, frame))
    try:
        last = asyncio.run(talk())
    finally:
        signal.signal(signal.SIGINT, previous)
    if last and not as_json:
        from citedesk.cli.show import spend

        more = "" if last.outcome == "handoff" else f" To go on: citedesk chat --continue {last.run_id}"
        console(stderr=True).print(f"Run {last.run_id}: {spend(last.usage)}.{more}", style="dim")
    raise typer.Exit(NO_RESULT if last and last.outcome != "success" else 0)


async def _turn(agent: "Conversation", text: str, as_json: bool) -> "Chat":
    from citedesk.present.answers import lines_under

    errors, live = console(stderr=True), sys.stdout.isatty() and not as_json
    result = await agent.send(
        text,
        on_text=(lambda piece: say(piece, end="")) if live else None,
        on_tool=None if as_json else lambda use: errors.print(f"[{use.tool}: {use.status}]", style="dim"),
    )
    if as_json:
        print_json(result.to_json())
    elif result.answer is None:
        if live:
            say()
        errors.print(f"No answer: {result.outcome}. {result.reason}", style="bold red")
    else:
        say("" if live else result.answer)
        for row in lines_under(result):
            errors.print(row, style="dim", soft_wrap=True)
    for note in result.notes[len(agent.notes) :]:
        errors.print(note, style="yellow")
    return result


def _prompt() -> str | None:
    """Return the next message that is not blank, or None when the person leaves."""
    while True:
        if sys.stdin.isatty():
            say("> ", stderr=True, end="")
        line = sys.stdin.readline()
        if not line or line.strip() in ("exit", "quit"):
            return None
        if line.strip():
            return line.strip()


def _confirm(what: str, details: dict[str, Any]) -> bool:
    """The details are shown as escaped JSON, so that no argument can redraw the question."""
    return confirm(f"\n{what}\n{json.dumps(details, indent=2)}\nAllow?")
