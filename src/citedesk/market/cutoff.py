"""This module turns what the user gave as `--as-of` into a moment in time."""

import re
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.market.calendar import FIRST_DAY, LAST_DAY, Calendar

When = str | date | datetime | None


def parse_when(when: When) -> date | datetime | None:
    """Return the date or the time that the user gave, or None if they gave none."""
    if isinstance(when, datetime) and when.tzinfo is None and when.time() == time.min:
        return when.date()  # how pandas spells a date
    if when is None or isinstance(when, date):
        return when
    text = str(when).strip()
    try:
        return date.fromisoformat(text) if re.fullmatch(r"[\d-]+", text) else datetime.fromisoformat(text)
    except ValueError:
        message = f"{when!r} is not a date. Write 2025-05-09, or a time such as 2025-05-09T12:30-04:00."
        in_app = Phrase("“{text}” is not a date. Write one such as 2025-05-09.", text=text[:40])
        raise CitedeskError("bad_date", message, in_app=in_app) from None


def resolve_cutoff(when: When, calendar: Calendar, now: datetime) -> tuple[datetime, bool]:
    """Return the cutoff in UTC, and whether it had to be moved back to now.

    A date means that day's close; a time with no zone is the exchange's; None means now.
    """
    parsed = parse_when(when)
    if parsed is None:
        return now, False
    if parsed.year <= FIRST_DAY.year:
        raise CitedeskError(
            "bad_date", Phrase("Calendars start after {year}. Choose a later date.", year=FIRST_DAY.year)
        )
    if parsed.year > LAST_DAY.year:
        return now, True
    if isinstance(parsed, datetime):
        cutoff = parsed.replace(tzinfo=parsed.tzinfo or ZoneInfo(calendar.zone)).astimezone(UTC)
    else:
        cutoff = calendar.close_on(parsed)
    return min(cutoff, now), cutoff > now
