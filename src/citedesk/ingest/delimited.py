"""CSV and its relatives, however they were saved."""

import codecs
import csv
import gzip
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import match_headings
from citedesk.ingest.raw import LINE, MAX_BYTES, RawTable, too_large
from citedesk.text.decoding import FALLBACK, evident_encoding

if TYPE_CHECKING:
    from _csv import Reader

MAX_CELL = 1_000_000
MAX_COLUMNS = 20_000
_HEADER_WITHIN = 50
_BLOCK = 1 << 22
_BATCH = 50_000


def read_delimited(path: Path, advance: Callable[[int], None]) -> RawTable:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    encoding = _encoding(path)
    with _open(path) as (stream, _):
        opening = stream.read(1 << 18).decode(encoding, errors="ignore")
    delimiter, skip = _layout(opening)
    with _open(path) as (stream, on_disk):
        text = io.TextIOWrapper(stream, encoding, errors="replace", newline=_line_end(opening))
        lines = _lines(text)
        title = "".join(islice(lines, skip))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
        headings = next(reader, [])
        while headings and not headings[-1].strip():
            headings.pop()
        if len(headings) > MAX_COLUMNS:
            raise CitedeskError("too_large", f"it has over {MAX_COLUMNS:,} columns. Split it.")
        table = RawTable(headings, title=title, delimiter=delimiter)
        places = list(table.places.values())
        schema: dict[str, type[pl.DataType]] = dict.fromkeys(table.places, pl.String)
        batches = [pl.DataFrame(schema=schema | {LINE: pl.Int64})]
        rows = _rows(reader, skip, table)
        while batch := list(islice(rows, _BATCH)):
            columns = list(zip(*batch, strict=True))
            batches.append(
                pl.DataFrame([columns[place] for place in (*places, -1)], batches[0].schema, orient="col")
            )
            advance(on_disk.tell())
    table.frame = pl.concat(batches)
    return table


def _rows(reader: "Reader", offset: int, table: RawTable) -> Iterator[list[object]]:
    """Each row that fits the header, with its line number appended."""
    width, line = len(table.headings), reader.line_num + offset
    try:
        for row in reader:
            first, line = line + 1, reader.line_num + offset
            if len(row) > width and not "".join(row[width:]).strip():
                del row[width:]
            if len(row) == width:
                yield [*row, first]
            elif line > first:
                line = first - 1
                raise csv.Error("a quotation mark is never closed")
            elif "".join(row).strip():
                table.misfits.append(first)
    except csv.Error as error:
        cause = f"a cell is over {MAX_CELL:,} characters" if "limit" in str(error) else error
        raise CitedeskError("bad_file", f"from line {line + 1}, {cause}. Check the quoting there.") from error


def _line_end(opening: str) -> str:
    return "\n" if opening.count("\n") > opening.count("\r") / 4 else "\r"


def _lines(text: Iterable[str]) -> Iterator[str]:
    """A carriage return within a line is stray text, and does not end the row."""
    for line in text:
        yield line.rstrip("\r\n").replace("\r", " ") + "\n" if "\r" in line else line


@contextmanager
def _open(path: Path) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file's content, unzipped if need be, and the file itself."""
    with path.open("rb") as file:
        zipped = file.peek(2)[:2] == b"\x1f\x8b"
        yield cast(BinaryIO, gzip.GzipFile(fileobj=file)) if zipped else file, file


def _encoding(path: Path) -> str:
    """By its mark; else UTF-8 if all of it is; else Windows-1252."""
    with _open(path) as (stream, _):
        block = stream.read(_BLOCK)
        encoding = evident_encoding(block)
        decoder, size = codecs.getincrementaldecoder("utf-8")(), 0
        while block:
            size += len(block)
            if size > MAX_BYTES:
                raise too_large()
            try:
                if encoding is None:
                    decoder.decode(block)
            except UnicodeDecodeError:
                encoding = FALLBACK
            block = stream.read(_BLOCK)
    return encoding or "utf-8"


def _layout(opening: str) -> tuple[str, int]:
    """The delimiter, and how many lines stand above the header: the line that names the most fields."""
    best = (0, ",", 0)
    for number, line in enumerate(islice(_lines(opening.split(_line_end(opening))), _HEADER_WITHIN)):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            score = len(match_headings(cells))
            if score > best[0]:
                best = (score, delimiter, number)
    return best[1:]
