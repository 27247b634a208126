"""This module lists the sections that hold the desk's conclusion and its debate."""

from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.ledger import CLOSES
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, LineChart, Section, Text


def headline(note: NoteWriter, outlook: Outlook) -> Text:
    """Return the note's conclusion in one line."""
    manager = note.said_by("manager")
    if manager and manager.headline:
        return note.text(note.point(manager.headline))
    assert note.analysis.decision is not None
    return note.text(label(note.analysis.decision.action, note.lang))


def page_one(note: NoteWriter, outlook: Outlook) -> list[Section]:
    """Return the sections that stand alone as the note's first page."""
    manager = note.said_by("manager")
    points = [*manager.thesis, *manager.points] if manager else []
    blocks: list[Block] = [note.paragraph(note.point(point)) for point in points]
    blocks.append(LineChart(id="price", title=note.ledger.series[CLOSES].label, series=[CLOSES]))
    return [Section(id="thesis", title=note.words(Phrase("Reasons")), blocks=blocks, place="page_one")]


def scenario_sections(note: NoteWriter, outlook: Outlook) -> list[Section]:
    """Return the scenarios' workings."""
    return []


def appendix(note: NoteWriter) -> list[Section]:
    """Return the debate, and how the rule reached its answer."""
    return []
