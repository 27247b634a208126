"""This module reads the exhibits of quarters and years by row and period, for the sections that explain them."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

from citedesk.evidence.exhibits.periods import ROWS
from citedesk.i18n import Phrase, month_name
from citedesk.present.note.exhibit_figures import exhibit_named
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Exhibit
from citedesk.signals.periods import YEAR_DAYS

_LONGEST_QUARTER = 120
_OVERRUN = timedelta(days=7)
"""A period of whole weeks can end a few days into the month after the one that it is known by."""


class Periods:
    """These are a company's quarters or its fiscal years, oldest first. A place is an index into them."""

    def __init__(self, exhibit: Exhibit) -> None:
        self.exhibit = exhibit
        self.are_years = exhibit.id == "years"
        self.ends = [date.fromisoformat(column) for column in exhibit.columns]
        labelled = {row.label: row for row in exhibit.rows}
        self.rows = {key: labelled[label] for key, label in ROWS.items() if label in labelled}

    def ids(self, row: str) -> list[str | None]:
        """Return the id of a row's figure in each period, or None where it has none."""
        if row not in self.rows:
            return [None] * len(self.ends)
        return [cell.id if cell else None for cell in self.rows[row].cells]

    def at(self, row: str, place: int = -1) -> str | None:
        """Return the id of a row's figure in one period, which is the latest unless another is given."""
        return self.ids(row)[place]

    def year_before(self, row: str, place: int = -1) -> str | None:
        """Return the id of a row's figure a year before one period."""
        earlier = (n for n, end in enumerate(self.ends) if (self.ends[place] - end).days in YEAR_DAYS)
        return next((self.at(row, n) for n in earlier), None)

    def unbroken(self, row: str, most: int) -> list[str]:
        """Return the ids of a row's latest figures, oldest first, back to a missing figure or period."""
        found: list[str] = []
        for place in reversed(range(len(self.ends))):
            key = self.at(row, place)
            if key is None or len(found) == most:
                break
            found.insert(0, key)
            if place and self._is_after_a_break(place):
                break
        return found

    def slots(self) -> list[tuple[date, int | None]]:
        """Return each period's end with its place. A period that is missing between two others has no place."""
        length = timedelta(days=365.25 if self.are_years else 91.3)
        slots: list[tuple[date, int | None]] = []
        for place, end in enumerate(self.ends):
            if place and self._is_after_a_break(place):
                before = self.ends[place - 1]
                slots += [(before + step * length, None) for step in range(1, round((end - before) / length))]
            slots.append((end, place))
        return slots

    def months(self, lang: str) -> list[str]:
        """Return a short name for each slot, such as `Mar 2025`."""
        days = [end - _OVERRUN for end, _ in self.slots()]
        return [f"{month_name(day, lang)[:3]} {day.year}" for day in days]

    def missing(self, lang: str) -> list[Phrase]:
        """Name each period that is missing between two that are known."""
        days = [end - _OVERRUN for end, place in self.slots() if place is None]
        if self.are_years:
            return [Phrase("fiscal {year}", year=str(day.year)) for day in days]
        return [
            Phrase("the quarter to {month} {year}", month=month_name(day, lang), year=str(day.year))
            for day in days
        ]

    def year_of(self, place: int) -> str:
        """Return the calendar year in which a period ends, by which a fiscal year is known."""
        return str((self.ends[place] - _OVERRUN).year)

    def _is_after_a_break(self, place: int) -> bool:
        longest = YEAR_DAYS.stop if self.are_years else _LONGEST_QUARTER
        return (self.ends[place] - self.ends[place - 1]).days > longest


@dataclass(frozen=True)
class Accounts:
    """These are the periods that a company's statements cover."""

    quarters: Periods | None
    years: Periods | None
    latest: Periods
    """These are the quarters, unless a fiscal year has ended since the last of them."""
    is_lender: bool

    @classmethod
    def of(cls, note: NoteWriter) -> Self | None:
        """Return the note's accounts, or None if its evidence has neither quarters nor years."""
        exhibits = (exhibit_named(note.evidence, key) for key in ("quarters", "years"))
        quarters, years = (Periods(exhibit) if exhibit else None for exhibit in exhibits)
        latest = quarters or years
        if latest is None:
            return None
        if years and years.ends[-1] > latest.ends[-1] + _OVERRUN:
            latest = years
        is_lender = any(gap.code in ("bank_or_insurer", "bank_shaped") for gap in note.evidence.gaps)
        return cls(quarters, years, latest, is_lender)


def has_one_off(note: NoteWriter, key: str, *, above_the_line: bool = False) -> bool:
    """Say whether a flagged one-off is in a figure's period. Tax and items outside operations are below the line."""
    start, _, end = note.ledger.figures[key].period.partition("/")
    causes = {flag.cause for flag in note.evidence.flags if flag.cause and start < flag.period[-10:] <= end}
    return bool(causes - {"tax", "non_operating"} if above_the_line else causes)
