"""These commands keep named watchlists."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from citedesk.cli.flags import JsonFlag, Tickers, help_if_no_command, named_tickers, open_workspace
from citedesk.cli.output import console, print_json, print_object, say, table
from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    from citedesk import Watchlist, WatchlistChange

app = typer.Typer(
    help="Keep named lists of tickers, for any --watchlist.",
    callback=help_if_no_command,
    invoke_without_command=True,
    rich_markup_mode=None,
)
_Name = Annotated[str, typer.Argument(metavar="NAME", help="The watchlist. Its name is not case-sensitive.")]
_MOST_NAMED = 12


@app.command("list")
def list_watchlists(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the watchlists."""
    lists = open_workspace(context).watchlists.list()
    if as_json:
        print_object(watchlists=[one.model_dump(mode="json") for one in lists])
    elif not lists:
        say("There are no watchlists yet. Start with `citedesk watchlist add NAME TICKER...`.")
    else:
        rows = ((one.name, f"{len(one.tickers):,}", one.problem or some_of(one.tickers)) for one in lists)
        console().print(table("name|>stocks|tickers", rows))


@app.command()
def show(context: typer.Context, name: _Name, as_json: JsonFlag = False) -> None:
    """Show a watchlist's stocks, and where its file is."""
    workspace = open_workspace(context)
    watchlist = workspace.watchlists.get(name)
    if as_json:
        print_json(watchlist.to_json())
        return
    say(f"{watchlist.name} has {count_of(watchlist.tickers)}, in {watchlist.file}")
    known = workspace.stocks(watchlist.tickers)
    names = [(known[one].name or "") if one in known else "(no prices)" for one in watchlist.tickers]
    console().print(table("|", zip(watchlist.tickers, names, strict=True)))
    _warn_of_unknown(watchlist, watchlist.unknown)


@app.command()
def add(
    context: typer.Context,
    name: _Name,
    tickers: Tickers = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A list, a table with tickers, or another watchlist."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Add tickers to a watchlist, which is made if need be."""
    workspace = open_workspace(context)
    names = named_tickers(workspace, tickers, source)
    if not names:
        raise CitedeskError(
            "usage",
            "Name the watchlist and then its tickers, as in `watchlist add tech AAPL`, or use --from.",
        )
    change = workspace.watchlists.add(name, names)
    if as_json:
        print_json(change.to_json())
    else:
        say(describe_change(change, "Already there"))
    asked = {*change.added, *change.unchanged}
    _warn_of_unknown(change, [ticker for ticker in change.unknown if ticker in asked])


@app.command()
def remove(
    context: typer.Context,
    name: _Name,
    tickers: Annotated[list[str], typer.Argument(metavar="TICKER", help="One or more stocks.")],
    as_json: JsonFlag = False,
) -> None:
    """Take tickers off a watchlist."""
    workspace = open_workspace(context)
    change = workspace.watchlists.remove(name, named_tickers(workspace, tickers, None))
    if as_json:
        print_json(change.to_json())
    else:
        say(describe_change(change, "Not on the list"))


@app.command()
def delete(context: typer.Context, name: _Name, as_json: JsonFlag = False) -> None:
    """Delete a watchlist."""
    workspace = open_workspace(context)
    was = workspace.watchlists.delete(name)
    if as_json:
        print_json(was.to_json())
    else:
        say(f"Deleted {was.name}, which had {', '.join(was.tickers) or 'no stocks'}.")
    for schedule in workspace.schedules.list():
        if (schedule.plan.watchlist or "").casefold() == was.name.casefold():
            say(
                f"Warning: The schedule {schedule.name} uses it, and will make no digest. Make the watchlist again, "
                "or change the schedule with `citedesk schedule add --replace`, or remove it.",
                stderr=True,
            )


def describe_change(change: "WatchlistChange", unchanged: str = "Unchanged") -> str:
    """Say what a change did. `unchanged` is the heading for the tickers that it had no effect on."""
    groups = {"Added": change.added, "Removed": change.removed, unchanged: change.unchanged}
    sentences = [f"{heading}: {some_of(tickers)}." for heading, tickers in groups.items() if tickers]
    subject = "The new watchlist" if change.created else "The watchlist"
    return " ".join([*sentences, f"{subject} {change.name} has {count_of(change.tickers)}."])


def some_of(tickers: Sequence[str]) -> str:
    """Name the first few tickers, and count the rest."""
    named, more = ", ".join(tickers[:_MOST_NAMED]), len(tickers) - _MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


def count_of(tickers: Sequence[str]) -> str:
    """Write the number of stocks, with its noun."""
    return "1 stock" if len(tickers) == 1 else f"{len(tickers):,} stocks"


def _warn_of_unknown(watchlist: "Watchlist", unknown: Sequence[str]) -> None:
    if unknown:
        say(
            f"The store has no prices for {some_of(unknown)}. Check the spelling, or run: "
            f'citedesk fetch --watchlist "{watchlist.name}"',
            stderr=True,
        )
