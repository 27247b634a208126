"""This module finds a workspace's lines, which are the configurations that an agent answers under."""

from collections.abc import Collection, Sequence
from pathlib import Path

from citedesk.agent.line import RESEARCH, load_line
from citedesk.records.lines import Line


def load_lines(workspace: Path, more: Sequence[Path]) -> dict[str, Line]:
    """Load the built-in line, those in the workspace's `lines` folder, and `more` files."""
    own = [load_line(file)[0] for file in line_files(workspace, more)]
    return {line.line_id: line for line in (RESEARCH, *own)}


def line_files(workspace: Path, more: Sequence[Path]) -> list[Path]:
    """List the files in the workspace's `lines` folder, and then `more`."""
    own = sorted(path for path in (workspace / "lines").glob("*") if path.suffix in (".json", ".toml"))
    return [*own, *more]


def missing_tools(line: Line, tools: Collection[str]) -> list[str]:
    """List the tools that a line allows and that do not exist. Its servers' tools are not looked for."""
    servers = {server.name for server in line.mcp_servers}
    return [name for name in line.tools if name not in tools and name.partition(".")[0] not in servers]
