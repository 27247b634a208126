"""This module brings a store of format 1 up to format 2.

Format 1 kept only the merged tables. They become the first entry in the log of imports, and its prices are
joined again from the files that they came from.
"""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from citedesk.market.history.build import build_prices
from citedesk.market.identity import Identity
from citedesk.market.import_log import MIGRATION, Part, log_of, symbols_in, write_rows
from citedesk.market.schema import (
    ACTIONS,
    AS_IMPORTED,
    COMPANIES,
    FIGURES,
    IMPORT_LOG,
    LOGGED,
    PRICES,
    STATEMENTS,
    SYMBOLS,
    Table,
)

_DOWNLOAD = ("series", "adjusted_through", "source", "basis")
"""In format 1, these columns tell the bars of one file from another's."""


def migrated_tables(folder: Path, files: Mapping[str, str]) -> dict[str, pl.DataFrame]:
    """Return the tables that format 2 adds or changes. The others stay as they are."""

    def old(table: Table) -> pl.DataFrame:
        if table.name not in files:
            return table.empty()
        rows = pl.read_parquet(folder / files[table.name], glob=False)
        if table is ACTIONS:
            price_files = old(PRICES)["source"].unique().to_list()
            return ACTIONS.conform(rows.with_columns(beside_prices=pl.col("source").is_in(price_files)))
        return rows

    parts = []
    # These have gained columns.
    tables = {table.name: table.conform(old(table)) for table in (ACTIONS, COMPANIES, STATEMENTS, FIGURES)}
    for table in (table for table in LOGGED if table.name in files):
        stored = old(table)
        rows = AS_IMPORTED[table.name].conform(stored)
        if table is PRICES:
            rows = rows.with_columns(stored.select(download=_download_number()))
            identity = Identity(COMPANIES.conform(old(COMPANIES)), SYMBOLS.conform(old(SYMBOLS)))
            bars = rows.with_columns(basis_given=False)
            tables[PRICES.name], tables[ACTIONS.name] = build_prices(bars, tables[ACTIONS.name], identity)
        part = Part(
            1, datetime.now(UTC), MIGRATION, ["what an earlier citedesk stored"], table.name, added=len(rows)
        )
        parts.append(part._replace(file=write_rows(folder, rows), symbols=symbols_in(rows)))
    return tables | {IMPORT_LOG.name: log_of(parts)}


def _download_number() -> pl.Expr:
    key = pl.struct(pl.col(name).to_physical() for name in _DOWNLOAD)
    return key.rank("dense").cast(pl.Int64)
