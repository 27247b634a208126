"""This module holds a value that follows from figures of the sources, and picks the figures of one time."""

from collections.abc import Sequence
from dataclasses import dataclass

from citedesk.checker.amounts import interval
from citedesk.checker.matching import Matcher
from citedesk.checker.sources import Entry
from citedesk.checker.when import month_count, time_fault
from citedesk.text.figures import MULTIPLE, PERCENT, POINTS
from citedesk.text.mentions import Mention
from citedesk.text.periods import Period, conflict, only, values_of

FEW_PERIODS = 3
"""A claim that names no period may be about any of so few. Of a longer history it is about the latest."""


@dataclass(frozen=True)
class Result:
    """A result is a value that follows from some figures of the sources."""

    name: str
    value: float
    operands: tuple[Entry, ...]
    has_direction: bool = False
    slack: float = 0.0
    """This is how far the rounding of the operands can have moved it."""


def has_size(claim: Mention, result: Result) -> bool:
    """Say whether the claim is a fair way of writing the result, whatever its sign."""
    low, high = interval(claim)
    source = result.operands[0].mention
    scales: tuple[float, ...] = (1.0,)
    if claim.figure.unit not in (PERCENT, POINTS, MULTIPLE) and result.name != "ratio":
        scales += source.likely_scales
        printed_step = source.figure.step / source.figure.scale
        if claim.figure.scale == 1 and source.tabular and claim.figure.step >= printed_step:
            scales += (1 / source.figure.scale,)  # as the table prints its amounts
    return any(low - result.slack <= abs(result.value) * scale <= high + result.slack for scale in scales)


def describe(result: Result) -> str:
    """Return how the result was worked out, for the reason of a verdict."""
    first, *others = result.operands
    if result.name.startswith("change"):
        return f"the {result.name} from {others[0].shown} to {first.shown} in {first.item.id}"
    return f"the {result.name} of {' and '.join(entry.shown for entry in result.operands[:4])} in {first.item.id}"


def current_ones(claim: Mention, entries: Sequence[Entry], matcher: Matcher) -> list[Entry]:
    """Return the levels in a row that are of the claim's company and time."""
    levels = [
        entry
        for entry in entries
        if not entry.mention.moves
        and not time_fault(claim, entry)
        and not matcher.companies.fault(claim, entry, matcher.index)
    ]
    months = {entry: month_count(entry) for entry in levels}
    known = {month for month in months.values() if month is not None}
    if len(known) <= FEW_PERIODS and not (levels and levels[0].item.fact):
        return levels
    if len(values_of(claim.period, "year")) > 1:
        return levels
    latest = {
        (only(entry.mention.period, "span"), entry.mention.figure.unit): entry
        for entry in sorted(levels, key=lambda entry: months[entry] or 0)
    }
    return list(latest.values())


def same_time(one: Entry, other: Entry) -> bool:
    """Say whether two figures are of one kind, one company and one time, so that they can be combined."""
    periods = [only(entry.mention.period, "year", "month", "quarter", "span") for entry in (one, other)]
    alike = (one.mention.figure.unit == PERCENT) == (other.mention.figure.unit == PERCENT)
    if (
        not alike
        or one.mention.baseline != other.mention.baseline
        or one.mention.moves != other.mention.moves
    ):
        return False
    if one.group != other.group and (
        _is_a_year_and_a_quarter(*periods) or _is_a_year_and_a_quarter(*periods[::-1])
    ):
        return False
    return one.item.company == other.item.company and not conflict(*periods)


def _is_a_year_and_a_quarter(one: Period, other: Period) -> bool:
    """Say whether the first is a bare year, as a column headed "2024" is, and the second is only a quarter."""
    return bool(one) and one == only(one, "year") and ("span", "quarter") in other
