"""This module decides whether one figure says what a source's figure says."""

from typing import Literal

from citedesk.checker.namesakes import misnamed
from citedesk.checker.sources import Entry
from citedesk.text.figures import CURRENCIES, DOLLARS, MULTIPLE, PERCENT, POINTS
from citedesk.text.mentions import Mention
from citedesk.text.periods import conflict
from citedesk.text.vocabulary import DIRECTIONS, VAGUE_SUBJECTS

Fault = Literal["kind", "unit", "currency", "direction", "level", "period", "subject"]

_MONEY = frozenset(CURRENCIES.values())
_DOLLARS = frozenset({DOLLARS, "USD", "CAD", "AUD", "HKD", "SGD", "MXN"})
_THRESHOLDS = {"rsi": range(0, 101, 10), "mfi": range(0, 101, 10), "macd": (0,), "tone": (0,)}
_DUST = 1e-9


def interval(claim: Mention) -> tuple[float, float]:
    """Return the range of values that the claim is a fair way of writing.

    Rounding is fair to the digits shown, and to the last that is not a zero after "about". "More than 10"
    covers up to 20: any bound is true of something, so only a near one counts as taken from the source.
    """
    value, step = claim.figure.value, claim.figure.step
    coarse = step
    while claim.hedge and value > 0 and coarse * 10 <= value and _divides(coarse * 10, value):
        coarse *= 10
    slack = coarse / 2 if claim.hedge == "about" else step / 2
    if value:
        slack = min(slack, max(value / 10, step / 2), value / 3)
    low, high = value - slack, value + slack
    if claim.hedge == "above":
        high = value + coarse
    elif claim.hedge == "below":
        low = max(value - coarse, value / 2)
    return low * (1 - _DUST), high * (1 + _DUST)


def crosses_threshold(claim: Mention, entry: Entry) -> bool:
    """Say whether this is a true statement such as "RSI is below 70", where 70 is a convention and no reading."""
    fact, value = entry.item.fact, claim.figure.value
    if not fact or claim.hedge not in ("above", "below") or claim.figure.unit:
        return False
    conventional = any(value in _THRESHOLDS.get(s, ()) for s in claim.subjects & entry.mention.subjects)
    return conventional and (fact.value > value) == (claim.hedge == "above")


def fault(claim: Mention, entry: Entry) -> Fault | None:
    """Return what is wrong with the claim, given that the values agree."""
    return unit_fault(claim, entry) or meaning_fault(claim, entry)


def unit_fault(claim: Mention, entry: Entry) -> Fault | None:
    """Return what is wrong with the claim's unit or currency, if anything is."""
    source = entry.mention
    said, known = claim.figure.unit, source.figure.unit
    if source.figure.soft and source.figure.follows != claim.figure.follows:
        return "kind"  # the 16 of "iPhone 16"
    if said == known:
        return None
    if said in _MONEY and known in _MONEY:
        return None if _same_currency(said, known) else "currency"
    if said in _MONEY and not known and not entry.item.fact:
        # An amount with no sign of its own takes the currency of its table or text.
        around = entry.item.currencies
        if source.tabular and not around:
            return None
        if around and (source.tabular or source.figure.scale > 1):
            return None if any(_same_currency(said, other) for other in around) else "currency"
    if not said and (known in _MONEY or known == MULTIPLE or (known == "days" and entry.item.fact)):
        return None
    if not said and known == POINTS and claim.noun in ("point", "points", "punto", "puntos"):
        return None
    if not known and source.tabular and said in ("days", "weeks", "months", "years", MULTIPLE):
        return None
    return "unit" if {said, known} == {PERCENT, POINTS} else "kind"


def meaning_fault(claim: Mention, entry: Entry) -> Fault | None:
    """Return what is wrong with the claim's direction, period or subject, if anything is."""
    source = entry.mention
    if entry.item.fact and claim.moves and not source.moves:
        return "level"
    if _opposed(claim, source):
        return "direction"
    if entry.item.fact and misnamed(claim, entry.item.id):
        return "subject"
    if conflict(claim.period, source.period):
        variety = frozenset(pair for pair in claim.period if pair[0] == "variety")
        return "subject" if conflict(variety, source.period) else "period"
    # "Return" and "growth" say what kind of figure it is; any other word beside them says whose.
    whose = (
        claim.focus - {"return", "growth"} if claim.sign and claim.noun != "growth" else None
    ) or claim.focus
    if whose and source.subjects and not whose & source.subjects:
        vague = frozenset() if entry.item.fact and claim.sign else VAGUE_SUBJECTS
        if whose - vague and (entry.item.fact or source.subjects - vague):
            return "subject"
    return "subject" if _by_chance(claim, entry) else None


def _by_chance(claim: Mention, entry: Entry) -> bool:
    """A round figure is near some fact or other, so its clause has to be about the fact that it is near."""
    figure = claim.figure
    rounded = not figure.slot and figure.value < 100 * figure.step
    about = claim.subjects & entry.mention.subjects or (
        claim.sign and entry.mention.moves and not claim.focus
    )
    return bool(rounded and entry.item.fact and entry.mention.subjects and not about)


def _opposed(claim: Mention, source: Mention) -> bool:
    if claim.trend * source.trend < 0:
        return True
    if claim.figure.slot:  # code writes the value with its sign, so only the writer's own can be wrong
        stated = (claim.figure.sign, claim.sign if claim.asserts_sign else 0)
        return any(sign * source.direction < 0 for sign in stated)
    if source.figure.value == 0:
        return False
    if claim.figure.sign < 0 < claim.sign and claim.asserts_sign:
        return True  # "rose −5%"
    if claim.direction * source.direction < 0:
        # Tables bracket what is subtracted, so "costs rose by 5" may stand there as (5).
        return not (source.tabular and source.magnitude and not claim.figure.sign)
    # A row that is called a loss has its sign in its name already.
    if claim.figure.sign < 0 and (
        not source.direction or (source.tabular and not source.figure.sign and source.words <= claim.words)
    ):
        return True
    # A negative amount may go without its sign where the words make it one: "an expense of 5".
    worded = claim.magnitude or any(DIRECTIONS.get(word, (1,))[0] <= 0 for word in claim.words)
    return not claim.direction and not worded and source.figure.sign < 0


def _same_currency(one: str, other: str) -> bool:
    return one == other or (DOLLARS in (one, other) and {one, other} <= _DOLLARS)


def _divides(step: float, value: float) -> bool:
    return abs(value / step - round(value / step)) < 1e-6
