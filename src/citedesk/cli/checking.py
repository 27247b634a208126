"""These commands put a text, or the store, to the test."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from citedesk.cli.flags import DESK, SIGNALS, AsOfFlag, JsonFlag, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, console, print_json, say, table
from citedesk.errors import CitedeskError


@with_flags(SIGNALS)
def check(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Text or Markdown; - reads standard input.")],
    source: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="What it should agree with. Repeatable.")
    ] = None,
    ticker: Annotated[
        str | None, typer.Option(metavar="TICKER", help="Or hold it to this stock's data.")
    ] = None,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Audit any text's figures and citations."""
    from citedesk.text.formatting import one_line

    text = _read(file)
    sources = {str(path): _read(path) for path in source} if source else None
    result = open_workspace(context).check(text, sources, ticker=ticker, as_of=as_of, **settings)
    if as_json:
        print_json(result.to_json())
    else:
        rows, line, position = [], 1, 0
        for claim in result.claims:
            line, position = line + text.count("\n", position, claim.start), claim.start
            verdict = claim.verdict if claim.verdict == "supported" else claim.verdict.upper()
            rows.append((str(line), one_line(claim.text, 60), verdict, one_line(claim.reason)))
        failed = len([claim for claim in result.claims if claim.verdict != "supported"])
        if rows:
            console().print(table(">line|claim|verdict|why", rows), "")
        say(
            f"{len(rows) - failed} of {len(rows)} claims are supported."
            if rows
            else "It has no figures to check."
        )
    raise typer.Exit(0 if result.ok else NO_RESULT)


@with_flags(DESK, SIGNALS)
def leaktest(
    context: typer.Context,
    ticker: Annotated[str, typer.Argument(metavar="TICKER")],
    as_of: AsOfFlag = None,
    plant_leak: Annotated[
        bool, typer.Option("--plant-leak", help="Peek a week ahead, to see the test fail.")
    ] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Alter all later data in a copy of the store, and show that no prompt changes."""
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


def _read(path: Path) -> str:
    from citedesk.records.claims import LONGEST_TEXT
    from citedesk.text.decoding import decode

    most = 4 * LONGEST_TEXT + 5  # more bytes than any text within the limit has
    if str(path) == "-":
        data = sys.stdin.buffer.read(most)
    elif path.is_file():
        with path.open("rb") as file:
            data = file.read(most)
    else:
        raise CitedeskError("not_found", f"There is no file at {path}. Check the path.")
    if data.startswith((b"%PDF", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf")):
        raise CitedeskError("bad_file", f"{path} is not plain text. Save it as text or Markdown.")
    return decode(data, name=path)
