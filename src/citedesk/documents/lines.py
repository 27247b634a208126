"""This module finds paragraphs and tables among the lines of a PDF or of plain text, by where their words are."""

import re
import statistics
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from citedesk.documents.blocks import (
    BULLET,
    Page,
    Paragraph,
    ends_sentence,
    is_scale_note,
    is_statement_title,
)
from citedesk.documents.cells import (
    Cell,
    Row,
    amounts_in,
    is_amount,
    is_figure,
    is_marker,
    is_prefix,
    join_symbols,
)
from citedesk.documents.furniture import without_running_lines
from citedesk.documents.grids import tables_from
from citedesk.documents.items import ITEM_NUMBER

_OPENS_PARAGRAPH = re.compile(r"(?:[A-Z][\w.'’-]{0,20} ){0,3}[A-Z][\w.'’-]{0,20}: |\(?\w{1,2}[.)] [A-Z]")
_UNFINISHED = re.compile(r"(?:,|\b(?:and|or|of|to|for|in|on|by|from|the|with|at|per|before|net of))$")
_MOST_LABEL_LINES = 4
_MOST_HEADER_LINES = 12
_LONGEST_WRAPPED_LINE = 260


@dataclass
class Line:
    """A line is the words at one height, in cells that wide gaps divide."""

    cells: Row
    top: float
    """This is how far down the page it is."""
    height: float
    emphasis: str = ""
    """These are its opening words that are bold, italic or large."""

    @cached_property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right

    @cached_property
    def is_data(self) -> bool:
        """A row of data has an amount after its first cell."""
        if len(self.cells) == 1:
            return False
        cells = join_symbols(self.cells)
        amounts = amounts_in(cells[1:])
        return len(amounts) > 1 or (
            len(amounts) == 1 and (amounts[0] is cells[-1] or len(cells) in (3, 4, 5))
        )


def cells_of(words: list[Cell], wide_gap: float, figure_gap: float) -> Row:
    """Join a line's words into cells. A wide gap divides any two words, and a narrower one two figures."""
    groups = [words[:1]]
    for last, word in pairwise(words):
        gap = word.left - last.right
        two_figures = (
            gap >= figure_gap and _is_number(last.text) and (_is_number(word.text) or is_prefix(word.text))
        )
        if gap >= wide_gap or two_figures:
            groups.append([])
        groups[-1].append(word)
    return [Cell(" ".join(word.text for word in group), group[0].left, group[-1].right) for group in groups]


def _is_number(word: str) -> bool:
    return not word[-1].isalpha() and is_figure(word) and word not in ("-", "–")


def pages_from(pages: list[list[Line]]) -> list[Page]:
    """Return each page's paragraphs and tables."""
    pages = without_running_lines(pages, lambda line: line.text)
    leading = _leading(pages)
    return [_blocks(lines, leading) for lines in pages]


def _leading(pages: list[list[Line]]) -> float:
    """Return the usual step from one line of a paragraph to the next, in heights of a line."""
    steps = [
        (line.top - above.top) / line.height
        for lines in pages
        for above, line in pairwise(lines)
        if line.text[0].islower() and line.top > above.top and not ends_sentence(above.text)
    ]
    return statistics.median(steps) if steps else 1.2


def _blocks(lines: list[Line], leading: float) -> Page:
    blocks: Page = []
    done = 0
    position = 0
    while position < len(lines):
        if not lines[position].is_data:
            position += 1
            continue
        end = _table_end(lines, position)
        start = _table_start(lines, done, position, end)
        if end - start > 1:
            blocks += _paragraphs(lines[done:start], leading)
            blocks += tables_from(_rows(lines[start:end]), measured=True)
            done = end
        position = end
    return blocks + _paragraphs(lines[done:], leading)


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
        elif is_amount(line.text) and line.left >= _values_edge(row):
            end = number + 1
        elif number == end and step < 1.5 * line.height and _continues_cells(line, row):
            end = number + 1
        elif not _is_label(line, _values_edge(row), row.right):
            break
    return end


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
        if is_statement_title(line.text) or ITEM_NUMBER.match(line.text):
            break
        over_values = line.left > edge - (edge - left) / 4 and line.right > edge
        in_columns = len(line.cells) > 1 and line.right > edge and not _is_prose(line)
        if in_columns or (over_values and not _is_prose(line) and not _is_title(line, left, right)):
            start = number
        elif not _is_label(line, edge, right) or start - number > _MOST_LABEL_LINES:
            break
        elif start < first and not is_scale_note(line.text) and lines[start].top - line.top > line.height:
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
    return line.text[0].islower() or bool(_UNFINISHED.search(above.text[-10:]))


def _rows(lines: list[Line]) -> list[Row]:
    """Return a table's rows, with each label that runs over several lines in one cell."""
    rows = [lines[0].cells]
    for above, line in pairwise(lines):
        label, first = rows[-1][0], line.cells[0]
        if _wraps(above, line) and abs(first.left - label.left) < 6 * line.height and len(label.text) < 400:
            rows[-1] = [first._replace(text=f"{label.text} {first.text}", left=label.left), *line.cells[1:]]
        else:
            rows.append(line.cells)
    return rows


def _paragraphs(lines: list[Line], leading: float) -> list[Paragraph]:
    groups: list[list[Line]] = []
    for number, line in enumerate(lines):
        margin = max(
            near.right
            for near in lines[max(number - 4, 0) : number + 3]
            if near.left < line.right or near is line
        )
        if not groups or _starts_paragraph(groups[-1][-1], line, leading, margin):
            groups.append([])
        groups[-1].append(line)
    return [_paragraph(group) for group in groups]


def _starts_paragraph(above: Line, line: Line, leading: float, margin: float) -> bool:
    step = (line.top - above.top) / min(line.height, above.height)
    finished = ends_sentence(above.text)
    if line.text[0].islower() and not finished and not BULLET.match(line.text):
        return step > 2.5 * leading
    if step > 1.3 * leading or step < 0 or BULLET.match(line.text) or len(above.text) > _LONGEST_WRAPPED_LINE:
        return True
    if above.emphasis == above.text and line.emphasis and not ITEM_NUMBER.match(line.text):
        if _UNFINISHED.search(above.text[-10:].lower()):
            return False
        if is_statement_title(above.text) or is_statement_title(line.text):
            return True
    if line.text.startswith("(") and line.text.endswith(")") and is_scale_note(line.text):
        return True
    letter = (line.right - line.left) / len(line.text)
    first_word = line.text.partition(" ")[0]
    if len(above.text) < 30 or above.right + letter * (len(first_word) + 8) < margin:
        return True
    if not finished:
        return above.emphasis == above.text and not line.emphasis and len(above.text) < 80
    indented = line.left > above.left + 2 * letter
    newly_emphasized = line.emphasis == line.text and not above.emphasis
    return indented or newly_emphasized or bool(_OPENS_PARAGRAPH.match(line.text))


def _paragraph(lines: list[Line]) -> Paragraph:
    emphasis = []
    for line in lines:
        emphasis.append(line.emphasis)
        if line.emphasis != line.text:
            break
    return Paragraph(_unwrapped([line.text for line in lines]), _unwrapped(emphasis))


def _unwrapped(lines: list[str]) -> str:
    """Join lines with a space, or with none after a hyphen."""
    return re.sub(r"(?<=[^\W\d]-)\n", "", "\n".join(lines)).replace("\n", " ").strip()
