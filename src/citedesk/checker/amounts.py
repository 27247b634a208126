"""This module decides how much a figure says: the values that it is a fair way of writing, and its unit."""

from citedesk.checker.findings import Fault
from citedesk.checker.sources import Entry
from citedesk.text.figures import DOLLARS, MONEY, MULTIPLE, PERCENT, POINTS
from citedesk.text.mentions import Mention

POINT_WORDS = ("point", "points", "punto", "puntos")
_DOLLARS = frozenset({DOLLARS, "USD", "CAD", "AUD", "HKD", "SGD", "MXN"})
_DUST = 1e-9
NEAR = 0.005
"""A figure that fails by less than this share of itself, and in its last digit alone, is a near miss."""


def interval(claim: Mention) -> tuple[float, float]:
    """Return the range of values that the claim is a fair way of writing.

    Rounding is fair to the digits shown, and to the last that is not a zero after "about". "More than 10"
    covers up to 20: any bound is true of something, so only a near one counts as taken from the source.
    """
    value, step = claim.figure.value, claim.figure.step
    has_decimals = step < claim.figure.scale and claim.figure.scale > 1  # the zero of "3.0 billion" is meant
    coarse = _last_nonzero_place(value, step) if claim.hedge and not has_decimals else step
    slack = coarse / 2 if claim.hedge == "about" else step / 2
    if value:
        slack = min(slack, max(value / 10, step / 2), value / 3)
    low, high = value - slack, value + slack
    if claim.hedge == "above":
        high = value + coarse
    elif claim.hedge == "below":
        low = max(value - coarse, value / 2)
    return low * (1 - _DUST), high * (1 + _DUST)


def is_near_miss(claim: Mention, value: float) -> bool:
    """Say whether the claim is only just not a fair way of writing this value."""
    gap = abs(claim.figure.value - abs(value))
    return gap <= NEAR * abs(value) and gap <= 5 * claim.figure.step


def is_round(claim: Mention) -> bool:
    """Say whether the figure is one that a person would pick as a mark, such as 1.5, 20 or 300."""
    digits = f"{claim.figure.value:.6e}".partition("e")[0].replace(".", "").rstrip("0")
    return len(digits) <= 1 or (len(digits) == 2 and digits[1] == "5")


def unit_fault(claim: Mention, entry: Entry) -> Fault | None:
    """Return what is wrong with the claim's unit or currency, if anything is."""
    source = entry.mention
    said, known = claim.figure.unit, source.figure.unit
    if claim.figure.follows and claim.figure.follows == source.figure.follows:
        return None
    if source.figure.soft and source.figure.follows != claim.figure.follows:
        return "kind"  # the 16 of "iPhone 16"
    if said == known:
        return None
    if said in MONEY and known in MONEY:
        return None if _same_currency(said, known) else "currency"
    if said in MONEY and not known and not entry.item.fact:
        # An amount with no sign of its own takes the currency of its table or text.
        around = entry.item.currencies
        if source.tabular and not around:
            return None
        if around and (source.tabular or source.figure.scale > 1):
            return (
                None if said in around or any(_same_currency(said, other) for other in around) else "currency"
            )
    if not said and (known in MONEY or known == MULTIPLE or (known == "days" and entry.item.fact)):
        return None
    if not said and known == POINTS and claim.noun in POINT_WORDS:
        return None
    is_a_bare_decimal = not known and source.figure.scale == 1 and source.figure.step < 1
    if said == PERCENT and source.tabular and is_a_bare_decimal:
        return None if source.figure.value < 100 and not source.noun else "kind"  # its heading's % was lost
    if said == POINTS and known == PERCENT and source.tabular and source.moves:
        return None  # tables print a change in points with a percent sign
    if not known and source.tabular and said in ("days", "weeks", "months", "years", MULTIPLE):
        return None
    return "unit" if {said, known} == {PERCENT, POINTS} else "kind"


def _same_currency(one: str, other: str) -> bool:
    return one == other or (DOLLARS in (one, other) and {one, other} <= _DOLLARS)


def _last_nonzero_place(value: float, step: float) -> float:
    """Return what the last digit that is not a zero is worth: 100 for 2,500."""
    while value > 0 and step * 10 <= value and _divides(step * 10, value):
        step *= 10
    return step


def _divides(step: float, value: float) -> bool:
    return abs(value / step - round(value / step)) < 1e-6
