"""This module decides which of an external server's tools a line may use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from citedesk.journal.database import digest
from citedesk.journal.pins import Pins
from citedesk.records.lines import Confirm, Line, ServerEntry
from citedesk.tools.registry import Tool


def admit(
    line: Line,
    server: ServerEntry,
    tools: Sequence[Tool],
    pins: Pins,
    confirm: Confirm | None,
    accept: bool,
    notes: list[str],
) -> Iterator[Tool]:
    """Yield each tool as the gate should hold it: free to run, needing a person's yes, or barred.

    With `accept`, the tools are pinned afresh. What the user should be told is appended to `notes`.
    """
    listed = {name for name in line.tools if name.startswith(f"{server.name}.")}
    wildcard = f"{server.name}.*"
    names = ", ".join(tool.name for tool in tools)
    if not listed:
        notes.append(
            f"The line lists no tool of {server.name}, so each call to it needs a person's yes. "
            f'To allow them, add "{wildcard}" to its tools, or any of: {names}.'
        )
        yield from (replace(tool, confirm=True) for tool in tools)
        return
    key = digest([line.line_id, server.name, server.url, server.command, server.args])
    current = {tool.name: digest([tool.description, tool.input_schema]) for tool in tools}
    pinned = {} if accept else pins.of(key)
    # A tool is pinned when it is first allowed. The wildcard is accepted once, for the tools that exist then.
    allowed = {name: current[name] for name in listed & current.keys()}
    if wildcard in listed and wildcard not in pinned:
        shown = {tool.name: tool.description for tool in tools}
        if accept or confirm is None or confirm(f"Allow these tools of {server.name} from now on", shown):
            allowed = current | {wildcard: ""}
            notes.append(f"{wildcard} is now pinned to: {names}.")
    if accept or allowed.keys() - pinned.keys():
        pinned = allowed | pinned
        pins.set(key, pinned)
    notes += [f"{server.name} has no tool {name}." for name in sorted(listed - current.keys() - {wildcard})]

    for tool in tools:
        if tool.name not in listed and wildcard not in listed:
            yield replace(tool, barred=f"{tool.name} is not a tool that you may use.")
            continue
        reason = None
        if tool.name not in pinned:
            reason = f"{tool.name} was not among the tools accepted for {wildcard}."
        elif pinned[tool.name] != current[tool.name]:
            reason = f"{tool.name} has changed its description or its arguments since it was accepted."
        if reason:
            notes.append(
                f"{reason} It will not run. It now says: {tool.description[:200]!r}. "
                f"To allow it, pass --accept {server.name}."
            )
        yield replace(tool, barred=reason)
