"""These commands list past imports, and take them back."""

from typing import TYPE_CHECKING, Annotated

import typer

from citedesk.cli.flags import JsonFlag, help_if_no_command, open_workspace
from citedesk.cli.output import console, print_json, print_object, say, table

if TYPE_CHECKING:
    from citedesk import ImportEntry

app = typer.Typer(
    help="See what each import added, and take one back.",
    callback=help_if_no_command,
    invoke_without_command=True,
    rich_markup_mode=None,
)
_MOST_SOURCES = 3


@app.command("list")
def list_imports(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List imports and fetches, newest first."""
    entries = open_workspace(context).imports.list()
    if as_json:
        print_object(imports=[entry.model_dump(mode="json") for entry in entries])
    elif not entries:
        say("Nothing has been imported yet. Start with `citedesk import PATH` or `citedesk fetch AAPL`.")
    else:
        rows = ((str(e.id), f"{e.at:%Y-%m-%d %H:%M}", e.command, _sources(e), _changes(e)) for e in entries)
        console().print(table(">id|when (UTC)|command|of|rows", rows))


@app.command()
def undo(
    context: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID", help="An id from `imports list`, or `last`.")],
    as_json: JsonFlag = False,
) -> None:
    """Undo an import, as if it had never happened."""
    result = open_workspace(context).imports.undo(id)
    if as_json:
        print_json(result.to_json())
        return
    say(f"Took back {result.undone.command} {result.undone.id}, of {_sources(result.undone)}.")
    console().print(
        table("table|>rows left", ((name, f"{rows:,}") for name, rows in result.rows_left.items()))
    )


def _sources(entry: "ImportEntry") -> str:
    named = ", ".join(entry.sources[:_MOST_SOURCES])
    more = len(entry.sources) - _MOST_SOURCES
    return f"{named} and {more:,} more" if more > 0 else named


def _changes(entry: "ImportEntry") -> str:
    phrases = []
    for name, change in entry.tables.items():
        counts = [f"{count:,} {word}" for word, count in change if count]
        phrases.append(f"{name}: {', '.join(counts) or 'none'}")
    return "; ".join(phrases)
