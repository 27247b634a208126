"""This module reads Parquet, after checking what the file will unpack to."""

import io
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.formats.limits import check_repeated_cells, check_repeated_text
from citedesk.ingest.formats.streams import open_unzipped, read_whole
from citedesk.ingest.raw import RawTable, check_column_count

# These are the numbers that Parquet's specification gives to the footer's fields.
_ROW_GROUPS, _COLUMNS, _COLUMN_METADATA, _NUM_VALUES, _UNCOMPRESSED_SIZE = 4, 1, 3, 5, 6
# These are the types of Thrift's compact protocol, in which the footer is written.
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def read_parquet(path: Path) -> RawTable:
    """Return the table in a Parquet file."""
    size = path.stat().st_size
    with open_unzipped(path) as (stream, file):
        source = file if stream is file else io.BytesIO(read_whole(path))
        check_column_count(len(pl.read_parquet_schema(source)))
        chunks = _column_chunks(source)
        check_repeated_cells(sum(chunk[_NUM_VALUES] for chunk in chunks), size)
        check_repeated_text(sum(chunk[_UNCOMPRESSED_SIZE] for chunk in chunks), size)
        source.seek(0)
        frame = pl.read_parquet(source)
    # So far, the cells that share a dictionary's entry share its memory too.
    check_repeated_text(sum(map(_text_bytes, frame)), size)
    return RawTable.of_frame(frame, "Parquet")


def _text_bytes(column: pl.Series) -> int:
    """Return the length of all the text in a column, however deeply it is nested."""
    if isinstance(column.dtype, pl.Struct):
        return sum(map(_text_bytes, column.struct.unnest()))
    if isinstance(column.dtype, pl.List | pl.Array):
        return _text_bytes(column.explode(empty_as_null=True))
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        return int(column.cat.len_bytes().cast(pl.Int64).sum())
    if isinstance(column.dtype, pl.String | pl.Binary):
        return int(column.cast(pl.Binary).bin.size().cast(pl.Int64).sum())
    return 0


def _column_chunks(source: BinaryIO) -> list[dict[int, Any]]:
    """Return what the footer says of each column in each row group, which polars does not give.

    pyarrow gives it, but aborts the whole process on some damaged footers.
    """
    try:
        source.seek(-8, io.SEEK_END)
        length = int.from_bytes(source.read(4), "little")
        source.seek(-8 - length, io.SEEK_END)
        footer = _value(io.BytesIO(source.read(length)), _STRUCT)
        return [column[_COLUMN_METADATA] for group in footer[_ROW_GROUPS] for column in group[_COLUMNS]]
    except (LookupError, ValueError, RecursionError) as error:
        raise CitedeskError("bad_file", "its Parquet footer cannot be read. Export it again.") from error


def _value(footer: BinaryIO, kind: int) -> Any:
    """Read one Thrift value. A structure comes back as a dict by field number."""
    if kind in (_TRUE, _FALSE, _BYTE):
        return footer.read(1)[0]
    if kind in (_I16, _I32, _I64):
        return _signed(footer)
    if kind == _DOUBLE:
        return footer.read(8)
    if kind == _BINARY:
        return footer.read(_unsigned(footer))
    if kind in (_LIST, _SET):
        count, item_kind = divmod(footer.read(1)[0], 16)
        return [_value(footer, item_kind) for _ in range(_unsigned(footer) if count == 15 else count)]
    if kind != _STRUCT:
        raise ValueError(f"Parquet has no field of Thrift's type {kind}.")
    fields, number = {}, 0
    while header := footer.read(1)[0]:
        step, field_kind = divmod(header, 16)
        number = number + step if step else _signed(footer)
        fields[number] = field_kind == _TRUE if field_kind in (_TRUE, _FALSE) else _value(footer, field_kind)
    return fields


def _unsigned(footer: BinaryIO) -> int:
    """Read a number that is written seven bits to a byte, lowest first."""
    byte = footer.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * _unsigned(footer)


def _signed(footer: BinaryIO) -> int:
    half, negative = divmod(_unsigned(footer), 2)
    return -half - 1 if negative else half
