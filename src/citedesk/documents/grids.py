"""This module finds a table's columns and headers among cells that only know how far they reach."""

import re
from dataclasses import dataclass

from citedesk.documents.blocks import Table, is_scale_note, states_scale
from citedesk.documents.cells import Cell, Row, amounts_in, is_amount, is_figure, is_marker, join_symbols

_MOST_HEADER_ROWS = 10
_MOST_COLUMNS = 40
_LONGEST_HEADER = 200
_DATED = re.compile(r"(?:19|20)\d\d|ended", re.I)
_PERIOD_WORDS = re.compile(
    r"\b(?:end(?:ed|ing)|months|weeks|years?|quarters?|as of|fiscal|(?:19|20)\d\d"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? \d\d?)\b",
    re.I,
)


def holds_data(rows: list[Row]) -> bool:
    """Say whether these rows are a table of data, and not prose that a table only lays out."""
    wide = [row for row in rows if len(row) > 2 or (len(row) == 2 and not is_marker(row[0].text))]
    if len(wide) > 1:
        return True
    return len(rows) > 1 and any(is_figure(row[-1].text) for row in wide)


def tables_from(rows: list[Row], *, measured: bool = False) -> list[Table]:
    """Return a table for each set of headers in these rows.

    With `measured`, a cell reaches only as far as its words do, so a header may be narrower than its columns.
    """
    grid = _Grid.of([join_symbols(row) for row in rows], measured)
    tables = []
    start = 0
    while start < len(rows):
        body = grid.end_of_header(start)
        end = grid.next_header(body)
        tables.append(grid.table(start, body, end))
        start = end
    return tables


@dataclass(frozen=True)
class _Grid:
    """A grid is a table's rows, each split into its label and its values."""

    labels: list[str]
    values: list[Row]
    has_amounts: list[bool]
    measured: bool

    @classmethod
    def of(cls, rows: list[Row], measured: bool) -> "_Grid":
        edge = _label_edge(rows, measured)
        labels = [row[0].text if row[0].left < edge else "" for row in rows]
        values = [row[1:] if label else row for row, label in zip(rows, labels, strict=True)]
        return cls(labels, values, [bool(amounts_in(row)) for row in values], measured)

    def end_of_header(self, start: int) -> int:
        """Return the first row from `start` on that is not a header."""
        opening = range(start, min(start + _MOST_HEADER_ROWS + 1, len(self.labels)))
        limit = next((row for row in opening if self.has_amounts[row]), opening[-1])
        end = start
        for row in range(start, limit):
            values, label = self.values[row], self.labels[row]
            if any(len(cell.text) > _LONGEST_HEADER for cell in values):
                break
            if values or states_scale(label):
                end = row + 1
            if label and values and not self._is_header(row + 1):
                break
        return end

    def _is_header(self, row: int) -> bool:
        """Say whether a row that follows a complete line of headers is one more."""
        label = self.labels[row]
        if not label or is_scale_note(label):
            return True
        short_words = all(len(cell.text) < 40 and not is_amount(cell.text) for cell in self.values[row])
        return short_words and (self.measured or all(_DATED.search(cell.text) for cell in self.values[row]))

    def next_header(self, body: int) -> int:
        """Return where another set of headers starts, as when two years' tables are stacked."""
        for row in range(body + 1, len(self.labels) - 1):
            values, label = self.values[row], self.labels[row]
            if not values or self.has_amounts[row]:
                continue
            dated = all(_is_period(cell.text) for cell in values)
            unlabelled = not label or states_scale(label)
            named = len(values) > 1 and not any(cell.text[0].islower() for cell in values)
            if (unlabelled and (dated or named)) or (dated and named):
                above, below = self.has_amounts[max(body, row - 3) : row], self.has_amounts[row : row + 6]
                if any(above) and any(below):
                    return row
        return len(self.labels)

    def table(self, start: int, body: int, end: int) -> Table:
        """Return the table whose headers are the rows from `start` to `body`."""
        columns = _columns(self.values[body:end])
        if not columns or len(columns) > _MOST_COLUMNS:
            rows = [
                [self.labels[row], *(cell.text for cell in self.values[row])] for row in range(start, end)
            ]
            return Table([], rows, [])
        notes, corner, headers = [], [], []
        for label, values in zip(self.labels[start:body], self.values[start:body], strict=True):
            if not values:
                notes.append(label)
                continue
            corner.append(label)
            if len(values) == 1 and is_scale_note(values[0].text) and not _DATED.search(values[0].text):
                notes.append(values[0].text)
            else:
                headers.append(values)
        if headers and not self.measured:
            columns = _with_empty_columns(columns, headers[-1])
        names = _measured_headers(headers, columns) if self.measured else _spanned_headers(headers, columns)
        header = [" ".join(filter(None, words)) for words in [corner, *names]]
        rows = [_in_columns(self.labels[row], self.values[row], columns) for row in range(body, end)]
        return Table(header if any(header) else [], rows, notes)


