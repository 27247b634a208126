"""The log records every import, so that the store's tables can be made again without any one of them.

An import has a part for each table that it brought rows to. A part's rows are kept as they were read, in a
file that is named by its content, so importing the same rows twice takes no more room.
"""

import hashlib
import os
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from citedesk.market.schema import IMPORT_LOG

_PREFIX = "rows-"
IMPORT, FETCH, MIGRATION = "import", "fetch", "migration"
_MOST_SYMBOLS_LISTED = 50


class Part(NamedTuple):
    """A part is a row of the log. An import that was undone keeps one with no table, so that its id is not reused."""

    import_id: int
    at: datetime
    command: str
    sources: list[str]
    table: str | None = None
    file: str | None = None
    retracted: str | None = None
    """This file holds the earlier rows that the part's own corrected, and so took away."""
    symbols: list[str] | None = None
    """Its rows have only these symbols. None stands for many."""
    basis_given: bool = False
    added: int = 0
    updated: int = 0
    unchanged: int = 0

    def may_hold(self, symbols: Collection[str]) -> bool:
        """Say whether it is worth reading for any of these symbols."""
        return self.symbols is None or any(symbol in symbols for symbol in self.symbols)


def parts_in(log: pl.DataFrame) -> list[Part]:
    """Return the log's parts, oldest first."""
    return [Part(**row) for row in log.iter_rows(named=True)]


def log_of(parts: list[Part]) -> pl.DataFrame:
    """Return the parts as the store's table."""
    rows: list[dict[str, Any]] = [part._asdict() for part in parts]
    return pl.DataFrame(rows, IMPORT_LOG.columns)


def symbols_in(rows: pl.DataFrame) -> list[str] | None:
    """Return what a part with these rows lists as its symbols."""
    if "symbol" not in rows.columns or len(symbols := rows["symbol"].unique()) > _MOST_SYMBOLS_LISTED:
        return None
    return sorted(symbols.drop_nulls())


def write_rows(store: Path, rows: pl.DataFrame) -> str:
    """Keep a part's rows, and return the file's name. Only the holder of the store's lock may call this."""
    draft = store / f"{_PREFIX}draft"
    rows.write_parquet(draft, compression="lz4")
    with draft.open("rb+") as file:
        name = f"{_PREFIX}{hashlib.file_digest(file, 'sha256').hexdigest()[:32]}.parquet"
        os.fsync(file.fileno())
    draft.replace(store / name)
    return name


def scan_rows(store: Path, name: str) -> pl.LazyFrame:
    """Return a part's rows, to be read when they are collected."""
    return pl.scan_parquet(store / name, glob=False)


def unused_files(store: Path, log: pl.DataFrame) -> list[Path]:
    """Return the files that no part names: those of an import that was undone, or that was never finished."""
    used = {*log["file"], *log["retracted"]}
    return [path for path in store.glob(f"{_PREFIX}*") if path.name not in used]
