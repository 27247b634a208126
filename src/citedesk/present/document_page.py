"""This module lays a document out for reading: in pages, with its contents, its headings and its tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.note.tables import parts_of
from citedesk.records.documents import Document, Passage
from citedesk.text.formatting import one_line

_FULL_PAGE, _LONGEST_PAGE = 35_000, 70_000
"""A page with the first number of characters ends with its item, and one with the second ends at once."""
_LONGEST_ENTRY, _LONGEST_HEADING, _MOST_ENTRIES = 52, 200, 60
_PART = re.compile(r"part\s+[ivx]+\b.{0,40}", re.I)
_ITEM = re.compile(r"items?\s*\d{1,2}(?:\.\d\d|[a-k])?\b[\s.:–—-]*(?P<title>.{0,200})", re.I)
_FIGURE = re.compile(r"[^\w]*\d[\d\s.,%()$€£¥×x–—-]*|[–—-]+\s?%?|\$\s?[–—-]")
_FORM_NAMES = {
    "story": Phrase("News story"),
    "transcript": Phrase("Call transcript"),
    "note": Phrase("Your note"),
    None: Phrase("Document"),
}


class Entry(NamedTuple):
    """An entry of the contents leads to the passage that starts an item."""

    title: str
    passage_id: str
    page: int


class Line(NamedTuple):
    """A line is a paragraph or a heading of a passage."""

    style: Literal["item", "heading", "text"]
    text: str


class Grid(NamedTuple):
    """A grid is a table whose rows all have as many cells. A row of one cell is a heading across it."""

    head: list[str]
    rows: list[list[str]]
    of_figures: list[bool]
    """This says of each column whether it mostly holds figures."""


class DocumentPages:
    """These are a document's pages, which are numbered from 1, and its contents."""

    def __init__(self, document: Document) -> None:
        self.pages = _paged(document.passages)
        self._numbers = {one.id: number for number, page in enumerate(self.pages, 1) for one in page}
        self.contents = [
            Entry(one_line(title, _LONGEST_ENTRY), passage.id, self._numbers[passage.id])
            for title, passage in _starts_of_parts(document.passages)
        ]

    def page_of(self, passage_id: str) -> int | None:
        """Return the number of the page that holds a passage, if one does."""
        return self._numbers.get(passage_id)

    def entry_over(self, passage_id: str) -> Entry | None:
        """Return the entry of the contents under which a passage stands."""
        order = {key: place for place, key in enumerate(self._numbers)}
        earlier = [entry for entry in self.contents if order[entry.passage_id] <= order[passage_id]]
        return earlier[-1] if earlier else None


def form_name(form: str | None) -> str:
    """Return what a reader calls a form, as a phrase or as the SEC's own name for it."""
    return _FORM_NAMES.get(form, form or "")


def blocks_of(passage: Passage) -> Iterator[Line | Grid]:
    """Yield a passage's headings, paragraphs and tables."""
    is_opening = True
    for part in parts_of(passage.text):
        if not isinstance(part, str):
            if part:
                yield _grid(part)
        elif is_opening and passage.section and (_PART.fullmatch(part) or _ITEM.fullmatch(part)):
            yield Line("item", part)
            continue
        elif part == passage.heading and len(part) <= _LONGEST_HEADING:
            yield Line("heading", part)
        else:
            yield Line("text", part)
        is_opening = False


def _grid(rows: list[list[str]]) -> Grid:
    """A table may have no header, so a first row with an amount in it is taken as the start of its body."""
    width = max(map(len, rows))
    filled = [row if len(row) == 1 else row + [""] * (width - len(row)) for row in rows]
    has_amount = any(_FIGURE.fullmatch(cell) and not re.fullmatch(r"\d{4}", cell) for cell in rows[0])
    has_head = len(rows) > 1 and len(rows[0]) > 1 and not has_amount
    body = filled[1:] if has_head else filled
    of_figures = []
    for column in range(width):
        cells = [row[column] for row in body if column < len(row) and row[column]]
        of_figures.append(
            column > 0 and 2 * sum(bool(_FIGURE.fullmatch(cell)) for cell in cells) > len(cells)
        )
    return Grid(filled[0] if has_head else [], body, of_figures)


def _paged(passages: Sequence[Passage]) -> list[list[Passage]]:
    pages: list[list[Passage]] = [[]]
    size = 0
    for passage in passages:
        if size >= _LONGEST_PAGE or (size >= _FULL_PAGE and passage.section != pages[-1][-1].section):
            pages.append([])
            size = 0
        pages[-1].append(passage)
        size += len(passage.text)
    return pages


def _starts_of_parts(passages: Sequence[Passage]) -> list[tuple[str, Passage]]:
    """Return each item's title and first passage. Without items, give the headings, or an even spread of them."""
    by_item = [next(run) for section, run in groupby(passages, lambda one: one.section) if section]
    if by_item:
        return [(_item_title(passage), passage) for passage in by_item]
    by_heading = [
        (heading, next(run)) for heading, run in groupby(passages, lambda one: one.heading) if heading
    ]
    if len(by_heading) > _MOST_ENTRIES:
        step = -(-len(by_heading) // _MOST_ENTRIES)
        return by_heading[::step]
    return by_heading if len(by_heading) > 1 else []


def _item_title(passage: Passage) -> str:
    for line in passage.text.splitlines()[:3]:
        if (item := _ITEM.fullmatch(line)) and item["title"]:
            return f"{passage.section}. {item['title']}"
    return passage.section or ""
