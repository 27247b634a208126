"""One company's statements as they stood at some moment."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice, pairwise
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from citedesk.text.formatting import whole_currency

_QUARTER_DAYS, _YEAR_DAYS = range(75, 120), range(350, 380)
_SPANS = {0: "instant"} | dict.fromkeys(_QUARTER_DAYS, "quarter") | dict.fromkeys(_YEAR_DAYS, "year")
SAME_END = timedelta(days=7)
"""Vendors round a period that ends on a Saturday to the end of its month."""
_SURPRISE_CHANGES = 8


class Line(NamedTuple):
    """One item of one statement."""

    metric: str
    period_start: date
    period_end: date
    known_at: datetime
    value: float
    currency: str | None
    assumed: bool
    source: str


def lines_of(statements: pl.DataFrame) -> Iterator[Line]:
    return map(Line._make, statements.select(Line._fields).iter_rows())


class Ledger:
    """Feed it lines in the order that they became known: a restatement replaces what it restates."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], list[Line]] = defaultdict(list)
        self._first_known: dict[date, datetime] = {}

    def add(self, line: Line) -> None:
        held = self._lines[line.metric, _SPANS.get((line.period_end - line.period_start).days, "")]
        place = len(held)
        while (
            place and held[place - 1].period_end >= line.period_end - SAME_END
        ):  # it is nearly always the newest
            place -= 1
        if place == len(held) or held[place].period_end > line.period_end + SAME_END:
            held.insert(place, line)
        elif held[place].assumed or not line.assumed:
            held[place] = line
        self._first_known.setdefault(line.period_end, line.known_at)

    def history(self, metric: str, span: str) -> list[Line]:
        """Newest period first. `span` is `instant`, `quarter` or `year`."""
        return self._lines[metric, span][::-1]

    def latest(self, metric: str, *spans: str) -> Line | None:
        found = [held[-1] for span in spans if (held := self._lines[metric, span])]
        return max(found, key=attrgetter("period_end"), default=None)

    def shares(self) -> Line | None:
        return self.latest("shares_diluted", "instant", "quarter", "year")

    def year_on_year(self, metric: str) -> Iterator[tuple[Line, Line]]:
        """Each quarter that has one, with the same quarter a year before; newest first."""
        quarters = self.history(metric, "quarter")
        for at, line in enumerate(quarters):
            for earlier in quarters[at + 4 : at : -1]:
                if (line.period_end - earlier.period_end).days in _YEAR_DAYS:
                    yield line, earlier
                    break

    def trailing_year(self, metric: str) -> list[Line]:
        """The lines that add up to the latest twelve months: a year's, or four quarters in a row."""
        quarters, year = self.history(metric, "quarter")[:4], self.latest(metric, "year")
        if year and (not quarters or year.period_end >= quarters[0].period_end - SAME_END):
            return [year]
        steps = [(later.period_end - earlier.period_end).days for later, earlier in pairwise(quarters)]
        return quarters if len(steps) == 3 and all(step in _QUARTER_DAYS for step in steps) else []

    def surprise(self) -> tuple[float, datetime] | None:
        """SUE, and when its quarter was first reported.

        It is the latest year-on-year change in net income over the standard deviation of the last eight.
        """
        pairs = list(islice(self.year_on_year("net_income"), _SURPRISE_CHANGES))
        if len(pairs) < _SURPRISE_CHANGES:
            return None
        changes = [line.value - earlier.value for line, earlier in pairs]
        mean = sum(changes) / len(changes)
        spread = math.sqrt(sum((change - mean) ** 2 for change in changes) / (len(changes) - 1))
        return (changes[0] / spread, self._first_known[pairs[0][0].period_end]) if spread else None


def conversion(statement_currency: str | None, price_currency: str) -> float | None:
    """What multiplies a price into the statements' currency; None where that would take an exchange rate."""
    major, factor = whole_currency(price_currency)
    if statement_currency == price_currency:
        return 1.0
    return factor if (statement_currency or major).upper() == major else None
