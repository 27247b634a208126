"""Getting data from live sources."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.data import changes
from citedesk.cli.flags import Flags, JsonFlag, Tickers, Watchlist, named_tickers, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, console, print_json, table
from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    from citedesk import FetchResult, Workspace

_FETCH: Flags = {
    "sources": (
        str,
        "LIST",
        "Only these, in this order: finnhub,yahoo,alphavantage,edgar,stocktwits,feeds,fred.",
    ),
    "kinds": (
        str,
        "LIST",
        "Only these: prices,news,statements,releases,insiders,posts,feeds,market_news,macro.",
    ),
    "start": (str, "DATE", "How far back. Default: five years of prices, a month of news."),
    "series": (str, "LIST", "FRED's. Default: GDP,UNRATE,CPIAUCSL,FEDFUNDS,DGS10."),
    "benchmark": (str, "TICKER", "Default: the main index of each stock's market."),
}


@with_flags(_FETCH)
def fetch(
    context: typer.Context,
    tickers: Tickers = None,
    watchlist: Watchlist = None,
    feed: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="RSS or Atom; {ticker} is filled in. Repeatable.")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(metavar='"NAME EMAIL"', help="For the SEC, which asks for one. It is remembered."),
    ] = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Add prices, filings, news and posts from live sources to the store."""
    names = named_tickers(tickers, watchlist)
    if not (names or feed or settings.keys() & {"series", "kinds"}):
        raise CitedeskError("usage", "Name a ticker, as in `citedesk fetch AAPL`.")
    if not names and "kinds" not in settings:
        settings["kinds"] = ["feeds"] * bool(feed) + ["macro"] * ("series" in settings)
    result = run_fetch(open_workspace(context), names, contact, feeds=feed or None, **settings)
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
    from citedesk.cli.live import progress_bar
    from citedesk.workspace.fetching import CONTACT, remember_contact

    home, asked = workspace._runtime, workspace.home / ".asked-for-contact"
    if tickers and not (contact or home.environment.get(CONTACT) or asked.exists()) and sys.stdin.isatty():
        print(
            "The SEC serves filings to those who give a name and an email, which go only to it.",
            file=sys.stderr,
        )
        print("Yours (or Enter to go without): ", end="", file=sys.stderr, flush=True)
        if not (contact := sys.stdin.readline().strip()):
            asked.parent.mkdir(parents=True, exist_ok=True)
            asked.touch()
    if contact:
        remember_contact(home, contact)
    with progress_bar() as advance:
        return workspace.fetch(tickers, on_progress=advance, **settings)


def show_missing(result: "FetchResult", *, stderr: bool) -> None:
    from citedesk.text.formatting import one_line

    alike = defaultdict(list)
    for item in result.missing:
        alike[item.failed, one_line(item.reason).rstrip(".")].append(item)
    remarks = [] if stderr else list(result.notes)
    for (failed, reason), items in sorted(alike.items(), reverse=True):
        kinds = ", ".join(dict.fromkeys(item.kind.replace("_", " ") for item in items))
        tickers = list(dict.fromkeys(item.ticker for item in items))
        whose = ", ".join(tickers[:5]) + f" and {len(tickers) - 5} more" * (len(tickers) > 5)
        remarks.append(
            f"Missing: {kinds} for {whose}. {reason}." if failed else f"Not fetched: {kinds}, which {reason}."
        )
    if remarks:
        console(stderr=stderr).print(table("|", (("-", remark) for remark in remarks)))
