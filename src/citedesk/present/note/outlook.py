"""This module settles which scenarios and conditions a note shows, and enters their figures in the ledger."""

from typing import NamedTuple

from citedesk.evidence.conditions import threshold_label
from citedesk.evidence.scenarios import steps_of
from citedesk.i18n import Phrase
from citedesk.present.note.writing import NoteWriter
from citedesk.records.points import Condition, Scenario


class Outlook(NamedTuple):
    """The outlook is the part of a note that looks ahead."""

    scenarios: list[Scenario]
    conditions: list[Condition]


def enter_outlook(note: NoteWriter) -> Outlook:
    """Enter the figures that the manager's prose may name, such as `base_upside` and `condition_1`."""
    manager = note.said_by("manager")
    outlook = Outlook(manager.scenarios, manager.conditions) if manager else Outlook([], [])
    by = Phrase("the fund manager, a model")
    for scenario in outlook.scenarios:
        for step in steps_of(scenario, note.evidence):
            if step.formula:
                note.ledger.calculate(step.id, step.label, step.formula, step.unit)
            else:
                note.ledger.assume(step.id, step.label, step.value, step.unit, by)
    for number, condition in enumerate(outlook.conditions, 1):
        unit = note.evidence.facts[condition.fact].unit
        note.ledger.assume(f"condition_{number}", threshold_label(condition), condition.threshold, unit, by)
    return outlook
