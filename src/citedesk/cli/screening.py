"""This command filters and sorts stocks by their facts."""

from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import AsOfFlag, JsonFlag, Watchlist, flags_of, open_workspace, with_flags
from citedesk.cli.output import console, print_json, print_object, say, table
from citedesk.cli.watchlists import count_of, describe_change, some_of
from citedesk.errors import CitedeskError
from citedesk.settings.signals import SignalOptions

if TYPE_CHECKING:
    from citedesk import Screen, ScreenFact

_MOST_REASONS, _MOST_WARNINGS = 3, 8
_NO_VALUE = "–"


@with_flags(flags_of(SignalOptions, only=["universe", "benchmark"]))
def screen(
    context: typer.Context,
    condition: Annotated[
        str | None,
        typer.Argument(
            metavar="[CONDITION]", help='In quotes, such as "pe_ratio < 20 and revenue_growth > 10".'
        ),
    ] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="A fact or a formula to sort by.")
    ] = None,
    descending: Annotated[
        bool | None,
        typer.Option("--descending/--ascending", help="Default: the largest figure first, or texts from A."),
    ] = None,
    columns: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="More facts or formulas to show.")
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Keep only the first N stocks.")] = None,
    watchlist: Watchlist = None,
    as_of: AsOfFlag = None,
    currency: Annotated[
        str | None,
        typer.Option(
            metavar="CODE", help="The currency of the amounts that you type. Default: that of most stocks."
        ),
    ] = None,
    save: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Save the stocks shown as this watchlist, replacing it."),
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the table to a file.")] = None,
    facts: Annotated[bool, typer.Option("--facts", help="List the facts, with their units.")] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Filter and sort the universe by any fact."""
    workspace = open_workspace(context)
    if facts:
        _show_facts(workspace.screen_facts(as_of), as_json)
        return
    csv = csv.expanduser() if csv else None
    if csv and (csv.is_dir() or not csv.parent.is_dir()):
        raise CitedeskError("bad_option", f"--csv cannot write {csv}. Name a file in a folder that exists.")
    result = workspace.screen(
        condition,
        as_of,
        sort=sort,
        descending=descending,
        columns=",".join(columns or ()),
        limit=limit,
        watchlist=watchlist,
        currency=currency,
        save=save,
        **settings,
    )
    if csv:
        from citedesk.present.sheets.screen_csv import screen_csv

        csv.write_bytes(screen_csv(result))
    if as_json:
        print_json(result.to_json())
        return
    _show(result)
    if csv:
        say(f"Wrote {csv}")


def _show(result: "Screen") -> None:
    out = console()
    out.print(_headline(result), style="bold")
    if result.stocks:
        headings = "".join(
            f"|{'' if c.unit == 'text' else '>'}{c.id.replace('|', '')}" for c in result.columns
        )
        rows = (
            [
                stock.ticker,
                _short_name(stock.name),
                *(
                    _short(stock.values[c.id].text) if c.id in stock.values else _NO_VALUE
                    for c in result.columns
                ),
            ]
            for stock in result.stocks
        )
        out.print(table(f"ticker|name{headings}", rows))
    for line in (*_left_out(result), *result.notes, *_warnings(result)):
        say(line)
    if result.saved:
        say(describe_change(result.saved))


def _headline(result: "Screen") -> str:
    where = f" in {result.watchlist}" if result.watchlist else ""
    stocks = "1 stock" if result.screened == 1 else f"{result.screened:,} stocks"
    line = f"{stocks}{where}"
    if result.condition:
        line = f"{result.matched:,} of {line} {'matches' if result.matched == 1 else 'match'}"
    line += f", as of {result.as_of}"
    if result.sort:
        line += f", by {result.sort}, {'descending' if result.descending else 'ascending'}"
    return (
        f"{line}. Shown: the first {len(result.stocks):,}."
        if len(result.stocks) < result.matched
        else f"{line}."
    )


def _left_out(result: "Screen") -> list[str]:
    lines = [f"\nLeft out for want of a fact: {result.undecided:,}."] if result.undecided else []
    for group in result.left_out:
        lines.append(f"  No {group.fact} for {count_of(group.tickers)}: {some_of(group.tickers)}")
        reasons = list(group.reasons.items())
        lines += [f"    {count:,}: {reason}" for reason, count in reasons[:_MOST_REASONS]]
        if rest := sum(count for _, count in reasons[_MOST_REASONS:]):
            lines.append(f"    {rest:,}: Other reasons, which --json gives.")
    if result.unpriced:
        lines.append(f"Not screened, for want of a recent price: {some_of(result.unpriced)}.")
    return lines


def _warnings(result: "Screen") -> list[str]:
    warned = defaultdict(list)
    for stock in result.stocks:
        for warning in stock.warnings:
            warned[warning].append(stock.ticker)
    lines = [f"{some_of(tickers)}: {warning}" for warning, tickers in warned.items()]
    if len(lines) > _MOST_WARNINGS:
        return [*lines[:_MOST_WARNINGS], f"--json has {len(lines) - _MOST_WARNINGS:,} more warnings."]
    return lines


def _short_name(name: str | None) -> str:
    from citedesk.text.formatting import one_line

    return one_line(name or "", 28)


def _short(text: str) -> str:
    for word, letters in (
        (" trillion", "T"),
        (" billion", "B"),
        (" million", "M"),
        (" percentage points", " pp"),
    ):
        if text.endswith(word):
            return text.removesuffix(word) + letters
    return text


def _show_facts(facts: "list[ScreenFact]", as_json: bool) -> None:
    if as_json:
        print_object(facts=[fact.model_dump(mode="json") for fact in facts])
        return
    out = console()
    for topic, group in groupby(facts, key=lambda fact: fact.topic):
        out.print(f"\n{topic.capitalize()}", style="bold")
        out.print(table("id|unit|meaning", ((fact.id, fact.unit or "number", fact.name) for fact in group)))
