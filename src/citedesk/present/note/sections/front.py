"""This module lists the sections that hold the desk's conclusion and its debate."""

from citedesk.present.note.outlook import Outlook
from citedesk.present.note.sections.argument import reason_sections, thesis_section
from citedesk.present.note.sections.call import call_section, position_section
from citedesk.present.note.sections.conditions import conditions_section
from citedesk.present.note.sections.debate import debate_section
from citedesk.present.note.sections.headline import headline_of_code
from citedesk.present.note.sections.price_chart import chart_section
from citedesk.present.note.sections.rule import rule_section
from citedesk.present.note.sections.saved_rule import saved_rule_section
from citedesk.present.note.sections.scenarios import summary_section, workings_section
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Section, Text


def headline(note: NoteWriter, outlook: Outlook) -> Text:
    """Return the note's conclusion in one line."""
    manager = note.said_by("manager")
    if manager and manager.headline:
        return note.text(note.point(manager.headline))
    return note.text(*headline_of_code(note, outlook.action))


def page_one(note: NoteWriter, outlook: Outlook) -> list[Section]:
    """Return the sections that stand alone as the note's first page."""
    return [
        call_section(note, outlook),
        thesis_section(note),
        summary_section(note, outlook),
        chart_section(note, outlook),
        *reason_sections(note, outlook.action),
        conditions_section(note, outlook),
        position_section(note),
    ]


def scenario_sections(note: NoteWriter, outlook: Outlook) -> list[Section]:
    """Return the scenarios' workings."""
    return [workings_section(note, outlook)]


def appendix(note: NoteWriter) -> list[Section]:
    """Return the debate, and how the rule and any saved rule reached their answers."""
    return [debate_section(note), rule_section(note), saved_rule_section(note)]
