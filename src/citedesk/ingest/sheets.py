"""This module reads what a terminal's sheets put above the header: the securities, the currency and the period."""

import re
from typing import NamedTuple

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import field_of, match_headings
from citedesk.ingest.layouts import heading_key
from citedesk.ingest.raw import LINE, RawTable
from citedesk.market.symbols import VENUES

_SECURITY = re.compile(r"[A-Z\d/.&*-]{1,12} +(?:[A-Z][A-Z\d] +(?i:equity)|Index|INDEX|(?i:curncy))")
_SHORT_FORM = re.compile(r"[A-Z\d/.&-]{1,12} ([A-Z]{2})")
_LONGER_THAN_A_DAY = re.compile(r"[WMQSY]|(?:week|month|quarter|year)ly", re.I)
_BAR = ("open", "high", "low", "close", "adj_close", "volume")


class Blocks(NamedTuple):
    """These are the bars of several securities that stood side by side, in long form."""

    rows: pl.DataFrame
    securities: int


def is_security(text: str) -> bool:
    """Return whether the text names a security as Bloomberg does: `BP/ LN Equity`, `SPX Index` or `IBM US`."""
    short = _SHORT_FORM.fullmatch(text.strip())
    return bool(_SECURITY.fullmatch(text.strip()) or (short and short[1] in VENUES))


def read_title(table: RawTable) -> None:
    """Take the ticker and the currency from rows such as `Security, IBM US Equity` above the header."""
    rows = [[cell.strip() for cell in row if cell.strip()] for row in table.above]
    pairs = [row if len(row) > 1 else row[0].split(":", 1) for row in rows if row]
    stated = {heading_key(pair[0]).rstrip(":"): pair[1].strip() for pair in pairs if len(pair) == 2}
    named = {cell for row in rows for cell in row if _SECURITY.fullmatch(cell)}
    labelled = [stated[label] for label in ("security", "ticker", "symbol") if label in stated]
    if len(named) == 1:
        table.implied.setdefault("title_ticker", named.pop())
    elif labelled and (is_security(labelled[0]) or re.fullmatch(r"[A-Z\d^.:=-]{1,20}", labelled[0])):
        table.implied.setdefault("title_ticker", labelled[0])
    if re.fullmatch("[A-Z]{3}|GBp|ZAc", currency := stated.get("currency", "")) and currency != "LCL":
        table.implied.setdefault("currency", "GBp" if currency == "GBX" else currency)
    period = stated.get("period", "")
    if _LONGER_THAN_A_DAY.fullmatch(period) and "close" in match_headings(table.headings):
        raise CitedeskError("not_daily", f"its title gives the period as {period!r}. Export daily bars.")


def security_blocks(table: RawTable) -> Blocks | None:
    """Return the bars of a sheet that has a row of securities over a row of fields, if it is one.

    A security's name stands over the first of its columns or over each. It has its own column of dates, or
    shares the nearest one to its left.
    """
    cells, fields = table.cells, table.headings
    names = next((row for row in table.above[::-1] if any(map(is_security, row))), None)
    if names is None and any(map(is_security, table.headings)):
        names, fields, cells = table.headings, table.row(0), table.cells.slice(1)
    if names is None:
        return None
    kinds = [(field_of(heading) or ("",))[0] for heading in fields]
    if len(set(filter(is_security, names))) < 2 and kinds.count("close") < 2 and fields is table.headings:
        return None
    if "close" not in kinds:
        return None
    columns: dict[str, dict[str, pl.Series]] = {}
    dates, security = 0, ""
    for place, kind in enumerate(kinds):
        name = names[place].strip() if place < len(names) else ""
        if kind in ("date", "published_at") or not fields[place].strip():
            dates, security = place, name if is_security(name) else ""
        elif name:
            security = name
        if security and kind in _BAR:
            held = columns.setdefault(security, {"date": cells[str(dates)].cast(pl.String)})
            if kind in held:
                cause = f"{security} stands over two {fields[place].strip()!r} columns"
                raise CitedeskError("bad_file", f"{cause}. Put each security's name over its own columns.")
            held[kind] = cells[str(place)]
    parts = [cells.select(LINE, ticker=pl.lit(name), **held) for name, held in columns.items()]
    rows = pl.concat(parts, how="diagonal_relaxed").filter(pl.col("date").str.contains(r"\d"))
    return Blocks(rows, len(parts))
