"""This module shows how each calculated figure of a report was worked out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from citedesk.checker.formulas import pieces
from citedesk.present.prose import Segment
from citedesk.records.claims import Calculation
from citedesk.records.evidence import Fact
from citedesk.records.runs import Point
from citedesk.text.formatting import format_calculated, format_value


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
            list(_steps(calculation, facts, lang)),
            format_calculated(calculation.value, calculation.unit, lang),
            [facts[key] for key in calculation.operands],
        )
        for number, calculation in enumerate(calculations, 1)
    }


def _steps(calculation: Calculation, facts: Mapping[str, Fact], lang: str) -> Iterator[Segment]:
    for place, (text, is_operand) in enumerate(pieces(calculation)):
        if is_operand:
            fact = facts[text]
            shown = format_value(fact.value, fact.unit, lang)
            yield Segment(f"({shown})" if fact.value < 0 and place else shown, text)
        else:
            yield Segment(text.replace(",", ";"))  # a comma could be read as part of a number
