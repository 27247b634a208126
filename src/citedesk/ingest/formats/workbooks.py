"""This module reads spreadsheets, and gives a table for each sheet."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.formats.streams import MAX_DOCUMENT, check_compression_ratio
from citedesk.ingest.headers import HEADER_WITHIN, header_score
from citedesk.ingest.raw import LINE, RawTable, check_column_count, column_of, no_table, text_of, too_large

MAX_CELLS = 50_000_000
_FAR_COLUMN = re.compile(rb"""\sr=["']([A-Z]{2,3})\d""")
_FAR_ROW = re.compile(rb"""\sr=["'][A-Z]*(\d{4,})""")


def read_workbook(data: bytes, mapping: Mapping[str, str]) -> list[RawTable]:
    """Return a table for each sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _check_limits(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name).to_python(False) for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise no_table(
            f"it is not a spreadsheet that can be opened ({error}). Unzip it, or save it again."
        ) from None
    tables = []
    for name, rows in sheets.items():
        if rows:
            tables.append(table_of_rows(rows, mapping))
            tables[-1].format, tables[-1].sheet = f"sheet {name!r}", name
    return tables


def table_of_rows(rows: Sequence[Sequence[object]], mapping: Mapping[str, str]) -> RawTable:
    """Return the table in a list of rows, after finding which row is its header."""
    top = [[text_of(cell) or "" for cell in row] for row in rows[:HEADER_WITHIN]]
    header = max(range(len(top)), key=lambda number: header_score(top[number], mapping))
    check_column_count(len(top[header]))
    columns = list(zip_longest(*rows[header:]))[: len(top[header])]
    cells = pl.DataFrame(
        {str(n): column_of([None if cell == "" else cell for cell in c[1:]]) for n, c in enumerate(columns)}
    )
    return RawTable(top[header], cells.with_row_index(LINE, offset=header + 2), top[:header])


def _check_limits(data: bytes) -> None:
    """Refuse a workbook that is too large. A sheet is read as a rectangle, so one far cell can mean billions."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_DOCUMENT:
            raise too_large(MAX_DOCUMENT)
        check_compression_ratio(size, len(data))
        for name in archive.namelist():
            sheet = archive.read(name) if "worksheets/" in name else b""
            letters = max(
                set(_FAR_COLUMN.findall(sheet)), key=lambda found: (len(found), found), default=b"Z"
            )
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
            if letters != b"Z" and width * max(map(int, _FAR_ROW.findall(sheet)), default=0) > MAX_CELLS:
                message = f"a sheet spans over {MAX_CELLS:,} cells. Delete any stray far-off cell, or save it as CSV."
                raise CitedeskError("too_large", message)
