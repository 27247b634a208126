"""This module knows each exchange's trading sessions and their closing times.

Building a calendar imports pandas and takes half a second, so the store keeps the ones it uses.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, cached_property
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.errors import CitedeskError
from citedesk.market.symbols import ALWAYS_OPEN, has_market_suffix, listing_of, suffix_of

FIRST_DAY, LAST_DAY = date(1950, 1, 1), date(2060, 12, 31)

Times = NDArray[np.datetime64]
Indices = NDArray[np.intp]


def stamp(moment: datetime) -> np.datetime64:
    """Convert an aware datetime to a NumPy time in UTC."""
    return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None), "us")


def moment_of(value: np.datetime64) -> datetime:
    """Convert a NumPy time in UTC to an aware datetime."""
    naive: datetime = value.astype("datetime64[us]").item()
    return naive.replace(tzinfo=UTC)


@dataclass(frozen=True, eq=False)
class Calendar:
    """A calendar lists one exchange's sessions."""

    name: str
    zone: str
    usual_close: time
    days: Times
    """These are the sessions' dates, ascending. A session is known everywhere by its position here."""
    closes: Times
    """These are the sessions' closing times, in UTC."""

    @property
    def year(self) -> int:
        """Return the number of sessions in a year."""
        return 365 if self.name == ALWAYS_OPEN else 252

    @property
    def month(self) -> int:
        """Return the number of sessions in a month."""
        return self.year // 12

    def day(self, session: int) -> date:
        """Return a session's date."""
        day: date = self.days[session].item()
        return day

    def local_day(self, moment: datetime) -> date:
        """Return the date at the exchange at this moment."""
        return moment.astimezone(ZoneInfo(self.zone)).date()

    def close_on(self, day: date) -> datetime:
        """Return that day's closing time, or the usual hour on a day with no session."""
        return moment_of(self.closes_on(np.array([day], dtype="datetime64[D]"))[0])

    def closes_on(self, days: Times) -> Times:
        """Return what `close_on` does for each of many days."""
        sessions = np.minimum(np.searchsorted(self.days, days), len(self.days) - 1)
        closes: Times = self.closes[sessions]
        for at in np.flatnonzero(self.days[sessions] != days):
            closes[at] = stamp(datetime.combine(days[at].item(), self.usual_close, ZoneInfo(self.zone)))
        return closes

    def last_closed(self, cutoffs: Times) -> Indices:
        """Return the latest session that had closed by each cutoff."""
        return np.searchsorted(self.closes, cutoffs, side="right") - 1

    def session_at(self, cutoff: datetime) -> int:
        """Return the latest session that had closed by the cutoff."""
        return int(np.searchsorted(self.closes, stamp(cutoff), side="right")) - 1

    @cached_property
    def week_ends(self) -> Indices:
        """Return the last session of each week, which runs from Monday to Sunday."""
        weeks = (self.days.astype(np.int64) + 3) // 7  # day 0 was a Thursday
        return np.flatnonzero(np.diff(weeks))

    @cached_property
    def month_ends(self) -> Indices:
        """Return the last session of each month."""
        return np.flatnonzero(np.diff(self.days.astype("datetime64[M]").astype(np.int64)))

    def period_ends(self, every: str) -> Indices:
        """Return the last session of each day, week or month."""
        if every == "daily":
            return np.arange(len(self.days))
        return self.week_ends if every == "weekly" else self.month_ends

    def to_frame(self) -> pl.DataFrame:
        """Return the calendar as rows of the store's sessions table."""
        return pl.DataFrame({"day": self.days, "close": self.closes}).select(
            exchange=pl.lit(self.name),
            zone=pl.lit(self.zone),
            usual_close=pl.lit(self.usual_close),
            day="day",
            close=pl.col("close").dt.replace_time_zone("UTC"),
        )

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Self:
        """Rebuild a calendar from the rows that `to_frame` gave."""
        name, zone, usual_close = frame.select("exchange", "zone", "usual_close").row(0)
        return cls(name, zone, usual_close, frame["day"].to_numpy(), frame["close"].to_numpy())


