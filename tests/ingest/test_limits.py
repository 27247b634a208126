"""A small file that stands for a huge table is refused, and ordinary files of the same kinds are not."""

import io
import json

import polars as pl
import pytest
import xlsxwriter

from citedesk import CitedeskError
from citedesk.ingest.formats import read_file
from citedesk.ingest.vendors.context import ImportContext
from tests.support.exhausting_files import EXHAUSTING, ods, ods_row, parquet


def cells_of(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    return read_file(tmp_path / "file", {}, ImportContext())[0].cells


@pytest.mark.parametrize("name", EXHAUSTING)
def test_an_exhausting_file_is_refused(empty, tmp_path, name):
    make, cause = EXHAUSTING[name]
    (tmp_path / "file").write_bytes(make())
    with pytest.raises(CitedeskError, match=cause) as raised:
        empty.import_data("file")
    assert raised.value.code == "too_large"


def test_a_large_parquet_file_with_repeats_and_nested_columns_is_read(tmp_path):
    row = pl.int_range(1_500_000)
    frame = pl.select(
        ticker=(row // 2_500).cast(pl.String).cast(pl.Categorical),
        date=(row % 2_500).cast(pl.Date),
        close=row.hash() % 10_000 / 100,
        source=pl.struct(name=pl.lit("Wire"), tags=pl.lit(["a", "b"])),
    )
    assert len(cells_of(tmp_path, parquet(frame))) == 1_500_000


def test_json_with_optional_fields_is_read(tmp_path):
    records = [{"date": "2024-06-14", f"S{n % 300}": 1} for n in range(1_000)]
    assert len(cells_of(tmp_path, json.dumps(records).encode())) == 1_000


def test_far_off_formatting_with_no_value_does_not_count(tmp_path):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["close", 5])
        sheet.write_blank(200, 16_000, None, book.add_format({"bold": True}))
        sheet.set_row(900_000, 30)
    assert len(cells_of(tmp_path, file.getvalue())) == 1
    padded = ods(
        [ods_row("date", "close"), ods_row("2024-06-14", "5"), ods_row("", rows=10**6, columns=1_024)]
    )
    assert len(cells_of(tmp_path, padded)) == 1
