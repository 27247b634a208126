"""This module turns raw tables into rows with the store's columns, and reports how each was read."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import KINDS, WHEN, kind_of, match_headings, missing_fields
from citedesk.ingest.kinds import READERS
from citedesk.ingest.layouts import layout_of
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import ORIGIN, RawTable, no_table
from citedesk.ingest.shapes import to_long_format
from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import AS_IMPORTED, NAME
from citedesk.records.imports import FileReport, Flaw

Batches = dict[str, list[pl.DataFrame]]
"""This maps the name of each of the store's tables to the rows from each file."""

_PREVIEWED = 3
_AS_DOCUMENTED = {
    "published_at": "date",
    "symbol": "ticker",
    "quantity": "shares",
    "traded": "transaction_date",
}


@dataclass
class Staging:
    """The staging area collects an import's rows and reports until they are merged."""

    batches: Batches = field(default_factory=lambda: defaultdict(list))
    reports: list[FileReport] = field(default_factory=list)
    headings: set[str] = field(default_factory=set)
    """These are all the headings seen, by which a `--map` that fits none is noticed."""

    def add(self, raw: RawTable, name: str, options: ImportOptions, path: str | None = None) -> None:
        """Read one table and keep its rows. `name` is what the rows will cite as their source."""
        self.headings |= {heading.strip().casefold() for heading in raw.headings}
        if (
            "kind" in raw.implied and raw.cells.is_empty() and not raw.malformed_lines
        ):  # a vendor had nothing to say
            flaws = [Flaw(cause="no rows", effect=f"no {raw.implied['kind']} imported", count=0)]
            self.reports.append(
                FileReport(path=path or name, format=raw.format, kinds=[], rows=0, flaws=flaws)
            )
            return
        table, places = _arranged(raw, name, options)
        kind = (
            table.implied.get("kind")
            or options.kind
            or (table.layout and table.layout.kind)
            or kind_of(places)
        )
        if kind is None or missing_fields(kind, {*places, "symbol"}):  # a ticker can come from elsewhere
            raise _unrecognised(table, places, kind)
        columns = {field: table.headings[place].strip() for field, place in places.items() if field != ORIGIN}
        parser = TableParser(name, table, places, options)
        frames = _read(parser, kind)
        conformed = {
            key: AS_IMPORTED[key].conform(_with_source(frame, name)) for key, frame in frames.items()
        }
        for key, frame in conformed.items():
            self.batches[key].append(frame)
        report = FileReport(
            path=path or name,
            format=table.format,
            kinds=list(frames),
            rows=parser.rows(),
            columns=columns,
            ignored=[h for n, h in enumerate(table.headings) if n not in places.values() and h.strip()][:100],
            preview=_preview(conformed[kind]),
            flaws=parser.flaws,
            layout=table.layout.name if table.layout else None,
            assumptions=parser.assumptions,
        )
        self.reports.append(report)


def _arranged(raw: RawTable, name: str, options: ImportOptions) -> tuple[RawTable, dict[str, int]]:
    """Return the table in long form with its vendor's layout recognised, and each field's position in it."""
    if "kind" in raw.implied:
        return raw, match_headings(raw.headings, options.columns)
    layout = layout_of(raw.headings, match_headings(raw.headings, options.columns), name)
    table = raw if layout and layout.kind else to_long_format(raw, name, options.columns, options.kind)
    if table is not raw:
        raw.cells = pl.DataFrame()
        layout = layout_of(table.headings, match_headings(table.headings, options.columns), name)
    table.layout = layout
    # A heading that the user has given to a field is no longer the layout's to give.
    taken = {heading.strip().casefold() for heading in options.columns.values() if heading}
    usual = layout.mapping(table.headings) if layout else {}
    mapping = {field: heading for field, heading in usual.items() if heading.strip().casefold() not in taken}
    return table, match_headings(table.headings, {**mapping, **options.columns})


def _read(parser: TableParser, kind: str) -> dict[str, pl.DataFrame]:
    had_rows = len(parser.frame) or parser.raw.malformed_lines
    try:
        frames = READERS[kind](parser)
    except pl.exceptions.PolarsError as error:  # a Parquet column of a type that no cell could be
        cause = str(error).splitlines()[0]
        raise CitedeskError("bad_file", f"a column has the wrong type for {kind} ({cause}).") from error
    if had_rows and not any(len(frame) for frame in frames.values()):
        causes = "; ".join(f"{flaw.cause} (line {flaw.lines[0]})" for flaw in parser.flaws if flaw.lines)
        code = "no_ticker" if parser.needs_ticker else "no_rows"
        raise CitedeskError(code, f"no row could be used as {kind}: {causes or 'they hold no values'}.")
    return frames


def _with_source(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    name = os.fsencode(name).decode(errors="replace")  # under an ASCII locale, accents arrive as surrogates
    if ORIGIN not in frame.columns:
        return frame.with_columns(source=pl.lit(name, NAME))
    return frame.with_columns(source=pl.concat_str(pl.lit(name), ORIGIN, separator=", ", ignore_nulls=True))


def _preview(rows: pl.DataFrame) -> list[dict[str, str]]:
    shown = rows.head(_PREVIEWED).drop("source", "adjusted_through", "tags", "first_tag", strict=False)
    return [{k: str(v)[:80] for k, v in row.items() if v is not None} for row in shown.iter_rows(named=True)]


def _unrecognised(raw: RawTable, places: dict[str, int], kind: str | None) -> CitedeskError:
    shown = ", ".join(repr(heading[:30]) for heading in raw.headings[:10])
    if not places:
        found = f"none of its columns ({shown}) is known" if shown else "it is empty"
        return no_table(f"{found}. Give it a header such as date,ticker,close, or name columns with --map.")
    # The kind that it comes nearest to, going by the fields that mark each kind out.
    marks = places.keys() - {"symbol", "date"}
    nearest = max(
        ("prices", *KINDS), key=lambda name: len(marks & {*KINDS[name][0], *KINDS[name][1]} - set(WHEN))
    )
    near = kind or ("actions" if "ex_date" in marks else "statements" if "period_end" in marks else nearest)
    years = [heading for heading in raw.headings if re.fullmatch(r"(?:FY ?)?(?:19|20)\d\d", heading.strip())]
    if len(years) > 1:
        return no_table(
            "its columns are years. Head each with the day that its period ended, such as 2024-09-28."
        )
    if missing := [_AS_DOCUMENTED.get(name, name) for name in missing_fields(near, places)]:
        needs = " and a ".join(map(repr, missing))
        fix = f"If one of them is that, pass --map {missing[0]}=HEADING."
        return no_table(f"to be read as {near} it needs a {needs} column, and has {shown}. {fix}")
    return no_table(f"it looks like a list of trades or of ratings ({shown}). If it is not, pass --kind.")
