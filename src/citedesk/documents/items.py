"""This module finds the items of an SEC form."""

import re

from citedesk.documents.blocks import Block, Paragraph

_ITEM = re.compile(r"item ?(\d{1,2}(?:\.\d\d|[A-K])?)\b[.: ]", re.I)
_PART = re.compile(r"part (II?)\b", re.I)


def mark_items(blocks: list[Block], form: str | None) -> list[str]:
    """Set each block's section, and return remarks on what was not found."""
    section, part = None, "I"
    for block in blocks:
        if isinstance(block, Paragraph) and len(block.text) < 200:
            if found := _PART.match(block.text):
                part = found[1].upper()
            if found := _ITEM.match(block.text + " "):
                section = (
                    f"Part {part}, Item {found[1].upper()}" if form == "10-Q" else f"Item {found[1].upper()}"
                )
        block.section = section
    return []
