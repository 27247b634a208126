"""A broker's list of positions. Unlike an import, it leaves no bad row out: the book would be misstated."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.formats import read_file
from citedesk.ingest.formats.streams import small_file
from citedesk.ingest.headers import match_headings
from citedesk.ingest.options import ImportOptions
from citedesk.ingest.raw import LINE, RawTable
from citedesk.ingest.sheet import Sheet
from citedesk.ingest.vendors.clues import Clues
from citedesk.market.symbols import normalize
from citedesk.records.portfolio import Holdings, Position
from citedesk.text.formatting import whole_currency
from citedesk.text.tables import heading_scale

_LARGEST = 50 << 20
_ROLES = {
    "shares": ("quantity", "shares_diluted", "role", "unit"),
    "value": ("market_value", "balance", "value"),
    "price": ("close",),
    "weight": ("weight",),
    "cost": ("cost_basis",),
    "each": ("average_cost",),
}
"""With the importer's fields that can hold each: it takes "Shares" and "Position" for other things."""
_WORDS = ("symbol", "name", "body", "type", "date", "currency")
_CURRENCY = r"USD|EUR|GBP|CAD|CHF|JPY|AUD|MXN"
_CASH = re.compile(
    rf"\$*(?:total |(?:{_CURRENCY})\W*)?(?:cash|efectivo|liquidez|saldo|money market|pending activity)(?![a-z])"
    rf"|(?:{_CURRENCY})$|\w+\*\*$|[A-Z]{{3}}XX$",
    re.I,
)
_TOTAL = re.compile(r"\b(?:sub)?totale?s?\b|^sum$", re.I)
_MOST_AS_FRACTIONS = 2.5


def read_holdings(path: Path, decimal: str | None = None) -> Holdings:
    if not path.is_file():
        raise CitedeskError("not_found", f"There are no holdings at {path}. Check the path.")
    with small_file(path, _LARGEST, "Export only the positions."):
        return holdings_of(read_file(path, {}, Clues()), path.name, decimal)


def holdings_of(tables: list[RawTable], name: str, decimal: str | None = None) -> Holdings:
    """Several sheets are several accounts."""
    sheets = [
        Sheet(name, table, places, ImportOptions(decimal=decimal))
        for table in tables
        if (places := _places(table))
    ]
    if not sheets:
        raise _bad("it needs a ticker column, and one of shares, weight or market value.")
    parts = [_read(sheet) for sheet in sheets]
    if len(parts) > 1 and any(part.by_weight for part in parts):
        raise _bad("several of its sheets hold positions, and weights cannot be added up. Keep one.")
    positions, cash, other = (
        [p for part in parts for p in part.positions],
        sum(p.cash for p in parts),
        sum(p.other for p in parts),
    )
    if not positions and not cash:
        raise _bad("it lists no position and no cash.")
    notes = [note for part in parts for note in part.notes] + [f"{len(parts)} sheets are added up."] * (
        len(parts) > 1
    )
    notes += [Phrase("The holdings list no cash, so there is taken to be none.")] * (
        not cash and not parts[0].by_weight
    )
    currencies = sorted({currency for part in parts for currency in part.currencies})
    return Holdings(
        positions=positions,
        by_weight=parts[0].by_weight,
        cash=cash,
        other=other,
        currencies=currencies,
        source=name,
        notes=notes,
    )


def _places(table: RawTable) -> dict[str, int]:
    found = match_headings(table.headings)
    if "symbol" not in found and table.headings[:1] == ["Valor"]:  # which is "security" as well as "value"
        found = match_headings(table.headings, {"symbol": "Valor"})
    places = {role: found[f] for role, fields in _ROLES.items() for f in reversed(fields) if f in found}
    if "symbol" not in found or not places.keys() & {"shares", "value", "weight"}:
        return {}
    return places | {field: found[field] for field in _WORDS if field in found}


