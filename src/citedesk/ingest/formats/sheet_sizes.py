"""This module measures a zipped workbook, and refuses it if its sheets would be too large to read.

A sheet is read as a rectangle with its own text in each cell, so one far-off cell, or one text that many
cells share, can mean gigabytes.
"""

import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass

from citedesk.errors import CitedeskError
from citedesk.ingest.formats.limits import (
    check_compression_ratio,
    check_repeated_cells,
    check_repeated_text,
    check_sparseness,
)
from citedesk.ingest.formats.streams import MAX_DOCUMENT
from citedesk.ingest.raw import too_large

MAX_CELLS = 50_000_000
_FIX = "Delete any stray far-off cell, or save it as CSV."
# A tag that closes itself is a cell or a row with a format and no value, which is not read.
_COLUMN = re.compile(rb"""\sr=["']([A-Z]{1,3})\d[^>]*+(?<!/)>""")
_FAR_ROW = re.compile(rb"""\sr=["'][A-Z]*(\d{3,9})["'][^>]*+(?<!/)>""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s>/]")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^>]*+>\s*<(?:\w+:)?v>(\d{1,9})""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([\s/][^>]*+)?>")
_ODS_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,18})""")


@dataclass
class _Size:
    cells: int = 0
    """This counts the cells of every sheet's rectangle, the empty ones too."""
    values: int = 0
    text_bytes: int = 0


def check_workbook(data: bytes) -> None:
    """Refuse an xlsx or ods file that is past a limit."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unzipped = sum(member.file_size for member in archive.infolist())
        if unzipped > MAX_DOCUMENT:
            raise too_large(MAX_DOCUMENT)
        check_compression_ratio(unzipped, len(data))
        is_ods = "content.xml" in archive.namelist()
        size = _ods_size(archive.read("content.xml")) if is_ods else _xlsx_size(archive)
    if size.cells > MAX_CELLS:
        raise CitedeskError("too_large", f"its sheets span over {MAX_CELLS:,} cells. {_FIX}")
    check_sparseness(size.cells, size.values, _FIX)
    check_repeated_cells(size.values, len(data))
    check_repeated_text(size.text_bytes, len(data))


def _xlsx_size(archive: zipfile.ZipFile) -> _Size:
    size, names = _Size(), archive.namelist()
    shared = b"".join(archive.read(name) for name in names if name.lower().endswith("sharedstrings.xml"))
    lengths = dict(enumerate(map(len, _SHARED_STRING.split(shared)[1:])))
    for name in names:
        if "worksheets/" not in name or not name.endswith(".xml"):
            continue
        sheet = archive.read(name)
        columns = Counter(_COLUMN.findall(sheet))
        width = max(map(_column_number, columns), default=1)
        size.cells += width * max(map(int, set(_FAR_ROW.findall(sheet))), default=1)
        size.values += columns.total()
        uses = Counter(_SHARED_CELL.findall(sheet))
        size.text_bytes += sum(lengths.get(int(index), 0) * count for index, count in uses.items())
    return size


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _ods_size(content: bytes) -> _Size:
    """Measure an ods file, in which any row or cell can say that it is repeated."""
    size = _Size()
    row = column = width = earlier_sheets = 0
    row_repeats = 1
    for tag in _ODS_TAG.finditer(content):
        attributes = tag[2] or b""
        stated = _ODS_REPEATS.search(attributes)
        repeats = int(stated[1]) if stated else 1
        if tag[1] == b"table":
            row, width, earlier_sheets = 0, 0, size.cells
        elif tag[1] == b"table-row":
            row, column, row_repeats = row + repeats, 0, repeats
        else:
            column += repeats
            if b"value-type" in attributes:
                width = max(width, column)
                end = content.find(b"<table:", tag.end())
                length = (len(content) if end < 0 else end) - tag.end()
                size.cells = earlier_sheets + width * row
                size.values += repeats * row_repeats
                size.text_bytes += length * repeats * row_repeats
    return size
