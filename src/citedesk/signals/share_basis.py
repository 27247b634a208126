"""This module puts share counts and figures per share on the basis that the latest known split left.

A filing reflects the splits before it, so its figures are adjusted only for the splits since.
"""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from citedesk.signals.filed_figures import split_ratio
from citedesk.signals.statement_lines import StatementLine

_ROUNDING = 0.01
_SAME_BASIS = math.log(1.25)
"""Two statements in a row whose counts are within this of each other have no split between them."""
_SMALLEST_EPS = 0.05
"""A smaller EPS is rounded too coarsely to imply a share count."""


class Split(NamedTuple):
    """A split gave `ratio` new shares for each old one. Filings from `moment` on reflect it."""

    moment: datetime
    ratio: float


def changes_the_count(ratio: float) -> bool:
    """Say whether a ratio is a split's. Vendors also record spin-offs as splits, with ratios such as 1.046."""
    size = max(ratio, 1 / ratio)
    return math.isclose(size, Fraction(size).limit_denominator(20), rel_tol=3e-4)


class ShareBasis:
    """This knows by how much each statement's share counts have been multiplied since it was filed."""

    def __init__(
        self,
        recorded: Iterable[Split],
        counts: Sequence[StatementLine],
        earnings: Sequence[StatementLine],
        incomes: Sequence[StatementLine],
    ) -> None:
        """Take the store's splits, and the diluted counts, EPS and net incomes in the order of their filing."""
        self._counts = _count_of_each_statement(counts, earnings, incomes)
        self._splits = sorted(recorded)
        self._add_restated_splits(counts)
        self._factors = self._factors_by_continuity() if self._splits else {}

    def factor(self, line: StatementLine) -> float:
        """Return how many of today's shares one share in this line has become."""
        return self._factors.get(line.known_at) or self._since(line.known_at)

    def _since(self, moment: datetime) -> float:
        return math.prod(split.ratio for split in self._splits if split.moment > moment)

    def _add_restated_splits(self, counts: Sequence[StatementLine]) -> None:
        """Add each split that the store lacks, and that shows in a later filing's count for an earlier period."""
        latest: dict[object, StatementLine] = {}
        for line in counts:
            if line.assumed:
                continue
            old = latest.get((line.period_start, line.period_end))
            latest[line.period_start, line.period_end] = line
            if old is None or min(old.value, line.value) <= 0:
                continue
            multiple = line.value / old.value
            unexplained = multiple * self._since(line.known_at) / self._since(old.known_at)
            if abs(math.log(multiple)) > _SAME_BASIS and (ratio := split_ratio(unexplained, _ROUNDING)):
                self._splits = sorted([*self._splits, Split(self._first_after_split(old, line), ratio)])

    def _first_after_split(self, old: StatementLine, restated: StatementLine) -> datetime:
        """Return when the first statement was filed whose count is nearer to the restated one than to the old."""
        for moment, count in self._counts.items():
            nearer = _distance(count.value, restated.value) < _distance(count.value, old.value)
            if nearer and old.known_at < moment < restated.known_at:
                return moment
        return restated.known_at

    def _factors_by_continuity(self) -> dict[datetime, float]:
        """Return each statement's factor, going back from the newest.

        Its date decides, unless its count then jumps and another factor lets it run on into the next
        statement's. Some vendors restate their whole history, and an assumed date can be on the wrong side.
        """
        factors: dict[datetime, float] = {}
        following = None
        for moment, count in reversed(self._counts.items()):
            factor = self._since(moment)
            # After a reverse split, new shares can make up the old count, so a known date stands.
            if following and (count.assumed or factor > 1):
                later = [split for split in self._splits if split.moment.date() > count.period_end]
                choices = [factor, 1.0, *(self._since(split.moment) * split.ratio for split in later)]
                fitting = [one for one in choices if _distance(count.value * one, following) < _SAME_BASIS]
                factor = fitting[0] if fitting else factor
            factors[moment], following = factor, count.value * factor
        return factors


def _count_of_each_statement(
    counts: Sequence[StatementLine], earnings: Sequence[StatementLine], incomes: Sequence[StatementLine]
) -> dict[datetime, StatementLine]:
    """Return each statement's newest share count, or else the one that its EPS implies, oldest first."""
    income = {(line.period_start, line.period_end): line.value for line in incomes}
    implied = [
        line._replace(value=income.get((line.period_start, line.period_end), 0) / line.value)
        for line in earnings
        if abs(line.value) >= _SMALLEST_EPS
    ]
    found: dict[datetime, StatementLine] = {}
    for lines in (implied, counts):
        by_period = sorted(lines, key=lambda line: line.period_end)
        found |= {line.known_at: line for line in by_period if line.value > 0}
    return dict(sorted(found.items()))


def _distance(one: float, other: float) -> float:
    return abs(math.log(one / other))
