"""This module reads a broker's list of positions.

Unlike an import, it never leaves a bad row out, because that would misstate the portfolio.
"""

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
from citedesk.ingest.table_parser import TableParser
from citedesk.ingest.vendors.context import ImportContext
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
"""Each amount can be in any of these fields, since the importer takes "Shares" and "Position" for other
things.
"""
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
    """Return the positions and the cash in a holdings file."""
    if not path.is_file():
        raise CitedeskError("not_found", f"There are no holdings at {path}. Check the path.")
    with small_file(path, _LARGEST, "Export only the positions."):
        return holdings_of(read_file(path, {}, ImportContext()), path.name, decimal)


def holdings_of(tables: list[RawTable], name: str, decimal: str | None = None) -> Holdings:
    """Return the holdings in the tables. Several tables are taken as several accounts, and are added up."""
    parsers = [
        TableParser(name, table, places, ImportOptions(decimal=decimal))
        for table in tables
        if (places := _places(table))
    ]
    if not parsers:
        raise _bad("it needs a ticker column, and one of shares, weight or market value.")
    parts = [_read(parser) for parser in parsers]
    if len(parts) > 1 and any(part.by_weight for part in parts):
        raise _bad("several of its sheets hold positions, and weights cannot be added up. Keep one.")
    positions = [position for part in parts for position in part.positions]
    cash, other = sum(part.cash for part in parts), sum(part.other for part in parts)
    if not positions and not cash:
        raise _bad("it lists no position and no cash.")
    notes = [note for part in parts for note in part.notes]
    if len(parts) > 1:
        notes.append(f"{len(parts)} sheets are added up.")
    if not cash and not parts[0].by_weight:
        notes.append(Phrase("The holdings list no cash, so there is taken to be none."))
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


def _read(parser: TableParser) -> Holdings:
    rows = _rows(parser)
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
    total = "total" in parser.heading("cost").lower()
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


def _rows(parser: TableParser) -> list[dict[str, Any]]:
    filled = pl.any_horizontal(pl.col(name).is_not_null() for name in _ROLES if parser.has(name))
    last = parser.frame.filter(filled)[LINE]
    # Malformed lines below the last position are small print.
    if amiss := [line for line in parser.raw.malformed_lines if len(last) and line <= last[-1] + 1]:
        raise _bad(f"line {amiss[0]} has a different number of cells from the header. Check its commas.")
    parser.currency("value", "shares")
    parser.texts(*_WORDS)
    parser.set(label=pl.coalesce("symbol", "name", "body", pl.lit("")))
    if parser.has("weight"):
        parser.set(signed=pl.col("weight").cast(pl.String).str.contains("%").any())
    parser.numbers(*_ROLES)
    if parser.unreadable_numbers:
        flaw = parser.unreadable_numbers[0]
        raise _bad(f"on line {flaw.lines[0]}, {flaw.cause}. Correct it, or leave it empty.")
    side = pl.when(pl.col("type").str.contains("(?i)^(?:short|corto)")).then(-1)
    parser.set(
        value=pl.col("value") * (heading_scale(parser.heading("value")) or 1),
        weight=pl.col("weight") * _weight_scale(parser),
    )
    parser.set(
        **{name: pl.coalesce(pl.col(name).abs() * side, name) for name in ("shares", "value", "weight")}
    )
    return parser.frame.to_dicts()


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


def _weight_scale(parser: TableParser) -> float:
    if "weight" not in parser.places or parser.frame["signed"].any():
        return 1.0
    said = re.search(r"%|percent|pct", parser.heading("weight"), re.I)
    return 0.01 if said or parser.frame["weight"].abs().sum() > _MOST_AS_FRACTIONS else 1.0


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