class CalendarMismatch(NamedTuple):
    """These are the days on which a stock's bars and its calendar disagree."""

    missing: Times
    """These sessions, between the first bar and the last, have no bar."""
    shut: Times
    """These days have a bar but no session."""


def holes_in(bar_days: Times, calendar: Calendar) -> CalendarMismatch:
    """Compare the days of a stock's bars with its calendar."""
    days = np.unique(bar_days.astype(np.int64))
    first, last = np.searchsorted(calendar.days, np.array([days[0], days[-1] + 1], dtype="datetime64[D]"))
    sessions = calendar.days[first:last].astype(np.int64)
    pairs = ((sessions, days), (days, sessions))
    return CalendarMismatch(
        *(np.setdiff1d(a, b, assume_unique=True).astype("datetime64[D]") for a, b in pairs)
    )


def exchange_code(name: str) -> str | None:
    """Return the calendar's code for a name such as `NASDAQ` or `xlon`, if there is one."""
    if (suffix := suffix_of(name)) is not None:
        return listing_of(f"X{suffix}").exchange
    import exchange_calendars

    name = name.strip().upper()
    known = name in exchange_calendars.get_calendar_names()
    return str(exchange_calendars.resolve_alias(name)) if known else None


class Market(NamedTuple):
    """A market is an exchange, with the suffix that its symbols take. That is "" where they take none."""

    exchange: str
    suffix: str


def market_named(name: str) -> Market | None:
    """Return the market that a name, a code or a suffix means, such as `NSE`, `XLON` or `.L`."""
    written = name.strip().upper()
    suffix = suffix_of(written)
    if has_market_suffix(written) and (suffix is None or written.startswith(".")):
        suffix = "." + written.rpartition(".")[2]
    if suffix is not None:
        return Market(listing_of(f"X{suffix}").exchange, suffix)
    code = exchange_code(written)
    return Market(code, suffix_of(code) or "") if code else None


def usual_open(name: str, day: date) -> datetime:
    """Return the moment, in UTC, at which the exchange usually opens for that day's session."""
    import exchange_calendars

    source = exchange_calendars.get_calendar(name)
    opening_day = day + timedelta(source.open_offset)
    return datetime.combine(opening_day, source.open_times[-1][1], ZoneInfo(str(source.tz))).astimezone(UTC)


@cache
def build_calendar(name: str) -> Calendar:
    """Return the exchange's calendar. Outside the years with published holidays, every weekday is a session."""
    import exchange_calendars

    if exchange_code(name) is None:
        raise CitedeskError("unknown_exchange", f"No calendar for {name!r}. Use a code such as XNYS or XLON.")
    kind = type(exchange_calendars.get_calendar(name))
    first = max(FIRST_DAY, kind.bound_min().date()) if kind.bound_min() else FIRST_DAY
    last = min(LAST_DAY, kind.bound_max().date()) if kind.bound_max() else LAST_DAY
    source = kind(start=first, end=last)
    zone, usual = str(source.tz), source.close_times[-1][1]
    if source.close_offset:  # a market that never shuts: its day ends at midnight
        usual = time.max
    every_day = np.arange(np.datetime64(FIRST_DAY), np.datetime64(LAST_DAY))
    outside = (every_day < np.datetime64(first)) | (every_day > np.datetime64(last))
    weekdays = every_day[outside & np.is_busday(every_day)]
    weekday_closes = [stamp(datetime.combine(day, usual, ZoneInfo(zone))) for day in weekdays.tolist()]
    days = np.concatenate([source.sessions.to_numpy().astype("datetime64[D]"), weekdays])
    closes = np.concatenate(
        [source.closes_nanos.astype("datetime64[ns]").astype("datetime64[us]"), weekday_closes],
        dtype="datetime64[us]",
        casting="unsafe",
    )
    order = np.argsort(days)
    return Calendar(name, zone, usual, days[order], closes[order])
