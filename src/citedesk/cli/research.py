"""Commands about a stock on a date."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from citedesk.cli.flags import (
    DESK,
    MODEL,
    PORTFOLIO,
    SIGNALS,
    WRITING,
    AsOfFlag,
    FetchFlag,
    Flags,
    JsonFlag,
    Tickers,
    Watchlist,
    named_tickers,
    open_workspace,
    with_flags,
)
from citedesk.cli.output import console, print_json
from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    from citedesk import Workspace

_BRIEF: Flags = {
    "engine": (str, "NAME", "langgraph (the default) or llamaindex."),
    "mcp": (str, "URL", "Gather from a `citedesk mcp` server instead of the store."),
}
Everything = Annotated[bool, typer.Option("--all", help="Every stock in the universe.")]
Mermaid = Annotated[bool, typer.Option("--mermaid", help="Print the flow as Mermaid, and run nothing.")]


@with_flags(SIGNALS)
def evidence(
    context: typer.Context,
    ticker: Annotated[str, typer.Argument(metavar="TICKER")],
    as_of: AsOfFlag = None,
    fetch: FetchFlag = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Show what a model would see."""
    found = _workspace(context, [ticker] * fetch, as_of, settings).evidence(ticker, as_of, **settings)
    if as_json:
        print_json(found.to_json())
    else:
        from citedesk.cli.show import show_evidence

        show_evidence(found)


@with_flags(DESK, WRITING, MODEL, SIGNALS, PORTFOLIO)
def analyze(
    context: typer.Context,
    tickers: Tickers = None,
    as_of: AsOfFlag = None,
    everything: Everything = False,
    watchlist: Watchlist = None,
    holdings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A broker's positions. It ends in a proposal.")
    ] = None,
    fetch: FetchFlag = False,
    mermaid: Mermaid = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Run the desk, and write its decision and report."""
    names = named_tickers(tickers, watchlist)
    if (names and everything) or not (names or everything or holdings or mermaid):
        raise CitedeskError("usage", "Either name tickers, as in `citedesk analyze AAPL`, or pass --all.")
    to_fetch = names * fetch
    if fetch and holdings:
        from citedesk.ingest.holdings import read_holdings

        to_fetch += [
            position.ticker for position in read_holdings(holdings, settings.get("decimal")).positions
        ]
    workspace = _workspace(context, to_fetch, as_of, settings)
    if mermaid or not (holdings or settings.keys() & PORTFOLIO.keys()):
        _run(workspace, "analyze", names or None, as_of, mermaid, as_json, settings)
        return

    from citedesk.cli.live import live_roles
    from citedesk.cli.show import finish

    if everything:
        names = workspace._runtime.universe(as_of, workspace._runtime.settings.overridden(settings))
    with live_roles(quiet=True) as update:
        proposal = workspace.propose(names or None, as_of, holdings=holdings, on_progress=update, **settings)
    finish(proposal.analyses, as_json, proposal)


@with_flags(_BRIEF, WRITING, MODEL, SIGNALS)
def brief(
    context: typer.Context,
    tickers: Tickers = None,
    as_of: AsOfFlag = None,
    everything: Everything = False,
    watchlist: Watchlist = None,
    fetch: FetchFlag = False,
    mermaid: Mermaid = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Write the weekly one-writer note."""
    tickers = named_tickers(tickers, watchlist)
    if bool(tickers) == everything and not mermaid:
        raise CitedeskError("usage", "Either name tickers or pass --all.")
    _run(
        _workspace(context, tickers * fetch, as_of, settings),
        "brief",
        tickers or None,
        as_of,
        mermaid,
        as_json,
        settings,
    )


def _workspace(
    context: typer.Context, to_fetch: list[str], as_of: str | None, settings: dict[str, Any]
) -> "Workspace":
    workspace = open_workspace(context)
    if to_fetch:
        from citedesk.cli.fetching import run_fetch, show_missing

        result = run_fetch(workspace, to_fetch, benchmark=settings.get("benchmark"), as_of=as_of)
        show_missing(result, stderr=True)
    return workspace


def _run(
    workspace: "Workspace",
    flow: Literal["analyze", "brief"],
    tickers: list[str] | None,
    as_of: str | None,
    mermaid: bool,
    as_json: bool,
    settings: dict[str, Any],
) -> None:
    from citedesk.cli.live import live_roles
    from citedesk.cli.show import finish
    from citedesk.records.base import SCHEMA_VERSION

    if mermaid:
        drawing = workspace.mermaid(flow, **settings)
        print_json({"schema_version": SCHEMA_VERSION, "mermaid": drawing}) if as_json else print(
            drawing, end=""
        )
        return
    alone = tickers is not None and len(tickers) == 1
    with live_roles(quiet=as_json or not alone) as update:
        if tickers and alone:
            results = [getattr(workspace, flow)(tickers[0], as_of, on_progress=update, **settings)]
        else:
            results = getattr(workspace, f"{flow}_many")(tickers, as_of, on_progress=update, **settings)
    if "model" not in settings and (hint := workspace._hint()):
        console(stderr=True).print(hint, style="dim")
    finish(results, as_json)
