"""What it costs to refuse files that stand for huge tables, and to read ordinary big ones."""

import polars as pl

from benchmarks.measure import Row, python
from tests.support.exhausting_files import EXHAUSTING

_REFUSE = """
import sys
from citedesk import CitedeskError, Workspace
try:
    Workspace(sys.argv[1]).import_data(sys.argv[2])
except CitedeskError as error:
    sys.exit(0 if error.code == "too_large" else error.message)
sys.exit("The file was imported.")
"""
_READ = """
import sys
from pathlib import Path
from citedesk.ingest.formats import read_file
from citedesk.ingest.vendors.context import ImportContext
assert len(read_file(Path(sys.argv[1]), {}, ImportContext())[0].cells) == int(sys.argv[2])
"""


def run(folder):
    path = folder / "file"
    for name, (make, _) in EXHAUSTING.items():
        path.write_bytes(make())
        cost = python("-c", _REFUSE, folder / "home", path, repeats=1)
        yield Row(f"Refuse: {name}", cost.seconds, "s", most=2)
        yield Row("its memory", cost.megabytes, "MB", most=1_000)

    row = pl.int_range(10_000_000)
    price = 10 + row.hash() % 10_000 / 100
    pl.select(
        ticker=pl.format("S{}", row // 2_500),
        date=(row % 2_500 + 15_000).cast(pl.Date),
        **dict.fromkeys(("open", "high", "low", "close", "volume"), price),
    ).write_parquet(path)
    yield from _read("10 million bars in Parquet", path, 10_000_000)

    row = pl.int_range(1_000_000)
    stories = pl.select(
        published_at=(row * 60_000_000).cast(pl.Datetime),
        ticker=pl.format("S{}", row % 500),
        headline=pl.format("Acme’s order number {} is its largest", row),
        body=pl.lit("The company said that its board will say more at the next meeting. " * 4),
    )
    stories.write_parquet(path)
    yield from _read("1 million stories with one body, in Parquet", path, 1_000_000)
    stories.write_csv(path)
    yield from _read("the same in CSV", path, 1_000_000)


def _read(name, path, rows):
    cost = python("-c", _READ, path, rows, repeats=1)
    yield Row(f"Read {name}", cost.seconds, "s")
    yield Row("its memory", cost.megabytes, "MB")
