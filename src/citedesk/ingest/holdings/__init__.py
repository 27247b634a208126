"""This package reads a broker's list of positions: it finds the tables, and classifies each table and each row.

Unlike an import, it never leaves a bad row out, because that would misstate the portfolio.
"""

from collections.abc import Mapping
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.ingest.formats.streams import small_file
from citedesk.ingest.holdings.book import holdings_in
from citedesk.ingest.holdings.options import ReadingOptions
from citedesk.ingest.holdings.sheets import LARGEST_FILE, read_sheets, sheet_of_shares
from citedesk.records.portfolio import Holdings


def read_holdings(
    path: Path,
    decimal: str | None = None,
    columns: Mapping[str, str] | None = None,
    tickers: Mapping[str, str] | None = None,
) -> Holdings:
    """Return the positions and the cash in a holdings file, in the currencies that it gives them in.

    `columns` holds the pairs of `--map`, and `tickers` the workspace's tickers for brokers' symbols.
    """
    if not path.is_file():
        raise CitedeskError("not_found", f"There are no holdings at {path}. Check the path.")
    options = ReadingOptions.of(decimal, columns or {}, tickers or {})
    with small_file(path, LARGEST_FILE, "Export only the positions."):
        return holdings_in(read_sheets(path, options), path.name, options)


def holdings_of_shares(shares: Mapping[str, float]) -> Holdings:
    """Return the holdings that are given as shares by ticker, with `CASH` for the cash."""
    return holdings_in([sheet_of_shares(shares)], "your holdings", ReadingOptions(decimal="."))
