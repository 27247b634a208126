"""This module says which facts a condition can watch, and whether a condition is worth watching."""

from citedesk.catalog import CATALOG
from citedesk.i18n import Phrase
from citedesk.records.evidence import ANALYSTS, Action, Evidence
from citedesk.records.points import Condition
from citedesk.text.formatting import format_value, is_currency

_NOT_WATCHED = ("score_", "one_off_", "reported_", "days_since_", "own_past_")
"""These facts are the rule's own, or will stand for something else on a later date."""
_FURTHEST_AMOUNT = 100.0
"""An amount's threshold is zero, or within this factor of the amount today."""


def can_be_watched(key: str, evidence: Evidence) -> bool:
    """Say whether a later date's evidence will have the same fact under the same id."""
    fact = evidence.facts.get(key)
    return fact is not None and key in CATALOG and fact.topic in ANALYSTS and not key.startswith(_NOT_WATCHED)


def threshold_label(condition: Condition) -> Phrase:
    """Return the name of a condition's threshold."""
    return Phrase("Threshold for: {fact}", fact=CATALOG[condition.fact].name)


def condition_fault(condition: Condition, action: Action | None, evidence: Evidence) -> str | None:
    """Return what is wrong with a condition, in words for its writer, or None if nothing is."""
    if not can_be_watched(condition.fact, evidence):
        return f"{condition.fact[:60]!r} cannot be watched. Name one of the facts, and not a table's cell."
    fact = evidence.facts[condition.fact]
    if is_currency(fact.unit) or fact.unit == "shares":
        ratio = abs(condition.threshold / fact.value) if fact.value else 1.0
        if condition.threshold and not 1 / _FURTHEST_AMOUNT <= ratio <= _FURTHEST_AMOUNT:
            return f"`{condition.formula}` is out of scale. Write the whole number, as in {fact.value:.0f}."
    if condition.is_met_by(fact.value):
        now = format_value(fact.value, fact.unit)
        return f"`{condition.formula}` is met already, at {now}. A condition must be something still to come."
    if condition.moves_to == action:
        return f"`{condition.formula}` moves the call to {action}, which it is already."
    return None
