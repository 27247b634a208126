"""This module writes one cell of a CSV file."""

from decimal import Decimal

from citedesk.text.formatting import without_controls

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "＝", "＋", "－", "＠")


def csv_text(text: str) -> str:
    """Return text in a form that a spreadsheet shows as it is, and never runs as a formula."""
    text = without_controls(text)  # first, since one could hide a formula's sign
    if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS):
        return f"'{text}"
    return text


def csv_number(value: float) -> str:
    """Return a number with all of its digits, and no exponent."""
    return f"{Decimal(repr(value)).normalize():f}"
