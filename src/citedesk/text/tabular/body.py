"""This module walks down a block's body, and gives each value its label, section, period and unit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citedesk.text.figures import PERCENT, Figure
from citedesk.text.periods import NO_PERIOD, Period, fill_period
from citedesk.text.tabular.blocks import split_row
from citedesk.text.tabular.cells import Cell
from citedesk.text.tabular.columns import Columns
from citedesk.text.tabular.notes import Note
from citedesk.text.tabular.rows import Piece, Row
from citedesk.text.tabular.times import CHANGE, is_time, period_of, period_of_label, years_in
from citedesk.text.tabular.units import MONEY, Measure, typed, wording_of

_FOOTNOTE = re.compile(
    r"\s?\((?:\d\d?|[a-z])(?:,\s?(?:\d|[a-z])){0,3}\)|\s?\((?:see\s)?notes?\s\d[^()]{0,20}\)|\s?\[\w\]|[*†‡¹²³\u200b]",
    re.I,
)
_TOTAL = re.compile(r"(?:total|net cash)\b", re.I)
_UNFINISHED = re.compile(r"(?:[,;(–-]|\b(?:and|or|of|to|for|from|in|on|at|by|the|with|before|de|y))\Z")
_REFERENCE = re.compile(r"notes?|notas?|page|exhibit(?: no\.?| number)?", re.I)
_MOST_SECTIONS = 3
_LONGEST = 400


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry is a row of values with the words that lead to it."""

    label: str
    section: str
    values: list[Piece]


def clean(text: str) -> str:
    """Return a label or heading on one line, without footnote marks."""
    return " ".join(_FOOTNOTE.sub("", text[:_LONGEST]).split())


def entries(rows: list[Row]) -> Iterator[Entry]:
    """Yield the rows that have values. Rows without are sections, or the first lines of a wrapped label."""
    sections: list[str] = []
    above: list[str] = []
    for row in rows:
        leading, values = split_row(row)
        label = clean(" ".join(piece.text for piece in leading))
        if not values:
            if len(leading) == 1 and label:
                above.append(_unwrapped(above, label))
            continue
        label = _unwrapped(above, label)
        if above:
            sections, above = above[-_MOST_SECTIONS:], []
        yield Entry(label, " ".join(sections), values)
        if sections and (not label or _TOTAL.match(label)):
            sections = _after_total(sections, label)


def _unwrapped(above: list[str], line: str) -> str:
    """Return a line joined to the last of the lines above it, which is then removed, if it continues that."""
    if not above or not line or above[-1].endswith(":") or is_time(above[-1]):
        return line
    if _UNFINISHED.search(above[-1][-10:]) or (line[0].islower() and line[1:2].islower()):
        return f"{above.pop()} {line}"[:_LONGEST]
    return line


def _after_total(sections: list[str], label: str) -> list[str]:
    """Return the sections that stay open after a total. One that names a time or a unit outlasts it."""
    last = sections[-1]
    if period_of_label(last) or wording_of(last).measure is Measure.PERCENTAGE or wording_of(last).note:
        return sections
    return sections[:-1]


def read_cells(rows: list[Row], columns: Columns, note: Note | None, period: Period) -> list[Cell]:
    """Return the cells of a block's body. `note` and `period` are those of the table as a whole."""
    headings = [clean(" ".join(texts)) for texts in columns.headings]
    periods = [_column_period(texts, period) for texts in columns.headings]
    dated_columns = any(years_in(period_of(heading)) for heading in headings)
    corner = wording_of(" ".join(columns.shared))
    tops: dict[int, Figure] = {}
    cells = []
    for number, entry in enumerate(entries(rows)):
        label, section = wording_of(entry.label), wording_of(entry.section)
        if corner.measure is Measure.PERCENTAGE and not corner.note and section.measure is Measure.AMOUNT:
            section = replace(section, measure=Measure.PERCENTAGE)
        own_period = fill_period(period_of_label(entry.label), period_of_label(entry.section))
        for piece, column in zip(entry.values, columns.place(entry.values), strict=True):
            heading = "" if column is None else headings[column]
            if piece.figure is None or _REFERENCE.fullmatch(heading):
                continue
            figure = piece.figure
            if column is not None:
                figure = _with_unit_from_above(figure, tops.get(column))
                if piece.figure.unit:
                    tops[column] = piece.figure
                elif not figure.unit and column in tops and tops[column].unit == PERCENT:
                    del tops[column]
            figure, stated = typed(figure, label, section, wording_of(heading, column=True), note)
            if column is not None:
                when = fill_period(own_period, periods[column]) | years_in(period_of(heading))
            else:
                when = own_period if dated_columns else fill_period(own_period, period)
            cells.append(Cell(figure, entry.label, entry.section, heading, when, number, column, stated))
    return cells


def _column_period(headings: list[str], shared: Period) -> Period:
    """Return a column's time. A change between two years is of the later one."""
    period = period_of(" ".join(headings))
    if CHANGE.search(" ".join(headings)) and len(years := years_in(period)) > 1:
        period = (period - years) | {max(years)}
    return fill_period(period, shared if period or len(years_in(shared)) < 2 else NO_PERIOD)


def _with_unit_from_above(figure: Figure, top: Figure | None) -> Figure:
    """Return the figure as a percentage if it continues a column whose % is printed on the first row alone."""
    if figure.unit or top is None or top.unit in MONEY or top.unit != PERCENT:
        return figure
    if figure.step == top.step and figure.value <= 100:
        return replace(figure, unit=PERCENT)
    return figure
