"""This module words a schedule for the app: its calendar, its times, and what went wrong in a run."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from citedesk.i18n import Phrase
from citedesk.records.runs import Failure
from citedesk.records.schedules import ScheduledRun
from citedesk.text.formatting import format_day

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Moment = Literal["close", "open", "time"]

WEEKDAYS: dict[Weekday, Phrase] = {
    "monday": Phrase("Mondays"),
    "tuesday": Phrase("Tuesdays"),
    "wednesday": Phrase("Wednesdays"),
    "thursday": Phrase("Thursdays"),
    "friday": Phrase("Fridays"),
    "saturday": Phrase("Saturdays"),
    "sunday": Phrase("Sundays"),
}
EXCHANGES = {
    "XNYS": Phrase("New York"),
    "XTSE": Phrase("Toronto"),
    "XMEX": Phrase("Mexico City"),
    "BVMF": Phrase("São Paulo"),
    "XLON": Phrase("London"),
    "XMAD": Phrase("Madrid"),
    "XPAR": Phrase("Paris"),
    "XETR": Phrase("Frankfurt"),
    "XJSE": Phrase("Johannesburg"),
    "XBOM": Phrase("Mumbai"),
    "XSES": Phrase("Singapore"),
    "XHKG": Phrase("Hong Kong"),
    "XTKS": Phrase("Tokyo"),
    "XASX": Phrase("Sydney"),
}
"""A schedule keeps an exchange's time. The app offers these, each by its city."""
USUAL_TIME = time(7, 30)
_WORKING_DAYS = list(WEEKDAYS)[:5]
_CALENDAR = re.compile(
    r"(?P<days>[A-Za-z, ]+?) (?:(?P<close>after the close)|before the open|at (?P<time>\d\d:\d\d))"
)
_OF_EARLIER_RUNS = ("earlier_run_failed", "earlier_delivery_failed")
_DELIVERY_CAUSES = {
    "delivery_refused": Phrase("The destination refused the connection."),
    "delivery_unreachable": Phrase("The destination could not be reached."),
    "delivery_tls": Phrase("No secure connection to the destination could be made."),
    "delivery_authentication": Phrase("The destination refused the password or the token."),
    "delivery_recipient": Phrase("The destination does not know the recipient."),
    "delivery_timeout": Phrase("The destination did not answer in time."),
    "delivery_cut_off": Phrase("The destination closed the connection before it answered."),
}


class WeeklyCalendar(NamedTuple):
    """This is a calendar that the app's form can show."""

    days: Sequence[Weekday]
    moment: Moment
    at: time = USUAL_TIME

    @classmethod
    def read(cls, when: str) -> "WeeklyCalendar | None":
        """Return the calendar that has this text, if there is one."""
        found, days = _CALENDAR.fullmatch(when), {str(name): day for day, name in WEEKDAYS.items()}
        if not found or not set(found["days"].split(", ")) <= days.keys():
            return None
        named = [days[name] for name in found["days"].split(", ")]
        if found["time"]:
            return cls(named, "time", time.fromisoformat(found["time"]))
        return cls(named, "close" if found["close"] else "open")

    @property
    def text(self) -> str:
        """Write it as a schedule keeps it, as in "Mondays, Fridays after the close"."""
        moments = {"close": "after the close", "open": "before the open", "time": f"at {self.at:%H:%M}"}
        days = ", ".join(name for day, name in WEEKDAYS.items() if day in self.days)
        return f"{days} {moments[self.moment]}"


def calendar_in_words(when: str) -> str:
    """Return a weekly calendar as a phrase. Any other stays as it was typed."""
    calendar = WeeklyCalendar.read(when)
    if calendar is None:
        return when
    if calendar.days == list(WEEKDAYS):
        days = Phrase("Every day")
    elif calendar.days == _WORKING_DAYS:
        days = Phrase("Weekdays")
    else:
        days = Phrase.joined(", ", [WEEKDAYS[day] for day in calendar.days])
    if calendar.moment == "close":
        return Phrase("{days} after the close", days=days)
    if calendar.moment == "open":
        return Phrase("{days} before the open", days=days)
    return Phrase("{days} at {time}", days=days, time=calendar.at.strftime("%H:%M"))


def local_time(moment: datetime, zone: str, language: str) -> str:
    """Write a moment on an exchange's clock, as in `Fri 9 May 2025, 16:30 EDT`."""
    from babel.dates import format_date

    local = moment.astimezone(ZoneInfo(zone))
    weekday = format_date(local.date(), "EEE", locale=language)
    return f"{weekday} {format_day(local.date(), language)}, {local:%H:%M}\N{NO-BREAK SPACE}{local:%Z}"


def own_problems(run: ScheduledRun) -> list[Failure]:
    """Return what went wrong before a run's delivery, and what it left out. Earlier runs speak for themselves."""
    return [problem for problem in (*run.problems, *run.remarks) if problem.code not in _OF_EARLIER_RUNS]


def delivery_cause(code: str) -> Phrase:
    """Say in short why a message did not arrive. Its failure's own message has the details, in English."""
    return _DELIVERY_CAUSES.get(code, Phrase("The message could not be delivered."))
