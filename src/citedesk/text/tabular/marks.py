"""This module reads the "%" and "$" that a table prints on its first row or its total, and leaves off the rest."""

import re
from dataclasses import replace

from citedesk.text.figures import MONEY, PERCENT, Figure
from citedesk.text.tabular.rows import Entry, Piece
from citedesk.text.tabular.units import Measure, wording_of

Places = list[list[int | None]]
"""These are the columns of each row's values."""

_MAY_COUNT = re.compile(r"\b(?:issued|outstanding)\b", re.I)
_LARGEST_PERCENT = 1000
_MOST_PARTS = 12


def mark_percentages(rows: list[Entry], places: Places, headings: list[str]) -> None:
    """Make percentages of the bare numbers that continue a run of them, or that add up to one."""
    _mark_columns(rows, places, headings)
    for index, row in enumerate(rows):
        figures = _figures(row)
        if not figures or any(figure.unit != PERCENT for figure in figures):
            continue
        if row.label.lower().startswith("total"):
            _mark_parts(rows[max(index - _MOST_PARTS, 0) : index], row)
        if index == 0 and len(figures) > 1:
            _mark_short_rows(rows, places, figures[0].step)


def _figures(row: Entry) -> list[Figure]:
    return [piece.figure for piece in row.values if piece.figure]


def _may_be_percent(figure: Figure, step: float | None) -> bool:
    return not figure.unit and step in (None, figure.step) and figure.value < _LARGEST_PERCENT


def _mark(pieces: list[Piece]) -> None:
    for piece in pieces:
        if piece.figure:
            piece.figure = replace(piece.figure, unit=PERCENT)


def _mark_columns(rows: list[Entry], places: Places, headings: list[str]) -> None:
    """Carry a % down its column from the top of a section. A "Margin" row among amounts starts no run."""
    runs: dict[
        int, float | None
    ] = {}  # This has the size of each run's last digit, which a dash leaves open.
    sections: dict[int, str] = {}
    for row, columns in zip(rows, places, strict=True):
        for piece, column in zip(row.values, columns, strict=True):
            if column is None or wording_of(headings[column], column=True).note:
                continue
            carries = column in runs or sections.get(column) != row.section
            if not piece.figure:
                if carries and piece.text.endswith("%"):
                    runs.setdefault(column, None)
                continue
            sections[column] = row.section
            if column in runs and _may_be_percent(piece.figure, runs[column]):
                _mark([piece])
            if carries and piece.figure.unit == PERCENT:
                runs[column] = piece.figure.step
            else:
                runs.pop(column, None)


def _mark_short_rows(rows: list[Entry], places: Places, step: float) -> None:
    """Carry a first row of percentages down the table, where blanks left out hide the columns."""
    for row, columns in zip(rows, places, strict=True):
        if not all(figure.unit == PERCENT or _may_be_percent(figure, step) for figure in _figures(row)):
            return
        if None in columns or None in places[0]:
            _mark(row.values)


def _mark_parts(above: list[Entry], total: Entry) -> None:
    """Mark the bare rows above a total of percentages, if their first numbers add up to its first."""
    whole = _figures(total)[0]
    parts: list[Entry] = []
    for row in reversed(above):
        if row.section != total.section or not all(
            _may_be_percent(each, whole.step) for each in _figures(row)
        ):
            break
        parts.append(row)
    firsts = [figure for row in parts if (figure := row.values[0].figure)]
    gap = sum(figure.value * (figure.sign or 1) for figure in firsts) - whole.value * (whole.sign or 1)
    if len(firsts) > 1 and abs(gap) < 1.5 * whole.step:
        for row in parts:
            _mark(row.values)


def doubtful_values(rows: list[Entry], places: Places, headings: list[str]) -> set[int]:
    """Return where the numbers start that may not be amounts, and so cannot be given the table's scale."""
    top = next((row for row in rows if len(row.values) == len(headings)), None)
    if top is None:
        return set()
    counts = _columns_without_currency(rows, places, top, headings)
    percent_steps = {
        column: piece.figure.step
        for column, (piece, heading) in enumerate(zip(top.values, headings, strict=True))
        if piece.figure
        and (piece.figure.unit == PERCENT or wording_of(heading, column=True).measure is Measure.PERCENTAGE)
    }
    if len(percent_steps) == len(headings):
        percent_steps = {}  # It is a row of percentages, which says nothing of the columns.
    doubtful = set()
    for row, columns in zip(rows, places, strict=True):
        missing = len(headings) - len(row.values)
        for index, (piece, column) in enumerate(zip(row.values, columns, strict=True)):
            if column in counts:
                doubtful.add(piece.start)
            elif column is None and piece.figure and percent_steps:
                steps = {percent_steps.get(place) for place in range(index, index + missing + 1)}
                if piece.figure.step in steps and _may_be_percent(piece.figure, None):
                    doubtful.add(piece.start)
    return doubtful


def _columns_without_currency(rows: list[Entry], places: Places, top: Entry, headings: list[str]) -> set[int]:
    """Return the columns that never print the currency that others do, and whose headings do not explain it."""
    priced = {
        column
        for row, columns in zip(rows, places, strict=True)
        for piece, column in zip(row.values, columns, strict=True)
        if column is not None and piece.figure and piece.figure.unit in MONEY
    }
    if not priced or not any(piece.figure and piece.figure.unit in MONEY for piece in top.values):
        return set()
    unexplained = {"", *(headings[column] for column in priced)}
    return {
        column
        for column, heading in enumerate(headings)
        if column not in priced
        and top.values[column].figure
        and wording_of(heading, column=True).measure is Measure.AMOUNT
        and (heading in unexplained or _MAY_COUNT.search(heading))
    }
