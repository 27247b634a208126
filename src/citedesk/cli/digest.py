"""This command says which stocks need attention, why, and what changed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from citedesk.cli.deliver import show_delivery
from citedesk.cli.flags import (
    CONTEXT_WINDOW,
    DESK,
    MODEL,
    SIGNALS,
    VERIFIER,
    WRITING,
    AsOfFlag,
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
from citedesk.cli.output import NO_RESULT, print_json, say
from citedesk.cli.research import show_offer
from citedesk.errors import CitedeskError
from citedesk.settings.portfolio import PortfolioOptions

if TYPE_CHECKING:
    from citedesk import Digest, Workspace

_LIMITS = flags_of(PortfolioOptions, only=["max_position", "max_sector"])
_AFTER_SEND = "citedesk.after_send"


class DigestCommand(TyperCommand):
    """Typer has no flag whose value is optional, so this reads `--send NAME` as `--send --to NAME`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Spell the arguments as Typer knows them, and parse them."""
        spelt: list[str] = []
        for argument in args:
            if argument.startswith("--send="):
                spelt += ["--to", argument.removeprefix("--send=")]
            elif spelt[-1:] == ["--send"] and not argument.startswith("-"):
                ctx.meta[_AFTER_SEND] = argument
                spelt += ["--to", argument]
            else:
                spelt.append(argument)
        return super().parse_args(ctx, spelt)


@with_flags(
    _LIMITS,
    READING,
    MODEL,
    CONTEXT_WINDOW,
    VERIFIER,
    DESK,
    {name: flag for name, flag in WRITING.items() if name != "lang"},
    SIGNALS,
)
def digest(
    context: typer.Context,
    tickers: Tickers = None,
    as_of: AsOfFlag = None,
    watchlist: Watchlist = None,
    holdings: Annotated[Path | None, typer.Option(metavar="FILE", help="A broker's positions.")] = None,
    pairs: MapFlag = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="DATE",
            help="Report what is new since this date. Default: the last digest, or a week ago.",
        ),
    ] = None,
    analyze: Annotated[
        int,
        typer.Option(
            metavar="N", min=0, help="Have the desk write notes on the N most pressing stocks, under one cap."
        ),
    ] = 0,
    quote: Annotated[
        bool, typer.Option("--quote", help="Estimate the notes' cost, and call no model.")
    ] = False,
    afresh: Annotated[
        bool,
        typer.Option(
            "--afresh",
            help="Also use back-dated notes and digests that were run after this date's first digest.",
        ),
    ] = False,
    lang: Annotated[
        str | None,
        typer.Option("--lang", "--language", metavar="CODE", help="The language: en or es. [default: en]"),
    ] = None,
    send: Annotated[
        bool, typer.Option("--send", help="Deliver it. `--send NAME` is short for `--send --to NAME`.")
    ] = False,
    to: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Deliver it to this destination. Repeatable.")
    ] = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Show on one page what needs attention, why, and what changed.

    It covers the tickers, a watchlist or the holdings, and with none of them the universe. It needs no model.
    """
    from citedesk.cli.live import live_roles

    if pairs and not holdings:
        raise CitedeskError("usage", "--map names the columns of a holdings file. Add --holdings FILE.")
    if quote and not analyze:
        raise CitedeskError("usage", "A digest costs nothing without notes. To price them, add --analyze N.")
    workspace = open_workspace(context)
    request: dict[str, Any] = {
        "tickers": named_tickers(workspace, tickers, None) or None,
        "as_of": as_of,
        "watchlist": watchlist,
        "holdings": holdings,
        "columns": columns_of(pairs),
        "analyze": analyze,
        "since": since,
        "afresh": afresh,
        **settings,
    }
    if lang:
        request["lang"] = lang
    if quote:
        show_offer(workspace.quote_digest(**request), as_json)
        return
    if send and not to:
        to = ["default"]
    if to:
        _check_destinations(workspace, to, context.meta.get(_AFTER_SEND))
    with live_roles(quiet=True) as update:
        made = workspace.digest(**request, on_progress=update)
    finish_digest(workspace, made, as_json, lang=lang, to=to)


def _check_destinations(workspace: "Workspace", to: list[str], after_send: str | None) -> None:
    """Refuse a wrong name before anything is spent. The word after `--send` may have been meant as a ticker."""
    try:
        workspace.destinations(to)
    except CitedeskError as error:
        if after_send is None or error.code not in ("no_destination", "bad_destination"):
            raise
        fix = "The word after --send is read as a destination. Put tickers first, as in `digest AAPL --send`."
        raise CitedeskError(error.code, f"{fix} {error.message}") from None


def finish_digest(
    workspace: "Workspace",
    made: "Digest",
    as_json: bool,
    *,
    lang: str | None = None,
    to: list[str] | None = None,
) -> NoReturn:
    """Show a digest, send it to any destinations, and exit with 1 if a note or a delivery failed."""
    from citedesk.cli.digest_page import show_digest
    from citedesk.present.digest.outline import note_failed

    if not as_json:
        show_digest(made, lang or workspace.settings.lang)
    delivery = workspace.deliver(made.run_id, to) if to else None
    if as_json:
        print_json(made.to_json() | ({"delivery": delivery.model_dump(mode="json")} if delivery else {}))
        for problem in made.problems:
            say(problem.message, stderr=True)
    failed = list(filter(note_failed, made.notes))
    for note in failed:
        say(f"No note on {note.ticker}: {note.error.message if note.error else note.outcome}", stderr=True)
    if any(note.run_id and note.outcome != "abandoned" for note in failed):
        say(f"To go on: citedesk runs resume {made.run_id} --max-cost USD, or --max-calls N", stderr=True)
    for note in made.notes:
        if note.outcome == "awaiting_review":
            say(f"The note on {note.ticker} awaits review: citedesk runs show {note.run_id}", stderr=True)
    if delivery:
        show_delivery(delivery)
    raise typer.Exit(NO_RESULT if failed or (delivery and not delivery.ok) else 0)
