"""Which of an external server's tools a line may use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citedesk.journal.database import digest
from citedesk.journal.pins import Pins
from citedesk.records.lines import Line, ServerEntry
from citedesk.tools.gate import Confirm
from citedesk.tools.registry import Tool

_EVERY = "*"


def admit(
    line: Line,
    server: ServerEntry,
    tools: Sequence[Tool],
    pins: Pins,
    confirm: Confirm | None,
    accept: bool,
    notes: list[str],
) -> Iterator[Tool]:
    """Each tool as the gate should hold it: free to run, needing a yes, or barred. `accept` pins them afresh."""
    listed = {name for name in line.tools if name.startswith(f"{server.name}.")}
    names, wildcard = [tool.name for tool in tools], f"{server.name}.{_EVERY}"
    if not listed:
        notes.append(
            f"The line lists no tool of {server.name}, so each call to it needs a person's yes. "
            f'To allow them, add "{wildcard}" to its tools, or any of: {", ".join(names)}.'
        )
        yield from (replace(tool, confirm=True) for tool in tools)
        return
    key = digest([line.line_id, server.name, server.url, server.command, server.args])
    now = {tool.name: digest([tool.description, tool.input_schema]) for tool in tools}
    pinned = {} if accept else pins.of(key)
    # A tool is pinned when it is first allowed. Naming the wildcard in a line is one acceptance, of what is there then.
    fresh = {name: now[name] for name in listed & now.keys()}
    if wildcard in listed and wildcard not in pinned:
        shown = {tool.name: tool.description for tool in tools}
        if accept or confirm is None or confirm(f"Allow these tools of {server.name} from now on", shown):
            fresh = now | {wildcard: ""}
            notes.append(f"{wildcard} is now pinned to: {', '.join(names)}.")
    if (fresh | pinned) != pinned or accept:
        pins.set(key, pinned := fresh | pinned)
    notes += [f"{server.name} has no tool {name}." for name in sorted(listed - now.keys() - {wildcard})]

    for tool in tools:
        why = None
        if tool.name not in listed and wildcard not in listed:
            yield replace(tool, barred=f"{tool.name} is not a tool that you may use.")
            continue
        if tool.name not in pinned:
            why = f"{tool.name} was not among the tools accepted for {wildcard}."
        elif pinned[tool.name] != now[tool.name]:
            why = f"{tool.name} has changed its description or its arguments since it was accepted."
        if why:
            notes.append(
                f"{why} It will not run. It now says: {tool.description[:200]!r}. "
                f"To allow it, pass --accept {server.name}."
            )
        yield replace(tool, barred=why)
