"""This module reads back the rows of the imports that stand, to make a table from them again."""

from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.dating import Dater
from citedesk.ingest.upsert import TURN
from citedesk.market.import_log import Part, scan_rows
from citedesk.market.schema import AS_IMPORTED, PRICES, Table

_DOWNLOADS_IN_A_PART = 1 << 32


class LoggedRows:
    """This gives each table's rows from the log, with each import's `TURN`."""

    def __init__(self, folder: Path, parts: Sequence[Part]) -> None:
        self._folder, self._parts = folder, parts

    def rows(self, table: Table) -> pl.DataFrame:
        """Return every row that was imported into a table."""
        return self._read(table, [(turn, part.file) for turn, part in self._parts_of(table)])

    def retracted(self, table: Table) -> pl.DataFrame:
        """Return every row that an import corrected."""
        return self._read(table, [(turn, part.retracted) for turn, part in self._parts_of(table)])

    def bars(self, companies: Collection[str] | None, dater: Dater) -> pl.DataFrame | None:
        """Return these companies' imported bars, or with None everyone's, as `build_prices` takes them."""
        symbols = {tenure.symbol for key in companies or () for tenure in dater.identity.company(key).tenures}
        # The same file imported again only moves to a later turn.
        latest = {(part.file, part.basis_given): (turn, part) for turn, part in self._parts_of(PRICES)}
        scans = [
            numbered(scan_rows(self._folder, part.file), turn, basis_given=part.basis_given)
            for turn, part in latest.values()
            if part.file and (companies is None or part.may_hold(symbols))
        ]
        if not scans:
            return None
        if companies is None:
            return dater.date_rows(PRICES, _collect(pl.concat(scans)))
        bars = dater.date_rows(
            PRICES, _collect(pl.concat(scans).filter(pl.col("symbol").is_in(list(symbols))))
        )
        return bars.filter(pl.col("company").is_in(list(companies)))

    @property
    def next_turn(self) -> int:
        """Return the turn of an import that comes after all of these."""
        return len(self._parts)

    def _parts_of(self, table: Table) -> list[tuple[int, Part]]:
        return [(turn, part) for turn, part in enumerate(self._parts) if part.table == table.name]

    def _read(self, table: Table, files: Sequence[tuple[int, str | None]]) -> pl.DataFrame:
        scans = [in_turn(scan_rows(self._folder, file), turn) for turn, file in files if file]
        return _collect(pl.concat(scans or [in_turn(AS_IMPORTED[table.name].empty().lazy(), 0)]))


def in_turn(rows: pl.LazyFrame, turn: int) -> pl.LazyFrame:
    """Mark rows with the turn of their import."""
    return rows.with_columns(pl.lit(turn, pl.Int32).alias(TURN))


def numbered(bars: pl.LazyFrame, turn: int, *, basis_given: bool) -> pl.LazyFrame:
    """Number one import's downloads so that they come after those of every earlier import."""
    return bars.with_columns(
        download=pl.col("download") + turn * _DOWNLOADS_IN_A_PART, basis_given=basis_given
    )


def _collect(rows: pl.LazyFrame) -> pl.DataFrame:
    try:
        return rows.collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        fix = "Restore the store folder from a backup, or move it away and import again."
        raise CitedeskError(
            "store_damaged", f"The rows of an earlier import are unreadable ({error}). {fix}"
        ) from error
