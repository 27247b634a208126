"""These commands research a stock on a date."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from citedesk.cli.flags import (
    CONTEXT_WINDOW,
    DESK,
    FOCUS,
    MODEL,
    PEERS,
    SIGNALS,
    VERIFIER,
    WRITING,
    AsOfFlag,
    FetchFlag,
    JsonFlag,
    Tickers,
    Watchlist,
    columns_of,
    flags_of,
    named_tickers,
    open_workspace,
    with_flags,
)
from citedesk.cli.holdings import READING, MapFlag
from citedesk.cli.lab import show_quote
from citedesk.cli.output import console, print_json, print_object, say
from citedesk.errors import CitedeskError
from citedesk.settings.desk import BriefOptions, PdfOptions
from citedesk.settings.portfolio import PortfolioOptions

if TYPE_CHECKING:
    from citedesk import Holdings, Quote, Refusal, Research, Workspace

_PORTFOLIO = flags_of(PortfolioOptions)
_PEERS, _MOST_STOCKS_WITH_PEERS = 4, 3
Everything = Annotated[bool, typer.Option("--all", help="Every stock in the universe.")]
Mermaid = Annotated[bool, typer.Option("--mermaid", help="Print the flow as Mermaid, and run nothing.")]


@with_flags(SIGNALS, PEERS, FOCUS)
def evidence(
    context: typer.Context,
    ticker: Annotated[str, typer.Argument(metavar="TICKER", help="The stock.")],
    as_of: AsOfFlag = None,
    fetch: FetchFlag = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Show the facts and texts that a model would see of a stock."""
    workspace = open_workspace(context)
    if fetch:
        _fetch_first(workspace, [ticker], as_of, settings)
    found = workspace.evidence(ticker, as_of, **settings)
    if as_json:
        print_json(found.to_json())
    else:
        from citedesk.cli.show import show_evidence

        show_evidence(found)


