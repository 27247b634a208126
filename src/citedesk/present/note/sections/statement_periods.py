"""This module reads the exhibits of quarters and years by row and period, for the sections that explain them."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

from citedesk.evidence.exhibits.periods import ROWS
from citedesk.i18n import Phrase, month_name
from citedesk.present.note.exhibit_figures import exhibit_named
from citedesk.present.note.sections.company_gaps import gap_coded
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Exhibit

_A_YEAR = range(350, 380)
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
        earlier = (n for n, end in enumerate(self.ends) if (self.ends[place] - end).days in _A_YEAR)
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

    def has_a_break(self) -> bool:
        """Say whether a period is missing between two that are known."""
        return any(self._is_after_a_break(place) for place in range(1, len(self.ends)))

    def months(self, lang: str) -> list[str]:
        """Return a short name for each period, such as `Mar 2025`."""
        days = [end - _OVERRUN for end in self.ends]
        return [f"{month_name(day, lang)[:3]} {day.year}" for day in days]

    def year_of(self, place: int) -> str:
        """Return the calendar year in which a period ends, by which a fiscal year is known."""
        return str((self.ends[place] - _OVERRUN).year)

    def _is_after_a_break(self, place: int) -> bool:
        longest = _A_YEAR.stop if self.are_years else _LONGEST_QUARTER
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
        return cls(quarters, years, latest, gap_coded(note, "bank_or_insurer", "bank_shaped") is not None)


@dataclass(frozen=True)
class Compounded:
    """This is a figure's yearly growth from one fiscal year to a later one."""

    figure: str
    first_year: str
    last_year: str


def compounded(note: NoteWriter, years: Periods | None, row: str) -> Compounded | None:
    """Enter a row's yearly growth over the fiscal years. It takes three in a row, and no tiny or negative end."""
    keys = years.unbroken(row, len(years.ends)) if years else []
    if years is None or len(keys) < 3:
        return None
    first, last = note.ledger.figures[keys[0]], note.ledger.figures[keys[-1]]
    if first.unit != last.unit or min(first.value, last.value) <= 0:
        return None
    if len(years.unbroken(f"{row.removesuffix('_diluted')}_growth", len(keys))) < len(keys) - 1:
        return None  # a year's growth was withheld, as for a split that is not recorded
    first_year, last_year = years.year_of(-len(keys)), years.year_of(-1)
    label = Phrase(
        "{name}: yearly growth, fiscal {first} to {last}", name=ROWS[row], first=first_year, last=last_year
    )
    formula = f"100 * (({last.id} / {first.id}) ** (1 / {len(keys) - 1}) - 1)"
    return Compounded(note.ledger.calculate(f"{row}_compounded", label, formula, "%"), first_year, last_year)
