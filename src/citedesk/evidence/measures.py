"""This module calculates with figures, so that each result remembers its formula and where it came from."""

import statistics
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from citedesk.catalog import make_fact
from citedesk.records.evidence import Fact


class Measure(NamedTuple):
    """A measure is a figure that was read or calculated. It can become a fact, or a cell of an exhibit."""

    id: str
    value: float
    unit: str
    start: date
    end: date
    source: str
    known_at: datetime
    assumed: bool = False
    derived: bool = False
    """The financial history worked it out, as it does a fourth quarter."""
    formula: str = ""
    """The formula has `{0}`, `{1}` and so on in the places of its operands' ids."""
    operands: tuple["Measure", ...] = ()

    @classmethod
    def of_fact(cls, fact: Fact) -> "Measure":
        """Return a fact as a measure."""
        start, end = date.fromisoformat(fact.period.partition("/")[0]), fact.period_end
        return cls(fact.id, fact.value, fact.unit, start, end, fact.source, fact.known_at, fact.assumed)

    @property
    def period(self) -> str:
        """Return the period as an ISO date, or as an interval `start/end`."""
        return f"{self.start}/{self.end}" if self.start < self.end else str(self.end)

    def named(self, key: str) -> "Measure":
        """Return the same figure under another id."""
        return self._replace(id=key)

    def as_fact(self) -> Fact:
        """Return the fact that the catalogue describes under this id."""
        return make_fact(
            self.id,
            self.value,
            start=self.start if self.start < self.end else None,
            end=self.end,
            source=self.source,
            known_at=self.known_at,
            currency=self.unit,
            assumed=self.assumed,
        )


def calculated(value: float, unit: str, formula: str, *operands: Measure) -> Measure:
    """Return a result with no id yet. It has its first operand's period, and is known when the last was."""
    first, last = operands[0], max(operands, key=lambda operand: operand.known_at)
    return Measure(
        "",
        value,
        unit,
        first.start,
        first.end,
        last.source,
        last.known_at,
        last.assumed,
        False,
        formula,
        operands,
    )


def growth(now: Measure, before: Measure) -> Measure | None:
    """Return the change in percent, or None if the base is not above zero or the units differ."""
    if before.value <= 0 or now.unit != before.unit:
        return None
    return calculated(100 * (now.value / before.value - 1), "%", "100 * ({0} / {1} - 1)", now, before)


def percent(part: Measure, whole: Measure) -> Measure | None:
    """Return one figure in percent of another, or None if that is not above zero or the units differ."""
    if whole.value <= 0 or part.unit != whole.unit:
        return None
    return calculated(100 * part.value / whole.value, "%", "100 * {0} / {1}", part, whole)


def multiple(amount: Measure, base: Measure) -> Measure | None:
    """Return one figure over another, or None if that is not above zero or the units differ."""
    if base.value <= 0 or amount.unit != base.unit:
        return None
    return calculated(amount.value / base.value, "x", "{0} / {1}", amount, base)


def total(*parts: Measure) -> Measure | None:
    """Return the sum, or None if the units differ."""
    if len({part.unit for part in parts}) > 1:
        return None
    formula = " + ".join(_places(parts))
    return calculated(sum(part.value for part in parts), parts[0].unit, formula, *parts)


def difference(first: Measure, *others: Measure) -> Measure | None:
    """Return the first figure less the others, or None if the units differ."""
    if any(other.unit != first.unit for other in others):
        return None
    formula = " - ".join(_places([first, *others]))
    return calculated(first.value - sum(other.value for other in others), first.unit, formula, first, *others)


def median(parts: Sequence[Measure]) -> Measure | None:
    """Return the median, over the time that the figures cover, or None if there are none or the units differ."""
    if len({part.unit for part in parts}) != 1:
        return None
    value, formula = statistics.median(part.value for part in parts), f"median({', '.join(_places(parts))})"
    found = calculated(value, parts[0].unit, formula, *parts)
    return found._replace(start=min(part.start for part in parts), end=max(part.end for part in parts))


def _places(operands: Sequence[Measure]) -> list[str]:
    return ["{" + str(place) + "}" for place in range(len(operands))]
