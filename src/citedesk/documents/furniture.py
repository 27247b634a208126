"""This module drops page numbers and running headers and footers, and joins what a page break split."""

import re
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from citedesk.documents.blocks import (
    BULLET,
    Block,
    Page,
    Paragraph,
    Table,
    ends_sentence,
    is_scale_note,
    is_statement_title,
)

T = TypeVar("T")

_NUMBER = r"(?:(?:[A-Z]{1,3} ?[-–] ?)?\d{1,3}|\b[ivx]{1,5})"
_PAGE_NUMBER = re.compile(rf"(?:page )?[-–— ]{{0,3}}{_NUMBER}(?: of \d+)?[-–— .]{{0,3}}", re.I)
_NUMBER_AT_AN_END = re.compile(rf"^{_NUMBER}\b(?![,.]\d)|(?<![\d,.$]){_NUMBER}(?: ?(?:of|/) ?\d+)?$")
_BACK_LINK = re.compile(
    r"(?:back|return) to (?:the )?(?:table of )?(?:contents|index|top)|table of contents(?: index to .*)?",
    re.I,
)
_BARE_ITEM = re.compile(r"part [IV]+(?:, [IV]+)*|(?:part [IV]+,? )?item \d\d?[A-C]?(?:, \d\d?[A-C]?)*", re.I)
_COLUMN_HEADER = re.compile(
    r"\b(?:months|weeks|years?|quarters?) ended\b|(?:\b(?:19|20)\d\d\b.{1,20}){2}|^operator$", re.I
)
_EDGE = 7
"""This many lines at the top and at the bottom of a page may be furniture."""
_LONGEST = 220


def without_running_lines(
    pages: list[list[T]], text_of: Callable[[T], str], *, scales: bool = False
) -> list[list[T]]:
    """Return the pages without their numbers, or the lines that recur at the top or the bottom of the next page.

    A running header is kept where it first appears, as it may be a heading there. One that gives a scale is
    dropped only with `scales`.
    """
    if len(pages) == 1:
        return pages
    pages = [list(page) for page in pages]
    for end in (0, -1):
        edges = [{_key(text_of(line)) for line in (page[-_EDGE:] if end else page[:_EDGE])} for page in pages]
        repeats = Counter(
            key for i, edge in enumerate(edges) for key in edge & set().union(*edges[i + 1 : i + 3])
        )
        running = {key for key, count in repeats.items() if key and count >= min(3, max(len(pages) - 2, 2))}
        seen: set[str] = set()
        for page in pages:
            kept: list[T] = []
            numbered = False
            for _ in range(min(_EDGE, len(page))):
                text = text_of(page[end])
                key = _key(text)
                is_number = not numbered and bool(_PAGE_NUMBER.fullmatch(text))
                is_link = bool(_BACK_LINK.fullmatch(text))
                numbered = numbered or is_number
                if not (is_number or is_link or (key in running and (scales or not is_scale_note(text)))):
                    break
                line = page.pop(end)
                if end == 0 and key == text.lower() and key not in seen and not (is_number or is_link):
                    kept.append(line)
                seen.add(key)
            page[:0] = kept
    return pages


def _key(text: str) -> str:
    """Return what stays the same in a running line from page to page, or nothing if it cannot be one."""
    if len(text) > _LONGEST or not any(map(str.isalpha, text)) or is_statement_title(text):
        return ""
    if _BARE_ITEM.fullmatch(text):
        return "item"
    if _COLUMN_HEADER.search(text) and len(text) < 60:
        return ""
    return _NUMBER_AT_AN_END.sub("#", text).lower()


def joined_pages(pages: list[Page]) -> list[Block]:
    """Return the blocks of all the pages, without what is only there because they are pages."""
    blocks: list[Block] = []
    for whole, page in zip(pages, without_running_lines(pages, _text_of, scales=True), strict=True):
        kept = {id(block) for block in page}
        dropped = [_text_of(block) for block in whole if id(block) not in kept]
        scale = next(filter(is_scale_note, dropped), None)
        for block in page:
            if isinstance(block, Table):
                block.page_scale = scale
        if blocks and page and (joined := _joined(blocks[-1], page[0])):
            blocks[-1] = joined
            page = page[1:]
        blocks += page
    return blocks


def _text_of(block: Block) -> str:
    return block.text if isinstance(block, Paragraph) and not block.is_heading else ""


def _joined(last: Block, first: Block) -> Paragraph | None:
    """Return the paragraph that a page break split into these two, if it did.

    In a PDF only a heading is joined, as other text is cited by its page.
    """
    if not isinstance(last, Paragraph) or not isinstance(first, Paragraph) or len(last.text) > 20_000:
        return None
    emphasized = last.emphasis == last.text
    if BULLET.match(first.text) or first.is_heading or (last.page != first.page and not emphasized):
        return None
    if first.text[0].islower():
        continues = not last.text.endswith((":", ";"))
    else:
        same_look = bool(first.emphasis) == emphasized
        continues = same_look and len(last.text) > 100 and not ends_sentence(last.text)
    if not continues:
        return None
    emphasis = f"{last.text} {first.emphasis}".strip() if emphasized else last.emphasis
    return Paragraph(f"{last.text} {first.text}", emphasis, page=first.page)
