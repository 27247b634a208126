"""These commands fill the store, and show what it holds."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import AsOfFlag, Flag, JsonFlag, columns_of, open_workspace, with_flags
from citedesk.cli.output import console, print_json, say, table

if TYPE_CHECKING:
    from rich.table import Table

    from citedesk import ImportResult
    from citedesk.records.imports import FileReport, Flaw, TableChange

_READING = {
    "kind": Flag(
        str,
        "KIND",
        "prices, news, posts, statements, actions, insiders, macro, companies, symbols, features, lexicon "
        "or documents.",
    ),
    "ticker": Flag(
        str, "TICKER", "For a document, or a table with no ticker column: a stock, a series, or MARKET."
    ),
    "filed": Flag(str, "DATE", "When a document was filed or published: a date, or a time with its zone."),
    "form": Flag(str, "FORM", "What a document is, such as 10-K or transcript, if it does not say."),
    "tz": Flag(str, "ZONE", "The zone of times that name none, such as UTC."),
    "basis": Flag(
        str,
        "BASIS",
        "How prices are adjusted: traded (not at all), splits, or adjusted (also dividends).",
    ),
    "date_order": Flag(str, "ORDER", "dmy or mdy, if the dates are ambiguous."),
    "decimal": Flag(str, "MARK", "A point or a comma, if the numbers are ambiguous."),
    "market": Flag(str, "MARKET", "The exchange of symbols that name none, such as NYSE, LSE, NSE or XETR."),
    "currency": Flag(str, "CODE", "The currency of the amounts, such as GBP, or GBp for pence."),
    "scale": Flag(str, "SCALE", "The scale of statements' amounts: units, thousands, millions or billions."),
    "encoding": Flag(str, "NAME", "The encoding of text that is not recognised, such as gbk or shift_jis."),
}
_MOST_FLAWS, _MOST_TICKERS = 25, 100


@with_flags(_READING)
def import_files(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="Tables (CSV, xlsx, Parquet, JSON, feeds), documents (HTML, PDF, text, Markdown) or folders.",
        ),
    ],
    columns: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FIELD=HEADING", help="Say which column holds a field. Repeatable."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files are read, and store nothing.")
    ] = False,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Import files or folders into the workspace's data store."""
    from citedesk.cli.live import progress_bar

    mapping = columns_of(columns)
    with progress_bar() as advance:
        result = open_workspace(context).import_data(
            *paths, columns=mapping, dry_run=dry_run, on_progress=advance, **options
        )
    if as_json:
        print_json(result.to_json())
    else:
        _show(result)


