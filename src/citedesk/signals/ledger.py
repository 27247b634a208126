"""This module keeps one company's statements as they stood at some moment, with the quarters that they imply."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from citedesk.market.statement_items import ADDITIVE, NEVER_NEGATIVE
from citedesk.signals.periods import QUARTER_DAYS, SAME_END, same_day, span_of
from citedesk.signals.statement_lines import DerivedLine, StatementLine, combine

_LONGER = ("year_to_date", "year")
_DAY, _YEAR = timedelta(days=1), timedelta(days=365)
_RECAST = 0.05
"""A figure that is restated by more than this share is on a new basis, as after a business is sold."""
LESS_EARLIER_QUARTERS = "less the quarters before"
"""This ends a derived quarter's source. Release 0.1.0 stored such quarters, with nothing else to mark them."""


class _Subtraction(NamedTuple):
    """This records what a quarter was derived from, by which a later restatement of either side is noticed."""

    whole: float
    rest: float
    comparable: bool


class Ledger:
    """A ledger holds each period's current figures. Add lines in the order that they became known.

    For an `additive` metric, a quarter that nobody reported is derived as a longer period less the rest of it.
    """

    def __init__(self, additive: Collection[str] = ADDITIVE) -> None:
        self._additive = additive
        self._lines: dict[tuple[str, str], list[StatementLine]] = defaultdict(list)
        self._first_known: dict[date, datetime] = {}
        self._with_longer_periods: set[str] = set()
        self._unsettled: list[StatementLine] = []
        self._subtractions: dict[tuple[str, date], _Subtraction] = {}
        self._recast: set[StatementLine] = set()

    def add(self, line: StatementLine) -> None:
        """Add a line. It replaces one for the same period, unless only the new line's filing date is assumed."""
        if self._unsettled and line.known_at != self._unsettled[-1].known_at:
            self._settle()
        span = span_of(line.period_start, line.period_end)
        self._put(line, span)
        self._first_known.setdefault(line.period_end, line.known_at)
        if span in _LONGER and line.metric in self._additive:
            self._with_longer_periods.add(line.metric)
        if line.metric in self._with_longer_periods:
            self._unsettled.append(line)

    def _settle(self) -> None:
        """Derive the quarters that the last filing's lines bear on. This waits until all its lines are in."""
        lines, self._unsettled = self._unsettled, []
        wholes = {whole for line in lines for whole in self._periods_around(line)}
        for whole in sorted(wholes, key=attrgetter("period_end", "period_start")):
            self._derive_quarter(whole)

    def _held(self, metric: str, span: str) -> list[StatementLine]:
        if self._unsettled:
            self._settle()
        return self._lines[metric, span]

    def fill(self, line: StatementLine) -> None:
        """Add a line that other metrics imply, unless its period already has one that was reported."""
        span = span_of(line.period_start, line.period_end)
        held = self.find(line.metric, span, line.period_end)
        if held is None or isinstance(held, DerivedLine):
            self._put(line, span)

    def _put(self, line: StatementLine, span: str) -> None:
        held = self._lines[line.metric, span]
        place, earliest = len(held), line.period_end - SAME_END
        while place and held[place - 1].period_end >= earliest:  # it is nearly always the newest
            place -= 1
        if place == len(held) or held[place].period_end > line.period_end + SAME_END:
            held.insert(place, line)
            return
        old = held[place]
        if line.assumed and not old.assumed:
            return
        if line.value == old.value and not old.assumed and not isinstance(old, DerivedLine):
            # A repeated figure stays known from its first report, whose period may have been rounded.
            if not _in_whole_months(line):
                held[place] = old._replace(period_start=line.period_start, period_end=line.period_end)
            return
        if abs(line.value - old.value) > _RECAST * abs(old.value):
            self._recast.add(line)
        held[place] = line

    def find(self, metric: str, span: str, end: date) -> StatementLine | None:
        """Return the metric's line for the period that ends on or near a day."""
        earliest, latest = end - SAME_END, end + SAME_END
        for line in reversed(self._held(metric, span)):
            if line.period_end <= latest:
                return line if line.period_end >= earliest else None
        return None

    def _periods_around(self, line: StatementLine) -> list[StatementLine]:
        """Return the years and years to date that a line is part of, or is."""
        found = []
        start, end = line.period_start + SAME_END, line.period_end - SAME_END
        for span in _LONGER:
            for whole in reversed(self._lines[line.metric, span]):
                if whole.period_end < end:
                    break
                if whole.period_start <= start:
                    found.append(whole)
        return found

    def _derive_quarter(self, whole: StatementLine) -> None:
        """Derive the last quarter of a longer period, or the first of a half year whose second was reported."""
        last = self.find(whole.metric, "quarter", whole.period_end)
        if last is None or isinstance(last, DerivedLine):
            if rest := self._before_last_quarter(whole):
                start = rest[-1].period_end + _DAY
                self._subtract(whole, rest, start, whole.period_end, LESS_EARLIER_QUARTERS)
        elif (last.period_start - whole.period_start).days in QUARTER_DAYS:
            end = last.period_start - _DAY
            first = self.find(whole.metric, "quarter", end)
            if first is None or isinstance(first, DerivedLine):
                self._subtract(whole, [last], whole.period_start, end, "less the quarter after")

    def _before_last_quarter(self, whole: StatementLine) -> list[StatementLine]:
        """Return the lines that cover a period up to its last quarter: a year to date, or quarters in a row."""
        for line in reversed(self._lines[whole.metric, "year_to_date"]):
            if line.period_end < whole.period_start:
                break
            a_quarter_short = (whole.period_end - line.period_end).days in QUARTER_DAYS
            if a_quarter_short and same_day(line.period_start, whole.period_start):
                return [line]
        quarters: list[StatementLine] = []
        for line in reversed(self._lines[whole.metric, "quarter"]):
            if line.period_end < whole.period_start:
                break
            if quarters and not same_day(line.period_end + _DAY, quarters[0].period_start):
                break
            if quarters or (whole.period_end - line.period_end).days in QUARTER_DAYS:
                quarters.insert(0, line)
                if same_day(line.period_start, whole.period_start):
                    return quarters
        return []

    def _subtract(
        self, whole: StatementLine, rest: list[StatementLine], start: date, end: date, how: str
    ) -> None:
        """Keep `whole` less `rest` as a quarter, provided that the two are on the same basis.

        If only one side has been restated, the difference would put the whole restatement into this quarter.
        """
        others = sum(line.value for line in rest)
        quarter = combine(whole.metric, start, end, whole.value - others, [whole, *rest], how)
        if quarter is None or (quarter.value < 0 and whole.metric in NEVER_NEGATIVE):
            return
        before = self._subtractions.get((whole.metric, end))
        if before is None:
            comparable = not self._recast_between(rest[-1], whole)
        elif others != before.rest and (whole.value != before.whole or not before.comparable):
            comparable = True
        else:
            return
        self._subtractions[whole.metric, end] = _Subtraction(whole.value, others, comparable)
        if comparable:
            self._put(quarter, "quarter")

    def _recast_between(self, part: StatementLine, whole: StatementLine) -> bool:
        """Say whether the whole period's filing recast the year before, when the part's filing had not."""
        old_whole, old_part = (
            self.find(line.metric, span_of(line.period_start, line.period_end), line.period_end - _YEAR)
            for line in (whole, part)
        )
        if old_whole is None or old_part is None or old_whole not in self._recast:
            return False
        return old_part.known_at < part.known_at < old_whole.known_at and old_part not in self._recast

    def history(self, metric: str, span: str) -> list[StatementLine]:
        """Return a metric's lines for one kind of span (see `span_of`), newest period first."""
        return self._held(metric, span)[::-1]

    def latest(self, metric: str, *spans: str) -> StatementLine | None:
        """Return the metric's line with the latest period end among these spans."""
        found = [held[-1] for span in spans if (held := self._held(metric, span))]
        return max(found, key=attrgetter("period_end"), default=None)

    def shares(self) -> StatementLine | None:
        """Return the latest diluted share count."""
        return self.latest("shares_diluted", "instant", "quarter", "year")

    def first_known(self, end: date) -> datetime:
        """Return when the first line was known whose period ends on a day."""
        return self._first_known[end]

    def trailing_year(self, metric: str) -> list[StatementLine]:
        """Return the lines that add up to the latest twelve months: one year, or four quarters in a row."""
        quarters, year = self.history(metric, "quarter")[:4], self.latest(metric, "year")
        if year and (not quarters or year.period_end >= quarters[0].period_end - SAME_END):
            return [year]
        steps = [(later.period_end - earlier.period_end).days for later, earlier in pairwise(quarters)]
        return quarters if len(steps) == 3 and all(step in QUARTER_DAYS for step in steps) else []


def _in_whole_months(line: StatementLine) -> bool:
    starts_a_month = line.period_start.day == 1 or line.period_start == line.period_end
    return starts_a_month and (line.period_end + _DAY).day == 1
