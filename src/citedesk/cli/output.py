"""Results go to stdout, and everything else to stderr."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from citedesk.records.base import SCHEMA_VERSION

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

    from citedesk.present.cells import Table as Titled

NO_RESULT, BAD_INPUT = 1, 2


def print_json(value: object) -> None:
    """Print JSON in ASCII, so that it survives any locale."""
    print(json.dumps(value, allow_nan=False), flush=True)


def print_object(**fields: object) -> None:
    """Print fields that are not a record's as JSON, under the same `schema_version`."""
    print_json({"schema_version": SCHEMA_VERSION, **fields})


def say(*texts: object, stderr: bool = False, end: str = "\n") -> None:
    """Print plain text. As with `console`, nothing in it can control the terminal."""
    from citedesk.text.formatting import without_controls

    safe = (without_controls(str(text)) for text in texts)
    print(*safe, end=end, file=sys.stderr if stderr else sys.stdout, flush=True)


def ask(question: str) -> str:
    """Ask the person at the terminal, and return the line that they type."""
    say(question, stderr=True, end="")
    return sys.stdin.readline().strip()


def confirm(question: str) -> bool:
    """Ask for a yes. Anything else is a no."""
    return ask(f"{question} [y/N] ").lower() in ("y", "yes")


def console(*, stderr: bool = False) -> "Console":
    """Return a console for styled text and tables."""
    from citedesk.cli.terminal import InertConsole

    return InertConsole(stderr=stderr)


def table(headings: str, rows: Iterable[Iterable[str]]) -> "Table":
    """Make a table. `headings` are separated by `|`, and one that starts with `>` heads a column of numbers."""
    from rich.table import Table

    result = Table(box=None, header_style="dim", pad_edge=False, show_header=bool(headings.strip("|>")))
    for heading in headings.split("|"):
        result.add_column(
            heading.lstrip(">"), justify="right" if heading.startswith(">") else "left", overflow="fold"
        )
    for row in rows:
        result.add_row(*row)
    return result


def show_table(part: "Titled", *, stderr: bool = False) -> None:
    """Print one of the tables that pages show too."""
    out = console(stderr=stderr)
    out.print(f"\n{part.title}", style="bold")
    out.print(table(part.headings.replace("|", "|>"), part.rows))
    if part.note:
        out.print(part.note, style="dim")
