"""This module reads an HTML tree into pages of paragraphs and tables, as a browser would show them."""

import re
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from citedesk.documents.blocks import Page, Paragraph, clean
from citedesk.documents.grids import Cell, holds_data, tables_from
from citedesk.documents.html import Element
from citedesk.documents.plain_text import text_pages

_UNSEEN_TAGS = "ix:header script style title template noscript svg select iframe noembed noframes".split()
_HEADING_TAGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_EMPHASIS_TAGS = _HEADING_TAGS | frozenset("b strong i em u".split())
_BLOCK_TAGS = _HEADING_TAGS | frozenset(
    "address article aside blockquote body caption center dd div dl dt figcaption figure footer form header hr "
    "li main nav ol p page pre section table tr ul".split()
)
_CELL_TAGS = ("td", "th")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_FOOTNOTE_MARK = re.compile(r"\(?(\d{1,2}(?:, ?\d{1,2})*)\)?")
_WIDEST_SPAN = 200
_LONGEST_DATA_CELL = 1500


class _Style(NamedTuple):
    """This is what an element's `style` attribute says that bears on reading."""

    emphasized: bool
    plain: bool
    block: bool
    spaced: bool
    break_before: bool
    break_after: bool


def html_pages(root: Element) -> list[Page]:
    """Return the pages of a tree, which is changed on the way. Page breaks and rules divide the pages."""
    _remove_unseen(root)
    _bracket_footnote_marks(root)
    reader = _Reader()
    reader.read(root)
    return reader.pages


def _remove_unseen(root: Element) -> None:
    for element in root.iter():
        if _is_hidden(element.get("style")) or element.get("hidden") is not None:
            element.clear(keep_tail=True)
    etree.strip_elements(root, *_UNSEEN_TAGS, with_tail=False)


@lru_cache(maxsize=4096)
def _is_hidden(style: str | None) -> bool:
    return style is not None and bool(_HIDDEN.search(style))


def _bracket_footnote_marks(root: Element) -> None:
    """Write a raised 1 as "(1)", so that it does not become a digit of the number before it."""
    for element in root.iter("sup", "span", "font"):
        if element.tag == "sup" or _is_raised(element.get("style")):
            text = "".join(element.itertext()) if len(element) < 3 else ""
            if mark := _FOOTNOTE_MARK.fullmatch(text.strip()):
                element.clear(keep_tail=True)
                element.text = f" ({mark[1]}) " if text.endswith((" ", "\xa0")) else f" ({mark[1]})"


@lru_cache(maxsize=4096)
def _is_raised(style: str | None) -> bool:
    compact = (style or "").lower().replace(" ", "")
    return "vertical-align:super" in compact or ("position:relative" in compact and ";top:-" in f";{compact}")


@lru_cache(maxsize=4096)
def _style(attribute: str) -> _Style:
    style = "".join(attribute.lower().split())
    return _Style(
        emphasized=bool(
            re.search(r"font(?:-weight|-style)?:[^;]{0,30}?(?:bold|italic|[6-9]00\b)|:underline", style)
        ),
        plain=bool(re.search("font-weight:(?:normal|400)", style)),
        block="display:block" in style,
        spaced=bool(re.search(r"display:inline-block|(?:padding|margin)-(?:left|right):[1-9]", style)),
        break_before=bool(re.search("break-before:(?:always|page)", style)),
        break_after=bool(re.search("break-after:(?:always|page)", style)),
    )


