"""This module decides whether a claim and a source's figure are about the same time."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache

from citedesk.checker.findings import Fault
from citedesk.checker.sources import Entry
from citedesk.text.figures import PERCENT
from citedesk.text.mentions import Mention
from citedesk.text.periods import Period, conflict, day_of, only, values_of, without
from citedesk.text.vocabulary import PAST

_A_DAY: Period = frozenset({("span", "day")})
_DAYS_TO_BE_RETOLD = 14
_A_QUARTER, _A_YEAR = (2, 3, 4), (11, 12, 13)
"""These are the months between the ends of two periods, which a calendar of weeks can shift by one."""
_LOOKS_BACK = frozenset(
    "previous previously prior earlier before ago peak peaked trough once between range ranged hace anterior".split()
)
_LAST_MONTH_OF_A_LATE_YEAR = 3
"""A fiscal year that ends by this month may be named for the calendar year before."""


def time_fault(claim: Mention, entry: Entry) -> Fault | None:
    """Return the fault, if they are for different periods or only one of them is a forecast."""
    source = entry.mention
    if claim.forecast and not source.may_forecast and not _is_dated_alike(claim, entry):
        return "forecast"
    if (source.forecast or "target" in source.terms) and not claim.may_forecast and _is_past(claim):
        return "forecast"
    if conflict(only(claim.period, "variety"), source.period):
        return "subject"
    if not entry.is_labelled and _is_another_days_move(claim, entry):
        return "period"
    return "period" if other_time(claim.period, source.period) else None


def _is_another_days_move(claim: Mention, entry: Entry) -> bool:
    """Say whether a story's figure is one session's return, or was told too early or too late for the claim's day."""
    source = entry.mention
    if only(source.period, "day"):
        is_a_days_return = "return" in source.terms and not only(source.period, "span")
        return is_a_days_return and bool(claim.against or other_time(claim.period, _A_DAY))
    told = entry.item.dated
    if told is None or not claim.moves or not only(claim.period, "day") or entry.item.has_day(claim.period):
        return False
    day = only(claim.period, "year", "month", "day")
    return all(conflict(day, day_of(told - timedelta(days=ago))) for ago in range(-1, _DAYS_TO_BE_RETOLD))


def is_outdated(claim: Mention, entry: Entry, row: Sequence[Entry]) -> bool:
    """Say whether a fact is too old for a claim that names no date, and so means the latest or the year before it."""
    source, then = entry.mention, month_count(entry)
    if then is None or claim.is_dated or only(claim.period, "year", "quarter", "month", "weekday"):
        return False
    months = {
        month_count(other) or then
        for other in (entry, *row)
        if (other.mention.moves, other.mention.figure.unit) == (source.moves, source.figure.unit)
        and not conflict(only(other.mention.period, "span"), source.period)
    }
    latest = max(months)
    if claim.baseline and not claim.moves and ("versus", "year") in claim.period:
        a_year_ago = {month for month in months if latest - month in _A_YEAR}
        return bool(a_year_ago) and then not in a_year_ago
    return (
        latest > then
        and not claim.baseline
        and _LOOKS_BACK.isdisjoint(claim.words)
        and (source.moves or not _is_of_a_year_ago(claim))
    )


def has_a_better_year(claim: Mention, entry: Entry, row: Sequence[Entry]) -> bool:
    """Say whether a quarter fits only as a fiscal name, while the row has the calendar's quarter of that name."""
    quarters = values_of(claim.period, "quarter")
    if not quarters or only(claim.period, "calendar") or not conflict(claim.period, entry.mention.period):
        return False
    by_the_calendar = claim.period | {("month", 3 * quarters[0])}
    return any(
        only(other.mention.period, "month") and not conflict(by_the_calendar, other.mention.period)
        for other in row
    )


def _is_of_a_year_ago(claim: Mention) -> bool:
    return not claim.moves and bool(only(claim.period, "versus"))


