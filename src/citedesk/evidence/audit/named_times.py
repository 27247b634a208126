"""This module finds the days, months, years and spans that a text names, which choose its history."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from citedesk.text.numerals import SMALL_NUMBERS, any_of
from citedesk.text.periods import MONTHS

_MONTH, _YEAR = any_of(MONTHS), r"(?:19|20)\d\d"
_DAY = r"[0-3]?\d"
_THEN_YEAR = rf"(?:,?\s(?:del?\s)?(?P<year>{_YEAR})\b(?![-/]\d))?"
_DATES = (
    re.compile(rf"(?<!\d)(?P<year>{_YEAR})[-/年](?P<month>[01]?\d)[-/月](?P<day>{_DAY})(?!\d)"),
    re.compile(rf"\b(?P<month>{_MONTH})\.?\s(?P<day>{_DAY})(?:st|nd|rd|th)?\b{_THEN_YEAR}"),
    re.compile(rf"\b(?P<day>{_DAY})(?:st|nd|rd|th)?[\s-](?:de\s|of\s)?(?P<month>{_MONTH})\b\.?{_THEN_YEAR}"),
    re.compile(rf"\b(?P<month>[01]?\d)/(?P<day>{_DAY})/(?P<year>{_YEAR})\b"),
    re.compile(rf"\b(?P<day>{_DAY})[/.](?P<month>[01]?\d)[/.](?P<year>{_YEAR})\b"),
)
_WHOLE_MONTH = re.compile(
    rf"\b(?:in|during|for|over|through|of|since|its|their|the|en|durante)\s(?P<month>{_MONTH})\b(?!\.?\s\d\d?\b){_THEN_YEAR}"
)
_YEARS = re.compile(rf"(?<![\d$.,])({_YEAR})(?!\d)|(?:fy\s?'?|[1-4]q|q[1-4]\s?['’])(\d\d)\b")
_PART_OF_A_YEAR = re.compile(
    rf"quarter|trimestre|half|semestre|months|[qth][1-4]|[1-4][qth]|\b{_MONTH}\b|\d-\d\d-\d"
)
_NEAR = 80
_LENGTHS = {
    name: length
    for length, names in {
        "session": "session,trading day,trading session,day,sesione,día",
        "week": "week,semana",
        "month": "month,mese",
        "year": "year,año",
    }.items()
    for name in names.split(",")
}
_SPAN = re.compile(rf"\b(\d{{1,3}}|{any_of(SMALL_NUMBERS)})[\s-]({any_of(_LENGTHS)})s?\b")
_WEEKDAYS = (
    "monday|lunes",
    "tuesday|martes",
    "wednesday|miércoles",
    "thursday|jueves",
    "friday|viernes",
    "saturday|sábado",
    "sunday|domingo",
)


@dataclass(frozen=True)
class NamedTimes:
    """These are the times that a text names. A day or a month with no year is the latest one by the cutoff."""

    days: frozenset[date]
    months: frozenset[date]
    """A month is given by its first day."""
    years: frozenset[int]
    years_in_part: frozenset[int]
    """These years are named beside a quarter, a half or a month."""
    spans: frozenset[tuple[int, str]]
    """A span is a count of `session`, `week`, `month` or `year`."""


def times_named(text: str, today: date) -> NamedTimes:
    """Return the times up to `today` that the text names. A date that can be read in two ways gives both days."""
    text = text.lower()
    days = {_day_of(found, today) for pattern in _DATES for found in pattern.finditer(text)}
    for weekday, names in enumerate(_WEEKDAYS):
        if re.search(names, text):
            days.add(today - timedelta((today.weekday() - weekday) % 7))
    if re.search(r"\b(?:yesterday|ayer|previous close|prior close)\b", text):
        days.add(today - timedelta(1))
    months = {_day_of(found, today) for found in _WHOLE_MONTH.finditer(text)}
    spans = {
        (int(count) if count.isdecimal() else SMALL_NUMBERS[count], _LENGTHS[" ".join(length.split())])
        for count, length in _SPAN.findall(text)
    }
    years = [
        (int(found[1] or f"20{found[2]}"), text[max(found.start() - _NEAR, 0) : found.end() + _NEAR])
        for found in _YEARS.finditer(text)
    ]
    return NamedTimes(
        days=frozenset(filter(None, days)),
        months=frozenset(filter(None, months)),
        years=frozenset(year for year, _ in years),
        years_in_part=frozenset(year for year, around in years if _PART_OF_A_YEAR.search(around)),
        spans=frozenset(span for span in spans if span[0]),
    )


def _day_of(found: re.Match[str], today: date) -> date | None:
    month = int(found["month"]) if found["month"].isdecimal() else MONTHS[found["month"]]
    day = int(found.groupdict().get("day") or 1)
    for year in [int(found["year"])] if found["year"] else [today.year, today.year - 1]:
        with suppress(ValueError):  # there is no such day
            if date(year, month, day) <= today:
                return date(year, month, day)
    return None
