"""This module turns a document's bytes into passages."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal

from citedesk.documents.blocks import Block, Paragraph, clean
from citedesk.documents.forms import family_of, form_on_cover
from citedesk.documents.furniture import joined_pages
from citedesk.documents.headings import groups_of
from citedesk.documents.html import parse_html, text_in
from citedesk.documents.html_blocks import html_pages
from citedesk.documents.items import mark_items
from citedesk.documents.limits import MAX_BYTES as MAX_BYTES
from citedesk.documents.limits import too_large
from citedesk.documents.markdown import markdown_as_html
from citedesk.documents.packing import passages_from
from citedesk.documents.parsed import ParsedDocument
from citedesk.documents.pdf import pdf_pages
from citedesk.documents.plain_text import text_pages
from citedesk.documents.saved_pages import WEB_ARCHIVE_SUFFIXES, page_in_archive, refuse_stand_in
from citedesk.documents.speakers import mark_speakers
from citedesk.documents.submissions import WRAPPER, Enclosure, enclosures
from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.text.decoding import codec_named, decode
from citedesk.text.formatting import one_line

_OPENING_BYTES = 2048
_PROLOG = re.compile(r"(?>(?:\s+|<\?[^>]*>|<!--.*?(?:-->|\Z)|<xbrl>)*)", re.I | re.S)
_HTML_START = re.compile(
    r"<(?:!doctype\s+html|html|head|body|div|p|h[1-6]|table|font|pre|meta|center)[\s>]", re.I
)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_DATA_SUBMISSION = re.compile(r"(?:SUBMISSION TYPE:\s*|<TYPE>)(?:[345]|13F-\w+)(?:/A)?\s", re.I)
_NARRATIVE_EXHIBIT = re.compile(r"EX-(?:13|99)\b")
"""These exhibits are the annual report to shareholders and press releases."""
_RISK_SECTIONS = {"10-Q": "Part II, Item 1A", "20-F": "Item 3"}
_LONGEST_TITLE = 200
UNREAD_FORMATS = {
    **dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pages"), "a word processor's file"),
    **dict.fromkeys((".pptx", ".ppt", ".odp"), "a presentation"),
    ".webarchive": "Safari's archive of a page",
}
"""These are the endings of documents that are refused by name, each with what it is."""


@dataclass
class _Reading:
    """This is a document as its format's reader left it."""

    format: Literal["HTML", "PDF", "Markdown", "text"]
    blocks: list[Block]
    form: str | None = None
    title: str | None = None
    pages: int | None = None
    exhibits: list[Block] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    tagged_html: str = ""


def document_format(opening: bytes, name: str) -> Literal["HTML", "PDF", "Markdown"] | None:
    """Say from a file's first 2 KB and its name whether it is HTML, PDF or Markdown.

    Inline XBRL and EDGAR's SGML wrapper count as HTML. A feed, a Form 4 and other XML do not.
    """
    suffix = suffix_of(name)
    # Tags are ASCII, so this finds them in UTF-16 and after a byte-order mark too.
    start = opening.replace(b"\0", b"").decode("ascii", errors="ignore")
    if start.lstrip().startswith("%PDF-") or (suffix == ".pdf" and "%PDF-" in start):
        return "PDF"
    if suffix in (".md", ".markdown"):
        return "Markdown"
    if suffix in WEB_ARCHIVE_SUFFIXES:
        return "HTML"
    if WRAPPER.match(start):
        return None if _DATA_SUBMISSION.search(start) else "HTML"
    markup = _PROLOG.sub("", start, count=1)
    if _HTML_START.match(markup):
        return "HTML"
    if suffix == ".pdf":
        return "PDF"
    is_other_xml = re.match(r"<(?:rss|feed|rdf:RDF|ownershipDocument)\b", markup)
    return "HTML" if suffix in (".htm", ".html", ".xhtml") and not is_other_xml else None


