"""This module sets a role's own paragraphs in a section."""

from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block


def paragraphs_of(note: NoteWriter, role: str, advice: str | None = None) -> list[Block]:
    """Return what a model wrote in this role, led by the role's name and any advice. Templates give nothing."""
    said = note.said_by(role)
    if said is None or not said.points:
        return []
    name = label(role, note.lang)
    lead = Phrase("{role}: {advice}.", role=name, advice=advice) if advice else Phrase("{role}.", role=name)
    first, *others = said.points
    blocks: list[Block] = [note.paragraph(note.strong(lead), note.point(first))]
    return blocks + [note.paragraph(note.point(point)) for point in others]
