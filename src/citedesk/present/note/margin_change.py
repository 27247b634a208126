"""This module chooses the margin that a note speaks of, and judges its change, so that every page agrees."""

from datetime import date, timedelta
from typing import Literal, NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import exhibit_named
from citedesk.present.note.history import days_of, has_gap, past_figures
from citedesk.present.note.writing import NoteWriter
from citedesk.signals.periods import YEAR_DAYS

Direction = Literal["up", "flat", "down"]

MARGIN_NAMES = {"operating_margin": Phrase("The operating margin"), "net_margin": Phrase("The net margin")}
_FLAT_WITHIN = 0.25
"""A margin has held if it moved by less than this many points in a year."""


class MarginChange(NamedTuple):
    """This gives the ids of a margin in the latest period and a year before, and the way in which it went."""

    row: str
    now: str
    before: str | None
    direction: Direction | None


def direction_of(change: float, flat_within: float) -> Direction:
    """Return the way in which a change goes, if it is large enough to mention."""
    if abs(change) < flat_within:
        return "flat"
    return "up" if change > 0 else "down"


def margin_change(note: NoteWriter) -> MarginChange | None:
    """Return the operating margin's change, or the net margin's for a lender or where that alone is known."""
    is_lender = has_gap(note, "bank_or_insurer", "bank_shaped")
    return _first_known(note, ("net_margin",) if is_lender else tuple(MARGIN_NAMES))


def other_margin_in_words(note: NoteWriter, change: MarginChange) -> str:
    """Give the other margin if it went the opposite way, since a model's prose may speak of either."""
    other = _first_known(note, tuple(row for row in MARGIN_NAMES if row != change.row))
    if not note.analysis.by_model or other is None or {change.direction, other.direction} != {"up", "down"}:
        return ""
    why = Phrase("The two differ by tax and items outside operations.")
    return Phrase.joined(" ", [margin_in_words(note, other), why])


def _first_known(note: NoteWriter, rows: tuple[str, ...]) -> MarginChange | None:
    span, end = _latest_period(note)
    for row in rows:
        by_end = {days_of(figure.period)[1]: figure.id for figure in past_figures(note, row, span)}
        if end in by_end:
            now = by_end[end]
            before = next((key for day, key in by_end.items() if (end - day).days in YEAR_DAYS), None)
            change = note.value(now) - note.value(before) if before else None
            return MarginChange(
                row, now, before, None if change is None else direction_of(change, _FLAT_WITHIN)
            )
    return None


def _latest_period(note: NoteWriter) -> tuple[Literal["q", "y"], date]:
    """Return the span and the end of the last quarter, or of a fiscal year that has ended since."""
    tables = (exhibit_named(note.evidence, key) for key in ("quarters", "years"))
    quarter, year = (date.fromisoformat(table.columns[-1]) if table else date.min for table in tables)
    return ("y", year) if year > quarter + timedelta(days=7) else ("q", quarter)


def margin_in_words(note: NoteWriter, change: MarginChange) -> str:
    """Return a sentence that gives the margin and its change."""
    values = {"margin": MARGIN_NAMES[change.row], "now": note.show(change.now)}
    if change.before is None:
        return Phrase("{margin} was {now}.", **values)
    values["before"] = note.show(change.before)
    if change.direction == "flat":
        return Phrase("{margin} held at {now}, against {before} a year before.", **values)
    if change.direction == "up":
        return Phrase("{margin} improved to {now} from {before} a year before.", **values)
    return Phrase("{margin} fell to {now} from {before} a year before.", **values)
