"""This module writes numbers, dates and other people's text as a reader expects them."""

import math
import re
from datetime import date
from functools import lru_cache

from citedesk.i18n import ENGLISH, Phrase, label_language, localize_number, month_name, translate

_SCALES = {1e12: Phrase("trillion"), 1e9: Phrase("billion"), 1e6: Phrase("million")}
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
HUNDREDTHS = {"GBp": "GBP", "ZAc": "ZAR", "ILA": "ILS"}
"""Some exchanges quote in pence, cents or agorot, which are hundredths of these currencies."""
AT_LEAST = "count+"
"""This is the unit of a count that is only a floor, which is written as `at least 30`."""
_PLAIN_UNITS = ("", "%", "pp", "x", "count", AT_LEAST, "shares", "days")
_RATIO_UNITS = ("%", "pp", "x")
_INVISIBLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff"
_CONTROL = re.compile(rf"[{_INVISIBLE}]")
_CONTROL_OR_ARABIC_MARK = re.compile(rf"[{_INVISIBLE}\u061c]")
"""`one_line` keeps the Arabic letter mark, since what it returns goes into prompts and their cache keys."""


def is_currency(unit: str) -> bool:
    """Say whether a fact's unit is money."""
    return unit not in _PLAIN_UNITS


def whole_currency(unit: str) -> tuple[str, float]:
    """Return the currency that a unit belongs to, and what one of the unit is worth in it."""
    return (HUNDREDTHS[unit], 0.01) if unit in HUNDREDTHS else (unit, 1.0)


def scale_of(value: float) -> float:
    """Return the scale that `format_value` writes this amount in."""
    return next((size for size in _SCALES if abs(value) >= size), 1.0)


@lru_cache(maxsize=4_096)  # each fact is written out for one role after another
def format_value(value: float, unit: str, lang: str = "en") -> str:
    """Write a value with its unit: `95359e6, "USD"` is `$95.36 billion`, or `95,36 mil millones de USD`."""
    decimals = 0 if unit in ("count", AT_LEAST, "shares", "days") and scale_of(value) == 1 else 2
    if is_currency(unit) and 0 < abs(value) < 0.1:
        decimals = min(2 - math.floor(math.log10(abs(value))), 10)
    return format_with_decimals(value, unit, decimals, lang)


def format_with_decimals(value: float, unit: str, decimals: int, lang: str = "en") -> str:
    """Write a value with its unit and this many decimals, which follow the scale of a large amount."""
    size = 1.0 if unit in _RATIO_UNITS else scale_of(value)
    scaled = size in _SCALES
    amount = abs(value) / size
    text = localize_number(f"{amount:,.{decimals}f}", lang)
    if scaled:
        text += " " + translate(_SCALES[size], lang)
    sign = "−" if value < 0 and round(amount, decimals) else ""
    return sign + translate(_with_unit(text, unit, lang, scaled=scaled), lang)


def format_calculated(value: float, unit: str, lang: str = "en") -> str:
    """Write a formula's result as a person would round it: `15.9%`, `0.71x` or `250%`. Amounts are as for facts."""
    if unit not in _RATIO_UNITS:
        return format_value(value, unit, lang)
    amount = abs(value)
    decimals = 1 if amount < 99.95 else 0
    if 1e-6 < amount < 0.995:  # two digits that count, so that a small result does not read as zero
        decimals = 1 - math.floor(math.log10(amount))
    return format_with_decimals(value, unit, decimals, lang)


def _with_unit(amount: str, unit: str, lang: str, *, scaled: bool) -> str:
    if unit == "%":
        return Phrase("{amount}%", amount=amount)
    if unit == "pp":
        return Phrase("{amount} percentage points", amount=amount)
    if unit == "x":
        return f"{amount}x"
    if unit == AT_LEAST:
        return Phrase("at least {amount}", amount=amount)
    if unit == "GBp":
        return Phrase("{amount} pence", amount=amount)
    if not is_currency(unit):
        return amount
    if unit in _SYMBOLS and label_language(lang) == ENGLISH:
        return _SYMBOLS[unit] + amount
    if scaled:
        return Phrase.in_context("in millions or more", "{currency} {amount}", currency=unit, amount=amount)
    return Phrase("{currency} {amount}", currency=unit, amount=amount)


def format_day(day: date, lang: str = "en") -> str:
    """Write a date in full, as in `14 June 2024`."""
    month = month_name(day, lang)
    return translate(Phrase("{day} {month} {year}", day=day.day, month=month, year=day.year), lang)


def without_controls(text: str) -> str:
    """Remove control and bidirectional characters. Line feeds and tabs stay."""
    return _CONTROL_OR_ARABIC_MARK.sub("", text)


def one_line(text: str, limit: int | None = None) -> str:
    """Make other people's text safe to show: it has no control characters, is one line, and is cut at a word."""
    line = " ".join(_CONTROL.sub(" ", text).split())
    if limit is None or len(line) <= limit:
        return line
    cut = line[:limit].rpartition(" ")[0] or line[: limit - 1]
    # "$2.87" without its "billion" would be another figure.
    return re.sub(r"\s\S*\d\S*$", "", cut) + "…"
