"""These records hold what a role wrote and code checked: points, scenarios and conditions."""

from typing import Literal, get_args

from citedesk.records.base import Record
from citedesk.records.claims import Claim
from citedesk.records.evidence import Action

ScenarioName = Literal["bear", "base", "bull"]
SCENARIO_NAMES: tuple[ScenarioName, ...] = get_args(ScenarioName)


class Point(Record):
    """A point is a sentence or a paragraph whose figures and citations were checked."""

    text: str
    draft: str
    """This is the text as it was written, with placeholders. The claims' positions refer to it."""
    cites: list[str]
    claims: list[Claim] = []
    unchecked: list[str] = []
    """These sentences of the draft assert something that nothing checked, such as an event or a cause."""


class Scenario(Record):
    """A scenario is a set of assumptions about the next twelve months, from which code works out a value."""

    name: ScenarioName
    growth: float
    """This is the growth of twelve-month revenue, or of equity for a company valued on its book, in percent."""
    margin: float | None
    """This is the net margin, in percent. It is None for a company that is valued on its sales or its book."""
    multiple: float
    """This is the price to earnings a year from now, or with no `margin` the price to sales or to book."""
    reasons: dict[str, Point] = {}
    """The writer's reasons are under `growth`, `margin` and `multiple`. Scenarios that code made have none."""


class Condition(Record):
    """A condition would change the call, and code can test it on a later date."""

    fact: str
    """This is the id of a fact, such as `operating_margin`."""
    comparison: Literal["<", ">"]
    threshold: float
    """The threshold is in the fact's unit."""
    moves_to: Action
    """This is what the call would become."""
    reason: Point | None = None

    @property
    def formula(self) -> str:
        """Return the condition as it would be typed, such as `operating_margin < 28`."""
        return f"{self.fact} {self.comparison} {self.threshold:.12g}"

    def is_met_by(self, value: float) -> bool:
        """Say whether the condition holds when its fact has this value."""
        return value < self.threshold if self.comparison == "<" else value > self.threshold
