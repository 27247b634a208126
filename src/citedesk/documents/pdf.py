"""This module reads a PDF into pages of paragraphs."""

import pypdfium2

from citedesk.documents.blocks import Page, Paragraph, clean


def pdf_pages(content: bytes) -> list[Page]:
    """Return the pages of a PDF."""
    return [
        [
            Paragraph(text, page=number)
            for line in page.get_textpage().get_text_range().splitlines()
            if (text := clean(line))
        ]
        for number, page in enumerate(pypdfium2.PdfDocument(content), 1)
    ]
