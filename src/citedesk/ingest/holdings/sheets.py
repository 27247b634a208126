"""This module turns a holdings file into rows of text, without deciding which of them are headers."""

import csv
import io
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.ingest.formats import read_file
from citedesk.ingest.formats.streams import read_blocks
from citedesk.ingest.holdings.headings import match_headings
from citedesk.ingest.holdings.options import ReadingOptions, bad_holdings
from citedesk.ingest.raw import LINE, RawTable, check_column_count, text_of
from citedesk.ingest.vendors.context import ImportContext
from citedesk.text.decoding import decode

LARGEST_FILE = 50 << 20
_MOST_ROWS = 200_000
_BINARY_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"%PDF")
_JSON = re.compile(r"\s*(?:\{|\[\s*[\[{\]])")
_DELIMITERS = ",;\t|"
_LINES_SAMPLED, _CHARACTERS_SAMPLED = 500, 5_000


@dataclass(frozen=True)
class Row:
    """A row is one line of a file, split into cells."""

    line: int
    cells: list[str]

    def cell(self, place: int | None) -> str:
        """Return the cell at that place, which is empty if the row stops short of it."""
        return self.cells[place] if place is not None and place < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """A sheet is a text file, or one sheet of a workbook."""

    rows: list[Row]
    name: str = ""
    delimiter: str | None = None
    decimal: str | None = None
    """This is the decimal mark, where the format settles it."""


def read_sheets(path: Path, options: ReadingOptions) -> list[Sheet]:
    """Return the sheets of a file in any format that `import` reads."""
    try:
        content = b"".join(read_blocks(path, LARGEST_FILE))
    except (OSError, EOFError, zlib.error) as error:
        raise CitedeskError("bad_file", f"it cannot be read ({error}). Export it again.") from error
    if not content.startswith(_BINARY_FORMATS):
        text = decode(content)
        if not _JSON.match(text):
            return [_split(text, _delimiter_of(text, options))]
    return [_sheet_of(table) for table in read_file(path, {}, ImportContext())]


def sheet_of_shares(shares: Mapping[str, float]) -> Sheet:
    """Return a sheet with a row for each ticker."""
    rows = [_row(line, pair) for line, pair in enumerate(shares.items(), 1)]
    return Sheet([Row(0, ["ticker", "shares"]), *rows])


def _delimiter_of(text: str, options: ReadingOptions) -> str:
    """Return the delimiter under which some line names the most fields."""
    lines = [line[:_CHARACTERS_SAMPLED] for line in text.split("\n", _LINES_SAMPLED)[:_LINES_SAMPLED]]

    def score(delimiter: str) -> tuple[int, int]:
        named = (len(match_headings(line.split(delimiter), options.headings)) for line in lines)
        return max(named), text.count(delimiter)

    return max(_DELIMITERS, key=score)


def _split(text: str, delimiter: str) -> Sheet:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if any(_holds_rows(cell, delimiter, text) for cell in cells):
                raise csv.Error("a quotation mark is never closed")
            rows.append(_row(line, cells))
            line = reader.line_num + 1
            if len(rows) > _MOST_ROWS:
                raise CitedeskError(
                    "too_large", f"it has over {_MOST_ROWS:,} rows. Export only the positions."
                )
    except csv.Error as error:
        raise CitedeskError("bad_file", f"from line {line}, {error}. Check the quoting there.") from error
    return Sheet(_without_margin(rows), delimiter=delimiter)


def _holds_rows(cell: str, delimiter: str, text: str) -> bool:
    """Return whether a stray quotation mark has made one cell of the rows after it."""
    later_lines = cell.partition("\n")[2]
    if not re.search(rf"{re.escape(delimiter)}[-$]?\d", later_lines):
        return False
    return not re.search(rf'{re.escape(cell[-20:])}" *(?:{re.escape(delimiter)}|\n|$)', text)


def _sheet_of(table: RawTable) -> Sheet:
    if table.malformed_lines:
        raise bad_holdings(f"line {table.malformed_lines[0]} is not a row of the table. Correct it.")
    rows = [_row(line, cells) for line, cells in enumerate([*table.above, table.headings], 1)]
    cells = table.cells.drop(LINE).iter_rows()
    rows += [_row(line, values) for line, values in zip(table.cells[LINE], cells, strict=False)]
    return Sheet(_without_margin(rows), table.sheet, decimal="." if table.from_json else None)


def _without_margin(rows: list[Row]) -> list[Row]:
    """Return the rows without the columns on their left that are empty throughout."""
    starts = (next(place for place, cell in enumerate(row.cells) if cell) for row in rows if any(row.cells))
    margin = min(starts, default=0)
    return [Row(row.line, row.cells[margin:]) for row in rows]


def _row(line: int, values: Iterable[object]) -> Row:
    texts = (unicodedata.normalize("NFKC", text_of(value) or "") for value in values)
    cells = [" ".join(text.replace("\0", "").split()) for text in texts]
    check_column_count(len(cells))
    # A cell written as ="0700" keeps its zeros in a spreadsheet.
    return Row(line, [cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell for cell in cells])
