"""This module lists the sections about the stock: what happened, its risks, its price, and the note before."""

from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Section


def what_happened(note: NoteWriter) -> list[Section]:
    """Return the section that follows page one."""
    return []


def closing_sections(note: NoteWriter) -> list[Section]:
    """Return the sections that end the note's body."""
    return []
