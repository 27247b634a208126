"""This module reads plain text, and the text filings of EDGAR's first years, into pages."""

import re

from citedesk.documents.blocks import Page, clean
from citedesk.documents.cells import Cell, Row, is_figure, is_prefix
from citedesk.documents.layout import pages_from
from citedesk.documents.limits import MAX_CHARACTERS, MAX_LINES, too_large
from citedesk.documents.lines import Line, cells_of

_PAGE_TAG = re.compile(r"<PAGE>(?:[ \t]{0,20}\d{1,4}[ \t]{0,80}$)?", re.I | re.M)
_LAYOUT_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN)>", re.I)
_LEADER = re.compile(r"\.(?>(?: ?\.){3,})|-{4,}|={4,}|_{4,}")
_RULE_CHARACTERS = "-=_.*~|:+ \t"
_WORD = re.compile(r"\S+")
_LONGEST_ROW = 400
_CELL_WIDTH = 30


def text_pages(text: str) -> list[Page]:
    """Return the pages of a text. Form feeds and `<PAGE>` tags divide them."""
    if len(text) > MAX_CHARACTERS:
        raise too_large(f"{MAX_CHARACTERS:,} characters")
    text = _LAYOUT_TAG.sub(_blank, _PAGE_TAG.sub("\f", text))
    if text.count("\n") + text.count("\f") > MAX_LINES:
        raise too_large(f"{MAX_LINES:,} lines")
    return pages_from([_lines(page) for page in text.split("\f")])


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _lines(page: str) -> list[Line]:
    lines: list[Line] = []
    for top, text in enumerate(page.split("\n")):
        if text.strip(_RULE_CHARACTERS) and (cells := _cells(text)):
            lines.append(Line(cells, top, 1))
    return lines


def _cells(text: str) -> Row:
    if len(text) > _LONGEST_ROW:
        words = clean(text)
        return [Cell(words, 0, len(words))] if words else []
    if text.count("\t") > 1 and "\t" in text.strip():
        return _delimited(text.split("\t"))
    if text.lstrip().startswith("|") and text.rstrip().endswith("|"):
        return _delimited(text.strip()[1:-1].split("|"))
    spaced = _LEADER.sub(_blank, text.expandtabs())
    found = [Cell(word, *match.span()) for match in _WORD.finditer(spaced) if (word := clean(match[0]))]
    return _without_justification(cells_of(found, wide_gap=2, figure_gap=1)) if found else []


def _delimited(texts: list[str]) -> Row:
    """Return the cells that tabs or bars divide, placed as if their columns were aligned."""
    cells = [Cell(clean(text), i * _CELL_WIDTH, (i + 1) * _CELL_WIDTH - 2) for i, text in enumerate(texts)]
    return [cell for cell in cells if cell.text]


def _without_justification(cells: Row) -> Row:
    """Join the cells that are only words of a sentence, which was padded with spaces to fill its line."""
    joined = cells[:1]
    for number, cell in enumerate(cells[1:], 1):
        last = joined[-1]
        in_sentence = (
            cell.text[0].islower() or last.text[-1] in ".,;:" or last.text.rpartition(" ")[2].islower()
        )
        in_figures = all(is_figure(rest.text) or is_prefix(rest.text) for rest in cells[number:])
        lone_figure = number == len(cells) - 1 and len(joined) == 1 and len(last.text) > 55
        if cell.left - last.right <= 3 and in_sentence and (not in_figures or lone_figure):
            joined[-1] = Cell(f"{last.text} {cell.text}", last.left, cell.right)
        else:
            joined.append(cell)
    return joined
