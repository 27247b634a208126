"""This module holds a table as it came out of a file or a reply, before any cell is interpreted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Self

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.layouts import Layout

LINE = "_line"
ORIGIN = "_origin"
"""Under this heading a vendor's rows say where each came from, such as the filing."""
MAX_BYTES = 8 << 30
MAX_COLUMNS = 20_000


@dataclass
class RawTable:
    """A raw table has headings and uninterpreted cells, with what its format says about them."""

    headings: list[str]
    cells: pl.DataFrame
    """There is a column for each heading, named by its position, and a `LINE` column."""
    above: list[list[str]] = field(default_factory=list)
    """These rows stood above the header."""
    format: str = ""
    delimiter: str | None = None
    sheet: str = ""
    malformed_lines: list[int] = field(default_factory=list)
    """These lines could not be read as a row, mostly for having more or fewer cells than the header."""
    implied: dict[str, str | None] = field(default_factory=dict)
    """The format settles these import options. The user's own options come first."""
    remarks: list[tuple[str, str]] = field(default_factory=list)
    """Each pair is a cause and its effect on the table, for the import's report."""
    from_json: bool = False
    """In a JSON table, a number in quotation marks is taken to have a decimal point."""
    guessed_encoding: str | None = None
    """The file is not Unicode, and was taken to be in this encoding."""
    layout: Layout | None = None
    """This is the vendor's layout, once it has been recognised."""

    @property
    def title(self) -> str:
        """Return the text that stood above the header."""
        return " ".join(cell for row in self.above for cell in row)

    def row(self, number: int) -> list[str]:
        """Return a row's cells as text, or an empty list if the table has no such row."""
        if number >= len(self.cells):
            return []
        row = self.cells.row(number, named=True)
        return [(text_of(row.get(str(place))) or "").strip() for place in range(len(self.headings))]

    @classmethod
    def of_frame(cls, frame: pl.DataFrame, format: str = "") -> Self:
        """Make a table from a data frame, whose column names become the headings."""
        cells = frame.rename({name: str(place) for place, name in enumerate(frame.columns)})
        return cls(frame.columns, cells.with_row_index(LINE, offset=1), format=format)

    @classmethod
    def of_records(
        cls, records: Iterable[Mapping[str, Any]], format: str = "", **implied: str | None
    ) -> Self:
        """Make a table from one mapping for each row."""
        rows = list(records)
        names = list(dict.fromkeys(name for row in rows for name in row))
        check_column_count(len(names))
        frame = pl.DataFrame({str(name): column_of([row.get(name) for row in rows]) for name in names})
        table = cls.of_frame(frame, format)
        table.implied = implied
        return table


def column_of(values: Sequence[object]) -> pl.Series:
    """Return a column of floats if every value is a number and some are floats, and otherwise one of text."""
    kinds = {type(value) for value in values} - {type(None)}
    if float in kinds and kinds <= {int, float}:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    return pl.Series([text_of(value) for value in values], dtype=pl.String)


def text_of(value: object) -> str | None:
    """Return a cell's value as text, or None if it has none."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float):
        if value.is_integer():
            return str(int(value))
        # 1.234 as 1234E-3, which is the same number whatever decimal mark the text beside it uses.
        sign, digits, exponent = Decimal(repr(float(value))).as_tuple()
        minus = "-" if sign else ""
        return f"{minus}{''.join(map(str, digits))}E{exponent}" if isinstance(exponent, int) else None
    if isinstance(value, list | tuple):
        return ",".join(item for item in value if isinstance(item, str))
    if isinstance(value, Mapping):  # such as a source, with its id and its name
        return next(
            (v for key in ("name", "displayName", "url") if isinstance(v := value.get(key), str)), None
        )
    return None if value is None else str(value)


def written(cells: pl.Series) -> pl.Series:
    """Return the cells as text, without the ".0" that a spreadsheet adds to an id such as 700."""
    return cells.cast(pl.String).str.strip_suffix(".0") if cells.dtype.is_float() else cells.cast(pl.String)


def too_large(limit: int = MAX_BYTES) -> CitedeskError:
    """Return the error for a file that is over the limit, which is in bytes."""
    size = f"{limit >> 30} GB" if limit >> 30 else f"{limit >> 20} MB"
    return CitedeskError("too_large", f"it holds more than {size}. Split it into smaller files.")


def check_column_count(count: int) -> None:
    """Refuse a table that has too many columns."""
    if count > MAX_COLUMNS:
        raise CitedeskError("too_large", f"it has over {MAX_COLUMNS:,} columns. Split it.")


def no_table(cause: str) -> CitedeskError:
    """Return the error for a file that holds no known table. In a folder, such a file is skipped."""
    return CitedeskError("unknown_table", cause)
