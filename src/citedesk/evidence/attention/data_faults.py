"""This module says where a stock's prices are too old, or too doubtful, to show what it did."""

from collections import Counter
from datetime import date

from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.urgency import BACKGROUND, URGENCY, make_reason
from citedesk.i18n import Phrase
from citedesk.market.doubts import describe_doubt
from citedesk.records.digest import Reason

_TOO_FAR_BEHIND = 3
"""Prices that are fewer sessions behind are only late, provided that the period has some."""
_FEWEST_SHARING, _SHARED_URGENCY = 3, 5.0
"""When so many stocks' prices end on one day the fault is the store's, and those stocks go last."""
_DOUBT_URGENCY = 35.0


def stale_reasons(period: Period, last_days: dict[str, date]) -> dict[str, Reason]:
    """Return a reason for each company whose last bar is behind the calendar.

    Stocks whose prices end together get the same words, so that a page can give them one line.
    """
    calendar, sharing = period.calendar, Counter(last_days.values())
    by_day = {}
    for day, count in sharing.items():
        behind = calendar.session_at(period.view.cutoff) - calendar.session_at(calendar.close_on(day))
        if behind <= 0:
            continue
        urgency = _SHARED_URGENCY if count >= _FEWEST_SHARING else URGENCY["stale_data"]
        if behind < _TOO_FAR_BEHIND and calendar.close_on(day) > period.since:
            urgency = BACKGROUND
        line = Phrase.plural(
            "Prices end on {day}, {count} session before the cutoff, so a later move would not show.",
            "Prices end on {day}, {count} sessions before the cutoff, so a later move would not show.",
            behind,
            day=period.say(day),
        )
        by_day[day] = make_reason(
            "stale_data",
            line,
            day=day,
            figures={"sessions_behind": behind},
            sources=[period.prices_of(day)],
            urgency=urgency,
        )
    return {company: by_day[day] for company, day in last_days.items() if day in by_day}


def doubt_reason(period: Period, doubt: str, day: date) -> Reason:
    """Return the reason that a doubtful price gives. It may hide a real move, so it ranks just below one."""
    line = describe_doubt(doubt, day)
    return make_reason("stale_data", line, day=day, sources=[period.prices_of(day)], urgency=_DOUBT_URGENCY)
