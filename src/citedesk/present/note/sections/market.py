"""This module lists the sections about the stock: what happened, its risks, its price, and the note before."""

from citedesk.present.note.sections.focus import focus
from citedesk.present.note.sections.happened import happened
from citedesk.present.note.sections.price import price_and_calendar
from citedesk.present.note.sections.risks import risks
from citedesk.present.note.sections.since import since_the_last_note
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Section


def what_happened(note: NoteWriter) -> list[Section]:
    """Return the sections that follow page one."""
    return [happened(note), focus(note)]


def closing_sections(note: NoteWriter) -> list[Section]:
    """Return the sections that end the note's body."""
    return [risks(note), price_and_calendar(note), since_the_last_note(note)]
