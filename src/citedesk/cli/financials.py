"""This command shows a company's financial history."""

import shutil
from typing import Annotated

import typer

from citedesk.cli.flags import AsOfFlag, JsonFlag, open_workspace
from citedesk.cli.output import print_json, say

_WHEN_PIPED = (200, 50)


def financials(
    context: typer.Context,
    ticker: Annotated[str, typer.Argument(metavar="TICKER", help="The stock.")],
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Show quarters, years and segments as known on a date."""
    found = open_workspace(context).financials(ticker, as_of)
    if as_json:
        print_json(found.to_json())
    else:
        from citedesk.present.financials import financial_text

        say(financial_text(found, shutil.get_terminal_size(_WHEN_PIPED).columns))
