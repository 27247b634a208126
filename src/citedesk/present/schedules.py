"""This module words a schedule for the app: its calendar, its times, and what went wrong in a run."""

import re
from collections.abc import Sequence
from datetime import datetime, time
from typing import Literal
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
_WORKING_DAYS = list(WEEKDAYS.values())[:5]
_CALENDAR = re.compile(r"(?P<days>[A-Za-z, ]+?) (?P<moment>after the close|before the open|at \d\d:\d\d)")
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


def calendar_text(days: Sequence[Weekday], moment: Moment, at: time) -> str:
    """Write what a form's controls say as a calendar, such as "Mondays, Fridays after the close"."""
    moments = {"close": "after the close", "open": "before the open", "time": f"at {at:%H:%M}"}
    return f"{', '.join(name for day, name in WEEKDAYS.items() if day in days)} {moments[moment]}"


def calendar_in_words(when: str) -> str:
    """Return a calendar that `calendar_text` could have written as a phrase. Any other stays as it was typed."""
    found, names = _CALENDAR.fullmatch(when), {str(name): name for name in WEEKDAYS.values()}
    if not found or not set(found["days"].split(", ")) <= names.keys():
        return when
    named = [names[name] for name in found["days"].split(", ")]
    days = Phrase("Weekdays") if named == _WORKING_DAYS else Phrase.joined(", ", named)
    if named == list(WEEKDAYS.values()):
        days = Phrase("Every day")
    if found["moment"] == "after the close":
        return Phrase("{days} after the close", days=days)
    if found["moment"] == "before the open":
        return Phrase("{days} before the open", days=days)
    return Phrase("{days} at {time}", days=days, time=found["moment"].removeprefix("at "))


def local_time(moment: datetime, zone: str, language: str) -> str:
    """Write a moment on an exchange's clock, as in `9 May 2025, 16:30 EDT`."""
    local = moment.astimezone(ZoneInfo(zone))
    return f"{format_day(local.date(), language)}, {local:%H:%M}\N{NO-BREAK SPACE}{local:%Z}"


def own_problems(run: ScheduledRun) -> list[Failure]:
    """Return what went wrong before a run's delivery, and what it left out. Earlier runs speak for themselves."""
    return [problem for problem in (*run.problems, *run.remarks) if problem.code not in _OF_EARLIER_RUNS]


def delivery_cause(code: str) -> Phrase:
    """Say in short why a message did not arrive. Its failure's own message has the details, in English."""
    return _DELIVERY_CAUSES.get(code, Phrase("The message could not be delivered."))
