"""This module combines the values that one filing gives under several XBRL tags."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date

Period = tuple[date, date]
Values = Mapping[Period, float]
Tagged = Callable[[str], Values]
"""This returns what one filing gave under a tag, such as `Assets`, for each period."""


def best(tagged: Tagged, tags: str) -> dict[Period, float]:
    """Return each period's value under the first of the tags that has one."""
    return {period: value for tag in reversed(tags.split()) for period, value in tagged(tag).items()}


def total(parts: Iterable[Values]) -> dict[Period, float]:
    """Return each period's sum of the parts that it has."""
    totals: dict[Period, float] = {}
    for part in parts:
        for period, value in part.items():
            totals[period] = totals.get(period, 0) + value
    return totals


def largest(parts: Iterable[Values]) -> dict[Period, float]:
    """Return each period's largest value among the parts."""
    return dict(sorted((pair for part in parts for pair in part.items()), key=lambda pair: pair[1]))
