"""This module reads CSV and other delimited text, however it was saved."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.formats.streams import open_unzipped, read_blocks
from citedesk.ingest.headers import HEADER_WITHIN, header_score, match_headings
from citedesk.ingest.raw import LINE, RawTable, check_column_count, no_table

if TYPE_CHECKING:
    from _csv import Reader

MAX_CELL = 1_000_000
_LONGEST_LINE = 1 << 24
_OPENING = 1 << 20
_BATCH = 1 << 22
"""Lines are read in batches of about this many characters."""
_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


def read_delimited(
    path: Path, encoding: str, mapping: Mapping[str, str], advance: Callable[[int], None]
) -> RawTable:
    """Return the table in a text file, after finding its delimiter and its header row."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    _check_line_lengths(path)
    with open_unzipped(path) as (stream, _):
        opening = stream.read(_OPENING).decode(encoding, errors="ignore")
    if opening.count("\x00") + opening.count("\x01") > max(len(opening) / 200, 5):
        raise no_table(
            Phrase("it is not text, nor any format that citedesk reads. Save it as CSV in UTF-8, or as xlsx.")
        )
    line_end = "\n" if opening.count("\n") > opening.count("\r") / 4 else "\r"
    delimiter, above = _layout(opening.split(line_end, HEADER_WITHIN)[:HEADER_WITHIN], mapping)
    with open_unzipped(path) as (stream, on_disk):
        text = io.TextIOWrapper(stream, encoding, newline=line_end)
        for _ in above:
            text.readline()
        header = _reader(_lines(text), delimiter)
        headings = _trimmed(header)
        format = f"text in {encoding.removesuffix('-sig')}, separated by {_NAMES[delimiter]}"
        table = RawTable(headings, pl.DataFrame(), above, format, delimiter)
        schema = pl.Schema({str(place): pl.String for place in range(len(headings))} | {LINE: pl.UInt32})
        batches, line = [schema.to_frame()], len(above) + header.line_num
        while lines := text.readlines(_BATCH):
            batch, read = _split_with_polars(lines, line, table, schema), len(lines)
            if batch is None:
                batch, read = _parse_with_csv_module(lines, text, line, table, schema)
            batches.append(batch)
            line += read
            advance(on_disk.tell())
    table.cells = pl.concat(batches)
    return table


def _split_with_polars(
    lines: list[str], before: int, table: RawTable, schema: pl.Schema
) -> pl.DataFrame | None:
    """Split lines with polars, which is ten times faster, or return None if any is quoted or malformed."""
    rows, width = pl.Series(lines).str.strip_chars_end("\r\n"), len(table.headings)
    delimiter = str(table.delimiter)
    unusual = (
        rows.str.contains('["\r]')
        | (rows.str.count_matches(delimiter, literal=True) != width - 1)
        | (rows.str.len_bytes() > MAX_CELL)
    )
    if unusual.any():
        return None
    cells = rows.str.splitn(delimiter, width).struct.rename_fields(schema.names()[:-1]).struct.unnest()
    return cells.with_row_index(LINE, offset=before + 1).select(schema.names())


def _parse_with_csv_module(
    lines: list[str], rest: Iterable[str], before: int, table: RawTable, schema: pl.Schema
) -> tuple[pl.DataFrame, int]:
    """Return the rows that start in these lines, and how many lines they took.

    The last can run on into `rest`.
    """
    reader = _reader(_lines(line for part in (lines, rest) for line in part), str(table.delimiter))
    rows: list[list[object]] = []
    width, line = len(table.headings), before
    volume_last = match_headings(table.headings).get("volume") == width - 1
    try:
        while reader.line_num < len(lines):
            row = next(reader)
            first, line = line + 1, before + reader.line_num
            if len(row) > width and not "".join(row[width:]).strip():
                del row[width:]
            if len(row) == width - 1 and volume_last and reader.line_num < len(lines):  # as Stooq writes none
                row.append("")
            if len(row) == width:
                rows.append([*row, first])
            elif line > first:
                line = first - 1
                raise csv.Error("a quotation mark is never closed")
            elif "".join(row).strip():
                table.malformed_lines.append(first)
    except csv.Error as error:
        cause = f"a cell is over {MAX_CELL:,} characters" if "limit" in str(error) else error
        raise CitedeskError("bad_file", f"from line {line + 1}, {cause}. Check the quoting there.") from error
    return pl.DataFrame(list(zip(*rows, strict=True)) or None, schema, orient="col"), reader.line_num


def _reader(lines: Iterable[str], delimiter: str) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")


def _trimmed(reader: "Reader") -> list[str]:
    """Return the next row, without the empty cells at its end."""
    try:
        cells = next(reader, [])
    except csv.Error as error:
        raise CitedeskError("bad_file", f"its header cannot be read ({error}). Check the quoting.") from error
    while cells and not cells[-1].strip():
        cells.pop()
    check_column_count(len(cells))
    return cells


def _lines(text: Iterable[str]) -> Iterator[str]:
    """Yield the lines, with a space for each stray carriage return so that it does not end the row."""
    for line in text:
        yield line.rstrip("\r\n").replace("\r", " ") + "\n" if "\r" in line else line


def _check_line_lengths(path: Path) -> None:
    unbroken = 0
    for block in read_blocks(path):
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        if unbroken >= _LONGEST_LINE:
            raise CitedeskError("too_large", f"a line is over {_LONGEST_LINE >> 20} MB. Check the file.")


def _layout(lines: list[str], mapping: Mapping[str, str]) -> tuple[str, list[list[str]]]:
    """Return the delimiter, and the rows above the header."""
    stated = re.match(r'"?sep=([,;\t|])', lines[0])  # a note that Excel reads

    def cells(number: int, delimiter: str) -> list[str]:
        return next(_reader(_lines([lines[number][:MAX_CELL]]), delimiter), [])

    choices = [(number, mark) for number in range(len(lines)) for mark in (stated[1] if stated else _NAMES)]
    header, delimiter = max(choices, key=lambda choice: header_score(cells(*choice), mapping))
    return delimiter, [cells(number, delimiter) for number in islice(range(len(lines)), header)]
