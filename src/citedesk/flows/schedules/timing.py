"""This module says when a schedule is due. cronsim picks the days and times, and the exchange's calendar the bells."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import numpy as np
from cronsim import CronSim

from citedesk.errors import CitedeskError
from citedesk.flows.schedules.wording import Recurrence, read_recurrence
from citedesk.i18n import Phrase
from citedesk.market.calendar import LAST_DAY, Calendar, build_calendar, usual_open
from citedesk.records.schedules import SchedulePlan

AFTER_THE_CLOSE = timedelta(minutes=30)
"""Sources need this long to settle the day's closing prices."""
BEFORE_THE_OPEN = timedelta(hours=1)
_LONGEST_MOVE = timedelta(days=21)
"""No holiday moves a run further than this."""


class Timing:
    """A timing gives the moments at which a calendar falls due on one exchange."""

    def __init__(self, when: str, calendar: Calendar) -> None:
        self._when, self._calendar = when, calendar
        self._recurrence: Recurrence = read_recurrence(when)
        self._zone = ZoneInfo(calendar.zone)

    def after(self, moment: datetime) -> Iterator[datetime]:
        """Yield each due time later than the moment, in order and in UTC."""
        latest = moment.astimezone(UTC)
        start = latest if self._recurrence.on_holiday == "run" else latest - _LONGEST_MOVE
        for named in CronSim(self._recurrence.cron, start.astimezone(self._zone)):
            if named.date() >= LAST_DAY - _LONGEST_MOVE:
                return
            day = self._day_for(named.date())
            if day is not None and (due := self._time_on(day, named)) > latest:
                latest = due
                yield due

    def upcoming(self, moment: datetime, count: int) -> list[datetime]:
        """Return the next few due times, or raise an error if there is none."""
        times = list(islice(self.after(moment), count))
        if not times:
            raise CitedeskError("bad_calendar", f"{self._when!r} never comes. Choose another calendar.")
        return times

    def require_sessions(self, moment: datetime) -> None:
        """Refuse to wait for a bell on a day of the week on which the exchange never trades."""
        if self._recurrence.on_holiday != "same_week" or "session" in self._when.lower():
            return
        named = [one.date() for one in islice(CronSim(self._recurrence.cron, moment), 70)]
        traded = {day.weekday() for day in named if self._is_session(day)}
        for day in named:
            if day.weekday() not in traded:
                raise CitedeskError(
                    "bad_calendar",
                    f"{self._calendar.name} has no session on {day:%A}s. "
                    f'Give a time of day, as in "{day:%A}s at 09:00".',
                    in_app=Phrase(
                        "The exchange does not open on one of those days. Leave that day out, or pick a set time."
                    ),
                )

    def _day_for(self, day: date) -> date | None:
        """Return the day on which the run named for this one takes place, or None if it does not."""
        on_holiday = self._recurrence.on_holiday
        if on_holiday == "run" or self._is_session(day):
            return day
        if on_holiday == "skip":
            return None
        following = int(np.searchsorted(self._calendar.days, np.datetime64(day)))
        earlier, later = self._calendar.day(following - 1), self._calendar.day(following)
        if on_holiday != "same_week":
            return earlier if on_holiday == "earlier" else later
        preferred = (earlier, later) if self._recurrence.bell == "close" else (later, earlier)
        for session in preferred:
            if session.isocalendar()[:2] == day.isocalendar()[:2]:
                return session
        return day  # the exchange is shut all week, and the week still gets its digest

    def _time_on(self, day: date, named: datetime) -> datetime:
        if self._recurrence.bell == "close":
            return self._calendar.close_on(day) + AFTER_THE_CLOSE
        if self._recurrence.bell == "open":
            return usual_open(self._calendar.name, day) - BEFORE_THE_OPEN
        return datetime.combine(day, named.timetz()).astimezone(UTC)

    def _is_session(self, day: date) -> bool:
        following = int(np.searchsorted(self._calendar.days, np.datetime64(day)))
        return self._calendar.day(following) == day


def timing_of(plan: SchedulePlan) -> Timing:
    """Return the timing of a plan. It does not need the store, so that a damaged store can still be reported."""
    return Timing(plan.when, build_calendar(plan.exchange))
