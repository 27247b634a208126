"""This module reads the text to check and its sources, which may be plain text, Markdown, HTML or PDF."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from citedesk.checker import Item
from citedesk.documents.limits import MAX_BYTES
from citedesk.documents.parsed import PassageText
from citedesk.documents.reading import UNREAD_FORMATS, document_format, read_document, suffix_of
from citedesk.errors import CitedeskError
from citedesk.ingest.formats import read_bytes
from citedesk.records.checks import Sources, TextOrFile
from citedesk.records.claims import LONGEST_TEXT
from citedesk.text.decoding import decode
from citedesk.text.formatting import one_line

_OPENING = 2048
_LONGEST_HEADING = 40
_OTHER_FORMATS = {
    **UNREAD_FORMATS,
    **dict.fromkeys((".docx", ".doc"), "a Word file"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"), "a spreadsheet"),
}
_SIGNATURES = {
    rb"PK\x03\x04.*?word/document": "a Word file",
    rb"PK\x03\x04.*?(?:xl/workbook|opendocument\.spreadsheet)": "a spreadsheet",
    rb"PK\x03\x04": "a zip archive",
    rb"\xd0\xcf\x11\xe0": "a Word file or a spreadsheet",
    rb"\{\\rtf": "a word processor's file",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x1f\x8b": "a gzip archive",
    rb"PAR1": "a Parquet table",
}
"""These patterns tell a format that is not read by how its content starts, whatever the file is called."""
_ALL_MARKUP = re.compile(r"\s*<(?:[!?]|[a-z][\w:-]*(?:\s[^<>]*)?/?>).*</[a-z][\w:-]*>\s*", re.I | re.S)
_TABLE_TAG = re.compile(r"<(/?)table\b[^<>]*>", re.I)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]{0,30}m")
_A_DIGIT_IN_A_CELL = re.compile(r">[^<>]*\d")


@dataclass(frozen=True)
class Reading:
    """This is a text or a source as it was read. HTML and PDF have passages, and plain text has none."""

    name: str
    text: str
    passages: Sequence[PassageText] = ()
    is_extracted: bool = False
    """The text was taken out of markup or pages, and so differs from what was given."""
    notes: list[str] = field(default_factory=list)

    @property
    def page_starts(self) -> dict[int, int]:
        """Return where each page of a PDF starts in the text."""
        starts: dict[int, int] = {}
        place = 0
        for passage in self.passages:
            if passage.page:
                starts.setdefault(passage.page, place)
            place += len(passage.text) + 2
        return starts

    def items(self) -> Iterator[Item]:
        """Yield it as sources: one for each page or headed part, whose id says where that is."""
        if not self.passages:
            yield Item(self.name, self.text)
        parts: dict[str, list[str]] = {}
        for passage in self.passages:
            within = (
                f"page {passage.page}" if passage.page else one_line(passage.heading or "", _LONGEST_HEADING)
            )
            part = parts.setdefault(", ".join(filter(None, [self.name, passage.section, within])), [])
            if (
                passage.heading and passage.heading not in passage.text
            ):  # it often says what the figures measure
                part.append(passage.heading)
            part.append(passage.text)
        yield from (Item(place, "\n\n".join(texts)) for place, texts in parts.items())


def read_sources(sources: Sources) -> list[Reading]:
    """Read one source, several, or several by name. A file goes by its path."""
    if isinstance(sources, Mapping):
        return [read_input(source, name) for name, source in sources.items()]
    if isinstance(sources, str | bytes | os.PathLike):
        return [read_input(sources, _name_of(sources, "the source"))]
    return [read_input(one, _name_of(one, f"source {number}")) for number, one in enumerate(sources, 1)]


def read_text(text: TextOrFile) -> Reading:
    """Read the text to check."""
    return read_input(text, _name_of(text, "the text"))


def read_input(given: TextOrFile, name: str) -> Reading:
    """Read a text, a file or a file's content. An error names it."""
    if not isinstance(given, str | bytes | os.PathLike):
        raise CitedeskError("bad_option", f"{name} is a {type(given).__name__}. Give a str, bytes or a Path.")
    if isinstance(given, os.PathLike) and not Path(given).is_file():
        raise CitedeskError("not_found", f"There is no file at {Path(given)}. Check the path.")
    try:
        if isinstance(given, os.PathLike):
            reading = _from_content(read_bytes(Path(given), MAX_BYTES), name, Path(given).name)
        else:
            reading = _from_text(given, name) if isinstance(given, str) else _from_content(given, name, "")
        _hold_to_limit(len(reading.text))
    except CitedeskError as error:
        raise CitedeskError(error.code, f"{name}: {error.message}") from error
    return reading


def _name_of(given: TextOrFile, otherwise: str) -> str:
    return os.fspath(given) if isinstance(given, os.PathLike) else otherwise


def _from_content(content: bytes, name: str, file_name: str) -> Reading:
    kind = document_format(content[:_OPENING], file_name)
    signed = (what for start, what in _SIGNATURES.items() if re.match(start, content, re.S))
    named = None if kind else _OTHER_FORMATS.get(suffix_of(file_name))
    if what := named or next(signed, None):
        fix = "Save it as CSV." if what == "a spreadsheet" else "Give it as text, Markdown, HTML or PDF."
        raise CitedeskError("bad_file", f"it is {what}, which is not read. {fix}")
    if kind in ("HTML", "PDF"):
        return _from_document(content, name, file_name)
    _hold_to_limit(len(content) // 4 - 1)  # no character takes more than four bytes
    text = decode(content, name="it")
    if text.count("\0") > len(text) / 100:
        raise CitedeskError("bad_file", "it is not text. Give it as text, Markdown, HTML or PDF.")
    return _with_tables_read(text, name) if kind == "Markdown" else _from_text(text, name)


def _from_text(text: str, name: str) -> Reading:
    if text.startswith("%PDF-"):
        raise CitedeskError("bad_file", "it is a PDF that was read as text. Give its Path or its bytes.")
    if text.rstrip().endswith(">") and _ALL_MARKUP.fullmatch(text.removeprefix("\ufeff")):
        return _from_html(text, name)
    _hold_to_limit(len(text))
    return _with_tables_read(text, name)


def _from_html(markup: str, name: str) -> Reading:
    return _from_document(markup.encode(errors="replace"), name, "page.html", encoding="utf-8")


def _from_document(content: bytes, name: str, file_name: str, encoding: str | None = None) -> Reading:
    parsed = read_document(content, file_name, encoding=encoding)
    text = "\n\n".join(passage.text for passage in parsed.passages)
    return Reading(name, text, parsed.passages, True, [f"{name}: {remark}" for remark in parsed.remarks])


def _with_tables_read(text: str, name: str) -> Reading:
    """Return Markdown or plain text with any HTML tables in it as rows of cells. The rest stays as it is."""
    text = _TERMINAL_CODE.sub(lambda code: " " * len(code[0]), text)  # its digits are no figures
    parts, done, start, depth = [], 0, 0, 0
    for tag in _TABLE_TAG.finditer(text):
        if not tag[1]:
            if not depth:
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth and _A_DIGIT_IN_A_CELL.search(text, start, tag.end()):
                parts += [text[done:start], "\n", _from_html(text[start : tag.end()], name).text, "\n"]
                done = tag.end()
    return Reading(name, "".join([*parts, text[done:]]), is_extracted=bool(parts))


def _hold_to_limit(characters: int) -> None:
    if characters > LONGEST_TEXT:
        raise CitedeskError("too_large", f"it has over {LONGEST_TEXT:,} characters. Check it in parts.")
