"""This module reads the time that a table's heading or label names."""

import re
from functools import lru_cache

from citedesk.text.numerals import SMALL_NUMBERS, any_of
from citedesk.text.periods import MONTHS, NO_PERIOD, Period, find_periods, span_of
from citedesk.text.tabular.rows import MARKS

MONTH = rf"{any_of(MONTHS)}\.?"
YEAR = r"(?:19|20)\d\d"
CHANGE = re.compile(
    r"change|\bchg\b|varia[nct]|\bvar\b|increase|decrease|growth|\binc\b.{0,4}dec|\bvs\b|versus|\by/?o?/?y\b"
    r"|\bq/?o?/?q\b|differen|better|favou?rable|cambio|crecimiento",
    re.I,
)
_LENGTH = re.compile(
    rf"\b(?:(?P<count>\d\d?|(?:twenty|thirty|fifty)[- ]\w{{3,5}}|{any_of(SMALL_NUMBERS)})[- ]?(?:fiscal )?"
    r"(?P<unit>month|week|mes)(?:e?s)?(?: periods?)?"
    r"|(?P<whole>quarter|year|trimestre|ejercicio|año)s?(?= ?(?:end|terminad|cerrad)))"
)
_WHOLES = {"trimestre": "quarter", "ejercicio": "year", "año": "year"}
_RUN_TOGETHER = re.compile(
    r"(?<=[a-z]{3})(?=\d)|(?<=,)(?=\d{4})|(?<=ended)(?=[a-z])|(?<=[a-z] [0-3]\d)(?=20\d\d\b)|(?<=[a-z] \d)(?=20\d\d\b)"
)
_MARK = re.compile(rf"(?<=\d{{4}})(?:[aef]\b|{MARKS})")
_TIME_WORDS = re.compile(
    rf"\b(?:{any_of(MONTHS)}|{any_of(SMALL_NUMBERS)}|as|of|at|and|for|the|to|end(?:ed|ing)?|fiscal|calendar"
    r"|years?|months?|weeks?|quarters?|periods?|first|second|third|fourth|half|full|fy|q|h|t|st|nd|rd|th"
    r"|unaudited|audited|restated|actual|[aef]|de|del|al|el|años?|ejercicios?|meses|trimestre|terminados?)\b"
)
_LETTERS = re.compile(r"[^\W\d_]+")
_DATED = re.compile(
    r"\b(?:balances?|outstanding|as of|at|ended|ending|exercisable|(?:un|non-?)?vested|saldo|al)\b", re.I
)
_DUE = re.compile(r"\b(?:due|matur|expir|shares|par value|respectively)", re.I)
_AFTER_YEAR = re.compile(rf"(?<=\b{YEAR})(?= )|[$€£¥₹%]")
"""A heading's year is no amount, whatever unit stands beside it, as in "2024 £m" and "2024 Shares"."""
_UNIT_AT_END = re.compile(r"(?<=\d)\s\(?(?:us|[acs])?[$€£]\s?(?:['’]?000|m|bn|million)?\)?\Z")
_COMPARATIVE = re.compile(rf"\({YEAR}(?:/\d\d)?\s?[:–-]\s[^)]{{0,80}}\)")
_CALENDAR = frozenset({"year", "month", "day", "quarter", "half", "span"})
_LONGEST = 300


@lru_cache(maxsize=4096)
def period_of(text: str) -> Period:
    """Return the time that a heading names. "Three months ended" gives a span."""
    text = _RUN_TOGETHER.sub(" ", _MARK.sub("", " ".join(text[:_LONGEST].lower().split())))
    text = _AFTER_YEAR.sub(";", text)
    period = NO_PERIOD
    for length in _LENGTH.finditer(text):
        if length["whole"]:
            period |= span_of(1, _WHOLES.get(length["whole"], length["whole"]))
        else:
            words = re.split("[- ]", length["count"])
            count = sum(int(word) if word.isdecimal() else SMALL_NUMBERS.get(word, 0) for word in words)
            period |= _span(count, length["unit"])
    period = period.union(*(span.period for span in find_periods(_LENGTH.sub(";", text))))
    return frozenset(pair for pair in period if pair[0] in _CALENDAR)


def _span(count: int, unit: str) -> Period:
    if unit == "week" and count >= 12:
        return span_of(round(count / 13) * 3, "month")
    return span_of(count, "week" if unit == "week" else "month")


@lru_cache(maxsize=4096)
def is_time(text: str) -> bool:
    """Return whether a text names a time and nothing else, as "Year ended June 30," and "Q1 2024" do."""
    if len(text) > 80:
        return False
    words = " ".join(
        _LETTERS.findall(_RUN_TOGETHER.sub(" ", _MARK.sub("", _UNIT_AT_END.sub("", text.lower()))))
    )
    return not _TIME_WORDS.sub("", words).strip() and bool(period_of(text))


def period_of_label(text: str) -> Period:
    """Return the time that a row is about: that of "Balance at June 30, 2024", but none for "Notes due 2030"."""
    text = _COMPARATIVE.sub("", text)
    if is_time(text) or (_DATED.search(text) and not _DUE.search(text)):
        return period_of(text)
    return NO_PERIOD


def years_in(period: Period) -> Period:
    """Return the part of a period that names years."""
    return frozenset(pair for pair in period if pair[0] == "year")
