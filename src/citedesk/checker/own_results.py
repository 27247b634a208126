"""This module holds what a text has itself established, which its other lines may restate or calculate with."""

import math
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterator
from itertools import combinations

from citedesk.checker.amounts import interval, is_round
from citedesk.checker.arithmetic import names_something_new
from citedesk.checker.findings import Finding
from citedesk.checker.what import contrasts
from citedesk.text.figures import MONEY, MULTIPLE, PERCENT, POINTS
from citedesk.text.mentions import Mention

_MOST_RESTATED = 20
_MOST_RECENT = 12
_BY_CHANCE = 0.01
"""A figure follows from others with no word to say how, only if a made-up one would do so less often than this."""
_SPREAD = 3.0
"""The results of all the ways to combine two figures lie within about this many factors of e."""


class OwnResults:
    """These are the figures of one text that have passed."""

    def __init__(self, *, is_our_own: bool) -> None:
        """In a text that we will publish, a result keeps its scale, and cannot be given to something else."""
        self._is_our_own = is_our_own
        self._worked_out: list[tuple[float, int, Mention, Finding]] = []
        self._recent: deque[tuple[Mention, Finding]] = deque(maxlen=_MOST_RECENT)

    def add(self, mention: Mention, finding: Finding) -> None:
        """Keep a figure, if it passed."""
        if not finding.supported or mention.figure.slot or mention.figure.soft:
            return
        if finding.kind == "derived":
            insort(self._worked_out, (mention.figure.value, len(self._worked_out), mention, finding))
        if all(other.figure.value != mention.figure.value for other, _ in self._recent):
            self._recent.append((mention, finding))

    def restated(self, claim: Mention, *, as_operand: bool = False) -> Finding | None:
        """Return the verdict on a figure that repeats or rounds one that the text has worked out."""
        low, high = interval(claim)
        ranges = [(low * factor, high * factor) for factor in _factors(claim, as_operand=as_operand)]
        if claim.figure.unit == PERCENT:  # a factor of growth, as 1.29 is for 29%
            ranges.append((1 + low / 100, 1 + high / 100))
        for place, (least, most) in enumerate(ranges):
            for other, finding in self._between(least, most):
                is_plain = other.figure.scale == 1 and other.figure.unit != PERCENT
                may_be_rescaled = (is_plain or least > low) and not (
                    self._is_our_own and claim.figure.unit in MONEY
                )
                if as_operand or (self._restates(claim, other) and (place == 0 or may_be_rescaled)):
                    return _follows("the text works it out", finding)
        return None

    def bounded(self, claim: Mention) -> Finding | None:
        """Return the verdict on a round bound, such as "more than 20%", that a figure worked out in the text meets."""
        value = claim.figure.value
        if claim.hedge not in ("above", "below") or not is_round(claim):
            return None
        low, high = (value, 2 * value) if claim.hedge == "above" else (value / 2, value)
        for other, finding in self._between(low, high):
            if self._restates(claim, other):
                return _follows("it is true of a figure that the text works out", finding)
        return None

    def combined(self, claim: Mention) -> Finding | None:
        """Return the verdict on a figure that one operation gives from two that came just before it.

        The rougher the figure is, the fewer of them are tried, so that it is unlikely to pass by chance.
        """
        low, high = interval(claim)
        if low <= 0 or claim.listed:
            return None
        allowed = math.floor(_BY_CHANCE * _SPREAD * low / (high - low))
        newest_first = list(reversed(self._recent))
        pairs = sorted(combinations(range(len(newest_first)), 2), key=lambda pair: pair[::-1])
        for one, other in pairs:
            (first, finding), (second, _) = newest_first[one], newest_first[other]
            for name, value in _combinations(claim, first, second):
                if (allowed := allowed - 1) < 0:
                    return None
                if low <= abs(value) <= high and self.may_lead_to(claim, first, second):
                    return _follows(f"the {name} of two figures before it", finding)
        return None

    def may_lead_to(self, claim: Mention, *earlier: Mention) -> bool:
        """Say whether the claim's words let it follow from these earlier figures."""
        return not self._is_our_own or not names_something_new(claim, *earlier)

    def _restates(self, claim: Mention, other: Mention) -> bool:
        return _is_restatement(claim, other) and self.may_lead_to(claim, other)

    def _between(self, low: float, high: float) -> Iterator[tuple[Mention, Finding]]:
        first = bisect_left(self._worked_out, (low,))
        for value, _, mention, finding in self._worked_out[first : first + _MOST_RESTATED]:
            if value <= high:
                yield mention, finding


def _follows(reason: str, earlier: Finding) -> Finding:
    return Finding("supported", reason, earlier.entry, "derived")


def _combinations(claim: Mention, one: Mention, other: Mention) -> Iterator[tuple[str, float]]:
    """Yield what two figures give in the claim's unit. A change has a direction, and is left to stricter checks."""
    a, b, unit = one.figure.value, other.figure.value, claim.figure.unit
    is_a_small_decimal = (
        not unit and claim.figure.scale == 1 and claim.figure.step < 1 and claim.figure.value < 100
    )
    in_percent = one.figure.unit == PERCENT
    if in_percent != (other.figure.unit == PERCENT) or not a or not b:
        return
    if in_percent:
        if unit in (PERCENT, POINTS):
            yield "difference", a - b
    elif unit == PERCENT and not claim.moves:
        yield "ratio", 100 * min(a, b) / max(a, b)
    elif unit == MULTIPLE or is_a_small_decimal:
        yield from (("ratio", a / b), ("ratio", b / a))
    elif unit not in (PERCENT, POINTS) and not claim.moves:
        yield from (("sum", a + b), ("difference", a - b))


def _factors(claim: Mention, *, as_operand: bool) -> tuple[float, ...]:
    """Return the factors between a figure and its restatement: a fraction as a percentage, or a scale left out."""
    if claim.figure.unit in (PERCENT, POINTS):
        return 1.0, 0.01
    if claim.figure.scale > 1:
        return 1.0, 1e-6, 1e-3
    return (1.0, 1e3, 1e6, 1e9, 100.0) if as_operand or claim.figure.unit in MONEY else (1.0, 100.0)


def _is_restatement(claim: Mention, other: Mention) -> bool:
    units = {claim.figure.unit, other.figure.unit}
    alike = len(units - {""}) <= 1 or units == {PERCENT, POINTS} or units <= MONEY | {MULTIPLE}
    is_reversed = claim.moves and other.moves and claim.direction * other.direction < 0
    return alike and not is_reversed and not contrasts(claim, other)
