"""These checks hold the manager's scenarios and conditions to the evidence and to the call."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from citedesk.desk.long_form import MOST_CONDITIONS, DraftCondition, DraftScenario
from citedesk.desk.submissions import CheckedPoint, Problem
from citedesk.evidence.bases import Basis, basis_of
from citedesk.evidence.conditions import condition_fault
from citedesk.evidence.scenarios import scenario_faults
from citedesk.records.evidence import Action, Evidence
from citedesk.records.points import SCENARIO_NAMES, Condition, Scenario, ScenarioName

_CONDITION = re.compile(r"\bcondition_(\d{1,3})\b")


@dataclass
class Outlook:
    """These are the scenarios and the conditions of a draft whose numbers are sound, and the faults of the rest."""

    scenarios: list[Scenario] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    """These are still to be checked. Each is under the id of its assumption, such as `base_growth`."""
    problems: dict[str, list[Problem]] = field(default_factory=dict)
    """The faults are under `scenarios` and `conditions`."""
    numbers: dict[int, int] = field(default_factory=dict)
    """This gives each sound condition's place among the sound ones, by its place as written."""

    @property
    def watched(self) -> list[tuple[int, str]]:
        """Return each sound condition's place as written, and its fact."""
        return [(written, self.conditions[place - 1].fact) for written, place in self.numbers.items()]

    def renumbered(self, text: str) -> str:
        """Make a text's `condition_2` mean the same condition once the faulty ones are gone. None is number 0."""
        return _CONDITION.sub(lambda found: f"condition_{self.numbers.get(int(found[1]), 0)}", text)

    def with_reasons(self, checked: Mapping[str, CheckedPoint]) -> tuple[list[Scenario], list[Condition]]:
        """Return the scenarios and the conditions with those of their reasons that passed."""
        sound = {key: found.point for key, found in checked.items() if not found.problems}
        scenarios = [
            one.model_copy(
                update={
                    "reasons": {
                        key.partition("_")[2]: point
                        for key, point in sound.items()
                        if key.startswith(one.name)
                    }
                }
            )
            for one in self.scenarios
        ]
        conditions = [
            one.model_copy(update={"reason": sound.get(f"condition_{number}")})
            for number, one in enumerate(self.conditions, 1)
        ]
        return scenarios, conditions


def outlook_of(
    scenarios: Mapping[ScenarioName, DraftScenario] | None,
    conditions: Sequence[DraftCondition] | None,
    action: Action | None,
    evidence: Evidence,
) -> Outlook:
    """Check a draft's numbers. A draft may go without scenarios or conditions, and the note then says so."""
    outlook = Outlook()
    if scenarios and (basis := basis_of(evidence)):
        _add_scenarios(outlook, scenarios, basis, action, evidence)
    for number, written in enumerate((conditions or [])[: 2 * MOST_CONDITIONS], 1):
        fields = written.model_dump(exclude={"reason"}) | {"fact": written.fact.strip("{} ")}
        condition = Condition.model_validate(fields)
        if fault := condition_fault(condition, action, evidence):
            outlook.problems.setdefault("conditions", []).append(Problem("conditions", fault))
        else:
            outlook.conditions.append(condition)
            outlook.numbers[number] = len(outlook.conditions)
            outlook.reasons[f"condition_{len(outlook.conditions)}"] = written.reason
    return outlook


def _add_scenarios(
    outlook: Outlook,
    written: Mapping[ScenarioName, DraftScenario],
    basis: Basis,
    action: Action | None,
    evidence: Evidence,
) -> None:
    assumptions = basis.assumptions
    if len(written) < len(SCENARIO_NAMES) or (
        basis.has_margin and any(one.margin is None for one in written.values())
    ):
        faults = [f"Give a bear, a base and a bull case, each with {', '.join(assumptions)}."]
        outlook.problems["scenarios"] = [Problem("scenarios", fault) for fault in faults]
        return
    scenarios = [
        Scenario(
            name=name,
            growth=written[name].growth,
            margin=written[name].margin if basis.has_margin else None,
            multiple=written[name].multiple,
        )
        for name in SCENARIO_NAMES
    ]
    if faults := scenario_faults(scenarios, action, evidence):
        outlook.problems["scenarios"] = [Problem("scenarios", fault) for fault in faults]
        return
    outlook.scenarios = scenarios
    for name in SCENARIO_NAMES:
        outlook.reasons |= {f"{name}_{one}": getattr(written[name], f"{one}_reason") for one in assumptions}
