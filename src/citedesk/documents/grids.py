"""This module finds a table's columns and headers among cells that only know how far they reach."""

import re
from bisect import bisect_right
from typing import NamedTuple

from citedesk.documents.blocks import Table

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹₩]|RMB|USD|EUR|CHF|Rs\.?)"
_PREFIX = re.compile(rf"\(?{_CURRENCY} ?\(?|\(")
_SUFFIX = re.compile(r"\)? ?(?:%|pts?\.?|bps?|x)? ?\)?")
_FOOTNOTES = re.compile(r"(?:\([a-z]\),? ?)+|\*+")
_FIGURE = re.compile(
    rf"[(+−–-]? ?{_CURRENCY}? ?[(+−–-]? ?(?:\d[\d,.]*|\.\d+|[—–-]+) ?\)? ?(?:%|pts?\.?|bps?|x)? ?\)?"
    r"(?: ?\(\w{1,2}\)| ?\*+)*|N/?[AM]|n/?[am]|n\.[am]\.|\*+"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?\(\w\)| ?\*+)*")
_MARKER = re.compile(r"\W{1,3}|\(?\w{1,3}[.)]|\w|(?:item|note) \d[\w.()]{0,6} ?[.:–—-]?", re.I)
_INNER_SPACE = re.compile(r"(?<=[$€£¥₹(]) | (?=[)%])")
_SCALE = re.compile(r"\b(?:thousands|millions|billions)\b|\b000['’]?s\b", re.I)
_MOST_HEADER_ROWS = 8
_MOST_COLUMNS = 60


class Cell(NamedTuple):
    """A cell reaches from `left` to `right`, in an HTML table's columns, a line's characters or a PDF's points."""

    text: str
    left: float
    right: float


Row = list[Cell]


def is_figure(text: str) -> bool:
    """Say whether a cell holds just a number, or a mark that stands for none."""
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def holds_data(rows: list[Row]) -> bool:
    """Say whether these rows are a table of data, and not prose that a table only lays out."""
    wide = [row for row in rows if len(row) > 2 or (len(row) == 2 and not _MARKER.fullmatch(row[0].text))]
    if len(wide) > 1:
        return True
    return len(rows) > 1 and any(len(row) > 1 and is_figure(row[-1].text) for row in rows)


def tables_from(rows: list[Row], *, measured: bool = False) -> list[Table]:
    """Return a table for each set of headers in these rows.

    With `measured`, a cell reaches only as far as its words do, so a header may be narrower than its columns.
    """
    rows = [_join_symbols(row) for row in rows]
    label_edge = _label_edge(rows)
    tables = []
    while rows:
        start = _header_length(rows, label_edge)
        end = _next_header(rows, start, label_edge)
        tables.append(_table(rows[:start], rows[start:end], label_edge, measured))
        rows = rows[end:]
    return tables


def _join_symbols(row: Row) -> Row:
    """Join `$`, `)` and `%` to their numbers."""
    joined: Row = []
    for cell in row:
        last = joined[-1] if joined else None
        if last and _PREFIX.fullmatch(last.text) and is_figure(cell.text):
            joined[-1] = Cell(last.text + cell.text, last.left, cell.right)
        elif last and len(cell.text) < 7 and _SUFFIX.fullmatch(cell.text) and _takes_suffix(last.text):
            space = " " if cell.text[0].isalpha() else ""
            joined[-1] = last._replace(text=last.text + space + cell.text)
        elif last and len(cell.text) < 12 and cell.text[0] == "(" and _FOOTNOTES.fullmatch(cell.text):
            joined[-1] = last._replace(text=f"{last.text} {cell.text}")
        else:
            joined.append(cell)
    return [
        cell._replace(text=_INNER_SPACE.sub("", cell.text))
        if " " in cell.text and is_figure(cell.text)
        else cell
        for cell in joined
    ]


def _takes_suffix(text: str) -> bool:
    return is_figure(text) and not _YEAR.fullmatch(text)


def _label_edge(rows: list[Row]) -> float:
    """Return the place that a row's label starts to the left of."""
    seconds = [row[1].left for row in rows if len(row) > 1 and _has_figures(row)]
    seconds = seconds or [row[1].left for row in rows if len(row) > 1]
    first = min(row[0].left for row in rows)
    return (first + min(seconds)) / 2 if seconds else float("inf")


