"""A table as it came out of a file, before any cell is interpreted."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import match_headings

LINE = "_line"
MAX_BYTES = 8 << 30


@dataclass
class RawTable:
    headings: list[str]
    frame: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The recognised columns under their field names, and `LINE`."""
    title: str = ""
    """Whatever stood above the header."""
    delimiter: str | None = None
    misfits: list[int] = field(default_factory=list)
    """Lines with more or fewer cells than the header."""

    @cached_property
    def places(self) -> dict[str, int]:
        return match_headings(self.headings)

    def heading(self, name: str) -> str:
        return self.headings[self.places[name]].strip()


def too_large() -> CitedeskError:
    return CitedeskError(
        "too_large", f"it holds more than {MAX_BYTES >> 30} GB. Split it into smaller files."
    )


def read_parquet(path: Path) -> RawTable:
    with path.open("rb") as file:
        table = RawTable(list(pl.read_parquet_schema(file)))
        file.seek(0)
        names = {table.headings[place]: name for name, place in table.places.items()}
        frame = pl.read_parquet(file, columns=list(names)).rename(names) if names else pl.DataFrame()
    table.frame = frame.with_row_index(LINE, offset=1).cast({LINE: pl.Int64})
    return table
