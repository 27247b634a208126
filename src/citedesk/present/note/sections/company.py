"""This module lists the sections about the company: its business, its financials and its valuation."""

from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Section


def company_sections(note: NoteWriter) -> list[Section]:
    """Return the sections in the order in which they are read."""
    return []
