"""Calendars are read in the exchange's time, and follow its holidays, early closes and clock changes."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from citedesk import CitedeskError
from citedesk.flows.schedules.timing import Timing
from citedesk.flows.schedules.wording import EXAMPLES, read_recurrence
from citedesk.market.calendar import build_calendar


def times(when, start, count, exchange="XNYS", zone=None):
    calendar = build_calendar(exchange)
    moment = datetime.fromisoformat(start).replace(tzinfo=ZoneInfo(calendar.zone))
    due = Timing(when, calendar).upcoming(moment, count)
    return [f"{one.astimezone(zone or ZoneInfo(calendar.zone)):%m-%d %H:%M}" for one in due]


@pytest.mark.parametrize(
    ("when", "start", "expected"),
    [
        ("Fridays after the close", "2025-04-12", ["04-17 16:30", "04-25 16:30"]),
        ("Fridays after the close", "2025-04-17T16:30", ["04-25 16:30"]),
        ("every Friday, after market close", "2025-06-28", ["07-03 13:30", "07-11 16:30"]),
        ("Fridays", "2025-11-24", ["11-28 13:30", "12-05 16:30"]),
        ("Fridays before the open", "2025-04-12", ["04-17 08:30", "04-25 08:30"]),
        ("Mondays before the open", "2025-05-24", ["05-27 08:30", "06-02 08:30"]),
        ("Mondays after the close", "2025-05-20", ["05-27 16:30", "06-02 16:30"]),
        ("Thursdays and Fridays after the close", "2025-04-14", ["04-17 16:30", "04-24 16:30"]),
        ("weekdays before the open", "2025-07-03", ["07-03 08:30", "07-07 08:30"]),
        ("every day after the close", "2025-12-24", ["12-24 13:30", "12-26 16:30", "12-29 16:30"]),
        ("Mondays at 07:30", "2025-05-24", ["05-26 07:30", "06-02 07:30"]),
        ("Tues & Thurs at 6pm", "2025-05-05", ["05-06 18:00", "05-08 18:00"]),
        ("mon-fri at 12am", "2025-07-03T09:00", ["07-04 00:00", "07-07 00:00"]),
        ("every trading day at noon", "2025-07-03", ["07-03 12:00", "07-07 12:00"]),
        ("last session of the month", "2024-03-01", ["03-28 16:30", "04-30 16:30"]),
        ("first trading day of the quarter", "2024-12-15", ["01-02 08:30", "04-01 08:30"]),
        ("last session of the month at 18:00", "2025-08-01", ["08-29 18:00", "09-30 18:00"]),
        ("weekly after the close", "2025-04-12", ["04-17 16:30", "04-25 16:30"]),
        ("once a week before the open", "2025-05-24", ["05-27 08:30", "06-02 08:30"]),
        ("weekly on Tuesdays at the close", "2025-05-05", ["05-06 16:30", "05-13 16:30"]),
        ("monthly", "2024-03-01", ["03-28 16:30", "04-30 16:30"]),
        ("end of the quarter", "2024-03-01", ["03-28 16:30", "06-28 16:30"]),
        ("every Monday morning", "2025-05-24", ["05-26 07:00", "06-02 07:00"]),
        ("Sunday evenings at 6", "2025-05-24", ["05-25 18:00", "06-01 18:00"]),
        ("every morning at 6:15 a.m.", "2025-05-24", ["05-24 06:15", "05-25 06:15"]),
        ("first Monday of the month", "2025-08-10", ["09-02 16:30", "10-06 16:30"]),
        ("last Friday of the month at 5pm", "2025-08-10", ["08-29 17:00", "09-26 17:00"]),
        ("30 7 * * MON", "2025-05-24", ["05-26 07:30", "06-02 07:30"]),
        ("every day at 02:30", "2025-03-08T12:00", ["03-09 03:00", "03-10 02:30"]),
        ("every day at 01:30", "2025-11-01T12:00", ["11-02 01:30", "11-03 01:30"]),
    ],
)
def test_the_next_times(when, start, expected):
    assert times(when, start, len(expected)) == expected


def test_the_hour_in_utc_moves_with_the_exchanges_own_clock():
    assert times("Fridays", "2025-03-03", 2, zone=UTC) == ["03-07 21:30", "03-14 20:30"]
    assert times("Fridays", "2025-10-27", 2, zone=UTC) == ["10-31 20:30", "11-07 21:30"]


def test_a_week_with_no_session_still_has_its_run():
    assert times("Fridays", "2024-02-05", 3, "XSHG") == ["02-08 15:30", "02-16 15:30", "02-23 15:30"]


def test_every_week_of_thirty_years_has_one_run():
    timing = Timing("Fridays after the close", build_calendar("XNYS"))
    due = timing.upcoming(datetime(2000, 1, 3, tzinfo=UTC), 1_560)
    weeks = [(one.astimezone(ZoneInfo("America/New_York")).toordinal() - 1) // 7 for one in due]
    assert weeks == list(range(weeks[0], weeks[0] + 1_560))


@pytest.mark.parametrize(
    "when",
    [
        "",
        "whenever",
        "every other Friday",
        "Fridays before the close",
        "Fridays after the close at 18:00",
        "Mondays at 25:00",
        "Mondays at 7:30 CET",
        "at 07:30",
        "once on Friday",
        "Friday night at 12",
        "Monday morning and Friday evening",
        "every 2 days",
        "61 * * * *",
        "0 0 31 2 *",
        "* * * * * *",
    ],
)
def test_what_is_not_understood_is_refused_with_examples(when):
    with pytest.raises(CitedeskError) as refusal:
        read_recurrence(when)
    assert refusal.value.code == "bad_calendar"
    assert all(example in refusal.value.message for example in EXAMPLES)
