"""This module reads a watchlist: any table with a ticker column, or symbols between spaces, commas or lines."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.formats import read_file
from citedesk.ingest.formats.streams import read_whole, small_file
from citedesk.ingest.headers import match_headings
from citedesk.ingest.holdings.vocabulary import CASH_WORD, PENDING, TOTAL_WORD
from citedesk.ingest.raw import RawTable
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.watchlist_text import is_derivative, names_in, symbols_of
from citedesk.market.symbols import normalize, suffix_of, with_suffix
from citedesk.text.decoding import decode

_LARGEST = 20 << 20


def read_watchlist(path: Path) -> list[str]:
    """Return the file's tickers in their stored spelling, in order and without repeats."""
    if not path.is_file():
        raise CitedeskError("not_found", f"There is no watchlist at {path}. Check the path.")
    with small_file(path, _LARGEST, "Keep only its tickers."):
        names = _names(path)
    if not names:
        raise CitedeskError("bad_file", f"{path} names no ticker. Write one on each line.")
    try:
        return symbols_of(names)
    except CitedeskError as error:
        raise CitedeskError("bad_file", f"{path}: {error} Head a column `ticker`, or remove it.") from None


def _names(path: Path) -> list[str]:
    tables = read_file(path, {}, ImportContext())
    if tables and tables[0].delimiter and re.match(r'\s*\[\s*"', text := decode(read_whole(path))):
        return re.findall(r'"([^"]+)"', text)  # a JSON list, which has no table's shape
    for table in tables:
        if "symbol" in match_headings(table.headings):
            return list(_column_of(table))
    if tables and tables[0].delimiter is None:  # a sheet with no header
        return [
            name for name in (*tables[0].headings[:1], *tables[0].cells.to_series().cast(pl.String)) if name
        ]
    return names_in(decode(read_whole(path)))


def _column_of(table: RawTable) -> Iterator[str]:
    """Yield the ticker column's symbols, each with the suffix of its market if another column names that."""
    places = match_headings(table.headings)
    cells = table.cells[str(places["symbol"])].cast(pl.String)
    markets = (
        table.cells[str(places["exchange"])].cast(pl.String) if "exchange" in places else [""] * len(cells)
    )
    for cell, market in zip(cells, markets, strict=True):
        name = (cell or "").partition("#")[0].strip()
        if _is_no_security(name) or name == table.headings[places["symbol"]].strip():
            continue
        if table.from_json:  # a list within a record has become one cell
            yield from name.split(",")
        elif (symbol := normalize(name)) and (suffix := suffix_of(market or "")):
            yield with_suffix(symbol, suffix)
        else:
            yield name


def _is_no_security(cell: str) -> bool:
    """Say whether a broker's row is for cash, a total or a derivative. `CASH` alone is a bank's symbol."""
    is_cash = (
        cell.startswith("$$") or re.fullmatch(r"\w+\*\*", cell) or (" " in cell and CASH_WORD.search(cell))
    )
    is_label = PENDING.fullmatch(cell) or (TOTAL_WORD.search(cell) and "." not in cell)
    return bool(is_cash or is_label or is_derivative(cell) or not cell.strip("-–—.") or cell.upper() == "N/A")
