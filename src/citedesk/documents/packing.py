"""This module packs blocks into passages."""

from citedesk.documents.blocks import Block, Paragraph
from citedesk.documents.parsed import PassageText


def passages_from(blocks: list[Block]) -> list[PassageText]:
    """Return the passages that these blocks make."""
    passages: list[PassageText] = []
    heading = None
    for block in blocks:
        if not isinstance(block, Paragraph):
            lines = [*block.notes, *(f"| {' | '.join(row)} |" for row in [block.header, *block.rows] if row)]
            passages.append(PassageText("\n".join(lines), "table", block.section, heading, None, block.page))
            continue
        if block.emphasis == block.text:
            heading = block.text
        new = PassageText(block.text, "text", block.section, heading, block.speaker, block.page)
        if passages and passages[-1][1:] == new[1:] and len(passages[-1].text) + len(new.text) < 1500:
            passages[-1] = new._replace(text=f"{passages[-1].text}\n{new.text}")
        else:
            passages.append(new)
    return passages
