"""This module settles which scenarios and conditions a note shows, and enters their figures in the ledger."""

from typing import NamedTuple

from citedesk.evidence.conditions import threshold_label
from citedesk.evidence.scenarios import steps_of
from citedesk.i18n import Phrase
from citedesk.present.note.history import value_of
from citedesk.present.note.past_scenarios import Range, past_ranges
from citedesk.present.note.watch_list import Watch, watch_list
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action
from citedesk.records.points import SCENARIO_NAMES, Condition, Scenario, ScenarioName

_THE_MANAGER = Phrase("the fund manager, a model")


class Outlook(NamedTuple):
    """The outlook is the part of a note that looks ahead."""

    action: Action
    scenarios: list[Scenario]
    conditions: list[Condition]
    ranges: dict[str, Range]
    """These say how code made the scenarios. There are none if the manager did."""
    watches: list[Watch]
    """These say how code chose the conditions. There are none if the manager did."""


def enter_outlook(note: NoteWriter) -> Outlook:
    """Enter figures such as `base_upside` and `condition_1`. They are the manager's if it gave any, or else code's."""
    assert note.analysis.decision is not None
    action, manager = note.analysis.decision.action, note.said_by("manager")
    scenarios, conditions = (manager.scenarios, manager.conditions) if manager else ([], [])
    ranges = {} if scenarios else past_ranges(note)
    if ranges:
        scenarios = [_scenario_from(note, name, ranges) for name in SCENARIO_NAMES]
    watches = [] if conditions else watch_list(note, action)
    scenarios = sorted(scenarios, key=lambda scenario: SCENARIO_NAMES.index(scenario.name))
    outlook = Outlook(
        action, scenarios, conditions or [watch.condition for watch in watches], ranges, watches
    )
    _enter_scenarios(note, outlook)
    _enter_conditions(note, outlook)
    return outlook


def _scenario_from(note: NoteWriter, name: ScenarioName, ranges: dict[str, Range]) -> Scenario:
    values = {part: value_of(note, getattr(formulas, name)) for part, formulas in ranges.items()}
    return Scenario(
        name=name, growth=values["growth"], margin=values.get("margin"), multiple=values["multiple"]
    )


def _enter_scenarios(note: NoteWriter, outlook: Outlook) -> None:
    for scenario in outlook.scenarios:
        from_the_past = {
            f"{scenario.name}_{part}": getattr(formulas, scenario.name)
            for part, formulas in outlook.ranges.items()
        }
        for step in steps_of(scenario, note.evidence):
            if formula := step.formula or from_the_past.get(step.id):
                note.ledger.calculate(step.id, step.label, formula, step.unit)
            else:
                note.ledger.assume(step.id, step.label, step.value, step.unit, _THE_MANAGER)


def _enter_conditions(note: NoteWriter, outlook: Outlook) -> None:
    by = Phrase("a fixed convention") if outlook.watches else _THE_MANAGER
    for place, condition in enumerate(outlook.conditions):
        key, label = f"condition_{place + 1}", threshold_label(condition)
        unit = note.evidence.facts[condition.fact].unit
        if outlook.watches and (formula := outlook.watches[place].formula):
            note.ledger.calculate(key, label, formula, unit)
        else:
            note.ledger.assume(key, label, condition.threshold, unit, by)
