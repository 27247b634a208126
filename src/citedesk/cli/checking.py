"""These commands put a text, or the store, to the test."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import (
    DESK,
    MODEL,
    PEERS,
    SIGNALS,
    VERIFIER,
    AsOfFlag,
    JsonFlag,
    open_workspace,
    with_flags,
)
from citedesk.cli.output import NO_RESULT, console, print_json, say, table
from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    from citedesk.records.checks import TextCheck

_STANDARD_INPUT = Path("-")
_MOST_INPUT = 100 << 20


@with_flags(VERIFIER, MODEL, SIGNALS, PEERS)
def check(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Text, Markdown, HTML or PDF; - reads standard input.")
    ],
    source: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A source to check it against, in the same formats. Repeatable."),
    ] = None,
    ticker: Annotated[
        str | None, typer.Option(metavar="TICKER", help="Check it against this stock's data and documents.")
    ] = None,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Audit any text's figures and citations."""
    if [file, *(source or ())].count(_STANDARD_INPUT) > 1:
        raise CitedeskError("usage", "Standard input can be read only once. Give the others as files.")
    sources = {str(path): _file_or_input(path) for path in source} if source else None
    result = open_workspace(context).check(
        _file_or_input(file), sources, ticker=ticker, as_of=as_of, **settings
    )
    if as_json:
        print_json(result.to_json())
    else:
        _show_check(result)
    raise typer.Exit(0 if result.ok else NO_RESULT)


@with_flags({name: flag for name, flag in DESK.items() if name != "pdf"}, SIGNALS)
def leaktest(
    context: typer.Context,
    ticker: Annotated[str, typer.Argument(metavar="TICKER", help="The stock.")],
    as_of: AsOfFlag = None,
    plant_leak: Annotated[
        bool, typer.Option("--plant-leak", help="Peek a week ahead, to see the test fail.")
    ] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Test that no later data reaches a prompt. It alters that data in a copy of the store."""
    result = open_workspace(context).leaktest(ticker, as_of, plant_leak=plant_leak, **settings)
    if as_json:
        print_json(result.to_json())
    else:
        altered = ", ".join(f"{count:,} {name}" for name, count in result.altered.items())
        say(f"Removed, then scrambled, the rows after {result.cutoff:%Y-%m-%d %H:%M} UTC: {altered}.")
        for leak in result.leaks[:8]:
            say(leak)
        say(
            f"No leak: all {result.prompts} prompts are the same."
            if result.ok
            else f"LEAK: {len(result.leaks)} differences."
        )
    raise typer.Exit(0 if result.ok else NO_RESULT)


def _file_or_input(path: Path) -> Path | bytes:
    if path != _STANDARD_INPUT:
        return path
    content = sys.stdin.buffer.read(_MOST_INPUT + 1)
    if len(content) > _MOST_INPUT:
        raise CitedeskError(
            "too_large", f"Standard input has over {_MOST_INPUT >> 20} MB. Check it in parts."
        )
    return content


def _show_check(result: "TextCheck") -> None:
    from citedesk.cli.show import spend
    from citedesk.present.check_text import claim_rows, place_heading, summary_of, unchecked_rows

    place = place_heading(result)
    if result.claims:
        console().print(table(f">{place}|claim|result|why", claim_rows(result)), "")
    if result.unchecked:
        console().print(table(f">{place}|not checked", unchecked_rows(result)), "")
    for note in result.notes:
        say(note, stderr=True)
    say(*summary_of(result))
    if result.usage:
        say(f"Run {result.run_id}: {spend(result.usage)}", stderr=True)
