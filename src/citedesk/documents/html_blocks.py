"""This module reads an HTML tree into pages of paragraphs and tables, as a browser would show them."""

import re
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from citedesk.documents.blocks import BULLET, Page, Paragraph, clean, ends_sentence
from citedesk.documents.cells import is_marker
from citedesk.documents.html import Element
from citedesk.documents.html_tables import table_blocks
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
_SHORTEST_WRAPPED_LINE = 60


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
    etree.strip_elements(root, *_UNSEEN_TAGS, with_tail=False)
    for element in root.iterdescendants():
        if _is_hidden(element.get("style")) or element.get("hidden") is not None:
            element.tag = "template"
    etree.strip_elements(root, "template", with_tail=False)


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
        self._line_start = 0
        self._open_rows = 0
        self._open_headings = 0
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
        if tag == "li":
            self._add("• ")
        self._count_open(tag, 1)
        inherited = self._emphasized[-1] and not style.plain
        self._emphasized.append(inherited or style.emphasized or tag in _EMPHASIS_TAGS)

    def _close(self, element: Element, style: _Style) -> None:
        if element.tag in _BLOCK_TAGS or style.block:
            self._end_block(element)
        elif style.spaced:
            self._add(" ")
        if style.break_after:
            self._end_page()
        self._count_open(element.tag, -1)
        self._emphasized.pop()
        if element.tail:
            self._add(element.tail)

    def _count_open(self, tag: str, change: int) -> None:
        if tag == "tr":
            self._open_rows += change
        elif tag in _HEADING_TAGS:
            self._open_headings += change

    def _read_whole(self, element: Element) -> bool:
        """Read preformatted text or a table of data, and say whether the element was one."""
        if element.tag == "pre":
            for mark in element.iter("page", "br"):
                mark.text = ("\f" if mark.tag == "page" else "\n") + (mark.text or "")
            first, *others = text_pages("".join(element.itertext())) or [[]]
            self.pages[-1] += first
            self.pages += others
            return True
        blocks = table_blocks(element) if element.tag == "table" else None
        self.pages[-1] += blocks or []
        return blocks is not None

    def _add(self, text: str) -> None:
        self._words.append(text)
        if text.isspace():
            if self._in_opening:
                self._emphasis.append(text)
            return
        if self._in_opening:
            if self._emphasized[-1] or not any(map(str.isalpha, text)):
                self._emphasis.append(text)
            else:
                self._in_opening = False

    def _break_line(self) -> None:
        """End the paragraph, unless the line seems to be broken only because it was full."""
        line = "".join(self._words[self._line_start :]).strip()
        if self._in_opening or len(line) < _SHORTEST_WRAPPED_LINE or ends_sentence(line):
            self._end_paragraph()
        self._add(" ")
        self._line_start = len(self._words)

    def _end_block(self, element: Element) -> None:
        """End the paragraph, unless it is only the bullet or number that a layout table sets beside its text."""
        if element.tag in ("tr", "table", "li") or not self._holds_only_marker():
            self._end_paragraph()
        else:
            self._add(" ")

    def _holds_only_marker(self) -> bool:
        if not self._words or len(self._words) > 12:
            return False
        text = clean("".join(self._words))
        return bool(BULLET.fullmatch(text)) or (self._open_rows > 0 and is_marker(text))

    def _end_paragraph(self) -> None:
        if not self._words:
            return
        if text := clean("".join(self._words)):
            emphasis = clean("".join(self._emphasis))
            emphasis = emphasis if any(map(str.isalpha, emphasis)) else ""
            self.pages[-1].append(Paragraph(text, emphasis, is_heading=self._open_headings > 0))
        self._words, self._emphasis, self._in_opening, self._line_start = [], [], True, 0

    def _end_page(self) -> None:
        self._end_paragraph()
        if self.pages[-1]:
            self.pages.append([])
