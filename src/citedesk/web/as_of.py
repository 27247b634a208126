"""This module works out the one date that governs what a page shows."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from starlette.datastructures import URL
from starlette.requests import Request

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase

COOKIE = "as_of"
_FIRST_DAY = date(1950, 1, 2)
_STILL_CURRENT = timedelta(days=4)
"""Prices this old are still the latest that there can be, over a long weekend."""


@dataclass(frozen=True)
class AsOfDate:
    """This is the date in the header. A page shows only what was known by that day's close."""

    day: date
    today: date
    chosen: bool = False
    """The reader picked it. Otherwise it is the latest day that the store's prices allow."""
    pinned: bool = False
    """It comes from this page's address, as in a link from a note, and holds for this page alone."""

    @property
    def when(self) -> date | None:
        """Return the `as_of` to give the workspace. Today means now, since its close may be still to come."""
        return None if self.day >= self.today else self.day

    @property
    def until(self) -> date | None:
        """Return the last as-of date of the runs to list, or None for all of them."""
        return self.day if self.chosen else None

    def link(self, address: str) -> str:
        """Return an address of this app that keeps a pinned date."""
        return str(URL(address).include_query_params(as_of=self.day)) if self.pinned else address


def as_of_date(request: Request, last_price_day: date | None) -> AsOfDate:
    """Take the date from the address, or else the reader's cookie, or else the store's last prices."""
    today = datetime.now(UTC).date()
    if pinned := read_day(request.query_params.get("as_of", "")):
        return AsOfDate(min(pinned, today), today, chosen=True, pinned=True)
    if chosen := read_day(request.cookies.get(COOKIE, "")):
        return AsOfDate(min(chosen, today), today, chosen=True)
    return latest_date(last_price_day)


def latest_date(last_price_day: date | None) -> AsOfDate:
    """Return the date of a reader who has chosen none."""
    today = datetime.now(UTC).date()
    if last_price_day is None or today - last_price_day <= _STILL_CURRENT:
        return AsOfDate(today, today)
    return AsOfDate(last_price_day, today)


def read_day(text: str) -> date | None:
    """Return the day that a text such as 2025-05-09 names, or None if it names none that has a market."""
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return None
    return day if day >= _FIRST_DAY else None


def check_day(text: str) -> None:
    """Refuse a date that is given and cannot be read, rather than show another day's page."""
    if text and read_day(text) is None:
        raise CitedeskError(
            "bad_date", Phrase("Give the as-of date as year, month and day, such as 2025-05-09.")
        )
