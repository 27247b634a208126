"""This module walks down a block's body, and gives each value its label, section, period and unit."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citedesk.text.figures import PERCENT
from citedesk.text.periods import NO_PERIOD, Period, fill_period
from citedesk.text.tabular.balances import is_first_of_month, names_opening, opening_of, with_movements_dated
from citedesk.text.tabular.blocks import split_row
from citedesk.text.tabular.cells import Cell
from citedesk.text.tabular.columns import Columns
from citedesk.text.tabular.marks import doubtful_values, mark_percentages
from citedesk.text.tabular.notes import Note
from citedesk.text.tabular.rows import Entry, Row
from citedesk.text.tabular.times import CHANGE, is_time, period_of, period_of_label, years_in
from citedesk.text.tabular.units import Measure, Wording, typed, wording_of

_FOOTNOTE = re.compile(
    r"\s?\((?:\d\d?|[a-z])(?:,\s?(?:\d|[a-z])){0,3}\)|\s?\((?:see\s)?notes?\s\d[^()]{0,20}\)|\s?\[\w\]|[*†‡¹²³\u200b]",
    re.I,
)
_TOTAL = re.compile(r"(?:total|net cash)\b", re.I)
_UNFINISHED = re.compile(r"(?:[,;(–-]|\b(?:and|or|of|to|for|from|in|on|at|by|the|with|before|de|y))\Z")
_REFERENCE = re.compile(r"notes?|notas?|page|exhibit(?: no\.?| number)?", re.I)
_YEAR_COLUMN = re.compile(r"(?:fiscal )?year|año|ejercicio", re.I)
_COLUMN_OF_YEARS = re.compile(
    r"\byear (?:of|built|acquired)|\b(?:maturity|expiration|expiry|date|since)\Z", re.I
)
_SHARE_OF_NEIGHBOUR = re.compile(r"(?:as a )?(?:%|percent(?:age)?)(?: of | de |$)", re.I)
_RESULT = re.compile(
    r"(?:gross (?:profit|margin)|(?:net|operating) \(?(?:income|earnings|loss|profit))", re.I
)
_FLOWS = re.compile(
    r"(?:net |operating |other )?(?:revenues?|sales|costs?|expenses|income \(expenses?\))[a-z ]{0,14}:?", re.I
)
_MOST_SECTIONS = 3
_LONGEST = 400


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
            dated = (
                []
                if any(map(period_of_label, above))
                else [each for each in sections if period_of_label(each)]
            )
            sections, above = [*dated[-1:], *above[-_MOST_SECTIONS:]], []
        elif sections and _RESULT.match(label) and _FLOWS.fullmatch(sections[-1]):
            sections = sections[:-1]  # Operating income is not one of the expenses above it.
        period = period_of_label(label)
        for section in reversed(sections):
            period = fill_period(period, period_of_label(section))
        period = fill_period(period, period_of_label(" ".join(sections)))  # A date may wrap.
        yield Entry(label, " ".join(sections), values, period)
        if sections and (not label or _TOTAL.match(label) or label.lower() == "diluted"):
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
    found = list(entries(rows))
    headings = [clean(" ".join(texts)) for texts in columns.headings]
    periods = [_column_period(texts, period) for texts in columns.headings]
    for index in range(1, len(headings)):
        if _SHARE_OF_NEIGHBOUR.match(headings[index]) and headings.count(headings[index]) > 1:
            periods[index] = fill_period(
                periods[index], periods[index - 1] if is_time(headings[index - 1]) else NO_PERIOD
            )
    common = frozenset.intersection(*periods) if periods else NO_PERIOD
    if any(years_in(each) for each in periods) and not years_in(common):
        common = NO_PERIOD
    corner = wording_of(" ".join(columns.shared), column=True)
    steps = [
        piece.figure.step
        for entry in found
        for piece in entry.values
        if piece.figure and piece.figure.unit != PERCENT
    ]
    coarse = 2 * sum(step >= 0.1 for step in steps) >= len(steps)
    places = [columns.place(entry.values) for entry in found]
    mark_percentages(found, places, headings)
    doubtful = doubtful_values(found, places, headings)
    openings = [names_opening(heading) for heading in headings]
    cells = []
    for number, (entry, own) in enumerate(zip(found, _row_periods(found, periods), strict=True)):
        label, section = wording_of(entry.label), _under_corner(wording_of(entry.section), corner)
        opens = names_opening(entry.label) or is_first_of_month(own)
        for piece, column in zip(entry.values, places[number], strict=True):
            heading = "" if column is None else headings[column]
            if piece.is_year and _YEAR_COLUMN.fullmatch(heading):
                own = period_of(piece.text)
            elif piece.is_year and _COLUMN_OF_YEARS.search(heading) and not period_of(heading):
                continue
            elif piece.figure and not _REFERENCE.fullmatch(heading):
                when = fill_period(own, common)
                if column is not None:
                    when = fill_period(own, periods[column]) | years_in(periods[column] - period)
                if opens:
                    when = opening_of(when, period_of_label(entry.label))
                elif column is not None and openings[column]:
                    when = opening_of(when, NO_PERIOD)
                above = wording_of(heading, column=True)
                applies = None if piece.start in doubtful else note
                figure, stated = typed(piece.figure, label, section, above, applies, coarse=coarse)
                cells.append(Cell(figure, entry.label, entry.section, heading, when, number, column, stated))
    return cells


def _under_corner(section: Wording, corner: Wording) -> Wording:
    """Return a section that has the measure of a corner such as "% of sales" or "Number of shares", if it has none."""
    whole_table = corner.measure is Measure.SHARES and "number" in corner.text.lower()
    whole_table = whole_table or (corner.measure is Measure.PERCENTAGE and not corner.note)
    return (
        replace(section, measure=corner.measure)
        if whole_table and section.measure is Measure.AMOUNT
        else section
    )


def _row_periods(found: list[Entry], columns: list[Period]) -> list[Period]:
    """Return each row's own time. Where the columns are years, the rows do not date each other."""
    periods = [entry.period for entry in found]
    if len({years_in(period) for period in columns}) > 1:
        return periods
    return with_movements_dated([entry.label for entry in found], periods)


def _column_period(headings: list[str], shared: Period) -> Period:
    """Return a column's time. A change between two years is of the later one."""
    period = period_of(" ".join(headings))
    if CHANGE.search(" ".join(headings)) and len(years := years_in(period)) > 1:
        period = (period - years) | {max(years)}
    return fill_period(period, shared if period or len(years_in(shared)) < 2 else NO_PERIOD)
