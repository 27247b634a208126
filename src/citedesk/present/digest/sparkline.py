"""This module places a stock's closes in a small chart, with the digest's period picked out."""

from datetime import date, timedelta
from typing import NamedTuple

from citedesk.records.digest import DigestStock

WIDTH, HEIGHT = 150, 40
_MARGIN = 4


class Sparkline(NamedTuple):
    """A sparkline has the SVG points of all the closes and of the period's, and the last point."""

    whole: str
    period: str
    x: float
    y: float


def sparkline(stock: DigestStock, since: date, as_of: date) -> Sparkline | None:
    """Return the chart, or None if there are too few closes to draw a line."""
    closes = stock.closes
    if len(closes) < 2:
        return None
    low, high = min(closes), max(closes)
    places = []
    for index, close in enumerate(closes):
        below_top = (high - close) / (high - low) if high > low else 0.5
        x = _MARGIN + (WIDTH - 2 * _MARGIN) * index / (len(closes) - 1)
        places.append((round(x, 1), round(_MARGIN + (HEIGHT - 2 * _MARGIN) * below_top, 1)))
    points = [f"{x},{y}" for x, y in places]
    return Sparkline(" ".join(points), " ".join(points[_start_of_period(stock, since, as_of) :]), *places[-1])


def _start_of_period(stock: DigestStock, since: date, as_of: date) -> int:
    """Return the index of the close that the period's return is measured from.

    The closes have no dates, and holidays make a count of weekdays too high. So of the closes within that
    count, this is the one that gives the return.
    """
    closes, change = stock.closes, stock.period_return
    last = len(closes) - 1
    if change is None:
        return last
    days = (since + timedelta(days=offset) for offset in range((as_of - since).days + 1))
    weekdays = len([day for day in days if day.weekday() < 5])
    if weekdays > last:
        return 0
    return min(
        range(last - weekdays, last + 1), key=lambda at: abs(closes[at] * (1 + change / 100) - closes[-1])
    )
