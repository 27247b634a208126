"""This module turns a research note into the data that the PDF's template draws."""

from typing import assert_never

from citedesk.i18n import Phrase, translate
from citedesk.present.note.badge import badge_of
from citedesk.present.note.charts import svg
from citedesk.present.note.filings import Filings
from citedesk.present.note.sources import origin_of
from citedesk.present.pdf.closing import ClosingLists
from citedesk.present.pdf.tracing import source_note
from citedesk.present.pdf.typesetting import Data
from citedesk.records.note import (
    BarChart,
    Block,
    Bullets,
    Heading,
    LineChart,
    Mark,
    NamedGap,
    Paragraph,
    Quotation,
    ResearchNote,
    Section,
    Table,
    Text,
    TextSpan,
)
from citedesk.text.formatting import format_day, one_line

_LONGEST_TITLE = 140
_FONT = "Libertinus Serif"
_CHART_SIZES = {
    "line_chart": {"wide": (680, 175), "narrow": (330, 250), "tall": (680, 250)},
    "bar_chart": {"wide": (680, 140), "narrow": (330, 190)},
}
"""A chart is drawn in several sizes, and the template takes the one that suits the room it has."""
_MAY_FOLLOW_PAGE_ONE = ("reasons", "against")
"""These sections go to the top of page two if page one cannot hold them."""


def note_contents(note: ResearchNote) -> Data:
    """Return a note's call, headline and sections, and the closing lists that its figures and citations link to."""
    return _Contents(note).data()


class _Contents:
    """This turns each part of a note into the template's data."""

    def __init__(self, note: ResearchNote) -> None:
        self._note, self._filings = note, Filings.of(note)
        self._lists = ClosingLists(note, self._filings)

    def data(self) -> Data:
        note = self._note
        headline = self._spans(note.headline)
        page_one = [
            {"blocks": self._section(section), "may_follow": section.id in _MAY_FOLLOW_PAGE_ONE}
            for section in note.sections
            if section.place == "page_one"
        ]
        later: list[Data] = []
        for section in note.sections:
            if section in note.annex()[:1]:
                later.append({"type": "annex", "text": self._words(Phrase("Annex"))})
            if section.place != "page_one":
                later += self._section(section)
        return {
            "kicker": self._words(Phrase("Research note")),
            "call": badge_of(note)._asdict(),
            "headline": headline,
            "page_one": page_one,
            "blocks": [*later, *self._lists.blocks()],
            "small_print": note.small_print,
            "key": [
                {"text": self._words(Phrase("Fact")), "kind": "fact"},
                {"text": self._words(Phrase("Calculation")), "kind": "calculation"},
                {"text": self._words(Phrase("Assumption")), "kind": "assumption"},
            ],
        }

    def _section(self, section: Section) -> list[Data]:
        title = [_heading(section.title, 1)] if section.title else []
        return [*title, *(self._block(block, section.place == "page_one") for block in section.blocks)]

    def _block(self, block: Block, on_page_one: bool) -> Data:
        match block:
            case Heading():
                return _heading(block.text, 2)
            case Paragraph():
                return {"type": "paragraph", "style": block.style, "text": self._spans(block.text)}
            case Bullets():
                return {"type": "bullets", "items": [self._spans(item) for item in block.items]}
            case Quotation():
                return self._quotation(block)
            case NamedGap():
                return {"type": "gap", "text": block.text}
            case Table():
                return self._table(block, on_page_one)
            case LineChart() | BarChart():
                return self._chart(block)
        assert_never(block)

    def _quotation(self, quotation: Quotation) -> Data:
        source = self._note.sources[quotation.source]
        origin = origin_of(source, self._note.lang) + " "
        if source.kind == "passage":
            origin = one_line(source.title.partition(" · ")[0], _LONGEST_TITLE) + " "
        spans = [TextSpan(text=origin), TextSpan(text=f"[{source.number}]", source=source.id)]
        return {"type": "quotation", "text": quotation.text, "origin": self._spans(spans)}

    def _table(self, table: Table, on_page_one: bool) -> Data:
        """After page one, a source note traces a table's figures."""
        rows, shown = [], list[str]()
        for row in table.rows:
            rows.append({"cells": [self._spans(cell) for cell in row.cells], "strong": row.strong})
            shown += [span.figure for cell in row.cells for span in cell if span.figure]
        traced = "" if on_page_one else source_note(shown, self._note, self._filings)
        return {
            "type": "table",
            "title": table.title,
            "columns": table.columns,
            "prose_columns": table.prose_columns,
            "rows": rows,
            "notes": " ".join([*table.notes, traced]).strip(),
        }

    def _chart(self, chart: LineChart | BarChart) -> Data:
        if isinstance(chart, LineChart):
            shown, marks = chart.series, [self._mark(*item) for item in chart.lettered_marks().items()]
        else:
            shown, marks = [key for bars in chart.bars for key in bars.figures if key], []
        return {
            "type": "chart",
            "title": chart.title,
            "svg": {
                name: svg(chart, self._note, width=width, height=height, font=_FONT)
                for name, (width, height) in _CHART_SIZES[chart.type].items()
            },
            "marks": marks,
            "notes": source_note(shown, self._note, self._filings),
        }

    def _mark(self, letter: str, mark: Mark) -> list[Data]:
        """Return a line of the chart's key, which says what happened on a lettered day."""
        day = format_day(mark.day, self._note.lang)
        spans = [
            TextSpan(text=letter, strong=True),
            TextSpan(text=f" {day}: {one_line(mark.title, _LONGEST_TITLE)} "),
        ]
        if mark.source:
            spans.append(TextSpan(text=f"[{self._note.sources[mark.source].number}]", source=mark.source))
        return self._spans(spans)

    def _spans(self, text: Text) -> list[Data]:
        return [self._span(span) for span in text]

    def _span(self, span: TextSpan) -> Data:
        data: Data = {"text": span.text, "strong": span.strong}
        if span.figure:
            data["kind"] = self._note.figures[span.figure].kind
            if span.figure in self._lists.figures:
                data["link"] = f"figure:{span.figure}"
        elif span.source:
            data |= {"kind": "citation" if span.is_citation else "fact", "link": f"source:{span.source}"}
        return data

    def _words(self, phrase: Phrase) -> str:
        return translate(phrase, self._note.lang)


def _heading(text: str, level: int) -> Data:
    return {"type": "heading", "level": level, "text": text}
