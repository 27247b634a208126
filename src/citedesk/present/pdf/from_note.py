"""This module turns a research note into the data that the PDF's template draws."""

from typing import assert_never

from citedesk.i18n import Phrase, translate
from citedesk.present.labels import label
from citedesk.present.note.charts import svg
from citedesk.present.note.workings import Working, exact_value
from citedesk.present.pages import web_link
from citedesk.present.pdf.tracing import names_of, source_note
from citedesk.present.pdf.typesetting import Data
from citedesk.records.note import (
    BarChart,
    Block,
    Bullets,
    Figure,
    Heading,
    LineChart,
    Mark,
    NamedGap,
    NoteSource,
    Paragraph,
    Quotation,
    ResearchNote,
    Section,
    Table,
    Text,
    TextSpan,
)
from citedesk.text.formatting import one_line

_LONGEST_EXCERPT, _LONGEST_TITLE = 160, 64
_FONT = "Libertinus Serif"
_CHART_SIZES = {
    "line_chart": {"wide": (680, 200), "narrow": (330, 230)},
    "bar_chart": {"wide": (680, 150), "narrow": (330, 190)},
}
"""A chart is drawn in two sizes, and the template takes the one that suits the room it has."""
_MAY_FOLLOW_PAGE_ONE = ("reasons", "against")
"""These sections go to the top of page two if page one cannot hold them."""
_LISTS = {
    "assumption": Phrase("Assumptions"),
    "calculation": Phrase("Calculations"),
    "fact": Phrase("Facts"),
}


def note_contents(note: ResearchNote) -> Data:
    """Return a note's call, headline and sections, and the closing lists that its figures and citations link to."""
    return _Contents(note).data()


class _Contents:
    """This goes through a note once, and keeps track of the figures that need an entry in the closing lists."""

    def __init__(self, note: ResearchNote) -> None:
        self._note = note
        self._listed: dict[str, Figure] = {}

    def data(self) -> Data:
        note = self._note
        headline = self._spans(note.headline)
        page_one = [
            {"blocks": self._section(section), "may_follow": section.id in _MAY_FOLLOW_PAGE_ONE}
            for section in note.sections
            if section.place == "page_one"
        ]
        later = [
            block
            for section in note.sections
            if section.place != "page_one"
            for block in self._section(section)
        ]
        return {
            "kicker": self._words(Phrase("Research note")),
            "call": {"action": note.action, "text": label(note.action, note.lang)},
            "headline": headline,
            "page_one": page_one,
            "blocks": [*later, *self._closing_lists()],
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
                return {"type": "gap", "text": block.text, "command": block.command}
            case Table():
                return self._table(block, on_page_one)
            case LineChart() | BarChart():
                return self._chart(block)
        assert_never(block)

    def _quotation(self, quotation: Quotation) -> Data:
        source = self._note.sources[quotation.source]
        named = one_line(source.title, _LONGEST_TITLE) if source.kind == "passage" else source.origin
        origin = ", ".join(filter(None, [named, f"{source.known_at:%Y-%m-%d} "]))
        spans = [TextSpan(text=origin), TextSpan(text=f"[{source.number}]", source=source.id)]
        return {"type": "quotation", "text": quotation.text, "origin": self._spans(spans)}

    def _table(self, table: Table, on_page_one: bool) -> Data:
        """After page one a source note traces a table's figures, and only its assumptions and prose get entries."""
        rows, shown = [], list[str]()
        for row in table.rows:
            cells = [
                self._spans(cell, listed=on_page_one or column in table.prose_columns)
                for column, cell in enumerate(row.cells)
            ]
            rows.append({"cells": cells, "strong": row.strong})
            shown += [span.figure for cell in row.cells for span in cell if span.figure]
        return {
            "type": "table",
            "title": table.title,
            "columns": table.columns,
            "prose_columns": table.prose_columns,
            "rows": rows,
            "notes": " ".join([*table.notes, "" if on_page_one else source_note(shown, self._note)]).strip(),
        }

    def _chart(self, chart: LineChart | BarChart) -> Data:
        if isinstance(chart, LineChart):
            shown, marks = chart.series, [self._mark(mark) for mark in chart.marks if mark.source]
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
            "notes": source_note(shown, self._note),
        }

    def _mark(self, mark: Mark) -> list[Data]:
        """A chart numbers a mark as its source is numbered, and this says what happened."""
        source = self._note.sources[mark.source or ""]
        return [
            {"text": f"[{source.number}]", "kind": "linked", "link": f"source:{source.id}"},
            {"text": f" {one_line(mark.title, _LONGEST_TITLE)}"},
        ]

    def _spans(self, text: Text, *, listed: bool = True) -> list[Data]:
        return [self._span(span, listed) for span in text]

    def _span(self, span: TextSpan, listed: bool) -> Data:
        data: Data = {"text": span.text, "strong": span.strong}
        if span.figure:
            figure = self._note.figures[span.figure]
            data["kind"] = figure.kind
            if listed or figure.kind == "assumption":
                self._listed.setdefault(figure.id, figure)
            if figure.id in self._listed:
                data["link"] = f"figure:{figure.id}"
        elif span.source:
            data |= {"kind": "citation" if span.is_citation else "fact", "link": f"source:{span.source}"}
        return data

    def _closing_lists(self) -> list[Data]:
        sources = sorted(self._note.sources.values(), key=lambda source: source.number)
        figures = []
        for kind, title in _LISTS.items():
            entries = [self._figure_entry(one) for one in self._listed.values() if one.kind == kind]
            figures.append((title, entries))
        groups = [
            {"title": self._words(title), "entries": entries}
            for title, entries in [(Phrase("Cited texts"), list(map(_source_entry, sources))), *figures]
            if entries
        ]
        if not groups:
            return []
        return [_heading(self._words(Phrase("Sources and workings")), 1), {"type": "lists", "groups": groups}]

    def _figure_entry(self, figure: Figure) -> Data:
        note = self._note
        value = {
            "text": exact_value(figure, note.lang),
            "kind": figure.kind,
            "strong": True,
        }
        text: list[Data] = [{"text": f"{names_of([figure.id], note)}: "}, value]
        if figure.formula:
            text.append({"text": f" = {Working(figure, note).with_values()}"})
            detail = f"{names_of(figure.operands, note)}. {source_note([figure.id], note)}"
        else:
            known = f"{figure.known_at:%Y-%m-%d %H:%M} UTC" if figure.known_at else ""
            detail = " · ".join(filter(None, [figure.source, known]))
        return {"anchor": f"figure:{figure.id}", "text": text, "detail": detail}

    def _words(self, phrase: Phrase) -> str:
        return translate(phrase, self._note.lang)


def _heading(text: str, level: int) -> Data:
    return {"type": "heading", "level": level, "text": text}


def _source_entry(source: NoteSource) -> Data:
    origin = ", ".join(filter(None, [source.origin, f"{source.known_at:%Y-%m-%d %H:%M} UTC"]))
    excerpt = f" “{one_line(source.text, _LONGEST_EXCERPT)}”" if source.text.strip() else ""
    return {
        "anchor": f"source:{source.id}",
        "text": [
            {"text": f"[{source.number}] ", "strong": True},
            {"text": source.title, "url": web_link(source.url)},
        ],
        "detail": f"{origin}.{excerpt}",
    }
