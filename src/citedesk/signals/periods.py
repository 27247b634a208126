"""This module tells the periods of statements apart, allowing for years of 52 or 53 weeks."""

from datetime import date, timedelta

QUARTER_DAYS, YEAR_DAYS = range(75, 120), range(350, 380)
"""These are the days that a quarter and a year may last."""
_SPANS = (
    {0: "instant"}
    | dict.fromkeys(QUARTER_DAYS, "quarter")
    | dict.fromkeys(range(150, 300), "year_to_date")
    | dict.fromkeys(YEAR_DAYS, "year")
)
SAME_END = timedelta(days=7)
"""Vendors round a period that ends on a Saturday to the end of its month."""


def span_of(start: date, end: date) -> str:
    """Return `instant`, `quarter`, `year_to_date` (six or nine months), `year` or `other`."""
    return _SPANS.get((end - start).days, "other")


def same_day(one: date, other: date) -> bool:
    """Say whether two dates are near enough to be the same start or end of a period."""
    return abs(one - other) <= SAME_END
