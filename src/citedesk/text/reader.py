"""This module reads a whole text into sentences and tables."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace

from citedesk.text.cells import read_cells
from citedesk.text.figures import find_figures
from citedesk.text.language import Dialect, dialect_of, sentences
from citedesk.text.sentences import Passage, read_sentence
from citedesk.text.tabular import Cell, find_tables

# Same-length stand-ins, so that positions in the text hold.
_PLAIN = str.maketrans({"*": " ", "`": " ", "．": ".", "，": ",", "＄": "$", "‑": "-", "\u200b": " "})
_MARKUP = re.compile(
    r"\[(?P<words>[^\[\]\n]{1,300})\]\((?:#[a-z]\w{0,60}|https?://[^\s()]{1,2000})\)"
    r'|</?(?:a|b|i|em|strong|span|br|p)(?: id="[a-z]\w{0,60}")?>'
)
_PLACEHOLDER_CELL = re.compile(r"(?<=\|) {0,420}[$€£]?\{[^{}\s|]{1,60}\}[%x]?(?= {0,40}\|)")
_LONGEST = 2_000
"""A longer sentence is read in pieces, which keeps the time linear."""


def read(text: str, percent_slots: Container[str] = ()) -> Iterator[Passage]:
    """Yield the text's sentences and tables. The sentences inside a table come after it."""
    text = _MARKUP.sub(_unmarked, text).translate(_PLAIN)
    dialect = dialect_of(text)
    position = 0
    # A cell that holds a placeholder is laid out as a number is, and then read for what it holds.
    slots = {cell.end(): cell for cell in _PLACEHOLDER_CELL.finditer(text)} if "{" in text else {}
    laid_out = _PLACEHOLDER_CELL.sub(lambda cell: "1".rjust(len(cell[0])), text) if slots else text
    for table in find_tables(laid_out, dialect):
        yield from _prose(text, position, table.start, dialect, percent_slots)
        cells = [_with_its_slot(cell, slots, dialect) for cell in table.cells] if slots else table.cells
        yield Passage(table.start, table.end, read_cells(replace(table, cells=cells)))
        for start, end in table.prose:
            yield from _prose(text, start, end, dialect, percent_slots)
        position = table.end
    yield from _prose(text, position, len(text), dialect, percent_slots)


def _with_its_slot(cell: Cell, slots: dict[int, re.Match[str]], dialect: Dialect) -> Cell:
    """Return the cell with the placeholder that it holds, if it holds one, as its figure."""
    held = slots.get(cell.figure.end)
    if held is None:
        return cell
    (figure,) = find_figures(held[0], dialect)
    start, end = held.start() + figure.start, held.start() + figure.end
    return replace(cell, figure=replace(figure, start=start, end=end), scale_stated=True)


def _unmarked(match: re.Match[str]) -> str:
    """Return a link's words where they stood, and spaces for the rest of the markup."""
    return f" {match['words'] or ''}".ljust(len(match[0]))


def _prose(text: str, first: int, last: int, dialect: Dialect, slots: Container[str]) -> Iterator[Passage]:
    for start, end in sentences(text[first:last]):
        start, end = start + first, end + first
        while start < end:
            cut = end if end - start <= _LONGEST else max(text.rfind(" ", start, start + _LONGEST), 0)
            cut = cut if cut > start else start + _LONGEST
            if not text[start:cut].isspace():
                yield read_sentence(text[start:cut], start, dialect, slots)
            start = cut