def _is_period(text: str) -> bool:
    return len(text) < 80 and bool(_DATED.search(text) and _PERIOD_WORDS.search(text[:25]))


def _label_edge(rows: list[Row], measured: bool) -> float:
    """Return the place that a row's label starts to the left of."""
    wide = [row for row in rows if len(row) > 1]
    data = [row for row in wide if any(is_amount(cell.text) for cell in row[1:])] or wide
    if not data:
        return float("inf")
    first = min(row[0].left for row in rows)
    second = min(row[1].left for row in data)
    return (first + second) / 2 if measured else second


def _columns(rows: list[Row]) -> list[Cell]:
    """Return the columns that the cells fall into. The fullest rows decide first, so a wide cell joins none."""
    columns: list[Cell] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            shared = [
                i for i, column in enumerate(columns) if column.left < cell.right and cell.left < column.right
            ]
            if not shared:
                columns.append(cell)
            elif len(shared) == 1 and is_figure(cell.text):
                columns[shared[0]] = _widened(columns[shared[0]], cell)
            if len(columns) > _MOST_COLUMNS:
                return columns
    return sorted(columns, key=lambda column: column.left)


def _widened(column: Cell, cell: Cell) -> Cell:
    if column.left <= cell.left and cell.right <= column.right:
        return column
    return Cell("", min(column.left, cell.left), max(column.right, cell.right))


def _with_empty_columns(columns: list[Cell], header: Row) -> list[Cell]:
    """Add the columns that have a header but no value, so that their headers join no other."""
    if len(header) <= len(columns) or len(header) > _MOST_COLUMNS:
        return columns
    empty = [cell for cell in header if all(cell.overlap(column) <= 0 for column in columns)]
    return sorted(columns + empty, key=lambda column: column.left)


def _nearest(cell: Cell, columns: list[Cell]) -> int:
    return max(range(len(columns)), key=lambda i: cell.overlap(columns[i]))


def _in_columns(label: str, values: Row, columns: list[Cell]) -> list[str]:
    if not values:
        return [label]
    if len(values) == len(columns):
        return [label, *(cell.text for cell in values)]
    cells: list[list[str]] = [[] for _ in columns]
    for cell in values:
        cells[_nearest(cell, columns)].append(cell.text)
    return [label, *(" ".join(words) for words in cells)]


def _spanned_headers(headers: list[Row], columns: list[Cell]) -> list[list[str]]:
    """Return each column's headers from the top down, where a header spans all of its columns."""
    names: list[list[str]] = [[] for _ in columns]
    for row in headers:
        for cell in row:
            under = [i for i, column in enumerate(columns) if cell.overlap(column) > 0]
            for i in under or [_nearest(cell, columns)]:
                names[i].append(cell.text)
    return names


def _measured_headers(headers: list[Row], columns: list[Cell]) -> list[list[str]]:
    """Return each column's headers from the top down, where a header is centred over its columns."""
    names: list[list[str]] = [[] for _ in columns]
    columns = list(columns)
    for row in reversed(headers):
        row = row[: _MOST_COLUMNS + 1]
        for number, cell in enumerate(row):
            if len(row) == len(columns):
                under = [number]
            elif (
                len(row) > len(columns) or not names[_nearest(cell, columns)] and len(row) * 2 > len(columns)
            ):
                under = [_nearest(cell, columns)]
            else:
                under = _centred_under(cell, row, columns)
            if len(under) == 1 and not names[under[0]]:
                columns[under[0]] = _widened(columns[under[0]], cell)
            for i in under:
                names[i].insert(0, cell.text)
    return names


def _centred_under(cell: Cell, row: Row, columns: list[Cell]) -> list[int]:
    """Return the columns that a header stands over, of those that are nearer to it than to its neighbours."""
    nearest = _nearest(cell, columns)
    own = [i for i, column in enumerate(columns) if i == nearest or row[_nearest(column, row)] is cell]
    pitch = (columns[-1].right - columns[0].left) / len(columns)
    covered = [i for i in own if cell.overlap(columns[i]) > 0]
    is_period = bool(_PERIOD_WORDS.search(cell.text))
    if len(covered) == 1 and not is_period:
        return covered
    spans = [
        range(first, last + 1)
        for first in own
        for last in own
        if first <= nearest <= last
        and abs((columns[first].left + columns[last].right) / 2 - cell.middle) < pitch / 3
    ]
    if spans:
        return list(max(spans, key=len))
    return own if is_period else covered or [nearest]
