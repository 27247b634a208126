"""This module keeps one company's statements as they stood at some moment."""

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
BALANCES = ("assets", "liabilities", "equity")
PUBLIC_FLOAT = "public_float"
"""This is the value of the shares that outsiders hold, from an annual report's cover. It has its own date."""


class StatementLine(NamedTuple):
    """A statement line is one item, such as revenue, for one period."""

    metric: str
    period_start: date
    period_end: date
    known_at: datetime
    value: float
    currency: str | None
    assumed: bool
    source: str


def lines_of(statements: pl.DataFrame) -> Iterator[StatementLine]:
    """Return the rows of the statements table as lines."""
    return map(StatementLine._make, statements.select(StatementLine._fields).iter_rows())


class Ledger:
    """A ledger holds each period's current figures. Add lines in the order that they became known."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], list[StatementLine]] = defaultdict(list)
        self._first_known: dict[date, datetime] = {}

    def add(self, line: StatementLine) -> None:
        """Add a line. It replaces one for the same period, unless only the new line's filing date is assumed."""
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

    def history(self, metric: str, span: str) -> list[StatementLine]:
        """Return a metric's lines, newest period first. `span` is `instant`, `quarter` or `year`."""
        return self._lines[metric, span][::-1]

    def latest(self, metric: str, *spans: str) -> StatementLine | None:
        """Return the metric's line with the latest period end among these spans."""
        found = [held[-1] for span in spans if (held := self._lines[metric, span])]
        return max(found, key=attrgetter("period_end"), default=None)

    def shares(self) -> StatementLine | None:
        """Return the latest diluted share count."""
        return self.latest("shares_diluted", "instant", "quarter", "year")

    def year_on_year(
        self, metric: str, span: str = "quarter"
    ) -> Iterator[tuple[StatementLine, StatementLine]]:
        """Yield each quarter or year with the same period a year before, if there is one, newest first."""
        periods = self.history(metric, span)
        for at, line in enumerate(periods):
            for earlier in periods[at + 4 : at : -1]:
                if (line.period_end - earlier.period_end).days in _YEAR_DAYS:
                    yield line, earlier
                    break

    def trailing_year(self, metric: str) -> list[StatementLine]:
        """Return the lines that add up to the latest twelve months: one year, or four quarters in a row."""
        quarters, year = self.history(metric, "quarter")[:4], self.latest(metric, "year")
        if year and (not quarters or year.period_end >= quarters[0].period_end - SAME_END):
            return [year]
        steps = [(later.period_end - earlier.period_end).days for later, earlier in pairwise(quarters)]
        return quarters if len(steps) == 3 and all(step in _QUARTER_DAYS for step in steps) else []

    def surprise(self) -> tuple[float, datetime] | None:
        """Return the standardised unexpected earnings (SUE), and when their quarter was first reported.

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
    """Return the factor from a price's currency to the statements', or None if it takes an exchange rate."""
    major, factor = whole_currency(price_currency)
    if statement_currency == price_currency:
        return 1.0
    return factor if (statement_currency or major).upper() == major else None