def data(
    context: typer.Context,
    tickers: Annotated[
        list[str] | None, typer.Argument(metavar="[TICKER...]", help="The stocks. Default: all.")
    ] = None,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Show what the store holds, and its flaws."""
    found, out = open_workspace(context).coverage(tickers, as_of), console()
    if as_json:
        print_json(found.to_json())
        return
    if not found.tables:
        say("The store is empty. Fill it with `citedesk fetch AAPL` or `citedesk import PATH`.")
        return
    totals = (
        (name, f"{s.count:,}", f"{s.rows:,}", str(s.first), str(s.last)) for name, s in found.tables.items()
    )
    out.print(table("table|>count|>rows|from|to", totals), "")
    shown = sorted(found.tickers.items(), key=lambda item: "prices" not in item[1])[:_MOST_TICKERS]
    rows = (
        (
            ticker,
            *(f"{spans[name].count:,}" if name in spans else "" for name in found.tables),
            f"{spans['prices'].first} to {spans['prices'].last}" if "prices" in spans else "",
        )
        for ticker, spans in shown
    )
    out.print(table("|>".join(["ticker", *found.tables]) + "|priced", rows))
    flaws = [(flaw.ticker, flaw.message) for flaw in found.flaws[:_MOST_TICKERS]]
    out.print("", table("flaw|", flaws) if flaws else "No flaws were found.")
    if max(len(found.tickers), len(found.flaws)) > _MOST_TICKERS:
        out.print(
            f"There are {len(found.tickers):,} tickers and {len(found.flaws):,} flaws. Name some, or use --json."
        )


def changes(tables: Mapping[str, "TableChange"]) -> "Table":
    """Make a table of what was added to the store."""
    return table(
        "table|>added|>updated|>unchanged", ((name, *(f"{n:,}" for _, n in c)) for name, c in tables.items())
    )


def _show_reading(file: "FileReport") -> None:
    out = console()
    contents = "passages" if "documents" in file.kinds else f"rows of {' and '.join(file.kinds) or 'nothing'}"
    out.print(f"{Path(file.path).name}: {file.rows:,} {contents}", style="bold")
    out.print(f"Read as {file.format}.")
    if file.layout:
        out.print(f"Layout: {file.layout}.")
    if file.columns:
        out.print("Columns:", ", ".join(f"{heading!r} as {name}" for name, heading in file.columns.items()))
    if file.ignored:
        out.print("Ignored:", ", ".join(map(repr, file.ignored)))
    names = list(dict.fromkeys(name for row in file.preview for name in row))
    cells = ([row.get(name, "") for name in names] for row in file.preview)
    out.print(table("|".join(names), cells), "")


def _show(result: "ImportResult") -> None:
    from citedesk.records.imports import DUPLICATE

    out, count = console(), len({file.path for file in result.files})
    for file in result.files[:_MOST_FLAWS] if result.dry_run else ():
        _show_reading(file)
    nothing = " Nothing was stored. Without --dry-run:" if result.dry_run else ""
    out.print(f"Read {count} file{'' if count == 1 else 's'}.{nothing}\n", style="bold")
    out.print(changes(result.tables))
    if tickers := list(dict.fromkeys(ticker for file in result.files for ticker in file.tickers)):
        out.print(f"\nTickers: {', '.join(tickers[:9])}{', ...' if len(tickers) > 9 else ''}")
    _show_assumptions(result.files)
    # A folder of like files has like flaws: say each once.
    alike: dict[tuple[str, str], list[tuple[str, Flaw]]] = defaultdict(list)
    for file in result.files:
        stated = {taken.why for taken in file.assumptions}
        for flaw in (flaw for flaw in file.flaws if flaw.cause not in stated):
            alike[flaw.cause, flaw.effect if flaw.lines else flaw.effect[-20:]].append(
                (Path(file.path).name, flaw)
            )
    # Rows that were dropped as duplicates come first, so that they are never among those cut off.
    remarks = [_remark(alike[key]) for key in sorted(alike, key=lambda key: key[0] != DUPLICATE)]
    if len(remarks) > _MOST_FLAWS:
        remarks[_MOST_FLAWS:] = [f"{len(remarks) - _MOST_FLAWS} more: --json lists them all."]
    remarks += [
        *result.notes,
        *(f"{Path(path).name}: skipped, {why}" for path, why in result.skipped.items()),
    ]
    if remarks:
        out.print("", table("|", (("-", remark) for remark in remarks)))
    if result.import_id is not None:
        out.print(
            f"\nThis is import {result.import_id}. `citedesk imports undo {result.import_id}` takes it back."
        )


def _show_assumptions(files: list["FileReport"]) -> None:
    """Say what was taken for each group of files that were read alike."""
    groups: dict[tuple[tuple[str, str, str, str], ...], list[FileReport]] = defaultdict(list)
    for file in files:
        if file.assumptions:
            groups[tuple((a.what, a.value, a.why, a.flag) for a in file.assumptions)].append(file)
    for taken, alike in list(groups.items())[:_MOST_FLAWS]:
        others = f" and {len(alike) - 1:,} more" if len(alike) > 1 else ""
        console().print(f"\nAssumed for {Path(alike[0].path).name}{others}:", style="bold")
        console().print(table("what|taken as|why|to change it", taken))
    if len(groups) > _MOST_FLAWS:
        console().print(f"{len(groups) - _MOST_FLAWS:,} more groups of files: --json lists them all.")


def _remark(found: list[tuple[str, "Flaw"]]) -> str:
    (name, flaw), rows = found[0], sum(flaw.count for _, flaw in found)
    files = name if len(found) == 1 else f"{name} and {len(found) - 1} more"
    if not flaw.lines:
        return f"{files}: {flaw.in_words}"
    lines = ", ".join(map(str, flaw.lines[:5]))
    if rows > len(flaw.lines[:5]):
        lines += ", ..."
    plural = "s" if rows > 1 else ""
    return f"{files}: {flaw.cause} in {rows:,} row{plural} (line{plural} {lines}); {flaw.effect}."
