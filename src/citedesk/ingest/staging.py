"""This module turns raw tables into rows with the store's columns, and reports how each was read."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.arranging import arrange
from citedesk.ingest.headers import kind_of, missing_fields
from citedesk.ingest.kinds import READERS
from citedesk.ingest.listings import Quoted, quoted_in
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import ORIGIN, RawTable
from citedesk.ingest.refusals import unrecognised
from citedesk.ingest.table_parser import TableParser
from citedesk.market.schema import AS_IMPORTED, NAME
from citedesk.records.imports import Assumption, FileReport, Flaw

Batches = dict[str, list[pl.DataFrame]]
"""This maps the name of each of the store's tables to the rows from each file."""

_PREVIEWED = 3


@dataclass
class Staging:
    """The staging area collects an import's rows and reports until they are merged."""

    batches: Batches = field(default_factory=lambda: defaultdict(list))
    reports: list[FileReport] = field(default_factory=list)
    texts: dict[str, bytes] = field(default_factory=dict)
    """These are the documents' passages, packed for the store, by the id of their text."""
    headings: set[str] = field(default_factory=set)
    """These are all the headings seen, by which a `--map` that fits none is noticed."""

    quoted: dict[int, list[Quoted]] = field(default_factory=dict)
    """This holds what each table says of its symbols' markets, by its position in `reports`."""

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
        table, places = arrange(raw, name, options)
        kind = (
            table.implied.get("kind")
            or options.kind
            or (table.layout and table.layout.kind)
            or kind_of(places)
        )
        if kind is None or missing_fields(kind, {*places, "symbol"}):  # a ticker can come from elsewhere
            raise unrecognised(table, places, kind)
        columns = {field: table.headings[place].strip() for field, place in places.items() if field != ORIGIN}
        parser = TableParser(name, table, places, options)
        frames = _read(parser, kind)
        if kind not in frames:  # a table of statements may hold only segments, or the other way round
            kind = next(iter(frames))
        conformed = {
            key: AS_IMPORTED[key].conform(_with_source(frame, name)) for key, frame in frames.items()
        }
        for key, frame in conformed.items():
            self.batches[key].append(frame)
        first, last = _dates(conformed[kind])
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
            tickers=_first_tickers(conformed[kind]),
            first=first,
            last=last,
        )
        if kind == "prices" or (kind == "companies" and "kind" not in table.implied):
            self.quoted[len(self.reports)] = quoted_in(parser)
        elif options.market and kind != "macro":
            market = Assumption(what="market", value=options.market, why="you gave it", flag="--market")
            report = report.model_copy(update={"assumptions": [market, *report.assumptions]})
        if table.guessed_encoding:
            why = "a guess, as the file is not Unicode: check its accents with --dry-run"
            guess = Assumption(what="encoding", value=table.guessed_encoding, why=why, flag="--encoding")
            report = report.model_copy(update={"assumptions": [*report.assumptions, guess]})
        self.reports.append(report)


def _read(parser: TableParser, kind: str) -> dict[str, pl.DataFrame]:
    had_rows = len(parser.frame) or any(flaw.lines for flaw in parser.flaws)
    try:
        frames = READERS[kind](parser)
    except pl.exceptions.PolarsError as error:  # a Parquet column of a type that no cell could be
        cause = str(error).splitlines()[0]
        raise CitedeskError("bad_file", f"a column has the wrong type for {kind} ({cause}).") from error
    if had_rows and not any(len(frame) for frame in frames.values()):
        causes = "; ".join(f"{flaw.cause} (line {flaw.lines[0]})" for flaw in parser.flaws if flaw.lines)
        cause = f"no row could be used as {kind}: {causes or 'they hold no values'}"
        if parser.needs_ticker:
            raise unclear("no_ticker", cause, "", "ticker")
        raise CitedeskError("no_rows", f"{cause}.")
    return frames


def source_name(name: str) -> str:
    """Return a file's name as it is stored. Under an ASCII locale, its accents arrive as surrogates."""
    return os.fsencode(name).decode(errors="replace")


def _with_source(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    name = source_name(name)
    if ORIGIN not in frame.columns:
        return frame.with_columns(source=pl.lit(name, NAME))
    return frame.with_columns(source=pl.concat_str(pl.lit(name), ORIGIN, separator=", ", ignore_nulls=True))


def _first_tickers(rows: pl.DataFrame) -> list[str]:
    if "symbol" not in rows.columns:
        return []
    return rows["symbol"].drop_nulls().unique(maintain_order=True).head(10).to_list()


def _dates(rows: pl.DataFrame) -> tuple[date | None, date | None]:
    """Return the first and last of the days that the rows are about."""
    names = [name for name in ("period_end", "period", "day", "known_at") if name in rows.columns]
    if not names:
        return None, None
    day = pl.coalesce(pl.col(name).cast(pl.Date) for name in names)
    first, last = rows.select(first=day.min(), last=day.max()).row(0)
    return first, last


def _preview(rows: pl.DataFrame) -> list[dict[str, str]]:
    hidden = ("source", "adjusted_through", "tags", "first_tag", "from_filing")
    shown = rows.head(_PREVIEWED).drop(hidden, strict=False)
    return [{k: str(v)[:80] for k, v in row.items() if v is not None} for row in shown.iter_rows(named=True)]
