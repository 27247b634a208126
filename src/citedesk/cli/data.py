"""Commands that fill the store."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import Flags, JsonFlag, open_workspace, with_flags
from citedesk.cli.output import console, print_json, table

if TYPE_CHECKING:
    from citedesk import ImportResult
    from citedesk.records.imports import Flaw

_READING: Flags = {
    "kind": (
        str,
        "KIND",
        "prices, news, posts, statements, actions, companies, symbols, features or lexicon.",
    ),
    "ticker": (str, "TICKER", "For a file with no ticker column."),
    "tz": (str, "ZONE", "The zone of times that name none, such as UTC."),
    "basis": (
        str,
        "BASIS",
        "Prices are: traded, splits (adjusted for them) or adjusted (for dividends too).",
    ),
    "date_order": (str, "ORDER", "dmy or mdy, where the dates leave it open."),
    "decimal": (str, "MARK", "A point or a comma, where the numbers leave it open."),
}
_MOST_FLAWS = 25


@with_flags(_READING)
def import_files(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="CSV or Parquet files, or folders.")],
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Add files or folders to the store."""
    from citedesk.cli.live import progress_bar

    with progress_bar() as advance:
        result = open_workspace(context).import_data(*paths, on_progress=advance, **options)
    if as_json:
        print_json(result.to_json())
    else:
        _show(result)


def _show(result: "ImportResult") -> None:
    out = console()
    counts = ((name, *(f"{n:,}" for _, n in change)) for name, change in result.tables.items())
    out.print(f"Read {len(result.files)} file{'s' * (len(result.files) != 1)}.\n", style="bold")
    out.print(table("table|>added|>updated|>unchanged", counts))
    # A folder of like files has like flaws: say each once.
    alike: dict[tuple[str, str], list[tuple[str, Flaw]]] = defaultdict(list)
    for file in result.files:
        for flaw in file.flaws:
            alike[flaw.cause, flaw.effect if flaw.lines else flaw.effect[-20:]].append(
                (Path(file.path).name, flaw)
            )
    remarks = [_remark(found) for found in alike.values()]
    if len(remarks) > _MOST_FLAWS:
        remarks[_MOST_FLAWS:] = [f"{len(remarks) - _MOST_FLAWS} more: --json lists them all."]
    remarks += [
        *result.notes,
        *(f"{Path(path).name}: skipped, {why}" for path, why in result.skipped.items()),
    ]
    if remarks:
        out.print("", table("|", (("-", remark) for remark in remarks)))


def _remark(found: list[tuple[str, "Flaw"]]) -> str:
    (name, flaw), rows = found[0], sum(flaw.count for _, flaw in found)
    files = name if len(found) == 1 else f"{name} and {len(found) - 1} more"
    if not flaw.lines:
        return f"{files}: {flaw.cause}; {flaw.effect}."
    lines = ", ".join(map(str, flaw.lines)) + ", ..." * (rows > len(flaw.lines))
    plural = "s" * (rows > 1)
    return f"{files}: {flaw.cause} in {rows:,} row{plural} (line{plural} {lines}); {flaw.effect}."
