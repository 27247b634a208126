"""This module lays out a tool's arguments or its result as fields and tables, whatever their shape."""

import json
import re
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

from citedesk.catalog import CATALOG
from citedesk.i18n import Phrase
from citedesk.text.formatting import format_day, one_line

_MOST_ROWS, _MOST_COLUMNS, _DEEPEST = 30, 12, 4
_LONGEST_GIST, _LONGEST_CELL, _LONGEST_TEXT = 60, 160, 2_000
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.]*(?:Z|\+00:00)")
_FACT_KEYS = {"label", "value", "unit", "period", "source"}
_TOOL_NAMES = {
    "search_companies": Phrase("Company search"),
    "price_summary": Phrase("Price summary"),
    "price_history": Phrase("Price history"),
    "indicators": Phrase("Indicators"),
    "news": Phrase("News"),
    "events": Phrase("Events"),
    "market_news": Phrase("Market news"),
    "insider_trades": Phrase("Insiders' trades"),
    "macro": Phrase("Economic series"),
    "weekly_tone": Phrase("The week's tone"),
    "posts": Phrase("Posts"),
    "statements": Phrase("Statements"),
    "scores": Phrase("Scores"),
    "check_claims": Phrase("Check of claims"),
    "financials": Phrase("Financials"),
    "compare": Phrase("Comparison"),
    "calculate": Phrase("Calculation"),
    "search": Phrase("Search of documents"),
    "passage": Phrase("Passage"),
    "digest": Phrase("Digest"),
    "screen": Phrase("Screen of stocks"),
}
_FACT_NAMES: dict[str, str] = {entry.name: entry.name for entry in CATALOG.values()}
"""A result holds a fact's name in English, and this finds the phrase that can be translated."""


@dataclass(frozen=True)
class Value:
    """This is one text or number. An `amount` is written with its `unit` in the reader's language."""

    shape: ClassVar[str] = "value"
    text: str = ""
    is_number: bool = False
    amount: float | None = None
    unit: str = ""


@dataclass(frozen=True)
class Fields:
    """These are named parts, one under another."""

    shape: ClassVar[str] = "fields"
    parts: list[tuple[str, "Layout"]]
    left_out: int = 0


@dataclass(frozen=True)
class Rows:
    """This is a table of like items."""

    shape: ClassVar[str] = "rows"
    headings: list[str]
    rows: list[list["Layout"]]
    left_out: int = 0


Layout = Value | Fields | Rows


def laid_out(data: Any, depth: int = 0) -> Layout:
    """Return JSON data as a reader is shown it. Empty parts are dropped, and long ones are cut short."""
    if not isinstance(data, dict | list):
        return _value(data)
    if depth >= _DEEPEST:
        return _value(json.dumps(data, ensure_ascii=False))
    items = list(data.values()) if isinstance(data, dict) else data
    are_objects = bool(items) and all(isinstance(item, dict) for item in items)
    if are_objects and all(_is_amount(item) and item.keys() >= _FACT_KEYS for item in items):
        return _facts(items)
    if isinstance(data, dict):
        return _amount(data) if _is_amount(data) and len(data) == 2 else _fields(data, depth)
    if are_objects:
        return _table(items, depth)
    if any(isinstance(item, dict | list) for item in items):
        return _fields({str(place): item for place, item in enumerate(items, 1)}, depth)
    return _value(", ".join(map(str, items)))


def tool_name(tool: str) -> str:
    """Return a tool's name for a reader. A built-in tool's is a phrase."""
    return _TOOL_NAMES.get(tool) or _in_words(tool)


def gist_of(arguments: Any) -> str:
    """Return the words among a call's arguments, such as its tickers and its query, on one short line."""
    values = arguments.values() if isinstance(arguments, dict) else ()
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return one_line(" · ".join(item for item in items if isinstance(item, str)), _LONGEST_GIST)


def period_in_words(period: str, lang: str) -> str:
    """Return an ISO date, or an interval `start/end`, in the reader's language. Any other period stays as it is."""
    try:
        return " – ".join(format_day(date.fromisoformat(day), lang) for day in period.split("/"))
    except ValueError:
        return period


def fact_label(label: str) -> str:
    """Return a fact's label, as a phrase if the catalog has it."""
    return _FACT_NAMES.get(label, label)


def _in_words(key: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", key).strip()
    return words[:1].upper() + words[1:]


def _fields(data: dict[str, Any], depth: int) -> Fields:
    filled = [(key, value) for key, value in data.items() if not _is_empty(value)]
    parts = [(_in_words(key), laid_out(value, depth + 1)) for key, value in filled[:_MOST_ROWS]]
    return Fields(parts, len(filled) - len(parts))


def _table(items: list[dict[str, Any]], depth: int) -> Layout:
    shown = items[:_MOST_ROWS]
    keys = list(dict.fromkeys(key for item in shown for key, value in item.items() if not _is_empty(value)))
    fits_cells = all(_fits_a_cell(value) for item in shown for value in item.values())
    if not fits_cells or len(keys) > _MOST_COLUMNS:
        return _fields({str(place): item for place, item in enumerate(items, 1)}, depth - 1)
    rows = [[laid_out(item.get(key), depth + 1) for key in keys] for item in shown]
    return Rows([_in_words(key) for key in keys], rows, len(items) - len(shown))


def _fits_a_cell(value: object) -> bool:
    return _is_empty(value) or (not isinstance(value, dict) and len(str(value)) <= _LONGEST_CELL)


def _facts(facts: list[dict[str, Any]]) -> Rows:
    """Any fact may be an answer's source, so none is left out."""
    rows: list[list[Layout]] = [
        [
            Value(fact_label(str(fact["label"]))),
            _amount(fact),
            _value(str(fact["period"]).replace("/", " – ")),
            _value(fact["source"]),
        ]
        for fact in facts
    ]
    return Rows([Phrase("Figure"), Phrase("Value"), Phrase("Period"), Phrase("Source")], rows)


def _is_amount(fields: dict[str, Any]) -> bool:
    value = fields.get("value")
    return isinstance(value, int | float) and abs(value) < 1e30 and isinstance(fields.get("unit"), str)


def _amount(fields: dict[str, Any]) -> Value:
    return Value(is_number=True, amount=fields["value"], unit=fields["unit"])


def _value(value: object) -> Value:
    if _is_empty(value):
        return Value("–")
    if isinstance(value, bool):
        return Value(Phrase("Yes") if value else Phrase("No"))
    if isinstance(value, int):  # it may be a year or an id, so it is left as it is
        return Value(str(value), is_number=True)
    if isinstance(value, float):
        digits = f"{value:,.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.3g}"
        return Value(digits, is_number=True)
    if moment := _MOMENT.fullmatch(str(value)):
        return Value(f"{moment[1]} {moment[2]} UTC")
    return Value(one_line(str(value), _LONGEST_TEXT))


def _is_empty(value: object) -> bool:
    return value is None or value in ("", [], {})