def suffix_of(name: str) -> str:
    """Return the ending of a file's name in small letters, without any `.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def read_document(
    content: bytes, name: str, *, form: str | None = None, encoding: str | None = None
) -> ParsedDocument:
    """Return a document's passages, with what it says of itself. What is not HTML, PDF or Markdown is plain text.

    Without a `form`, it is the one that the document names, or `transcript` for a call. An error's message is
    written to follow the file's name, as in "report.pdf: it is a scan".
    """
    if len(content) > MAX_BYTES:
        raise too_large(f"{MAX_BYTES >> 20} MB")
    reading = _read(content, name, encoding)
    blocks, remarks = reading.blocks, reading.remarks
    form = form or reading.form or form_on_cover(blocks)
    said_to_be_call = form is not None and form.lower() == "transcript"
    if form is None or family_of(form) is None:
        if mark_speakers(blocks, name, is_transcript=said_to_be_call):
            form = form or "transcript"
        elif said_to_be_call:
            remarks.append(
                "No speakers were found in it, so its passages have none. It can still be searched."
            )
    remarks += mark_items(blocks, form)
    risk_section = _RISK_SECTIONS.get(family_of(form or "") or "", "Item 1A")
    passages = passages_from(groups_of(blocks + reading.exhibits, risk_section))
    if not passages:
        raise CitedeskError(
            "bad_file", Phrase("it has no text. Check that it was saved or downloaded whole.")
        )
    title = None if family_of(form or "") else _title(blocks, reading.title)
    return ParsedDocument(reading.format, passages, form, title, reading.pages, remarks, reading.tagged_html)


def _read(content: bytes, name: str, encoding: str | None) -> _Reading:
    kind = document_format(content[:_OPENING_BYTES], name)
    if kind is None and (unread := UNREAD_FORMATS.get(suffix_of(name))):
        raise CitedeskError(
            "bad_file",
            Phrase("it is {format}, which is not read. Save it as a PDF or as HTML.", format=unread),
        )
    if suffix_of(name) in WEB_ARCHIVE_SUFFIXES:
        content = page_in_archive(content)
    if kind == "PDF":
        pages, remarks = pdf_pages(content)
        return _Reading("PDF", joined_pages(pages), pages=len(pages), remarks=remarks)
    text = _text(content, encoding)
    if kind == "Markdown":
        pages = html_pages(parse_html(markdown_as_html(text)))
        return _Reading("Markdown", [block for page in pages for block in page])
    if WRAPPER.match(text):
        return _read_submission(text)
    return _read_html(text) if kind == "HTML" and "<" in text else _read_text(text)


def _text(content: bytes, encoding: str | None) -> str:
    if encoding is None:
        text = decode(content, name="it")
    else:
        try:
            text = content.decode(codec_named(encoding)).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeError:
            raise CitedeskError(
                "bad_file", f"it is not {encoding} text. Give another --encoding, or none."
            ) from None
    if text.count("\0") > len(text) / 100:
        raise CitedeskError(
            "bad_file", Phrase("it is not text. Save it as HTML, PDF, Markdown or UTF-8 text.")
        )
    text = _TERMINAL_CODE.sub("", text).removeprefix("\ufeff").replace("\0", "").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text)


def _read_text(text: str) -> _Reading:
    return _Reading("text", joined_pages(text_pages(text)))


def _read_html(text: str) -> _Reading:
    root = parse_html(text)
    tagged = (fact for fact in root.iter("ix:nonnumeric") if fact.get("name") == "dei:DocumentType")
    form = next((clean(text_in(fact)).upper()[:20] for fact in tagged), None)
    title = clean(root.findtext("head/title") or "")
    is_tagged = next(root.iter("ix:nonnumeric", "ix:nonfraction"), None) is not None
    if not is_tagged:
        refuse_stand_in(title)
    blocks = joined_pages(html_pages(root))
    return _Reading("HTML", blocks, form or None, title, tagged_html=text if is_tagged else "")


def _read_submission(text: str) -> _Reading:
    """Read a submission's main document, and the exhibits that tell of the business."""
    found = enclosures(text)
    if not found or not found[0].is_prose:
        raise CitedeskError(
            "bad_file", "it is an EDGAR submission with no report in it. Import the report itself."
        )
    reading = _read_enclosure(found[0])
    left_out = []
    for exhibit in found[1:]:
        if exhibit.is_prose and _NARRATIVE_EXHIBIT.match(exhibit.form):
            enclosed = _read_enclosure(exhibit)
            reading.tagged_html += (
                enclosed.tagged_html
            )  # its figures use the main document's periods and units
            for block in enclosed.blocks:
                block.section = clean(exhibit.form).replace("EX-", "Exhibit ")
                reading.exhibits.append(block)
        elif exhibit.is_prose and exhibit.form.startswith("EX-") and not exhibit.form.startswith("EX-101"):
            left_out.append(exhibit.form)
    if left_out:
        names = one_line(", ".join(dict.fromkeys(left_out)), 200)
        reading.remarks.append(
            f"Of its exhibits only EX-13 and EX-99 are read, so these were left out: {names}."
        )
    return reading


def _read_enclosure(enclosure: Enclosure) -> _Reading:
    reading = _read_html(enclosure.text) if enclosure.is_html else _read_text(enclosure.text)
    reading.form = clean(enclosure.form) or reading.form
    return reading


def _title(blocks: list[Block], declared: str | None) -> str | None:
    """Return the first line that reads like a headline, or else what an HTML page calls itself."""
    lines = [block for block in blocks[:15] if isinstance(block, Paragraph) and not block.speaker]
    lines = [line for line in lines if len(line.text) <= _LONGEST_TITLE]
    headlines = [line for line in lines if line.is_heading]
    headlines += [line for line in lines if line.emphasis == line.text and len(line.text.split()) > 3]
    if headlines:
        return headlines[0].text
    if declared and len(declared.split()) > 1:
        return one_line(declared, _LONGEST_TITLE)
    return lines[0].text if lines and lines[0] is blocks[0] else None
