"""This module says which facts a condition can watch, whether it is worth watching, and how it is tested later."""

from collections.abc import Mapping
from datetime import date

from citedesk.catalog import CATALOG, MONEY
from citedesk.i18n import Phrase
from citedesk.records.earlier_note import EarlierNote
from citedesk.records.evidence import ANALYSTS, Action, Evidence
from citedesk.records.points import Condition
from citedesk.text.formatting import format_value, is_currency

_NOT_WATCHED = ("score_", "one_off_", "reported_", "days_since_", "own_past_")
"""These facts are the rule's own, or will stand for something else on a later date."""
_FURTHEST_AMOUNT = 100.0
"""An amount's threshold is zero, or within this factor of the amount today."""
_SAME_SHARES = 0.05
"""A past close that has been restated by more than this share has been through a split."""


def can_be_watched(key: str, evidence: Evidence) -> bool:
    """Say whether a later date's evidence will have the same fact under the same id."""
    fact = evidence.facts.get(key)
    return fact is not None and key in CATALOG and fact.topic in ANALYSTS and not key.startswith(_NOT_WATCHED)


def threshold_label(condition: Condition) -> Phrase:
    """Return the name of a condition's threshold."""
    return Phrase("Threshold for: {fact}", fact=CATALOG[condition.fact].name)


def condition_words(condition: Condition, threshold: str) -> Phrase:
    """Return a condition in words, given its threshold as it is to be shown."""
    name = CATALOG[condition.fact].name
    if condition.comparison == "<":
        return Phrase("{figure} below {threshold}", figure=name, threshold=threshold)
    return Phrase("{figure} above {threshold}", figure=name, threshold=threshold)


def threshold_scale(condition: Condition, earlier: EarlierNote, closes: Mapping[date, float]) -> float | None:
    """Return what restates a threshold in today's shares, which is 1 with no split, or None if that is not known.

    The earlier note's close, set against the same day's in today's `closes`, shows any split since.
    """
    spec, close = CATALOG[condition.fact], earlier.facts.get("close")
    is_a_price = spec.unit == MONEY and "price" in spec.subjects.split() and "level" in spec.subjects.split()
    if not (spec.per_share or is_a_price or spec.unit == "shares"):
        return 1.0
    if close is None or close.period_end not in closes:
        return None
    scale = closes[close.period_end] / close.value
    if abs(scale - 1) <= _SAME_SHARES:
        return 1.0
    return scale if is_a_price else None  # a statement's figure is restated only when the company next files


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
