"""This module reads what a caller asks a frame for: which dates, and which names."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from numbers import Integral
from typing import Literal, get_args
from zoneinfo import ZoneInfo

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.market.calendar import FIRST_DAY, LAST_DAY, Calendar, Indices, stamp
from citedesk.market.cutoff import When, parse_when

Every = Literal["daily", "weekly", "monthly"]
Names = str | Iterable[str] | None
Start = When | timedelta


@dataclass(frozen=True)
class Span:
    """A span is the part of a history that is asked for."""

    start: Start = None
    end: When = None
    last: int | None = None
    every: Every = "daily"

    def __post_init__(self) -> None:
        if self.every not in get_args(Every):
            raise CitedeskError(
                "bad_option", f"every={self.every!r} is unknown. Use daily, weekly or monthly."
            )
        if self.last is not None and not (isinstance(self.last, Integral) and self.last > 0):
            raise CitedeskError("bad_option", f"last={self.last!r} is not a number of dates. Give 1 or more.")
        if isinstance(self.start, timedelta) and self.start < timedelta(0):
            raise CitedeskError(
                "bad_option", "A start is counted back from the cutoff. Give a positive length."
            )

    def bounds(self, calendar: Calendar, cutoff: datetime) -> tuple[datetime | None, datetime]:
        """Return the first and the last moment. An end after the cutoff shows nothing more."""
        until = min(_moment(self.end, calendar, time.max) or cutoff, cutoff)
        if isinstance(self.start, timedelta):
            return cutoff - self.start + timedelta(microseconds=1), until
        return _moment(self.start, calendar, time.min), until

    def among(self, sessions: Indices, calendar: Calendar, cutoff: datetime) -> Indices:
        """Return those of the sessions that are asked for."""
        since, until = self.bounds(calendar, cutoff)
        closes = calendar.closes[sessions]
        first = int(np.searchsorted(closes, stamp(since))) if since else 0
        within = sessions[first : int(np.searchsorted(closes, stamp(until), side="right"))]
        return within[-self.last :] if self.last else within


def _moment(when: When, calendar: Calendar, hour: time) -> datetime | None:
    parsed: date | None = parse_when(when)
    if parsed is None:
        return None
    if not isinstance(parsed, datetime):
        parsed = datetime.combine(min(max(parsed, FIRST_DAY), LAST_DAY), hour)
    zoned = parsed.replace(tzinfo=parsed.tzinfo or ZoneInfo(calendar.zone))
    return zoned.astimezone(ZoneInfo("UTC"))


def listed(names: Names) -> list[str] | None:
    """Return names as a list without repeats. A lone string is one name, or several with commas between."""
    if names is None:
        return None
    if isinstance(names, str):
        names = [name.strip() for name in names.split(",")]
    if not isinstance(names, Iterable):
        raise CitedeskError("bad_option", f"{names!r} is not a name. Give a string, or a list of strings.")
    return list(dict.fromkeys(map(str, names)))


def chosen(names: Names, known: Collection[str], kind: str) -> list[str]:
    """Return the names that are asked for, or all that are known. An unknown one is an error."""
    asked = listed(names)
    for name in asked or ():
        if name not in known:
            near = difflib.get_close_matches(name.lower(), known, 3)
            fix = f"Did you mean {' or '.join(near)}?" if near else f"Use any of {', '.join(known)}."
            raise CitedeskError("bad_option", f"There is no {kind} {name[:40]!r}. {fix}")
    return list(known) if asked is None else asked
