"""This module reads plain text into pages of paragraphs."""

import re

from citedesk.documents.blocks import Page, Paragraph, clean


def text_pages(text: str) -> list[Page]:
    """Return the pages of a text. Form feeds divide them."""
    return [
        [Paragraph(words) for part in re.split(r"\n\s*\n|\n(?=(?i:item) \d)", page) if (words := clean(part))]
        for page in text.split("\f")
    ]
