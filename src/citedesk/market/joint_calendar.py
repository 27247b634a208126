"""This module lays several exchanges' sessions on one calendar."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Indices


@dataclass(frozen=True, eq=False)
class JointCalendar(Calendar):
    """Its sessions are the days on which any of its exchanges trades, and each closes when the last of them does."""

    members: tuple[Calendar, ...]


def joint_calendar(members: Sequence[Calendar]) -> Calendar:
    """Return the calendar that these exchanges share. One exchange keeps its own."""
    if len(members) == 1:
        return members[0]
    days = np.unique(np.concatenate([member.days for member in members]))
    closes = days.astype("datetime64[us]") - np.timedelta64(1, "D")
    for member in members:
        sessions = np.searchsorted(days, member.days)
        closes[sessions] = np.maximum(closes[sessions], member.closes)
    last_to_close = max(members, key=lambda member: member.close_on(members[0].day(-1)))
    name = "+".join(member.name for member in members)
    return JointCalendar(name, last_to_close.zone, last_to_close.usual_close, days, closes, tuple(members))


def by_exchange(
    view: AsOf, companies: Sequence[str], calendar: Calendar
) -> Iterator[tuple[Calendar, list[str], Indices]]:
    """Yield each of the calendar's exchanges, with its companies and their places among all the companies."""
    if not isinstance(calendar, JointCalendar):
        yield calendar, list(companies), np.arange(len(companies))
        return
    exchanges = np.array([view.listed[key].exchange for key in companies])
    for member in calendar.members:
        columns = np.flatnonzero(exchanges == member.name)
        if len(columns):
            yield member, [companies[column] for column in columns.tolist()], columns
