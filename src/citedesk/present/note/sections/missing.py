"""This module says what was missing or doubtful, apart from what the note's body has named already."""

from datetime import date

from citedesk.i18n import Phrase
from citedesk.market.doubts import CONFLICT, JUMP
from citedesk.present.labels import describe_gap, turn_label
from citedesk.present.note.sections.company_gaps import gap_coded
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Gap
from citedesk.records.note import Block, Paragraph, Section, Table

_ON_PAGE_ONE = (CONFLICT, JUMP, "unrecorded_split", "old_close", "old_statements")
"""A reader of page one alone would be misled without these."""
_SAID_ELSEWHERE = ("no_statements", "not_a_company", "own_history", "short_past", "no_market", "no_benchmark")
_TOPICS = {
    "technical": Phrase("Prices"),
    "fundamental": Phrase("Statements and valuation"),
    "news": Phrase("News"),
    "sentiment": Phrase("Posts"),
}
_LONGEST_DETAIL = 300


def page_one_warnings(note: NoteWriter) -> list[Block]:
    """Return a warning of the doubts that bear on the figures of page one, if there are any."""
    doubts = [_described(note, gap) for gap in note.evidence.gaps if gap.code in _ON_PAGE_ONE]
    return [Paragraph(text=note.text(*doubts), style="warning")] if doubts else []


def missing_section(note: NoteWriter) -> Section:
    """Return a row for each gap, grouped by the kind of data or by the role that was dropped."""
    groups: dict[str, list[str]] = {}
    # With no events either, the part on what happened says that there is no news.
    said = (*_ON_PAGE_ONE, *_SAID_ELSEWHERE, *([] if note.evidence.events else ["no_news"]))
    why_no_valuation = None if note.has("market_cap") else gap_coded(note, "valuation_")
    for gap in note.analysis.gaps:
        if gap.code not in said and gap != why_no_valuation:
            role = turn_label(gap.topic, note.lang)
            title = role if gap.code.startswith("role_") else _TOPICS.get(gap.topic, role)
            groups.setdefault(title, []).append(_described(note, gap))
    rows = [
        note.row("" if place else title, sentence)
        for title, sentences in groups.items()
        for place, sentence in enumerate(sentences)
    ]
    columns = [note.words(Phrase("Part")), note.words(Phrase("What is missing or doubtful"))]
    blocks: list[Block] = (
        [Table(id="missing", title="", columns=columns, rows=rows, prose_columns=[0, 1])] if rows else []
    )
    return Section(
        id="missing", title=note.words(Phrase("What was missing")), blocks=blocks, place="appendix"
    )


def _described(note: NoteWriter, gap: Gap) -> str:
    """Describe a gap with its day in words. Its other details, such as an error's cause, stay as they were recorded."""
    details = {}
    for name, detail in gap.details.items():
        if name == "day":
            details[name] = note.day(date.fromisoformat(detail))
        else:
            details[name] = detail if name == "facts" else note.verbatim(detail, _LONGEST_DETAIL)
    return describe_gap(gap.model_copy(update={"details": details}), note.lang)
