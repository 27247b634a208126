"""This module drops page numbers and running headers and footers, and joins what a page break split."""

import re
from collections import Counter

from citedesk.documents.blocks import Block, Page, Paragraph, ends_sentence

_PAGE_NUMBER = re.compile(
    r"(?:page )?[-–— ]*(?:[A-Z]{1,3} ?[-–] ?)?(?:\d{1,3}|[ivx]{1,5})(?: of \d+)?[-–— .]*", re.I
)
_BACK_LINK = re.compile(r"(?:(?:back|return) to )?(?:the )?(?:table of )?contents|index", re.I)
_DIGITS = re.compile(r"\d+")
_EDGE = 3
"""This many blocks at the top and at the bottom of a page may be furniture."""
_LONGEST = 160
_FEWEST_REPEATS = 4


def without_furniture(pages: list[Page]) -> list[Block]:
    """Return the blocks of all the pages, without what is only there because they are pages."""
    if len(pages) == 1:
        return pages[0]
    repeats = Counter(
        key for page in pages for key in {_key(block) for block in page[:_EDGE] + page[-_EDGE:]}
    )
    blocks: list[Block] = []
    for page in pages:
        page = list(page)
        for end in (0, -1):
            for _ in range(_EDGE):
                if page and _is_furniture(page[end], repeats):
                    del page[end]
        if blocks and page and _join(blocks[-1], page[0]):
            del page[0]
        blocks += page
    return blocks


def _key(block: Block) -> str | None:
    if isinstance(block, Paragraph) and len(block.text) <= _LONGEST:
        return _DIGITS.sub("0", block.text.lower())
    return None


def _is_furniture(block: Block, repeats: Counter[str | None]) -> bool:
    if not isinstance(block, Paragraph) or (key := _key(block)) is None:
        return False
    if _PAGE_NUMBER.fullmatch(block.text) or _BACK_LINK.fullmatch(block.text):
        return True
    return repeats[key] >= _FEWEST_REPEATS and not ends_sentence(block.text)


def _join(last: Block, first: Block) -> bool:
    """Add a page's first paragraph to the last one before it if they are one, and say whether they were."""
    if not isinstance(last, Paragraph) or not isinstance(first, Paragraph) or last.page != first.page:
        return False
    if ends_sentence(last.text) or not (
        first.text[0].islower() or (len(last.text) > 100 and not first.emphasis)
    ):
        return False
    if last.emphasis == last.text:
        last.emphasis = f"{last.text} {first.emphasis}".strip()
    last.text = f"{last.text} {first.text}"
    return True
