"""This module decides which of a sentence's expressions of time belongs to each figure."""

from collections.abc import Sequence
from dataclasses import replace

from citedesk.text.clauses import Clause, period_of
from citedesk.text.figures import Figure
from citedesk.text.measures import EMPTY_WORDS
from citedesk.text.mentions import Mention
from citedesk.text.periods import NO_PERIOD, Period, PeriodSpan, fill_period, only, without
from citedesk.text.vocabulary import COMPARISONS, DIRECTIONS

_LEADS_TO_BASE = COMPARISONS | {"than", "since", "relative"}
_EARLIER = ("previous", "prior", "preceding")
_POSSESSIVES = frozenset("its their our su sus".split())
_FISCAL: Period = frozenset({("calendar", "fiscal")})
_QUARTER: Period = frozenset({("span", "quarter")})
_YEAR: Period = frozenset({("span", "year")})


def settle_times(clause: Clause, sentence: str) -> None:
    """Complete the clause's expressions of time from the words around them.

    After "compared with the three months ended", a date is the base of a comparison.
    "Fiscal 2024" is named by the company's own calendar.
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
            if in_base or part.base or (moved and _is_measured_from(clause, place)):
                versus = only(period, "versus")
                base = part.base | (period - versus)
                clause.parts[place] = replace(part, period=versus | _one_before(base, clause), base=base)
            elif period != part.period:
                clause.parts[place] = replace(part, period=period)
        elif part in ("quarter", "trimestre") and not in_base:
            clause.parts[place] = PeriodSpan(clause.start, clause.start, _QUARTER)
        elif part in ("quarter", "year") and previous in _EARLIER:
            clause.parts[place] = PeriodSpan(clause.start, clause.start, frozenset({("versus", part)}))
        elif part in ("prior-year", "year-ago", "year-earlier"):
            clause.parts[place] = PeriodSpan(clause.start, clause.start, frozenset({("versus", "year")}))
        else:
            in_base = part in _LEADS_TO_BASE or (in_base and part in EMPTY_WORDS and part != "to")
            moved = moved or part in DIRECTIONS
        previous = part if isinstance(part, str) else ""


def _is_measured_from(clause: Clause, place: int) -> bool:
    """Say whether a time is a change's base, as in "up 5% on the first quarter of 2024"."""
    span = clause.parts[place]
    before = [part for part in clause.parts[max(place - 2, 0) : place] if part not in ("the", "fiscal")]
    dated = isinstance(span, PeriodSpan) and only(span.period, "year") and not only(span.period, "day")
    return bool(dated) and before[-1:] in (["on"], ["over"])


def _one_before(base: Period, clause: Clause) -> Period:
    """Return the kind of comparison that "than last year" or "from last quarter" makes."""
    if base not in (_YEAR, _QUARTER):
        return NO_PERIOD
    if "same" in clause.words:
        return frozenset({("versus", "year")})
    return frozenset(("versus", value) for _, value in base)


def assign_periods(clause: Clause, mentions: Sequence[Mention], setting: Period) -> None:
    """Give each figure the time that follows it, else the one that opens or ends its clause, else the setting."""
    cuts = [place for place, part in enumerate(clause.parts) if isinstance(part, Figure)]
    opening = period_of(clause.parts[: cuts[0]])
    own = [period_of(clause.parts[a:b]) for a, b in zip(cuts, [*cuts[1:], len(clause.parts)], strict=True)]
    ending = NO_PERIOD if mentions[-1].baseline else own[-1]
    for place, (mention, period) in enumerate(zip(mentions, own, strict=True)):
        # In "$1 million was left of its $5 million plan", the plan's size is not of the sentence's date.
        describes = place > 0 and not _POSSESSIVES.isdisjoint(mention.before[:1])
        just_before = period_of(clause.parts[max(cuts[place] - 2, 0) : cuts[place]])
        if mention.before[:1] == ["s"] and only(just_before, "versus"):  # "the prior year's $5 million"
            mention.baseline, period = True, period | just_before
        if not mention.baseline and not describes:
            period = fill_period(fill_period(period, opening), NO_PERIOD if only(period, "year") else ending)
            # A figure with a day of its own is not of the quarter that the sentence began with.
            period = fill_period(period, only(setting, "year") if only(period, "day") else setting)
        mention.period = whole_year_if_fiscal(period)


def time_referred_to(clause: Clause, previous: Clause) -> Period:
    """Return the time that a clause such as "when the margin was 5%" points back to, if it is such a clause."""
    if clause.opener != "," or clause.words[:1] not in (["when"], ["cuando"]) or clause.period:
        return NO_PERIOD
    period = NO_PERIOD
    for part in reversed(previous.parts):
        if not isinstance(part, PeriodSpan):
            break
        period |= part.base or part.period
    return period if only(period, "year") else NO_PERIOD


def whole_year_if_fiscal(period: Period) -> Period:
    """Return the period with a year's length, if it is a fiscal year and no part of one."""
    if period >= _FISCAL and not only(period, "span", "month"):
        return period | _YEAR
    return period


def pair_respectively(mentions: Sequence[Mention], times: Sequence[PeriodSpan]) -> None:
    """Give "$5 and $4 in 2024 and 2023, respectively" their years in turn, for each unit that the figures have."""
    dated = [span.period for span in times if only(span.period, "year")]
    everything = period_of(times)
    for unit in {mention.figure.unit for mention in mentions}:
        alike = [mention for mention in mentions if mention.figure.unit == unit]
        for place, mention in enumerate(alike):
            if len(dated) > 1 and len(alike) == len(dated):
                mention.period = dated[place] | without(everything, "year", "month", "day", "quarter")
            else:
                mention.period = everything
