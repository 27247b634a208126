"""A broker's list of positions. Unlike an import, it leaves no bad row out: the book would be misstated."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.formats import read_file
from citedesk.ingest.headers import match_headings
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import LINE, RawTable
from citedesk.ingest.sheet import Sheet
from citedesk.ingest.vendors.clues import Clues
from citedesk.market.symbols import normalize
from citedesk.records.portfolio import Holdings, Position

_LARGEST = 50 << 20
_ROLES = {
    "shares": ("quantity", "shares_diluted", "role", "unit"),
    "value": ("market_value", "value"),
    "weight": ("weight",),
    "cost": ("cost_basis",),
    "each": ("average_cost",),
}
"""With the importer's fields that can hold each: it takes "Shares" and "Position" for other things."""
_CURRENCY = r"USD|EUR|GBP|CAD|CHF|JPY|AUD|MXN"
_CASH = re.compile(
    rf"\$?(?:(?:{_CURRENCY})\W*)?(?:cash|efectivo|liquidez|money market|pending activity)\b|(?:{_CURRENCY})$|\w+\*\*$",
    re.I,
)
_TOTAL = re.compile(r"(?:account |grand |sub)?totale?s?\b|sum$", re.I)
_MOST_AS_FRACTIONS = 2.5


def read_holdings(path: Path, decimal: str | None = None) -> Holdings:
    if not path.is_file():
        raise CitedeskError("not_found", f"There are no holdings at {path}. Check the path.")
    try:
        if path.stat().st_size > _LARGEST:
            raise CitedeskError("too_large", f"it is over {_LARGEST >> 20} MB. Export only the positions.")
        return holdings_of(read_file(path, {}, Clues()), path.name, decimal)
    except CitedeskError as error:
        raise CitedeskError(error.code, f"{path}: {error.message}") from error


def holdings_of(tables: list[RawTable], name: str, decimal: str | None = None) -> Holdings:
    for table in tables:
        found = match_headings(table.headings)
        places = {role: found[f] for role, fields in _ROLES.items() for f in reversed(fields) if f in found}
        if "symbol" in found and places.keys() & {"shares", "value", "weight"}:
            places |= {field: found[field] for field in ("symbol", "name", "body") if field in found}
            return _read(Sheet(name, table, places, ImportOptions(decimal=decimal)))
    raise _bad("it needs a ticker column, and one of shares, weight or market value.")


def _read(sheet: Sheet) -> Holdings:
    last = sheet.frame.filter(
        pl.any_horizontal(pl.col(name).is_not_null() for name in _ROLES if sheet.has(name))
    )[LINE]
    if amiss := [
        line for line in sheet.raw.misfits if len(last) and line <= last[-1] + 1
    ]:  # later ones are small print
        raise _bad(f"line {amiss[0]} has a different number of cells from the header. Check its commas.")
    sheet.texts("symbol", "name", "body")
    sheet.set(label=pl.coalesce("symbol", "name", "body", pl.lit("")))
    sheet.refuse(pl.col("label").str.contains(f"(?i)^(?:{_TOTAL.pattern})"), "a total")
    signed = sheet.has("weight") and sheet.frame["weight"].cast(pl.String).str.contains("%").any()
    sheet.numbers(*_ROLES)
    if flaw := next((flaw for flaw in sheet.flaws if "is not a number" in flaw.cause), None):
        raise _bad(f"on line {flaw.lines[0]}, {flaw.cause}. Correct it, or leave it empty.")

    positions, cash, currencies = [], 0.0, set[str]()
    rows = sheet.frame.to_dicts()
    stocks = [row for row in rows if not _CASH.match(row["label"])]
    by_weight = any(
        row["shares"] is None and row["value"] is None and row["weight"] is not None for row in stocks
    )
    scale = 1.0 if signed or not by_weight else _weight_scale(sheet)
    for row in rows:
        if _CASH.match(row["label"]):
            cash += next((row[name] for name in ("value", "shares", "cost") if row[name] is not None), 0)
            currencies |= set(re.findall(_CURRENCY, row["label"]))
        elif any(row[name] is not None for name in _ROLES) or normalize(row["symbol"] or ""):
            positions.append(_position(row, by_weight, scale, "total" in sheet.heading("cost").lower()))
    if not positions and not cash:
        raise _bad("it lists no position and no cash.")
    notes = (
        []
        if by_weight or len(stocks) < len(rows)
        else ["The holdings list no cash, so there is taken to be none."]
    )
    return Holdings(
        positions=positions,
        by_weight=by_weight,
        cash=cash,
        cash_currencies=sorted(currencies),
        source=sheet.name,
        notes=notes,
    )


def _weight_scale(sheet: Sheet) -> float:
    said = re.search(r"%|percent|pct", sheet.heading("weight"), re.I)
    return 0.01 if said or sheet.frame["weight"].abs().sum() > _MOST_AS_FRACTIONS else 1.0


def _position(row: dict[str, Any], by_weight: bool, scale: float, total: bool) -> Position:
    ticker, shares = normalize(row["symbol"] or ""), row["shares"]
    if ticker is None:
        raise _bad(
            f"on line {row[LINE]}, {row['label'][:40]!r} is not a ticker. Give it one, or count it as CASH."
        )
    if row["weight"] is None if by_weight else shares is None and row["value"] is None:
        raise _bad(f"on line {row[LINE]}, {ticker} has no {'weight' if by_weight else 'shares'}. Fill it in.")
    cost = row["each"] * shares if row["each"] and shares else row["cost"]
    return Position(
        ticker=ticker,
        shares=shares,
        weight=row["weight"] * scale if by_weight else None,
        value=row["value"],
        cost=cost,
        cost_is_total=total or bool(row["each"]),
    )


def _bad(message: str) -> CitedeskError:
    return CitedeskError("bad_holdings", message)
