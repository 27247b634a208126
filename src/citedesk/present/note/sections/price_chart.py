"""This module draws page one's price chart, with the events that moved the stock and the scenarios' values."""

from datetime import date

from citedesk.evidence.scenarios import SCENARIO_TITLES
from citedesk.i18n import Phrase
from citedesk.present.note.ledger import CLOSES
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.sections.happened import headline_of
from citedesk.present.note.writing import NoteWriter
from citedesk.records.events import CompanyEvent
from citedesk.records.note import Block, Level, LineChart, Mark, Section, plain

_MOST_MARKS = 5


def chart_section(note: NoteWriter, outlook: Outlook) -> Section:
    """Return the chart, or a section with no blocks if one close is all that is known."""
    evidence = note.evidence
    unit = evidence.facts["close"].unit
    if evidence.price_basis == "traded":
        title = Phrase("Daily close ({currency})", currency=unit)
    else:
        title = Phrase("Adjusted daily close ({currency})", currency=unit)
    levels = [
        Level(label=note.words(SCENARIO_TITLES[scenario.name]), figure=f"{scenario.name}_value")
        for scenario in outlook.scenarios
    ]
    blocks: list[Block] = []
    if len(evidence.closes) > 1:
        blocks.append(
            LineChart(id="price", title=note.words(title), series=[CLOSES], marks=_marks(note), levels=levels)
        )
    return Section(id="price_chart", title=note.words(Phrase("The price")), blocks=blocks, place="page_one")


def _marks(note: NoteWriter) -> list[Mark]:
    """Mark the most important event of each of a few sessions, in the order of time."""
    chosen: dict[date, CompanyEvent] = {}
    for event in sorted(note.evidence.events, key=lambda event: -event.importance):
        if event.session and event.session in note.evidence.closes and len(chosen) < _MOST_MARKS:
            chosen.setdefault(event.session, event)
    return [
        Mark(day=day, title=_title(note, event), source=event.ref) for day, event in sorted(chosen.items())
    ]


def _title(note: NoteWriter, event: CompanyEvent) -> str:
    """Return the words that the table of events has for an event, without their citation."""
    return plain([span for span in note.text(headline_of(note, event)) if span.source is None]).strip()