def _has_figures(row: Row) -> bool:
    return any(_takes_suffix(cell.text) for cell in row[1:])


def _values(row: Row, label_edge: float) -> Row:
    return row[1:] if row[0].left <= label_edge else row


def _is_data(row: Row, label_edge: float) -> bool:
    return any(_takes_suffix(cell.text) for cell in _values(row, label_edge))


def _header_length(rows: list[Row], label_edge: float) -> int:
    """Return how many of the first rows are headers."""
    opening = rows[: _MOST_HEADER_ROWS + 1]
    first_data = next((i for i, row in enumerate(opening) if _is_data(row, label_edge)), None)
    if first_data is None:
        first_data = next((i + 1 for i, row in enumerate(opening[:-1]) if len(row) > 1), 0)
    length = 0
    for number, row in enumerate(rows[:first_data]):
        if any(len(cell.text) > 200 for cell in _values(row, label_edge)):
            break
        if _values(row, label_edge) or _SCALE.search(row[0].text):
            length = number + 1
    return length


def _next_header(rows: list[Row], start: int, label_edge: float) -> int:
    """Return where the headers of another period start, as when two years' tables are stacked."""
    for number in range(start + 1, len(rows) - 1):
        row = rows[number]
        values = _values(row, label_edge)
        if not values or _is_data(row, label_edge):
            continue
        unlabelled = len(values) == len(row) or _SCALE.search(row[0].text)
        dated = all(re.search(r"(?:19|20)\d\d|[Ee]nded", cell.text) for cell in values)
        follows_figures = any(_is_data(above, label_edge) for above in rows[max(start, number - 3) : number])
        ahead = rows[number : number + _MOST_HEADER_ROWS]
        if follows_figures and unlabelled and (dated or len(values) > 1):
            if any(_is_data(below, label_edge) for below in ahead):
                return number
    return len(rows)


def _table(headers: list[Row], body: list[Row], label_edge: float, measured: bool) -> Table:
    columns = _columns([_values(row, label_edge) for row in body])
    if not columns or len(columns) > _MOST_COLUMNS:
        return Table([], [[cell.text for cell in row] for row in headers + body], [])
    notes = [row[0].text for row in headers if len(row) == 1 and not _values(row, label_edge)]
    header = [""] * (len(columns) + 1)
    for row in headers:
        values = _values(row, label_edge)
        if values and len(values) < len(row):
            header[0] = f"{header[0]} {row[0].text}".strip()
        if len(values) == 1 and values[0].text.startswith("(") and _SCALE.search(values[0].text):
            notes.append(values[0].text)
            continue
        for cell in values:
            for column in _columns_under(cell, columns):
                header[column + 1] = f"{header[column + 1]} {cell.text}".strip()
    rows = []
    lefts = [column.left for column in columns]
    for row in body:
        values = _values(row, label_edge)
        cells = [row[0].text if len(values) < len(row) else ""] + [""] * len(columns)
        for cell in values:
            column = _column_of(cell, columns, lefts) + 1
            cells[column] = f"{cells[column]} {cell.text}".strip()
        rows.append(cells if values else cells[:1])
    return Table(header if any(header) else [], rows, notes)


def _columns(rows: list[Row]) -> list[Cell]:
    """Return the columns that the cells fall into. The fullest rows decide first, so a wide cell joins none."""
    columns: list[Cell] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            if len(columns) > _MOST_COLUMNS:
                return columns
            if not any(column.left < cell.right and cell.left < column.right for column in columns):
                columns.append(cell)
    return sorted(columns, key=lambda column: column.left)


def _overlap(cell: Cell, column: Cell) -> float:
    return min(cell.right, column.right) - max(cell.left, column.left)


def _column_of(cell: Cell, columns: list[Cell], lefts: list[float]) -> int:
    first = max(bisect_right(lefts, cell.left) - 1, 0)
    return max(range(first, min(first + 2, len(columns))), key=lambda i: _overlap(cell, columns[i]))


def _columns_under(cell: Cell, columns: list[Cell]) -> list[int]:
    under = [i for i, column in enumerate(columns) if _overlap(cell, column) > 0]
    return under or [max(range(len(columns)), key=lambda i: _overlap(cell, columns[i]))]
