"""This module turns a scenario's assumptions into a value, and checks that three scenarios make sense together.

Revenue or book value grows for a year, and it or its profit, a share, is then valued at a multiple. The share count is
held, so the growth of book value is that of book value a share.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citedesk.evidence.arithmetic import work_out
from citedesk.evidence.bases import EARNINGS, Basis, basis_without_profit
from citedesk.evidence.exhibits.year_apart import cells_a_year_apart
from citedesk.i18n import Phrase
from citedesk.records.evidence import Action, Evidence
from citedesk.records.points import Scenario, ScenarioName

WIDEST_HOLD = 20.0
"""The base case of a hold lies within this many percent of the close."""
_FURTHEST_VALUE = 10.0
"""A scenario's value lies within this factor of the close."""
_GROWTH_LIMITS, _MARGIN_LIMITS = (-90.0, 500.0), (0.1, 100.0)
_FAST_GROWTH = 2.0
"""At an actual rate of this many percent or more, three assumptions under 0.5 were meant as fractions."""

SCENARIO_TITLES = {"bear": Phrase("Bear case"), "base": Phrase("Base case"), "bull": Phrase("Bull case")}


class Step(NamedTuple):
    """A step is one figure of a scenario. An assumption has no formula."""

    id: str
    label: Phrase
    value: float
    unit: str
    formula: str | None = None


def basis_of_scenario(scenario: Scenario, evidence: Evidence) -> Basis:
    """Return the basis that a scenario's assumptions are about, or raise a ValueError if the evidence has none."""
    basis = basis_without_profit(evidence) if scenario.margin is None else EARNINGS
    if basis is None:
        raise ValueError(f"The evidence on {evidence.ticker} has no figure for a scenario to start from.")
    return basis


def steps_of(scenario: Scenario, evidence: Evidence) -> list[Step]:
    """Return a scenario's assumptions and all that follows from them, under ids such as `base_upside`."""
    name, facts = scenario.name, evidence.facts
    basis = basis_of_scenario(scenario, evidence)
    grown, currency = basis.grown, facts[basis.grown.fact].unit
    values = {key: fact.value for key, fact in facts.items()}
    steps = []

    def add(part: str, label: Phrase, unit: str, given: float | str) -> None:
        key = f"{name}_{part}"
        formula = given if isinstance(given, str) else None
        values[key] = work_out(given, values) if isinstance(given, str) else given
        title = Phrase("{scenario}: {figure}", scenario=SCENARIO_TITLES[name], figure=label)
        steps.append(Step(key, title, values[key], unit, formula))

    add("growth", grown.growth_label, "%", scenario.growth)
    add(grown.row, grown.label, currency, f"{grown.fact} * (1 + {name}_growth / 100)")
    valued = f"{name}_{grown.row}"
    if scenario.margin is not None:
        add("margin", Phrase("assumed net margin"), "%", scenario.margin)
        add("net_income", Phrase("net income in a year"), currency, f"{valued} * {name}_margin / 100")
        valued = f"{name}_net_income"
    add(basis.per_share, basis.per_share_label, facts["close"].unit, a_share(valued, evidence))
    add("multiple", basis.multiple_label, "x", scenario.multiple)
    add("value", Phrase("value a share"), facts["close"].unit, f"{name}_{basis.per_share} * {name}_multiple")
    add("upside", Phrase("change from the close"), "%", f"100 * ({name}_value / close - 1)")
    return steps


def a_share(amount: str, evidence: Evidence) -> str:
    """Return the formula of an amount for each share, in the close's unit.

    The count as filed does not serve after a split, for a depositary receipt or for a price in pence. The count that
    the market value implies then takes its place.
    """
    close, worth = evidence.facts.get("close"), evidence.facts.get("market_cap")
    count = evidence.facts.get("shares_outstanding") or evidence.facts.get("shares_diluted")
    if close and worth and count and math.isclose(close.value * count.value, worth.value):
        return f"{amount} / {count.id}"
    return f"{amount} / (market_cap / close)"


def upside_of(scenario: Scenario, evidence: Evidence) -> float:
    """Return how far a scenario's value is above the close, in percent."""
    return steps_of(scenario, evidence)[-1].value


def agrees_with(action: Action, base_upside: float) -> bool:
    """Say whether a base case bears out a call."""
    if action == "hold":
        return abs(base_upside) <= WIDEST_HOLD
    return base_upside > 0 if action == "buy" else base_upside < 0


def scenario_faults(scenarios: Sequence[Scenario], action: Action | None, evidence: Evidence) -> list[str]:
    """Return what is wrong with a bear, a base and a bull case, in words for their writer."""
    if faults := list(_faults_of_assumptions(scenarios, evidence)):
        return faults
    upsides: dict[ScenarioName, float] = {one.name: upside_of(one, evidence) for one in scenarios}
    found = ", ".join(f"{name} {upside:+.1f}%" for name, upside in upsides.items())
    if not all(1 / _FURTHEST_VALUE <= 1 + upside / 100 <= _FURTHEST_VALUE for upside in upsides.values()):
        return [f"The scenarios come to {found} against the close. Give percentages as 5 and not 0.05."]
    if not upsides["bear"] < upsides["base"] < upsides["bull"]:
        return [f"The scenarios come to {found} against the close. They must rise from bear to bull."]
    if action and not agrees_with(action, upsides["base"]):
        needed = {"buy": "above", "sell": "below", "hold": f"within {WIDEST_HOLD:g}% of"}[action]
        return [f"The scenarios come to {found}. The base case of a {action} must be {needed} the close."]
    return []


def _faults_of_assumptions(scenarios: Sequence[Scenario], evidence: Evidence) -> Iterator[str]:
    for one in scenarios:
        if not _GROWTH_LIMITS[0] <= one.growth <= _GROWTH_LIMITS[1]:
            yield f"The {one.name} case's `growth` must be a percentage from -90 to 500."
        if one.margin is not None and not _MARGIN_LIMITS[0] <= one.margin <= _MARGIN_LIMITS[1]:
            yield f"The {one.name} case's `margin` must be a percentage from 0.1 to 100: a loss has no P/E."
        if not 0 < one.multiple < 10_000:
            yield f"The {one.name} case's `multiple` must be above zero, and under 10,000."
    actual = _latest_growth(basis_of_scenario(scenarios[0], evidence).grown.past_row, evidence)
    if abs(actual) >= _FAST_GROWTH and all(0 < abs(one.growth) < 0.5 for one in scenarios):
        yield "Each `growth` is under half a percent. Give percentages as 5 and not 0.05."


def _latest_growth(row: str, evidence: Evidence) -> float:
    """Return a row's latest growth over a year, in percent, or zero if none is known."""
    if fact := evidence.facts.get(f"{row}_growth"):
        return fact.value
    pairs = cells_a_year_apart(evidence, row, "q") or cells_a_year_apart(evidence, row, "y")
    return 100 * (pairs[-1].later.value / pairs[-1].earlier.value - 1) if pairs else 0.0