class _Reader:
    """A reader walks a tree without recursion, and gathers the words of each paragraph."""

    def __init__(self) -> None:
        self.pages: list[Page] = [[]]
        self._words: list[str] = []
        self._emphasis: list[str] = []
        self._in_opening = True
        self._after_line_break = False
        self._emphasized = [False]

    def read(self, root: Element) -> None:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            style = _style(element.get("style", ""))
            if event == "end":
                self._close(element, style)
                continue
            self._open(element, style)
            if self._read_whole(element):
                walk.skip_subtree()
            elif element.text:
                self._add(element.text)
        self._end_paragraph()

    def _open(self, element: Element, style: _Style) -> None:
        tag = element.tag
        if tag in _BLOCK_TAGS or style.block:
            self._end_block(element)
        elif tag == "br":
            self._break_line()
        elif tag in _CELL_TAGS or style.spaced:
            self._add(" ")
        if style.break_before or tag in ("hr", "page"):
            self._end_page()
        inherited = self._emphasized[-1] and not style.plain
        self._emphasized.append(inherited or style.emphasized or tag in _EMPHASIS_TAGS)

    def _close(self, element: Element, style: _Style) -> None:
        if element.tag in _BLOCK_TAGS or style.block:
            self._end_block(element)
        elif style.spaced:
            self._add(" ")
        if style.break_after:
            self._end_page()
        self._emphasized.pop()
        if element.tail:
            self._add(element.tail)

    def _read_whole(self, element: Element) -> bool:
        """Read preformatted text or a table of data, and say whether the element was one."""
        if element.tag == "pre":
            for mark in element.iter("page", "br"):
                mark.text = ("\f" if mark.tag == "page" else "\n") + (mark.text or "")
            first, *others = text_pages("".join(element.itertext())) or [[]]
            self.pages[-1] += first
            self.pages += others
            return True
        if element.tag != "table" or next(element.iterdescendants("table", "pre"), None) is not None:
            return False
        rows = _rows(element)
        if not holds_data(rows) or any(len(cell.text) > _LONGEST_DATA_CELL for row in rows for cell in row):
            return False
        for caption in element.iter("caption"):
            if title := _cell_text(caption):
                self.pages[-1].append(Paragraph(title, title))
        self.pages[-1] += tables_from(rows)
        return True

    def _add(self, text: str) -> None:
        self._words.append(text)
        if text.isspace():
            if self._in_opening:
                self._emphasis.append(text)
            return
        self._after_line_break = False
        if self._in_opening:
            if self._emphasized[-1] or not any(map(str.isalpha, text)):
                self._emphasis.append(text)
            else:
                self._in_opening = False

    def _break_line(self) -> None:
        """End the paragraph at a blank line, or after a line that is all emphasized."""
        if self._after_line_break or self._in_opening:
            self._end_paragraph()
        self._add(" ")
        self._after_line_break = True

    def _end_block(self, element: Element) -> None:
        """End the paragraph, unless it is only the bullet or number that a layout table sets beside its text."""
        if element.tag not in ("tr", "table") and len(self._words) < 12:
            so_far = "".join(self._words).strip()
            if so_far and _MARKER.fullmatch(so_far) and next(element.iterancestors("td"), None) is not None:
                self._add(" ")
                return
        self._end_paragraph()

    def _end_paragraph(self) -> None:
        if not self._words:
            return
        if text := clean("".join(self._words)):
            emphasis = clean("".join(self._emphasis))
            self.pages[-1].append(Paragraph(text, emphasis if any(map(str.isalpha, emphasis)) else ""))
        self._words, self._emphasis, self._in_opening = [], [], True

    def _end_page(self) -> None:
        self._end_paragraph()
        if self.pages[-1]:
            self.pages.append([])


_MARKER = re.compile(r"\S|\W{2,3}|\(?\w{1,3}[.)]|(?:item|note)\s+\d[\w.()]{0,6}\s?[.:–—-]?", re.I)


def _rows(table: Element) -> list[list[Cell]]:
    """Return the cells that have text, each with the columns that it spans."""
    rows = []
    from_above: dict[int, tuple[int, int]] = {}
    """For each column where a cell of an earlier row starts, this has the cell's last row and its width."""
    for number, row in enumerate(table.iter("tr")):
        cells = []
        column = 0
        for cell in row.iter("td", "th"):
            while from_above and column in from_above and from_above[column][0] >= number:
                column += from_above[column][1]
            width = _span(cell.get("colspan"))
            if (height := _span(cell.get("rowspan"))) > 1:
                from_above[column] = (number + height - 1, width)
            if (len(cell) or cell.text) and (text := _cell_text(cell)):
                cells.append(Cell(text, column, column + width))
            column += width
        if cells:
            rows.append(cells)
    return rows


@lru_cache(maxsize=256)
def _span(attribute: str | None) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", attribute or "")
    return min(max(int(digits[1]), 1), _WIDEST_SPAN) if digits else 1


def _cell_text(cell: Element) -> str:
    for block in cell.iter("br", "div", "p", "li"):
        block.text = " " + (block.text or "")
        block.tail = " " + (block.tail or "")
    return clean(etree.tostring(cell, method="text", encoding=str, with_tail=False))
