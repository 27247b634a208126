"""This module dates the rows of a roll-forward: its opening balance, and the movements that follow it."""

import re
from itertools import pairwise

from citedesk.text.periods import Period, fill_period, only, values_of, without
from citedesk.text.tabular.times import YEAR, years_in

_BALANCE = re.compile(r"balance|outstanding|vested|saldo|^(?:as )?(?:at|of) ", re.I)
_OPENING = re.compile(
    rf"\b(?:beginning|start) of (?:\w+ ){{0,2}}(?:year|period|quarter|{YEAR})|\bbalances?\W{{1,3}}beginning"
    r"|^(?:beginning|opening) (?:\w+ ){0,2}(?:balance|cash|debt|equity|inventor)|balance brought forward"
    r"|saldo inicial|al (?:inicio|principio) del",
    re.I,
)
_MONTHS_IN = {"month": 1, "quarter": 3, "6 months": 6, "9 months": 9}
_MONTH_ENDS = frozenset({*enumerate((31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), 1), (2, 29)})
_NEW_YEARS_DAY: Period = frozenset({("month", 1), ("day", 1)})


def with_movements_dated(labels: list[str], periods: list[Period]) -> list[Period]:
    """Return the rows' times, where movements between two balances are of the year that the second closes."""
    periods = list(periods)
    balances = [i for i, label in enumerate(labels) if years_in(periods[i]) and _BALANCE.search(label)]
    for opening, closing in pairwise(balances):
        earlier = 1 if periods[closing] >= _NEW_YEARS_DAY else 0
        years = frozenset(("year", year - earlier) for year in values_of(periods[closing], "year"))
        for index in range(opening + 1, closing):
            periods[index] = fill_period(periods[index], years)
    return periods


def names_opening(text: str) -> bool:
    """Return whether a label or heading names an opening balance, as "At beginning of year" does."""
    return bool(_OPENING.search(text))


def is_first_of_month(period: Period) -> bool:
    """Return whether a row's time is one such as "At 1 January", which leaves the year to its column."""
    return ("day", 1) in period and not years_in(period)


def opening_of(period: Period, own: Period) -> Period:
    """Return the time of the balance that opens `period`. `own` is what the balance's own words say of it.

    The balance that opens a year also closed the year before, so it has both years. It never has the closing date.
    """
    years, quarters = values_of(period, "year"), values_of(period, "quarter")
    if len(years) != 1 or (years_in(own) and only(own, "month")):
        return period
    length = next((months for span, months in _MONTHS_IN.items() if ("span", span) in period), 12)
    months, days = values_of(period, "month"), values_of(period, "day")
    opened = without(period, "month", "day") | only(own, "month", "day")
    if (*months, *days) in _MONTH_ENDS and not only(own, "month"):
        opened |= {("month", (months[0] - length) % 12 + 1), ("day", 1)}
    if only(own, "month"):
        crosses_year = length == 12 or own >= _NEW_YEARS_DAY
    else:
        crosses_year = length == 12 or quarters == (1,) or (bool(months) and months[0] <= length)
    return opened | {("year", years[0] - 1)} if crosses_year else opened
