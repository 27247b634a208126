"""This module rounds figures as a person would in a research note."""

from citedesk.i18n import localize_number
from citedesk.text.formatting import (
    format_calculated,
    format_value,
    format_with_decimals,
    is_currency,
    scale_of,
)

_RATIOS = ("%", "pp", "x")


def format_rounded(value: float, unit: str, lang: str = "en") -> str:
    """Write a figure for a sentence: `5.1%`, `30.7x`, `$95.4 billion`, `$2.99 trillion` or `$198.53`."""
    if unit in ("%", "pp") and 0.05 <= abs(value) < 1:  # as in a table, so that the two agree
        return format_with_decimals(value, unit, 1, lang)
    if unit == "x":
        return (
            format_cell(value, unit, lang) if 0.1 <= abs(value) < 10 else format_calculated(value, unit, lang)
        )
    if unit in _RATIOS:
        return format_calculated(value, unit, lang)
    size = scale_of(value)
    if size > 1:
        amount = abs(value) / size
        return format_with_decimals(value, unit, 2 if amount < 9.995 else 1 if amount < 99.95 else 0, lang)
    if unit == "" and abs(value) >= 10:
        return format_with_decimals(value, unit, 0, lang)
    if is_currency(unit) and value == round(value, 2):  # a loss of four cents a share needs no more decimals
        return format_with_decimals(value, unit, 2, lang)
    return format_value(value, unit, lang)


def format_cell(value: float, unit: str, lang: str = "en", *, scale: float = 1.0) -> str:
    """Write a figure for a table. With a `scale`, the table names the unit and the cell has only digits."""
    if scale > 1:
        decimals = 1 if scale >= 1e9 else 0
        return localize_number(f"{value / scale:z,.{decimals}f}", lang).replace("-", "−")
    if unit == "x" and _needs_two_decimals(value):
        return format_with_decimals(value, unit, 2, lang)
    if unit in _RATIOS:
        return format_with_decimals(value, unit, 1 if abs(value) < 999.95 else 0, lang)
    return format_rounded(value, unit, lang)


def _needs_two_decimals(multiple: float) -> bool:
    """Say whether a multiple is under one, or is a small one that was set to the hundredth, as 1.85 is."""
    is_exact = multiple == round(multiple, 2) != round(multiple, 1)
    return abs(multiple) < 0.995 or (is_exact and abs(multiple) < 10)
