"""This module reads a schedule's calendar, which is given in plain words or as a cron expression."""

import re
from datetime import UTC, datetime, time
from typing import Literal, NamedTuple

from cronsim import CronSim, CronSimError

from citedesk.errors import CitedeskError

Bell = Literal["open", "close"]
OnHoliday = Literal["run", "skip", "same_week", "earlier", "later"]

EXAMPLES = (
    "Fridays after the close",
    "weekdays before the open",
    "Mondays at 07:30",
    "every day after the close",
    "last session of the month",
    "30 7 * * MON",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLERS = {"every", "each", "on", "the", "of", "and", "market"}
_BELL = re.compile(
    r"\b(?:(?P<close>(?:after|at) (?:close|closes|closing bell))|before (?:open|opens|opening bell))\b"
)
_CLOCK = re.compile(r"\b(?:at )?(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d))? ?(?P<half>am|pm)?(?= |$)")
_PERIOD_ENDS: dict[str, tuple[str, OnHoliday]] = {
    "first session week": ("* * MON", "same_week"),
    "last session week": ("* * FRI", "same_week"),
    "first session month": ("1 * *", "later"),
    "last session month": ("L * *", "earlier"),
    "first session quarter": ("1 1,4,7,10 *", "later"),
    "last session quarter": ("L 3,6,9,12 *", "earlier"),
}
_PERIOD = "(week|month|quarter)"
_PART_OF_DAY = re.compile(r"\b(?:in the )?(morning|evening|night)s?\b")
_USUAL_HOURS = {"morning": 7, "evening": 18, "night": 21}
_NTH_IN_MONTH = {"first": "#1", "second": "#2", "third": "#3", "fourth": "#4", "last": "L"}
_REFUSED = {
    r"\b(?:[ecmp][sd]?t|utc|gmt|bst|ces?t|jst|ist|hkt|aes?t|eastern|pacific|time)\b|[a-z]/[a-z]+_": (
        "Times are the exchange's own, so leave out the time zone. --exchange chooses the exchange."
    ),
    r"\b(?:other|fortnight(?:ly)?|bi-?weekly|\d+ (?:days|weeks))\b": (
        'A calendar cannot skip days or weeks. It can name one of the month, as in "first Monday of the month".'
    ),
}


class Recurrence(NamedTuple):
    """A recurrence is a cron expression, and how the exchange's sessions bear on it."""

    cron: str
    bell: Bell | None = None
    """With a bell, the expression picks only the days, and the session's open or close gives the time."""
    on_holiday: OnHoliday = "run"
    """This says what becomes of a day with no session."""


def read_recurrence(text: str) -> Recurrence:
    """Return what the words or the cron expression mean, or raise an error that gives examples."""
    if re.match(r"\s*[\d*][\d*,/-]*\s+[\d*]", text):
        return _from_cron(" ".join(text.split()))
    plain = re.sub(r"\b(?:trading|business) days?\b|\bsessions\b", "session", text.lower())
    plain = re.sub(r"(?<=[\d ])([ap])\.m\.?", r"\1m", plain)
    for pattern, why in _REFUSED.items():
        if re.search(pattern, plain):
            raise _not_understood(text, why)
    part_of_day = named[1] if (named := _PART_OF_DAY.search(plain)) else None
    plain = _PART_OF_DAY.sub("", plain.replace("once a ", ""), count=1)
    words = " ".join(word for word in re.split(r"[\s,&]+", plain) if word and word not in _FILLERS)
    words = re.sub(r"\bnoon\b", "12:00", words)
    bell: Bell | None = None
    clock = None
    if found := _BELL.search(words):
        bell = "close" if found["close"] else "open"
    elif found := _CLOCK.search(words):
        clock = _time_of(found, text, part_of_day)
    elif part_of_day:
        clock = time(_USUAL_HOURS[part_of_day])
    if found:
        words = f"{words[: found.start()]} {words[found.end() :]}"
    words = _usual_words(words.split(), starts_period=bell == "open" or part_of_day == "morning")
    if not words and bell:
        words = "session"
    elif not words and part_of_day:
        words = "day"
    days, on_holiday = _days_of(words, text, by_clock=clock is not None)
    if clock is not None:
        return Recurrence(f"{clock.minute} {clock.hour} {days}", None, on_holiday)
    usual: Bell = "open" if words.startswith("first session") else "close"
    return Recurrence(f"0 12 {days}", bell or usual, on_holiday)


def _usual_words(words: list[str], *, starts_period: bool) -> str:
    """Beside a day, "weekly" adds nothing. A period by itself, such as "monthly", means one of its sessions."""
    phrase = " ".join([word for word in words if word != "weekly"] or words)
    if period := re.fullmatch(rf"{_PERIOD}(?:ly)?", phrase):
        return f"{'first' if starts_period else 'last'} session {period[1]}"
    if period := re.fullmatch(rf"end {_PERIOD}", phrase) or re.fullmatch(rf"{_PERIOD}[ -]end", phrase):
        return f"last session {period[1]}"
    return phrase


def _from_cron(expression: str) -> Recurrence:
    if len(expression.split()) != 5:
        raise _not_understood(
            expression, "A cron expression has five fields: minute, hour, day, month, weekday."
        )
    try:
        CronSim(expression, datetime.now(UTC))
    except CronSimError as error:
        raise _not_understood(expression, f"As a cron expression, it has a fault: {error}.") from None
    return Recurrence(expression)


def _time_of(found: re.Match[str], text: str, part_of_day: str | None) -> time:
    hour, minute, half = int(found["hour"]), int(found["minute"] or 0), found["half"]
    if not half and part_of_day in ("evening", "night") and hour <= 12:
        if not 4 <= hour <= 11:
            raise _not_understood(text, "Give the time with am or pm.")
        half = "pm"
    if hour > 23 or minute > 59 or (half and not 1 <= hour <= 12):
        raise _not_understood(text, "There is no such time of day.")
    if half:
        hour = hour % 12 + (12 if half == "pm" else 0)
    return time(hour, minute)


def _days_of(words: str, text: str, *, by_clock: bool) -> tuple[str, OnHoliday]:
    """Return the last three fields of a cron expression, and what to do on a holiday."""
    daily: OnHoliday = "run" if by_clock else "skip"
    if words in _PERIOD_ENDS:
        return _PERIOD_ENDS[words]
    if words == "session":
        return "* * *", "skip"
    if words in ("day", "daily"):
        return "* * *", daily
    if words in ("weekday", "weekdays"):
        return "* * MON-FRI", daily
    if nth := re.fullmatch(rf"({'|'.join(_NTH_IN_MONTH)}) (\w+) month", words):
        in_cron = (_weekday(nth[2], text) + 1) % 7
        return f"* * {in_cron}{_NTH_IN_MONTH[nth[1]]}", "run" if by_clock else "same_week"
    if span := re.fullmatch(r"(\w+)(?: to | through | ?- ?)(\w+)", words):
        first, last = (_weekday(word, text) for word in span.groups())
        numbers = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
        return f"* * {_cron_names(numbers)}", daily
    numbers = [_weekday(word, text) for word in words.split(" ")]
    return f"* * {_cron_names(numbers)}", "run" if by_clock else "same_week"


def _weekday(word: str, text: str) -> int:
    stem = word.removesuffix("s")
    for number, name in enumerate(_WEEKDAYS):
        if len(stem) >= 3 and name.startswith(stem):
            return number
    raise _not_understood(text)


def _cron_names(weekdays: list[int]) -> str:
    return ",".join(_WEEKDAYS[number][:3].upper() for number in sorted(set(weekdays)))


def _not_understood(text: str, why: str = "") -> CitedeskError:
    examples = ", ".join(f'"{example}"' for example in EXAMPLES)
    sentences = [f"{text[:80]!r} is not a calendar.", why, f"Write one such as {examples}."]
    return CitedeskError("bad_calendar", " ".join(filter(None, sentences)))
