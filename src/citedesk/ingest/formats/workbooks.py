"""This module reads spreadsheets, and gives a table for each sheet."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest

import polars as pl

from citedesk.i18n import Phrase
from citedesk.ingest.formats.sheet_sizes import check_workbook
from citedesk.ingest.headers import HEADER_WITHIN, header_score
from citedesk.ingest.raw import LINE, RawTable, check_column_count, column_of, no_table, text_of


def read_workbook(data: bytes, mapping: Mapping[str, str]) -> list[RawTable]:
    """Return a table for each sheet that is not empty."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            check_workbook(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {name: book.get_sheet_by_name(name).to_python(False) for name in book.sheet_names}
    except (CalamineError, zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise no_table(
            Phrase(
                "it is not a spreadsheet that can be opened ({cause}). Unzip it, or save it again.",
                cause=error,
            )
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
    columns = islice(zip_longest(*rows[header:]), len(top[header]))
    cells = pl.DataFrame(
        {str(n): column_of([None if cell == "" else cell for cell in c[1:]]) for n, c in enumerate(columns)}
    )
    return RawTable(top[header], cells.with_row_index(LINE, offset=header + 2), top[:header])
