"""This module recognises a raw table's layout, and arranges the table as that layout says."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import WHEN, match_headings
from citedesk.ingest.layouts import Layout, heading_key, layout_of, layouts, missing_header
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import LINE, RawTable, written
from citedesk.ingest.shapes import to_long_format
from citedesk.ingest.sheets import is_security, read_title


def arrange(raw: RawTable, name: str, options: ImportOptions) -> tuple[RawTable, dict[str, int]]:
    """Return the table in long form with its vendor's layout recognised, and each field's position in it."""
    if "kind" in raw.implied:
        return raw, match_headings(raw.headings, options.columns)
    has_header = any(len(row) >= len(raw.headings) and all(row) for row in raw.above)
    if not has_header and (headings := missing_header(raw.headings)):
        _restore_first_row(raw, headings)
    read_title(raw)
    layout = _layout(raw, name, options)
    if layout and layout.kind and options.kind not in (None, layout.kind):
        layout = None
    if layout and layout.refusal and not options.kind:
        raise CitedeskError("not_daily", f"it is {layout.name}. {layout.refusal}")
    if layout and layout.kind:
        table = _stacked(raw, layout)
    else:
        table = to_long_format(raw, name, options.columns, options.kind)
        if table is not raw:
            from_terminal = any(map(is_security, [*raw.headings, *(c for row in raw.above for c in row)]))
            layout = layouts()["bloomberg"] if from_terminal else _layout(table, name, options)
    if table is not raw:
        raw.cells = pl.DataFrame()
    table.layout = layout
    return table, _places(table, options.columns)


def wanted_rows(raw: RawTable, places: Mapping[str, int]) -> tuple[pl.DataFrame, dict[str, pl.Series]]:
    """Return the cells without the rows that the layout passes over, and those rows' lines by cause."""
    cells, keys, passed_over = raw.cells, [heading_key(heading) for heading in raw.headings], {}
    same_bar = [str(places[name]) for name in ("symbol", *WHEN) if name in places]
    for heading, values in raw.layout.keep.items() if raw.layout else ():
        if heading_key(heading) not in keys:
            continue
        cell = (
            pl.col(str(keys.index(heading_key(heading))))
            .cast(pl.String)
            .str.normalize("NFKC")
            .str.strip_chars(" \t.")
        )
        ranks = {value.upper(): rank for rank, value in enumerate(values)}
        rank = cell.str.to_uppercase().replace_strict(ranks, default=None, return_dtype=pl.Int64)
        unwanted = (cell != "") & rank.is_null()
        if same_bar and raw.layout and raw.layout.kind == "prices":
            unwanted |= (rank > rank.min().over(same_bar)).fill_null(False)
        others = f" (or, on a day with none, {', '.join(values[1:])})" if len(values) > 1 else ""
        passed_over[f"a {heading} other than {values[0]}{others}"] = cells.filter(unwanted)[LINE]
        cells = cells.remove(unwanted)
    return cells, passed_over


def rewritten(cells: pl.Series, rules: Sequence[tuple[str, str]]) -> pl.Series:
    """Return the text with each of a layout's rules applied in turn. A cell that ends up empty is null."""
    for pattern, replacement in rules:
        cells = cells.str.replace_all(pattern, replacement)
    return cells.replace("", None)


def _layout(table: RawTable, name: str, options: ImportOptions) -> Layout | None:
    return layout_of(
        table.headings, match_headings(table.headings, options.columns), name, _first_figures(table)
    )


def _first_figures(table: RawTable) -> list[str]:
    """Return the first row of figures, which may come after a row of units or labels."""
    rows = (table.row(number) for number in range(3))
    return next((row for row in rows if any(cell[:1].isdigit() for cell in row)), [])


def _places(table: RawTable, given: Mapping[str, str]) -> dict[str, int]:
    """Return each field's position. The user's `--map` comes before the layout, and that before the synonyms."""
    if not table.layout:
        return match_headings(table.headings, given)
    taken = {heading_key(heading) for heading in given.values()}
    ignored = set(map(heading_key, table.layout.ignore)) - taken
    headings = ["" if heading_key(heading) in ignored else heading for heading in table.headings]
    usual = {f: h for f, h in table.layout.mapping(headings).items() if not h or heading_key(h) not in taken}
    return match_headings(headings, {**usual, **given})


def _restore_first_row(raw: RawTable, headings: list[str]) -> None:
    """Give a table its headings, and put back among its rows the one that was taken for them."""
    first = pl.DataFrame({str(place): [cell] for place, cell in enumerate(raw.headings)})
    first = first.with_columns(pl.lit(len(raw.above) + 1, pl.UInt32).alias(LINE))
    raw.cells, raw.headings = pl.concat([first, raw.cells], how="diagonal_relaxed"), list(headings)


def _stacked(table: RawTable, layout: Layout) -> RawTable:
    """Make a row of each cell in the columns that hold one field, such as a day's 25 headlines."""
    for field, pattern in layout.stack.items():
        alike = [n for n, heading in enumerate(table.headings) if re.fullmatch(pattern, heading.strip())]
        others = [n for n in range(len(table.headings)) if n not in alike]
        kept = table.cells.select(LINE, **{str(new): str(old) for new, old in enumerate(others)})
        parts = [kept.with_columns(written(table.cells[str(n)]).alias(str(len(others)))) for n in alike]
        cells = pl.concat(parts).filter(pl.col(str(len(others))) != "")
        table = replace(table, headings=[*(table.headings[n] for n in others), field], cells=cells)
    return table
