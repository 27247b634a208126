"""This module turns a document's bytes into passages."""

import re
from pathlib import PurePath
from typing import Literal

from citedesk.documents.furniture import without_furniture
from citedesk.documents.html import parse_html
from citedesk.documents.html_blocks import html_pages
from citedesk.documents.items import mark_items
from citedesk.documents.limits import MAX_BYTES as MAX_BYTES
from citedesk.documents.packing import passages_from
from citedesk.documents.parsed import ParsedDocument
from citedesk.documents.pdf import pdf_pages
from citedesk.documents.plain_text import text_pages
from citedesk.text.decoding import decode


def document_format(opening: bytes, name: str) -> Literal["HTML", "PDF", "Markdown"] | None:
    """Say from a file's first 2 KB and its name whether it is HTML, PDF or Markdown."""
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    if b"%PDF-" in opening[:1024] or suffix == ".pdf":
        return "PDF"
    if suffix in (".md", ".markdown"):
        return "Markdown"
    if re.match(
        rb"\s*(?:<\?.*?>\s*|<!--.*?-->\s*)*<(?:!doctype html|html|document>|sec-document)",
        opening,
        re.I | re.S,
    ):
        return "HTML"
    return "HTML" if suffix in (".htm", ".html") else None


def read_document(
    content: bytes, name: str, *, form: str | None = None, encoding: str | None = None
) -> ParsedDocument:
    """Return a document's passages, with what it says of itself."""
    kind = document_format(content[:2048], name)
    if kind == "PDF":
        pages = pdf_pages(content)
    else:
        text = content.decode(encoding) if encoding else decode(content)
        pages = html_pages(parse_html(text)) if kind == "HTML" else text_pages(text)
    blocks = without_furniture(pages)
    cover = " ".join(getattr(block, "text", "") for block in blocks[:30])
    if form is None and (found := re.search(r"FORM (10-K|10-Q|20-F|8-K)", cover, re.I)):
        form = found[1].upper()
    remarks = mark_items(blocks, form)
    return ParsedDocument(
        kind or "text", passages_from(blocks), form, None, len(pages) if kind == "PDF" else None, remarks
    )
