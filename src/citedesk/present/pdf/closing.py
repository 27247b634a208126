"""This module makes the PDF's closing lists, to which its citations and its main figures link."""

from citedesk.i18n import Phrase, translate
from citedesk.present.note.closing_lists import WHAT_IS_LISTED, by_source, listed_figures
from citedesk.present.note.excerpts import Excerpts
from citedesk.present.note.filings import Filings
from citedesk.present.note.sources import origin_of
from citedesk.present.note.workings import Working, exact_value
from citedesk.present.pages import web_link
from citedesk.present.pdf.tracing import name_of
from citedesk.present.pdf.typesetting import Data
from citedesk.records.note import Figure, NoteSource, ResearchNote

_CITED = Phrase("Cited texts")


class ClosingLists:
    """The lists hold the cited texts, the assumptions, and the workings of page one and of a model's formulas."""

    def __init__(self, note: ResearchNote, filings: Filings) -> None:
        self._note, self._filings, self._listed = note, filings, listed_figures(note)
        self.figures = {figure.id for figures in self._listed.values() for figure in figures}
        """These are the ids of the figures that have an entry."""

    def blocks(self) -> list[Data]:
        """Return one block with all the lists, or none if they are empty."""
        note, excerpts = self._note, Excerpts(self._note)
        sources = sorted(note.sources.values(), key=lambda source: source.number)
        lists = {
            _CITED: [self._source(source, excerpts.of(source)) for source in sources],
            Phrase("Assumptions"): self._grouped(self._listed["assumption"]),
            Phrase("Calculations"): [self._calculation(figure) for figure in self._listed["calculation"]],
            Phrase("Facts"): self._grouped(self._listed["fact"]),
        }
        groups = [
            {"title": translate(title, note.lang), "entries": one, "numbered": title is _CITED}
            for title, one in lists.items()
            if one
        ]
        if not groups:
            return []
        title, notes = (
            translate(words, note.lang) for words in (Phrase("Sources and workings"), WHAT_IS_LISTED)
        )
        return [{"type": "lists", "title": title, "notes": notes, "groups": groups}]

    def _source(self, source: NoteSource, excerpt: str) -> list[Data]:
        origin = origin_of(source, self._note.lang)
        return [
            {"text": f"[{source.number}] ", "strong": True, "anchor": f"source:{source.id}"},
            {"text": source.title, "url": web_link(source.url)},
            {"text": f" ({origin})" if origin else "", "kind": "detail"},
            {"text": f" “{excerpt}”" if excerpt else ""},
        ]

    def _calculation(self, figure: Figure) -> list[Data]:
        arithmetic = f" = {Working(figure, self._note).with_values()}"
        return [*self._with_value(figure), {"text": arithmetic}]

    def _grouped(self, figures: list[Figure]) -> list[list[Data]]:
        """Return an entry for each source, with all the figures that come from it."""
        entries = []
        for source, alike in by_source(figures, self._filings, self._note.lang).items():
            entry: list[Data] = []
            for figure in alike:
                entry += [*self._with_value(figure), {"text": ". " if figure is alike[-1] else "; "}]
            url = next((filing.url for filing in self._filings.named(alike[0].source).filings), None)
            said = Phrase("Source: {sources}.", sources=source)
            entries.append([*entry, {"text": translate(said, self._note.lang), "kind": "detail", "url": url}])
        return entries

    def _with_value(self, figure: Figure) -> list[Data]:
        return [
            {"text": f"{name_of(figure)}: ", "anchor": f"figure:{figure.id}"},
            {"text": exact_value(figure, self._note.lang), "kind": figure.kind, "strong": True},
        ]
