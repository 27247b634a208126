"""This command gets data from live sources."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.data import changes
from citedesk.cli.flags import (
    JsonFlag,
    Tickers,
    Watchlist,
    flags_of,
    named_tickers,
    open_workspace,
    with_flags,
)
from citedesk.cli.output import NO_RESULT, ask, console, print_json, say, table
from citedesk.errors import CitedeskError
from citedesk.settings.fetch import FetchOptions

if TYPE_CHECKING:
    from citedesk import FetchResult, Workspace

_NO_CONTACT = (
    " Without them a note has no financials and no valuation. The SEC serves them free to whoever gives a name and"
    ' an email: set that variable, or run `citedesk fetch TICKER --contact "Ada Lovelace ada@example.org"` once.'
)


@with_flags(flags_of(FetchOptions))
def fetch(
    context: typer.Context,
    tickers: Tickers = None,
    watchlist: Watchlist = None,
    feed: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="An RSS or Atom feed. {ticker} is filled in. Repeatable."),
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(metavar='"NAME EMAIL"', help="The contact that the SEC asks for. It is remembered."),
    ] = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Fetch prices, filings, news and posts from live sources."""
    workspace = open_workspace(context)
    names = named_tickers(workspace, tickers, watchlist)
    if not (names or feed or settings.keys() & {"series", "kinds"}):
        raise CitedeskError("usage", "Name a ticker, as in `citedesk fetch AAPL`.")
    if not names and "kinds" not in settings:
        settings["kinds"] = ["feeds"] if feed else []
        if "series" in settings:
            settings["kinds"].append("macro")
    result = run_fetch(workspace, names, contact, feeds=feed or None, **settings)
    if as_json:
        print_json(result.to_json())
    else:
        if result.tables:
            console().print(changes(result.tables), "")
        show_missing(result, stderr=False)
    raise typer.Exit(0 if result.ok and result.sources else NO_RESULT)


def run_fetch(
    workspace: "Workspace", tickers: Sequence[str], contact: str | None = None, **settings: Any
) -> "FetchResult":
    """Fetch with a progress bar. The first time, ask for the contact that the SEC wants."""
    from citedesk.cli.live import progress_bar

    asked = workspace.home / ".asked-for-contact"
    if tickers and not (contact or workspace.sec_contact or asked.exists()) and sys.stdin.isatty():
        say("The SEC serves filings to those who give a name and an email, which go only to it.", stderr=True)
        if not (contact := ask("Yours (or Enter to go without): ")):
            asked.parent.mkdir(parents=True, exist_ok=True)
            asked.touch()
    if contact:
        workspace.set_sec_contact(contact)
    with progress_bar() as advance:
        return workspace.fetch(tickers, on_progress=advance, **settings)


def show_missing(result: "FetchResult", *, stderr: bool) -> None:
    """Say what could not be fetched, with those that share a reason on one line."""
    from citedesk.text.formatting import one_line

    alike = defaultdict(list)
    for item in result.missing:
        alike[item.failed, item.optional, one_line(item.reason).rstrip(".")].append(item)
    remarks = [] if stderr else list(result.notes)
    for (failed, optional, reason), items in sorted(alike.items(), reverse=True):
        kinds = ", ".join(dict.fromkeys(item.kind.replace("_", " ") for item in items))
        tickers = list(dict.fromkeys(item.ticker for item in items))
        whose = ", ".join(tickers[:5])
        if len(tickers) > 5:
            whose += f" and {len(tickers) - 5} more"
        if failed:
            remarks.append(f"Missing: {kinds} for {whose}. {reason}.")
        elif optional:
            remarks.append(f"Going without: {kinds} for {whose}. {reason}.")
        else:
            advice = _NO_CONTACT if "CITEDESK_SEC_CONTACT" in reason else ""
            remarks.append(f"Not fetched: {kinds}, which {reason}.{advice}")
    if remarks:
        console(stderr=stderr).print(table("|", (("-", remark) for remark in remarks)))
