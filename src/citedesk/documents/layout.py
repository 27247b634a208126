"""This module turns the lines of a PDF or of plain text into paragraphs and tables."""

import re
import statistics
from itertools import pairwise

from citedesk.documents.aligned_tables import rows_of, table_spans
from citedesk.documents.blocks import (
    BULLET,
    Page,
    Paragraph,
    ends_sentence,
    is_scale_note,
    is_statement_title,
)
from citedesk.documents.furniture import without_running_lines
from citedesk.documents.grids import tables_from
from citedesk.documents.items import ITEM_NUMBER
from citedesk.documents.lines import UNFINISHED, Line

_OPENS_PARAGRAPH = re.compile(r"(?:[A-Z][\w.'’-]{0,20} ){0,3}[A-Z][\w.'’-]{0,20}: |\(?\w{1,2}[.)] [A-Z]")
_LONGEST_WRAPPED_LINE = 260


def pages_from(pages: list[list[Line]]) -> list[Page]:
    """Return each page's paragraphs and tables."""
    pages = without_running_lines(pages, _as_running_line)
    leading = _leading(pages)
    return [_blocks(lines, leading) for lines in pages]


def _as_running_line(line: Line) -> str:
    """Return a line with any page number last, or nothing for the headers that a long table repeats."""
    if len(line.cells) < 3:
        return line.text
    numbers = [cell.text for cell in line.cells if cell.text.isdigit() and len(cell.text) < 4]
    if len(numbers) == 1:
        return " ".join([*(cell.text for cell in line.cells if cell.text != numbers[0]), *numbers])
    return line.text if len(line.cells) == 3 and len(line.text) > 50 else ""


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
    for start, end in table_spans(lines):
        blocks += _paragraphs(lines[done:start], leading)
        blocks += tables_from(rows_of(lines[start:end]), measured=True)
        done = end
    return blocks + _paragraphs(lines[done:], leading)


def _paragraphs(lines: list[Line], leading: float) -> list[Paragraph]:
    groups: list[list[Line]] = []
    for number, line in enumerate(lines):
        margin = max(
            near.right
            for near in lines[max(number - 4, 0) : number + 3]
            if near.left < line.right or near is line
        )
        if (
            not groups
            or _starts_paragraph(groups[-1][-1], line, leading, margin)
            or _is_name_line(groups[-1], line)
        ):
            groups.append([])
        groups[-1].append(line)
    return [_paragraph(group) for group in groups]


def _starts_paragraph(above: Line, line: Line, leading: float, margin: float) -> bool:
    """Say whether a line starts a paragraph, by the gap above it, the room left in the line above, and its looks."""
    step = (line.top - above.top) / min(line.height, above.height)
    finished = ends_sentence(above.text)
    if line.text[0].islower() and not finished and not BULLET.match(line.text):
        return step > 2.5 * leading
    if step > 1.3 * leading or step < 0 or BULLET.match(line.text) or len(above.text) > _LONGEST_WRAPPED_LINE:
        return True
    if above.emphasis == above.text and line.emphasis and not ITEM_NUMBER.match(line.text):
        if UNFINISHED.search(above.text[-10:].lower()):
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


def _is_name_line(lines: list[Line], below: Line) -> bool:
    """Say whether these lines are just one of capitalized words, such as a name and a job, above a sentence."""
    text = lines[0].text
    if len(lines) > 1 or len(text) > 120 or text.isupper() or below.emphasis or not below.text[0].isupper():
        return False
    words = text.split()
    return sum(1 for word in words if word[0].islower()) <= len(words) / 5 and not UNFINISHED.search(text)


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
