"""This command shows how a holdings file is read."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import AsOfFlag, JsonFlag, columns_of, flags_of, open_workspace, with_flags
from citedesk.cli.output import console, print_json, say, table
from citedesk.settings.portfolio import PortfolioOptions

if TYPE_CHECKING:
    from citedesk import Holdings

READING = flags_of(PortfolioOptions, only=["decimal", "currency"])
"""These settings change how holdings are read."""
MapFlag = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="FIELD=HEADING",
        help="Name a column of the holdings, or give a row its ticker with ISIN=TICKER. Repeatable.",
    ),
]


@with_flags(READING)
def holdings(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A broker's positions.")],
    pairs: MapFlag = None,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Show how a holdings file is read."""
    book = open_workspace(context).holdings(file, as_of, columns=columns_of(pairs), **settings)
    if as_json:
        print_json(book.to_json())
    else:
        _show(book)
    for conflict in book.conflicts:
        say(f"This would stop a proposal: {conflict}", stderr=True)


def _show(book: "Holdings") -> None:
    out = console()
    rows = [
        [
            str(position.line or ""),
            position.ticker,
            position.name or "",
            _number(position.weight, ".2%") if book.by_weight else _number(position.shares, ",.10g"),
            _number(position.value, ",.2f"),
            position.value_currency or "",
        ]
        for position in book.positions
    ]
    out.print(table(f">line|ticker|name|>{'weight' if book.by_weight else 'shares'}|>stated value|", rows))
    if not book.by_weight:
        say(f"\nCash: {book.cash:,.2f} {book.currency}")
    if any(balance.currency != book.currency for balance in book.cash_balances):
        say("Held as:", ", ".join(f"{part.amount:,.2f} {part.currency}" for part in book.cash_balances))
    if book.other:
        say(f"Neither stocks nor cash: {book.other:,.2f} {book.currency}")
    if book.skipped:
        passed = [[f"{s.sheet} {s.line}".strip(), str(s.rows), s.text, s.reason] for s in book.skipped]
        out.print("", table(">line|>rows|passed over|why", passed))
    for note in book.notes:
        say(note)


def _number(value: float | None, pattern: str) -> str:
    return "" if value is None else format(value, pattern)
