"""This module keeps the few closes of earlier years that give yearly returns and the largest fall."""

from collections.abc import Mapping
from datetime import date

from citedesk.evidence.section import Section
from citedesk.evidence.technical import FIELDS, PriceFacts
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.prices import price_grid

_YEARS = 5


def past_closes(view: AsOf, company: Company) -> dict[date, float]:
    """Return the last close of each recent year, and the two between which the price fell furthest since the first."""
    calendar = view.calendar(company.exchange)
    sessions = (_YEARS + 1) * calendar.year
    grid = price_grid(view, [company.id], calendar, calendar.session_at(view.cutoff) - sessions, FIELDS)
    closes = PriceFacts(Section("technical", company.currency), grid).closes(sessions)
    year_ends = {day.year: day for day in closes}
    first = year_ends.get(max(year_ends) - _YEARS, min(closes))
    closes = {day: close for day, close in closes.items() if day >= first}
    kept = {first, *year_ends.values(), *largest_fall(closes)}
    return {day: close for day, close in closes.items() if day in kept}


def largest_fall(closes: Mapping[date, float]) -> tuple[date, date]:
    """Return the days on which the largest fall from a high began and ended."""
    high = peak = trough = min(closes)
    for day in sorted(closes):
        if closes[day] >= closes[high]:
            high = day
        if closes[day] / closes[high] < closes[trough] / closes[peak]:
            peak, trough = high, day
    return peak, trough