@with_flags(DESK, WRITING, MODEL, CONTEXT_WINDOW, VERIFIER, SIGNALS, _PORTFOLIO)
def analyze(
    context: typer.Context,
    tickers: Tickers = None,
    as_of: AsOfFlag = None,
    everything: Everything = False,
    watchlist: Watchlist = None,
    holdings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A broker's positions. Trades are then proposed.")
    ] = None,
    pairs: MapFlag = None,
    fetch: FetchFlag = False,
    mermaid: Mermaid = False,
    quote: Annotated[
        bool, typer.Option("--quote", help="Show the depth and the estimated cost, and call no model.")
    ] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Decide on each stock, and write its research note or report."""
    workspace = open_workspace(context)
    names = named_tickers(workspace, tickers, watchlist)
    if (names and everything) or not (names or everything or holdings or mermaid):
        raise CitedeskError("usage", "Either name tickers, as in `citedesk analyze AAPL`, or pass --all.")
    if mermaid:
        _draw(workspace.mermaid("analyze", **settings), as_json)
        return
    if pairs and not holdings:
        raise CitedeskError("usage", "--map names the columns of a holdings file. Add --holdings FILE.")
    columns = columns_of(pairs)
    reading = {name: value for name, value in settings.items() if name in READING}
    if fetch:
        from citedesk.records.portfolio import ISIN

        positions = workspace.holdings(holdings, as_of, columns=columns, **reading).positions
        held = [position.ticker for position in positions if not ISIN.fullmatch(position.ticker)]
        _fetch_first(workspace, [*names, *held], as_of, settings, for_note=True)
    proposes = bool(holdings) or not settings.keys().isdisjoint(_PORTFOLIO)
    if quote:
        if not names and not everything:
            book = workspace.holdings(holdings, as_of, columns=columns, **reading)
            names = list(workspace.stocks([position.ticker for position in book.positions]))
        flow = "proposal" if proposes else "analyze"
        show_offer(workspace.quote_flow(flow, None if everything else names, as_of, **settings), as_json)
        return
    if not proposes:
        _research(workspace, workspace.analyze_many, names, as_of, as_json, settings)
    from citedesk.cli.live import live_roles
    from citedesk.cli.show import finish

    if everything:
        names = workspace.symbols(None, as_of, **settings)
    if fetch:
        _fetch_rates(workspace, workspace.holdings(holdings, as_of, columns=columns, **reading), names, as_of)
    with live_roles(quiet=True) as update:
        proposal = workspace.propose(
            names or None, as_of, holdings=holdings, columns=columns, on_progress=update, **settings
        )
    finish(proposal.analyses, as_json, proposal)


@with_flags(flags_of(BriefOptions, PdfOptions), WRITING, MODEL, VERIFIER, SIGNALS)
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
    """Write a short weekly note on each stock, with no decision."""
    workspace = open_workspace(context)
    names = named_tickers(workspace, tickers, watchlist)
    if mermaid:
        _draw(workspace.mermaid("brief", **settings), as_json)
        return
    if bool(names) == everything:
        raise CitedeskError("usage", "Either name tickers or pass --all.")
    if fetch:
        _fetch_first(workspace, names, as_of, settings)
    _research(workspace, workspace.brief_many, names, as_of, as_json, settings)


def _fetch_first(
    workspace: "Workspace",
    tickers: list[str],
    as_of: str | None,
    settings: dict[str, Any],
    *,
    for_note: bool = False,
) -> None:
    """Fetch the stocks and, `for_note`, their peers: those that the settings name, or else a few of the industry."""
    from citedesk.cli.fetching import run_fetch, show_missing

    if not tickers:
        return
    common = {"benchmark": settings.get("benchmark"), "as_of": as_of}
    for_note = for_note and settings.get("depth", workspace.settings.depth) != "quick"
    named = _named_peers(settings.get("peers", workspace.settings.peers), tickers) if for_note else []
    finds_peers = for_note and not named and len(tickers) <= _MOST_STOCKS_WITH_PEERS
    own = {"peer_count": _PEERS} if finds_peers and "peer_count" not in workspace.settings.fetch else {}
    show_missing(run_fetch(workspace, tickers, None, **common, **own), stderr=True)
    if named:
        needed = {"kinds": ["prices", "statements"], "peer_count": 0}
        show_missing(run_fetch(workspace, named, None, **common, **needed), stderr=True)


def _named_peers(setting: Any, tickers: list[str]) -> list[str]:
    """Return the peers that a list, or a table of lists by stock, names for these stocks."""
    from citedesk.records.base import listed

    stocks = {ticker.upper() for ticker in tickers}
    if isinstance(setting, dict):
        setting = [peer for stock, peers in setting.items() if stock.upper() in stocks for peer in peers]
    names: Any = listed(setting or [])
    return [peer for peer in dict.fromkeys(names) if peer.upper() not in stocks]


def _fetch_rates(workspace: "Workspace", book: "Holdings", tickers: list[str], as_of: str | None) -> None:
    """Fetch the exchange rates that the book needs, and those that it would need if it held these stocks."""
    from citedesk.cli.fetching import show_missing

    symbols = set(book.rate_symbols)
    if stocks := workspace.stocks(tickers) if tickers else {}:
        symbols.update(
            workspace.holdings(dict.fromkeys(stocks, 1), as_of, currency=book.currency).rate_symbols
        )
    if symbols:
        show_missing(workspace.fetch(sorted(symbols), kinds=["prices"], as_of=as_of), stderr=True)


def show_offer(offer: "Quote", as_json: bool) -> None:
    """Print a quote as a command's whole result."""
    if as_json:
        print_json(offer.to_json())
    else:
        show_quote(offer, stderr=False)


def _draw(drawing: str, as_json: bool) -> None:
    if as_json:
        print_object(mermaid=drawing)
    else:
        say(drawing, end="")


def _research(
    workspace: "Workspace",
    run_many: "Callable[..., Sequence[Research | Refusal]]",
    tickers: list[str],
    as_of: str | None,
    as_json: bool,
    settings: dict[str, Any],
) -> NoReturn:
    """With no tickers, it runs on the universe. A lone ticker that is refused is an error of the command."""
    from citedesk.cli.live import live_roles
    from citedesk.cli.show import finish
    from citedesk.records.runs import Refusal

    alone = len(tickers) == 1
    with live_roles(quiet=as_json or not alone) as update:
        results = run_many(tickers or None, as_of, on_progress=update, **settings)
    if alone and isinstance(refusal := results[0], Refusal):
        raise CitedeskError(refusal.error.code, refusal.error.message)
    chose_a_model = "model" in settings or "model" in workspace.settings.model_fields_set
    if not chose_a_model and (provider := workspace.provider_with_key):
        hint = f"No model was used. You have a key for {provider}: add --model {provider}:NAME to use it."
        console(stderr=True).print(hint, style="dim")
    finish(results, as_json)
