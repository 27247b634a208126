"""This module decides which of a sentence's expressions of time belongs to each figure."""

from collections.abc import Sequence
from dataclasses import replace

from citedesk.text.clauses import Clause, period_of
from citedesk.text.figures import Figure
from citedesk.text.measures import EMPTY_WORDS
from citedesk.text.mentions import Mention
from citedesk.text.periods import MONTHS, NO_PERIOD, Period, PeriodSpan, fill_period, only, without
from citedesk.text.vocabulary import COMPARISONS, DIRECTIONS

_LEADS_TO_BASE = COMPARISONS | {"than", "since", "relative"}
_POSSESSIVES = frozenset("its their our su sus".split())
_FISCAL: Period = frozenset({("calendar", "fiscal")})
_QUARTER: Period = frozenset({("span", "quarter")})
_YEAR: Period = frozenset({("span", "year")})


def settle_times(clause: Clause, sentence: str) -> None:
    """Complete the clause's expressions of time from the words around them.

    After "compared with the three months ended", a date is the base of a comparison. "The June quarter" is a
    quarter, and "fiscal 2024" is named by the company's own calendar.
    """
    in_base = moved = False
    previous = ""
    for place, part in enumerate(clause.parts):
        if isinstance(part, Figure):
            in_base = False
        elif isinstance(part, PeriodSpan):
            period = part.period
            if previous in ("fiscal", "fy") or sentence[part.start : part.start + 2].lower() == "fy":
                period |= _FISCAL
            if in_base or (previous == "over" and moved and only(period, "year")):
                versus = only(period, "versus")
                clause.parts[place] = replace(part, period=versus, base=part.base | (period - versus))
            elif period != part.period:
                clause.parts[place] = replace(part, period=period)
        elif part in ("quarter", "trimestre") and not in_base:
            month = {("month", MONTHS[previous])} if previous in MONTHS else set()
            clause.parts[place] = PeriodSpan(clause.start, clause.start, _QUARTER | month)
        else:
            in_base = part in _LEADS_TO_BASE or (in_base and part in EMPTY_WORDS and part != "to")
            moved = moved or part in DIRECTIONS
        previous = part if isinstance(part, str) else ""


def assign_periods(clause: Clause, mentions: Sequence[Mention], setting: Period) -> None:
    """Give each figure the time that follows it, else the one that opens or ends its clause, else the setting."""
    cuts = [place for place, part in enumerate(clause.parts) if isinstance(part, Figure)]
    opening = period_of(clause.parts[: cuts[0]])
    own = [period_of(clause.parts[a:b]) for a, b in zip(cuts, [*cuts[1:], len(clause.parts)], strict=True)]
    ending = NO_PERIOD if mentions[-1].baseline else own[-1]
    for place, (mention, period) in enumerate(zip(mentions, own, strict=True)):
        # In "$1 million was left of its $5 million plan", the plan's size is not of the sentence's date.
        describes = place > 0 and not _POSSESSIVES.isdisjoint(mention.before[:1])
        if not mention.baseline and not describes:
            period = fill_period(fill_period(period, opening), fill_period(ending, setting))
        mention.period = whole_year_if_fiscal(period)


def whole_year_if_fiscal(period: Period) -> Period:
    """Return the period with a year's length, if it is a fiscal year and no part of one."""
    if period >= _FISCAL and not only(period, "span", "month"):
        return period | _YEAR
    return period


def pair_respectively(mentions: Sequence[Mention], times: Sequence[PeriodSpan]) -> None:
    """Give "$5 and $4 in 2024 and 2023, respectively" their years in turn, for each unit that the figures have."""
    dated = [span.period for span in times if only(span.period, "year")]
    everything = NO_PERIOD.union(*(span.period for span in times))
    for unit in {mention.figure.unit for mention in mentions}:
        alike = [mention for mention in mentions if mention.figure.unit == unit]
        for place, mention in enumerate(alike):
            if len(dated) > 1 and len(alike) == len(dated):
                mention.period = dated[place] | without(everything, "year", "month", "day", "quarter")
            else:
                mention.period = everything
