"""This module puts a research note together. The same analysis always gives the same note."""

from collections.abc import Iterator

from citedesk.present.note.outlook import enter_outlook
from citedesk.present.note.scenario_rounding import reprint_scenarios
from citedesk.present.note.sections.company import company_sections
from citedesk.present.note.sections.front import appendix, headline, page_one, scenario_sections
from citedesk.present.note.sections.market import closing_sections, what_happened
from citedesk.present.note.sections.missing import with_gaps_gathered
from citedesk.present.note.writing import NoteWriter
from citedesk.present.small_print import small_print
from citedesk.records.note import BarChart, LineChart, ResearchNote
from citedesk.records.runs import Analysis
from citedesk.text.formatting import one_line


def compose(analysis: Analysis) -> ResearchNote:
    """Return the note of an analysis that reached a decision."""
    assert analysis.decision is not None
    writer = NoteWriter(analysis)
    outlook = enter_outlook(writer)
    conclusion = headline(writer, outlook)
    sections = [
        *page_one(writer, outlook),
        *what_happened(writer),
        *company_sections(writer),
        *scenario_sections(writer, outlook),
        *closing_sections(writer),
        *appendix(writer),
    ]
    sections = with_gaps_gathered(writer, sections)
    note = ResearchNote(
        ticker=analysis.ticker,
        name=one_line(analysis.evidence.name) if analysis.evidence.name else None,
        as_of=analysis.as_of,
        lang=analysis.lang,
        action=analysis.decision.action,
        on_prices_alone=_has_only_prices(writer),
        headline=conclusion,
        sections=sections,
        small_print=small_print(analysis),
        scenarios=outlook.scenarios,
        conditions=outlook.conditions,
        figures={},
        sources=writer.sources,
    )
    figures, series = writer.ledger.needed_for(list(ids_shown(note)))
    note = note.model_copy(update={"figures": figures, "series": series})
    reprint_scenarios(note)
    return note


def _has_only_prices(writer: NoteWriter) -> bool:
    evidence = writer.evidence
    has_texts = evidence.news or evidence.posts or evidence.passages
    return list(evidence.rule.scores) == ["technical"] and not has_texts and not writer.has("revenue")


def ids_shown(note: ResearchNote) -> Iterator[str]:
    """Yield the id of each figure and series that a note's texts and charts show."""
    for text in note.texts():
        yield from (span.figure for span in text if span.figure)
    for block in note.blocks():
        if isinstance(block, LineChart):
            yield from (*block.series, *(level.figure for level in block.levels))
        elif isinstance(block, BarChart):
            yield from (key for bars in block.bars for key in bars.figures if key)
