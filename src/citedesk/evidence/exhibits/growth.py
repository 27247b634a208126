"""This module decides whether a rate of growth means enough to stand in a table."""

from citedesk.evidence.exhibits.table import Withheld
from citedesk.evidence.gaps import WITHHELD_BECAUSE
from citedesk.evidence.measures import Measure, growth
from citedesk.i18n import Phrase

_FASTEST = 300
"""Growth above this percentage says more about its base than about the company."""


def is_meaningful(rate: float) -> bool:
    """Say whether a percentage of growth is neither from a tiny base nor to a figure below zero."""
    return -100 <= rate <= _FASTEST


def growth_or_reason(now: Measure, before: Measure) -> Measure | Withheld:
    """Return the change in percent, or the reason why it would mislead."""
    change = growth(now, before)
    if change is None:
        code = "negative_base" if before.value <= 0 else "unlike_currencies"
        return Withheld(code, WITHHELD_BECAUSE[code])
    if is_meaningful(change.value):
        return change
    if now.value < 0:
        return Withheld("turned_negative", Phrase("The figure has turned negative."))
    return Withheld("tiny_base", Phrase("The figure of a year before is too small to measure growth from."))
