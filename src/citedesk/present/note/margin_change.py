"""This module chooses the margin that a note speaks of, and judges its change, so that every page agrees."""

from typing import Literal, NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.writing import NoteWriter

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
    accounts = Accounts.of(note)
    if accounts is None:
        return None
    latest = accounts.latest
    row = "operating_margin" if latest.at("operating_margin") and not accounts.is_lender else "net_margin"
    now, before = latest.at(row), latest.year_before(row)
    if now is None:
        return None
    direction = direction_of(note.value(now) - note.value(before), _FLAT_WITHIN) if before else None
    return MarginChange(row, now, before, direction)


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
