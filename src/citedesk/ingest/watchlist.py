"""This module reads a watchlist: any table with a ticker column, or symbols between spaces, commas or lines."""

import re
from pathlib import Path

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.formats import read_file
from citedesk.ingest.formats.streams import read_whole, small_file
from citedesk.ingest.headers import match_headings
from citedesk.ingest.vendors.context import ImportContext
from citedesk.market.symbols import normalize
from citedesk.text.decoding import decode

_LARGEST = 20 << 20


def read_watchlist(path: Path) -> list[str]:
    """Return the file's tickers in their stored spelling, in order and without repeats."""
    if not path.is_file():
        raise CitedeskError("not_found", f"There is no watchlist at {path}. Check the path.")
    with small_file(path, _LARGEST, "Keep only its tickers."):
        names = _names(path)
    if bad := [name for name in names if not normalize(name)]:
        raise CitedeskError("bad_file", f"{path}: {bad[0][:40]!r} is not a symbol. Head a column `ticker`.")
    if not names:
        raise CitedeskError("bad_file", f"{path} names no ticker. Write one on each line.")
    return list(dict.fromkeys(filter(None, map(normalize, names))))


def _names(path: Path) -> list[str]:
    tables = read_file(path, {}, ImportContext())
    if tables and tables[0].delimiter and (text := _without_comments(path)).lstrip().startswith('["'):
        return re.findall(r'"([^"]+)"', text)  # a JSON list, which has no table's shape
    for table in tables:
        column = match_headings(table.headings).get("symbol")
        if column is not None:
            cells = table.cells[str(column)].cast(pl.String).drop_nulls().str.strip_chars()
            return [cell for cell in cells if cell and not cell.startswith("#")]
    if tables and tables[0].delimiter is None:  # a sheet with no header
        return [
            name for name in (*tables[0].headings[:1], *tables[0].cells.to_series().cast(pl.String)) if name
        ]
    return re.findall(r"""[^\s,;"']+""", _without_comments(path))


def _without_comments(path: Path) -> str:
    return re.sub(r"#[^\n,]*$|^#.*", "", decode(read_whole(path)), flags=re.M)
