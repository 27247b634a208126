"""This module finds the tables among a page's lines, by how their words are aligned."""

from collections.abc import Iterator
from itertools import pairwise

from citedesk.documents.blocks import (
    is_scale_note,
    is_statement_title,
)
from citedesk.documents.cells import (
    Row,
    is_amount,
    is_figure,
    is_marker,
    is_prefix,
)
from citedesk.documents.grids import PERIOD_WORDS
from citedesk.documents.items import ITEM_NUMBER
from citedesk.documents.lines import UNFINISHED, Line

_MOST_LABEL_LINES = 4
_MOST_HEADER_LINES = 12


def table_spans(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Yield each table's first line, and the line after its last."""
    done = 0
    position = 0
    while position < len(lines):
        if not lines[position].is_data:
            position += 1
            continue
        end = _table_end(lines, position)
        start = _table_start(lines, done, position, end)
        if end - start > 1:
            yield start, end
            done = end
        position = end


def _values_edge(line: Line) -> float:
    """Return where a row's values start."""
    return line.left if is_amount(line.cells[0].text) or is_prefix(line.cells[0].text) else line.cells[1].left


def _is_label(line: Line, edge: float, right: float) -> bool:
    """Say whether a line could be a row's label with no values, such as "Current assets:"."""
    if len(line.cells) > 1 or line.left >= edge or ITEM_NUMBER.match(line.text):
        return False
    if is_statement_title(line.text) or (line.text.endswith(".") and len(line.text) > 60):
        return False
    return line.right < edge + (right - edge) / 3


def _table_end(lines: list[Line], first: int) -> int:
    """Return the line after the last row of the table whose first row of data is given."""
    row, end = lines[first], first + 1
    for number in range(first + 1, len(lines)):
        line = lines[number]
        step = line.top - lines[number - 1].top
        if number - end > _MOST_LABEL_LINES or not 0 <= step < 5 * line.height:
            break
        if line.is_data:
            row, end = line, number + 1
        elif _is_lone_total(line, row) or (
            number == end and step < 1.5 * line.height and _continues_cells(line, row)
        ):
            end = number + 1
        elif not _is_label(line, _values_edge(row), row.right):
            break
    return end


def _is_lone_total(line: Line, row: Line) -> bool:
    return is_amount(line.text) and line.left >= _values_edge(row)


def _continues_cells(line: Line, row: Line) -> bool:
    """Say whether a line only carries on the words in some of a row's cells."""
    starts = [cell.left for cell in row.cells[1:] if cell.text.count(" ") > 1]
    return all(any(abs(cell.left - start) < 2 * line.height for start in starts) for cell in line.cells[-3:])


def _table_start(lines: list[Line], earliest: int, first: int, end: int) -> int:
    """Return the table's first line, going up from its first row of data through its headers."""
    data = [line for line in lines[first:end] if line.is_data]
    left, right = min(line.left for line in data), max(line.right for line in data)
    edge = min(_values_edge(line) for line in data)
    start = first
    for number in range(first - 1, max(earliest, first - _MOST_HEADER_LINES) - 1, -1):
        line = lines[number]
        if not -line.height < lines[number + 1].top - line.top < 4 * line.height or line.is_data:
            break
        if (len(line.cells) == 1 and is_statement_title(line.text)) or ITEM_NUMBER.match(line.text):
            break
        stands_apart = (
            len(line.cells) == 1 and start < first and lines[start].top - line.top > 2.2 * line.height
        )
        if stands_apart and not PERIOD_WORDS.search(line.text):
            break
        over_values = line.left > edge - (edge - left) / 4 and line.right > edge
        in_columns = len(line.cells) > 1 and line.right > edge and not _is_prose(line)
        if in_columns or (over_values and not _is_prose(line) and not _is_title(line, left, right)):
            start = number
            continue
        if not _is_label(line, edge, right) or start - number > _MOST_LABEL_LINES:
            break
        above_headers = start < first and lines[start].top - line.top > line.height
        if above_headers and not is_scale_note(line.text):
            break
    if start == first and first > earliest and _wraps(lines[first - 1], lines[first]):
        return first - 1 if _is_label(lines[first - 1], edge, right) else first
    return start


def _is_prose(line: Line) -> bool:
    last = line.cells[-1].text
    if len(line.cells) == 2 and is_marker(line.cells[0].text):
        return True
    return len(last) > 70 and not is_scale_note(last)


def _is_title(line: Line, left: float, right: float) -> bool:
    """Say whether a line is centred over the whole table, and so is not the header of some columns."""
    return abs(line.left + line.right - left - right) < (right - left) / 25


def _wraps(above: Line, line: Line) -> bool:
    if len(above.cells) > 1 or above.text.endswith(":") or is_figure(line.cells[0].text):
        return False
    return line.text[0].islower() or bool(UNFINISHED.search(above.text[-10:]))


def rows_of(lines: list[Line]) -> list[Row]:
    """Return a table's rows, with each label that runs over several lines in one cell."""
    rows = [lines[0].cells]
    for above, line in pairwise(lines):
        label, first = rows[-1][0], line.cells[0]
        if _wraps(above, line) and abs(first.left - label.left) < 6 * line.height and len(label.text) < 400:
            rows[-1] = [first._replace(text=f"{label.text} {first.text}", left=label.left), *line.cells[1:]]
        else:
            rows.append(line.cells)
    return rows
