"""Commands about a stock on a date."""

from typing import Annotated, Any

import typer

from citedesk.cli.flags import DESK, MODEL, SIGNALS, WRITING, AsOfFlag, JsonFlag, open_workspace, with_flags
from citedesk.cli.output import console, print_json


@with_flags(SIGNALS)
def evidence(
    context: typer.Context,
    ticker: Annotated[str, typer.Argument(metavar="TICKER")],
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Show what a model would see."""
    found = open_workspace(context).evidence(ticker, as_of, **settings)
    if as_json:
        print_json(found.to_json())
    else:
        from citedesk.cli.show import show_evidence

        show_evidence(found)


@with_flags(DESK, WRITING, MODEL, SIGNALS)
def analyze(
    context: typer.Context,
    tickers: Annotated[list[str], typer.Argument(metavar="TICKER...")],
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Run the desk, and write its decision and report."""
    from citedesk.cli.live import live_roles
    from citedesk.cli.show import finish

    workspace = open_workspace(context)
    with live_roles(quiet=as_json) as update:
        if len(tickers) == 1:
            results = [workspace.analyze(tickers[0], as_of, on_progress=update, **settings)]
        else:
            results = workspace.analyze_many(tickers, as_of, on_progress=update, **settings)  # type: ignore[assignment]
    if "model" not in settings and (hint := workspace._hint()):
        console(stderr=True).print(hint, style="dim")
    finish(results, as_json)
