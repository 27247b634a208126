"""This module says what a company's fiscal years show of its earnings, its growth and its margins."""

from citedesk.i18n import Phrase
from citedesk.present.note.margin_change import MARGIN_NAMES
from citedesk.present.note.sections.growth_record import compounded
from citedesk.present.note.sections.statement_periods import Periods, has_one_off
from citedesk.present.note.writing import NoteWriter

_FLAT_YEARS, _FLAT_EARNINGS = 3, 1.04
"""Earnings are flat if the highest of the last three years is within this factor of the lowest."""
_FLAT_GROWTH, _CLEAR_CHANGE_OF_MARGIN = 0.5, 2.0
"""These limits are in percentage points."""
_MARGINS = {**MARGIN_NAMES, "gross_margin": Phrase("The gross margin")}


def yearly_findings(note: NoteWriter, years: Periods, margin: str) -> list[str]:
    """Return the findings on earnings, revenue and a margin. `margin` is the row that the company is judged on."""
    margins = (_steady_move(note, years, "gross_margin"), _change_in_margin(note, years, margin))
    return [_earnings(note, years), _revenue(note, years), next(filter(None, margins), "")]


def _earnings(note: NoteWriter, years: Periods) -> str:
    keys = years.unbroken("eps_diluted", _FLAT_YEARS)
    amounts = [note.value(key) for key in keys]
    if len(keys) < _FLAT_YEARS:
        return ""
    if max(amounts) < 0:
        return Phrase("It made a loss in each of the last three fiscal years.")
    if min(amounts) <= 0 or max(amounts) > _FLAT_EARNINGS * min(amounts):
        return ""
    values = {
        "first": years.year_of(-_FLAT_YEARS),
        "last": years.year_of(-1),
        "then": note.show(keys[0]),
        "now": note.show(keys[-1]),
    }
    if has_one_off(note, keys[-1]):
        return Phrase(
            "Reported EPS has been flat for three years: {then} in fiscal {first} and {now} in {last}, "
            "which includes the one-off.",
            **values,
        )
    return Phrase(
        "EPS has been flat for three years: {then} in fiscal {first} and {now} in {last}.", **values
    )


def _revenue(note: NoteWriter, years: Periods) -> str:
    record = compounded(note, years, "revenue")
    if record is None:
        return ""
    values = {
        "first": record.first_year,
        "last": record.last_year,
        "rate": note.show(record.figure, unsigned=True),
    }
    if abs(note.value(record.figure)) < _FLAT_GROWTH:
        return Phrase("Revenue in fiscal {last} was much the same as in {first}.", **values)
    if note.value(record.figure) > 0:
        return Phrase("From fiscal {first} to {last}, revenue grew {rate} a year.", **values)
    return Phrase("From fiscal {first} to {last}, revenue shrank {rate} a year.", **values)


def _steady_move(note: NoteWriter, years: Periods, row: str) -> str:
    """Speak of a margin that has moved one way every year."""
    values = _ends_of_move(note, years, row)
    margins = [note.value(key) for key in years.unbroken(row, len(years.ends))]
    if values and margins == sorted(margins):
        return Phrase(
            "{margin} has risen every year, from {then} in fiscal {first} to {now} in {last}.", **values
        )
    if values and margins == sorted(margins, reverse=True):
        return Phrase(
            "{margin} has fallen every year, from {then} in fiscal {first} to {now} in {last}.", **values
        )
    return ""


def _change_in_margin(note: NoteWriter, years: Periods, row: str) -> str:
    values = _ends_of_move(note, years, row)
    return (
        Phrase("{margin} went from {then} in fiscal {first} to {now} in {last}.", **values) if values else ""
    )


def _ends_of_move(note: NoteWriter, years: Periods, row: str) -> dict[str, str]:
    """Return the words for a margin's first and last year, or none if it has not clearly moved over three or more."""
    keys = years.unbroken(row, len(years.ends))
    if len(keys) < 3 or abs(note.value(keys[-1]) - note.value(keys[0])) < _CLEAR_CHANGE_OF_MARGIN:
        return {}
    return {
        "margin": _MARGINS[row],
        "then": note.show(keys[0]),
        "now": note.show(keys[-1]),
        "first": years.year_of(-len(keys)),
        "last": years.year_of(-1),
    }
