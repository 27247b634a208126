"""This package turns a file into raw tables. It tells the format from the content, never from the name."""

import io
import re
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.formats.delimited import read_delimited
from citedesk.ingest.formats.documents import read_json
from citedesk.ingest.formats.parquet import read_parquet
from citedesk.ingest.formats.streams import open_unzipped, read_blocks, read_whole
from citedesk.ingest.formats.workbooks import read_workbook
from citedesk.ingest.questions import unclear
from citedesk.ingest.raw import MAX_BYTES, RawTable, no_table, too_large
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.vendors.feeds import read_feed
from citedesk.ingest.vendors.markup import MAX_XML, xml_text
from citedesk.ingest.vendors.ownership import read_ownership
from citedesk.text.decoding import codec_named, encoding_of

_OPENING = 2_048
_UNREADABLE = (OSError, EOFError, zlib.error)
_NAME_THE_ENCODING = "Name its encoding with --encoding, or save it as UTF-8."
_BRACKETED_HEADINGS = re.compile(r"<[^<>]+> *[,;|]|<[^<>]+>(?:\t<[^<>/]+>)+\s*?[\r\n]+\s*+(?!<)")
"""MetaTrader and Stooq put each heading of a table in angle brackets."""


def read_file(
    path: Path,
    mapping: Mapping[str, str],
    context: ImportContext,
    advance: Callable[[int], None] = lambda _: None,
    *,
    encoding: str | None = None,
) -> list[RawTable]:
    """Return the tables in a file. `advance` is called with the number of bytes read so far.

    A text file is read in `encoding` if one is given, and otherwise in the one that is detected.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise too_large()
        start = _start(path)
        if start.startswith(b"PAR1"):
            return [read_parquet(path)]
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return read_workbook(read_whole(path), mapping)
        if start.startswith(b"%PDF"):
            raise no_table("it is a PDF. Export its table as CSV or xlsx.")
        stated = encoding is not None
        encoding = codec_named(encoding) if encoding else encoding_of(read_blocks(path))
        tables = _read_text(
            path, start.decode(encoding, errors="ignore").lstrip(), encoding, mapping, context, advance
        )
        if not stated and not encoding.startswith("utf"):
            for table in tables:
                table.guessed_encoding = encoding
        return tables
    except UnicodeError as error:
        cause = Phrase("not all of it is text in {encoding}", encoding=str(encoding).removesuffix("-sig"))
        raise unclear("bad_file", cause, _NAME_THE_ENCODING, "encoding") from error
    except (*_UNREADABLE, pl.exceptions.PolarsError) as error:
        raise _unreadable(error) from error


def read_bytes(path: Path, limit: int) -> bytes:
    """Return a file's unzipped content, or refuse it if it is over `limit` bytes."""
    try:
        return read_whole(path, limit)
    except _UNREADABLE as error:
        raise _unreadable(error) from error


def _unreadable(error: Exception) -> CitedeskError:
    cause = str(error).partition("\n")[0]
    return CitedeskError("bad_file", Phrase("it cannot be read ({cause}). Export it again.", cause=cause))


def _read_text(
    path: Path,
    opening: str,
    encoding: str,
    mapping: Mapping[str, str],
    context: ImportContext,
    advance: Callable[[int], None],
) -> list[RawTable]:
    if opening.startswith("<") and not _BRACKETED_HEADINGS.match(opening):
        text = xml_text(read_whole(path, MAX_XML).decode(encoding).encode())
        return [read_ownership(text) if "<ownershipDocument" in text[:_OPENING] else read_feed(text)]
    if opening.startswith("{") or "".join(opening[:200].split()).startswith(("[{", "[[", "[]")):
        return read_json(io.TextIOWrapper(io.BytesIO(read_whole(path)), encoding).read(), context)
    return [read_delimited(path, encoding, mapping, advance)]


def needs_context(path: Path) -> bool:
    """Return whether the file must be read after the others.

    EDGAR's facts and FRED's observations do not name their ticker or series, and another file may.
    """
    start = opening_of(path)
    return any(mark in start for mark in (b'"entityName"', b'"output_type"'))


def opening_of(path: Path) -> bytes:
    """Return the start of a file's unzipped content. An unreadable file has none, and fails when it is read."""
    try:
        return _start(path)
    except _UNREADABLE:
        return b""


def _start(path: Path) -> bytes:
    with open_unzipped(path) as (stream, _):
        return stream.read(_OPENING)