def _is_past(claim: Mention) -> bool:
    return not PAST.isdisjoint(claim.words) or any(word.endswith("ed") for word in claim.before[:5])


def _is_dated_alike(claim: Mention, entry: Entry) -> bool:
    """A table of payments to come says that they are forecasts only by their years."""
    return entry.mention.tabular and bool(only(claim.period, "year") & entry.mention.period)


@lru_cache(maxsize=16_384)
def other_time(said: Period, known: Period) -> bool:
    """Say whether two periods differ, given that fiscal years need not be numbered as the calendar's."""
    if not conflict(said, known):
        return False
    if conflict(without(said, "year"), known):
        return True
    by_the_calendar = only(said, "month") or not only(said, "calendar", "quarter")
    if by_the_calendar and set(values_of(said, "year")) & set(values_of(known, "calendar_year")):
        return False
    return not (_is_fiscal_name(said, known) or _is_fiscal_name(known, said))


def _is_fiscal_name(name: Period, dated: Period) -> bool:
    """Say whether a name such as "Q1 2025" can be that of a period that ends in another calendar year."""
    months, quarters = values_of(dated, "month"), values_of(name, "quarter")
    if not months or only(name, "month") or only(dated, "calendar_year", "variety"):
        return False
    years = [(year - other) for year in values_of(name, "year") for other in values_of(dated, "year")]
    last_month = months[0] + 3 * (4 - quarters[0]) if quarters else months[0]
    if 1 in years and last_month > 12:
        return True
    fiscal = bool(quarters or only(name, "calendar"))
    return -1 in years and fiscal and last_month <= _LAST_MONTH_OF_A_LATE_YEAR


def month_count(entry: Entry) -> int | None:
    """Return when the figure's period ends, in months since year 0, if its source says."""
    return _month_count(entry.mention.period)


@lru_cache(maxsize=4096)
def _month_count(period: Period) -> int | None:
    if ends := values_of(period, "ends"):
        day = date.fromordinal(max(ends[0] - 6, 1))  # a period of 13 weeks can run into the next month
        return 12 * day.year + day.month
    years, months, quarters = (values_of(period, name) for name in ("year", "month", "quarter"))
    if len(years) != 1:
        return None
    return 12 * years[0] + (months[-1] if months else 3 * quarters[0] if quarters else 12)


def is_later(one: Entry, other: Entry) -> bool:
    """Say whether two figures are one table's or one company's, and the first is for a later time."""
    first, second = month_count(one), month_count(other)
    return one.is_labelled and one.group == other.group and first is not None and first > (second or first)


def earlier_ones(entry: Entry, row: Sequence[Entry], claim: Mention) -> Iterator[Entry]:
    """Yield the figures of a row that the claim may be comparing this one with.

    They are those of the time that it names, or else the period before and the same period a year before.
    """
    source, now = entry.mention, month_count(entry)
    alike = [
        other
        for other in row
        if other.mention.moves == source.moves
        and (other.mention.figure.unit == PERCENT) == (source.figure.unit == PERCENT)
        and not conflict(only(other.mention.period, "span"), source.period)
        and (other.item is not entry.item or other.position != entry.position)
    ]
    if now is None:
        if not source.baseline:
            yield from (other for other in alike if other.mention.baseline)
        return
    gaps = {other: now - then for other in alike if (then := month_count(other)) is not None and then < now}
    if only(claim.against, "year") and gaps:
        yield from (other for other in gaps if not other_time(claim.against, other.mention.period))
    elif len(values_of(claim.period, "year")) > 1:
        yield from (other for other in gaps if not other_time(claim.period, other.mention.period))
    elif gaps:
        wanted = {min(gaps.values()), *_A_YEAR}
        if ("versus", "year") in claim.period:
            wanted = set(_A_YEAR)
        elif ("versus", "quarter") in claim.period:
            wanted = set(_A_QUARTER)
        yield from (other for other, gap in gaps.items() if gap in wanted)
    else:
        yield from (other for other in alike if other.mention.baseline and month_count(other) is None)
