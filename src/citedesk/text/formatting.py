"""Numbers and dates as a reader of English or Spanish expects them."""

import math
import re
from datetime import date
from functools import cache

_SCALES = {
    "en": ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")),
    "es": ((1e12, "billones"), (1e9, "mil millones"), (1e6, "millones")),
}
_MONTHS = {
    "en": "January February March April May June July August September October November December".split(),
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre".split(),
}
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
HUNDREDTHS = {"GBp": "GBP", "ZAc": "ZAR", "ILA": "ILS"}
"""Pence, cents and agorot, in which some exchanges quote."""
_SWAPPED = str.maketrans(",.", ".,")
_PLAIN_UNITS = ("", "%", "x", "count", "shares", "days")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


@cache
def label_language(lang: str) -> str:
    """The language of labels and numbers: Spanish for `es` and its regions, otherwise English."""
    return "es" if re.match(r"(?:es|spanish|español)(?![a-z])", lang, re.I) else "en"


def is_currency(unit: str) -> bool:
    return unit not in _PLAIN_UNITS


def whole_currency(unit: str) -> tuple[str, float]:
    """The currency that a unit belongs to, and what one of the unit is worth in it."""
    return (HUNDREDTHS[unit], 0.01) if unit in HUNDREDTHS else (unit, 1.0)


def scale_of(value: float) -> float:
    """The scale that `format_value` writes this amount in."""
    return next((size for size, _ in _SCALES["en"] if abs(value) >= size), 1.0)


def format_value(value: float, unit: str, lang: str = "en") -> str:
    """`95359e6, "USD"` is `$95.36 billion`, or `95,36 mil millones de USD`."""
    lang = label_language(lang)
    size = 1.0 if unit in ("%", "x") else scale_of(value)
    word = dict(_SCALES[lang]).get(size)
    amount = abs(value) / size
    decimals = 0 if unit in ("count", "shares", "days") and not word else 2
    if is_currency(unit) and 0 < amount < 0.1:
        decimals = min(2 - math.floor(math.log10(amount)), 10)
    text = localised(f"{amount:,.{decimals}f}", lang)
    sign = "−" if value < 0 and round(amount, decimals) else ""
    text = f"{text} {word}" if word else text
    if unit == "%":
        text += "\u00a0%" if lang == "es" else "%"
    elif unit == "x":
        text += "x"
    elif unit == "GBp":
        text += " peniques" if lang == "es" else " pence"
    elif is_currency(unit) and lang == "es":
        text += f" de {unit}" if word else f"\u00a0{unit}"
    elif is_currency(unit):
        text = _SYMBOLS.get(unit, f"{unit} ") + text
    return sign + text


def localised(number: str, lang: str) -> str:
    """`1,234.5` is `1.234,5` in Spanish."""
    return number.translate(_SWAPPED) if label_language(lang) == "es" else number


def month_name(day: date, lang: str) -> str:
    return _MONTHS[label_language(lang)][day.month - 1]


def format_day(day: date, lang: str = "en") -> str:
    return (" de " if label_language(lang) == "es" else " ").join(
        [str(day.day), month_name(day, lang), str(day.year)]
    )


def without_controls(text: str) -> str:
    """Line breaks and tabs stay."""
    return (
        text
        if text.isprintable()
        else _CONTROL.sub(lambda found: found[0] if found[0] in "\n\t" else "", text)
    )


def one_line(text: str, limit: int | None = None) -> str:
    """Other people's text made safe to show: no control characters, one line, cut at a word."""
    line = " ".join(_CONTROL.sub(" ", text).split())
    if limit is None or len(line) <= limit:
        return line
    cut = line[:limit].rpartition(" ")[0] or line[: limit - 1]
    # "$2.87" without its "billion" would be another figure.
    return re.sub(r"\s\S*\d\S*$", "", cut) + "…"
