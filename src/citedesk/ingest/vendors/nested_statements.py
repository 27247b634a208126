"""This module reads statements that JSON holds in nested form: Tiingo's replies, and yfinance's saved frames."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from citedesk.ingest.headers import DATE_LIKE, FLOWS, field_of
from citedesk.ingest.raw import RawTable
from citedesk.market.statement_items import BALANCES

_DEEPEST = 4
_LONGEST = 100
"""Text that is repeated on many rows is cut to this length."""
_SHARED = {"ticker": ("ticker", "symbol"), "currency": ("financialCurrency", "currency")}
"""An object around the statements can give these. Yahoo's `currency` is the price's, so it comes second."""
_ANNUAL_FRAMES = re.compile(r"income_?stmt|income_statement|financials|balance_?sheet|cash_?flow", re.I)
"""yfinance's frames are annual under these names, and add `quarterly` to them otherwise."""
_MILLISECONDS = re.compile(r"\d{12,13}")

Row = dict[str, Any]


def read(document: Any) -> list[RawTable] | None:
    """Return the document's statements as one table with a row for each item, or None if it holds none."""
    rows = list(_rows(document, {}, ()))
    if not rows:
        return None
    table = RawTable.of_records(rows, "JSON, with nested statements")
    table.from_json = True
    return [table]


def _rows(node: Any, shared: Row, path: tuple[str, ...]) -> Iterator[Row]:
    if isinstance(node, list) and node and isinstance(node[0], dict) and "statementData" in node[0]:
        for period in node:
            yield from _tiingo_rows(period, shared)
    elif not isinstance(node, dict) or len(path) > _DEEPEST:
        return
    elif "statementData" in node:
        yield from _tiingo_rows(node, shared)
    elif cells := _frame_cells(node):
        period = _period(path, {day for day, _, _ in cells})
        for day, item, value in cells:
            yield shared | period | {"period_end": _day(day), "metric": item[:_LONGEST], "value": value}
    else:
        shared = shared | _shared(node.get("info")) | _shared(node)
        for key, part in node.items():
            named = (
                {"ticker": key[:_LONGEST]} if key.isupper() and not path and "ticker" not in shared else {}
            )
            yield from _rows(part, shared | named, (*path, key))


def _shared(node: Any) -> Row:
    if not isinstance(node, dict):
        return {}
    return {
        field: node[key][:_LONGEST]
        for field, keys in _SHARED.items()
        for key in keys[::-1]
        if isinstance(node.get(key), str)
    }


def _tiingo_rows(period: Row, shared: Row) -> Iterator[Row]:
    when = shared | _shared(period) | {key: str(period[key])[:_LONGEST] for key in ("date", "quarter")}
    for items in period["statementData"].values():
        for item in items or ():
            yield when | {"dataCode": item["dataCode"], "value": item["value"]}


def _frame_cells(node: Row) -> list[tuple[str, str, Any]]:
    """Return (date, item, value) for each cell of a statement that is keyed by date or by item first."""
    if not all(isinstance(part, dict) for part in node.values()):
        return []
    if all(map(_is_day, node)):
        cells = [(day, item, value) for day, part in node.items() for item, value in part.items()]
    elif all(_is_day(day) for part in node.values() for day in part):
        cells = [(day, item, value) for item, part in node.items() for day, value in part.items()]
    else:
        return []
    fields = {found[0] for item in {item for _, item, _ in cells} if (found := field_of(item))}
    # A table with fields of its own, such as a close or a filing date, is read as an ordinary one.
    others = fields & {"close", "adj_close", "symbol", "filed", "period", "period_start", "currency", "unit"}
    nested = any(isinstance(value, dict | list) for _, _, value in cells)
    return cells if fields & {*FLOWS, *BALANCES} and not others and not nested else []


def _period(path: tuple[str, ...], days: set[str]) -> Row:
    """Return the `period` of a frame, which one document can hold beside frames of another length."""
    names = " ".join(path)
    if re.search("quarter", names, re.I):
        return {"period": "quarter"}
    if re.search("annual|year|ttm|trailing", names, re.I):
        return {"period": "year"}
    months = {_day(day)[5:7] for day in days}
    if len(days) > 1 and len(months) > 2:
        return {"period": "quarter"}
    if len(months) == 1 and (len(days) > 1 or _ANNUAL_FRAMES.search(names)):
        return {"period": "year"}
    return {}


def _is_day(key: str) -> bool:
    return bool(DATE_LIKE.fullmatch(key) or _MILLISECONDS.fullmatch(key))


def _day(key: str) -> str:
    """Return a key as a written date. pandas saves dates as milliseconds since 1970 unless told otherwise."""
    if _MILLISECONDS.fullmatch(key):
        return f"{datetime.fromtimestamp(int(key) / 1000, UTC):%Y-%m-%d}"
    return key[:_LONGEST]
