"""Results go to stdout, and everything else to stderr."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

    from citedesk.present.tables import Table as Titled

NO_RESULT, BAD_INPUT = 1, 2


def print_json(value: object) -> None:
    """ASCII only, so that it survives any locale."""
    print(json.dumps(value, allow_nan=False), flush=True)


def console(*, stderr: bool = False) -> "Console":
    """With markup off, so that a headline's brackets are just brackets."""
    from rich.console import Console

    terminal = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not terminal.is_terminal:
        terminal.width = max(terminal.width, 160)
    return terminal


def table(headings: str, rows: Iterable[Iterable[str]]) -> "Table":
    """`headings` are separated by `|`; one that starts with `>` heads a column of numbers."""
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
    out = console(stderr=stderr)
    out.print(f"\n{part.title}", style="bold")
    out.print(table(part.headings.replace("|", "|>"), part.rows))
    if part.note:
        out.print(part.note, style="dim")
