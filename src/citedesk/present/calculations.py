"""This module shows how each calculated figure of a report was worked out."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from citedesk.checker.formulas import with_values
from citedesk.present.prose import Segment
from citedesk.records.claims import Calculation
from citedesk.records.evidence import Fact
from citedesk.records.runs import Point
from citedesk.text.formatting import format_calculated


class Working(NamedTuple):
    """A working is a calculation as a report lists it: `$230.00 / $198.53 − 1 = 15.9%`, and its operands."""

    id: str
    """A calculated figure links to this."""
    formula: str
    steps: list[Segment]
    result: str
    operands: list[Fact]

    @property
    def text(self) -> str:
        """Return the arithmetic as one line."""
        return "".join(step.text for step in self.steps) + f" = {self.result}"


def calculations_in(points: Iterable[Point]) -> list[Calculation]:
    """Return the calculations that the points show, in order, with each formula once."""
    found = (claim.calculation for point in points for claim in point.claims)
    return list({calculation.formula: calculation for calculation in found if calculation}.values())


def workings(calculations: Iterable[Calculation], facts: Mapping[str, Fact], lang: str) -> dict[str, Working]:
    """Return each calculation's working, by its formula. `facts` has every operand."""
    return {
        calculation.formula: Working(
            f"calculation_{number}",
            calculation.formula,
            [Segment(text, key) for text, key in with_values(calculation, facts, lang)],
            format_calculated(calculation.value, calculation.unit, lang),
            [facts[key] for key in calculation.operands],
        )
        for number, calculation in enumerate(calculations, 1)
    }