def _read(sheet: Sheet) -> Holdings:
    rows = _rows(sheet)
    cash = [row for row in rows if _CASH.match(row["label"])]
    stocks = [row for row in rows if not _CASH.match(row["label"]) and not _TOTAL.search(row["label"])]
    stocks = [
        row
        for row in stocks
        if normalize(row["symbol"] or "") or any(row[name] is not None for name in _ROLES)
    ]
    cash = [row for row in cash if not _TOTAL.search(row["label"])] or cash[:1]
    _refuse_a_history(stocks)
    by_weight = any(
        row["shares"] is None and row["value"] is None and row["weight"] is not None for row in stocks
    )
    others = [row for row in stocks if not normalize(row["symbol"] or "") and row["shares"] and row["value"]]
    total = "total" in sheet.heading("cost").lower()
    currencies = {row["currency"] for row in (*cash, *stocks) if row["currency"]}
    currencies |= {code for row in cash for code in re.findall(_CURRENCY, row["label"])}
    return Holdings(
        positions=[_position(row, by_weight, total) for row in stocks if row not in others],
        by_weight=by_weight,
        cash=0 if by_weight else sum(map(_cash, cash)),
        other=sum(row["value"] for row in others),
        currencies=[whole_currency(currency)[0] for currency in currencies],
        notes=[f"{row['label'][:40]} is not a stock: only its value counts." for row in others[:10]],
    )


def _rows(sheet: Sheet) -> list[dict[str, Any]]:
    filled = pl.any_horizontal(pl.col(name).is_not_null() for name in _ROLES if sheet.has(name))
    last = sheet.frame.filter(filled)[LINE]
    if amiss := [
        line for line in sheet.raw.misfits if len(last) and line <= last[-1] + 1
    ]:  # later ones are small print
        raise _bad(f"line {amiss[0]} has a different number of cells from the header. Check its commas.")
    sheet.currency("value", "shares")
    sheet.texts(*_WORDS)
    sheet.set(label=pl.coalesce("symbol", "name", "body", pl.lit("")))
    if sheet.has("weight"):
        sheet.set(signed=pl.col("weight").cast(pl.String).str.contains("%").any())
    sheet.numbers(*_ROLES)
    if flaw := next((flaw for flaw in sheet.flaws if "is not a number" in flaw.cause), None):
        raise _bad(f"on line {flaw.lines[0]}, {flaw.cause}. Correct it, or leave it empty.")
    side = pl.when(pl.col("type").str.contains("(?i)^(?:short|corto)")).then(-1)
    sheet.set(
        value=pl.col("value") * (heading_scale(sheet.heading("value")) or 1),
        weight=pl.col("weight") * _weight_scale(sheet),
    )
    sheet.set(
        **{name: pl.coalesce(pl.col(name).abs() * side, name) for name in ("shares", "value", "weight")}
    )
    return sheet.frame.to_dicts()


def _refuse_a_history(rows: list[dict[str, Any]]) -> None:
    sales = any(re.match("sell|sold|venta", row["type"] or "", re.I) for row in rows)
    if sales or len({(row["symbol"], row["date"]) for row in rows}) > len({row["symbol"] for row in rows}):
        raise _bad(
            "it has sales, or a stock on several dates, as a history would. Export the positions now held."
        )


def _cash(row: dict[str, Any]) -> float:
    if row["value"] is None and row["shares"] is None and row["cost"] is None:
        raise _bad(
            f"on line {row[LINE]}, the cash has no amount. Put it under the shares or the market value."
        )
    by_count = row["shares"] and row["shares"] * (row["price"] or 1)
    return float(next(amount for amount in (row["value"], by_count, row["cost"]) if amount is not None))


def _weight_scale(sheet: Sheet) -> float:
    if "weight" not in sheet.places or sheet.frame["signed"].any():
        return 1.0
    said = re.search(r"%|percent|pct", sheet.heading("weight"), re.I)
    return 0.01 if said or sheet.frame["weight"].abs().sum() > _MOST_AS_FRACTIONS else 1.0


def _position(row: dict[str, Any], by_weight: bool, cost_is_total: bool) -> Position:
    ticker, shares, place = normalize(row["symbol"] or ""), row["shares"], f"on line {row[LINE]}"
    if ticker is None:
        raise _bad(f"{place}, {row['label'][:40]!r} is not a ticker. Give it one, or count it as CASH.")
    if row["weight"] is None if by_weight else shares is None and row["value"] is None:
        raise _bad(f"{place}, {ticker} has no {'weight' if by_weight else 'shares'}. Fill it in.")
    if by_weight and abs(row["weight"]) > _MOST_AS_FRACTIONS:
        raise _bad(
            f"{place}, {ticker} would be {row['weight']:.0%} of the book. Write every weight the same way."
        )
    each = row["each"] and shares and row["each"] * shares
    return Position(
        ticker=ticker,
        shares=shares,
        weight=row["weight"] if by_weight else None,
        value=row["value"],
        cost=each or row["cost"],
        cost_is_total=cost_is_total or bool(each),
    )


def _bad(message: str) -> CitedeskError:
    return CitedeskError("bad_holdings", message)
