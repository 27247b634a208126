"""This module prepares a research note for `templates/note.html`, in which every figure and citation opens."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from string import ascii_uppercase
from typing import NamedTuple

from markupsafe import Markup, escape

from citedesk.present.note.badge import badge_of
from citedesk.present.note.charts import svg
from citedesk.present.note.excerpts import Excerpts, row_in_words, split_sentences
from citedesk.present.note.filings import Filings
from citedesk.present.note.source_names import source_part
from citedesk.present.note.sources import origin_of
from citedesk.present.note.tables import is_key_figures, parts_of, runs_through_time
from citedesk.present.note.workings import Working, exact_value, period_of
from citedesk.present.report_links import ReportLinks
from citedesk.records.note import (
    BarChart,
    Block,
    Figure,
    LineChart,
    ResearchNote,
    Table,
    Text,
    TextSpan,
    plain,
)
from citedesk.text.formatting import format_value

_WIDE_CHART, _NARROW_CHART = 720, 350
_LONGEST_UNBROKEN_CELL = 24
_LONGEST_UNBROKEN_FIGURE = 28
_PUNCTUATION = ".,;:!?)]”»"
_LINK = Markup('<a class="citation" id="{}" href="{}" title="{}">{}</a>')


class Operand(NamedTuple):
    """An operand has a letter in its formula, and opens its own popover. A series has no kind and no value."""

    letter: str
    popover: str
    label: str
    kind: str = ""
    value: str = ""


class Workings(NamedTuple):
    """A calculation's popover shows its formula in letters, its arithmetic, and which operand each letter is."""

    formula: str
    arithmetic: str
    operands: list[Operand]


class FigurePopover(NamedTuple):
    """This is what opens from a figure."""

    figure: Figure
    id: str
    value: str
    period: str
    workings: Workings | None


class NotePage:
    """A page gives each figure, series and source a popover, and writes the buttons that open them."""

    is_key_figures = staticmethod(is_key_figures)
    parts_of = staticmethod(parts_of)
    origin_of = staticmethod(origin_of)
    source_part = staticmethod(source_part)
    row_in_words = staticmethod(row_in_words)
    split_sentences = staticmethod(split_sentences)
    runs_through_time = staticmethod(runs_through_time)

    def __init__(self, note: ResearchNote, lang: str | None = None, links: ReportLinks | None = None) -> None:
        """`lang` is the reader's, if it is not the note's. With `links`, a passage's citation opens its filing."""
        self.note, self.excerpts, self.filings = note, Excerpts(note), Filings.of(note, lang)
        self.badge = badge_of(note, lang)
        self._links = links
        self.sources = sorted(note.sources.values(), key=lambda source: source.number)
        self._popovers = {key: f"f{place}" for place, key in enumerate([*note.figures, *note.series])}
        self._popovers |= {source.id: f"s{source.number}" for source in self.sources}

    def popover(self, key: str) -> str:
        """Return the HTML id of the popover of a figure, a series or a source."""
        return self._popovers[key]

    def text(self, text: Text) -> Markup:
        """Return spans as HTML. A line can break beside any button, so each is bound to the punctuation after it."""
        parts, taken = [], 0
        for span, following in zip_longest(text, text[1:]):
            words, taken = span.text[taken:], 0
            html = self._span(span, words)
            if (
                _opens(span)
                and following
                and not _opens(following)
                and len(words) <= _LONGEST_UNBROKEN_FIGURE
            ):
                taken = len(following.text) - len(following.text.lstrip(_PUNCTUATION))
            if taken:
                html = Markup(f'<span class="whole">{html}{escape(following.text[:taken])}</span>')
            parts.append(html)
        return Markup().join(parts)

    def _span(self, span: TextSpan, words: str) -> Markup:
        html = escape(words)
        if span.figure:
            html = _button(self.note.figures[span.figure].kind, self.popover(span.figure), words)
        elif span.source and span.is_citation:
            html = self.citation(span.source, words)
        elif span.source:
            html = _button("fact", self.popover(span.source), words)
        return Markup("<b>{}</b>").format(html) if span.strong else html

    def citation(self, key: str, words: str | None = None) -> Markup:
        """Return a source's number, as a link to its filing or as a button that opens its popover."""
        source = self.note.sources[key]
        words = words or f"[{source.number}]"
        if self._links is None or source.kind != "passage":
            return _button("citation", self.popover(key), words)
        citation = self._links.citation(key, self.excerpts.marked_in(source))
        return _LINK.format(citation.id, citation.address, source.title, words)

    def sources_of_figures(self) -> set[str]:
        """Return each source that a figure was read from."""
        return {figure.source for figure in self.note.figures.values() if figure.kind != "assumption"}

    def figure_popovers(self) -> Iterator[FigurePopover]:
        """Yield each figure in full, in the note's language."""
        values = {key: exact_value(figure, self.note.lang) for key, figure in self.note.figures.items()}
        for key, figure in self.note.figures.items():
            workings = self._workings(figure, values) if figure.formula else None
            yield FigurePopover(figure, self.popover(key), values[key], period_of(figure), workings)

    def values_of(self, key: str) -> list[tuple[str, str]]:
        """Return a series' days and values, the latest first."""
        series = self.note.series[key]
        latest_first = sorted(series.values.items(), reverse=True)
        return [(str(day), format_value(value, series.unit, self.note.lang)) for day, value in latest_first]

    def _workings(self, figure: Figure, values: dict[str, str]) -> Workings:
        operands = {}
        for place, key in enumerate(figure.operands):
            letter = ascii_uppercase[place % 26] + "′" * (place // 26)
            if series := self.note.series.get(key):
                operands[key] = Operand(letter, self.popover(key), series.label)
            else:
                other = self.note.figures[key]
                operands[key] = Operand(letter, self.popover(key), other.label, other.kind, values[key])
        working = Working(figure, self.note)
        formula = working.written(lambda key: operands[key].letter)
        return Workings(formula, working.with_values(), list(operands.values()))

    def chart(self, block: LineChart | BarChart, *, wide: bool) -> Markup:
        """Draw a chart for the page's whole width, or for a phone or half of the page."""
        width = _WIDE_CHART if wide else _NARROW_CHART
        height = (300 if wide else 260) if isinstance(block, LineChart) else 220
        return Markup(svg(block, self.note, width=width, height=height, popover_of=self.popover))

    @staticmethod
    def groups(blocks: Sequence[Block]) -> Iterator[list[Block]]:
        """Yield each block by itself, except that charts which follow one another stand in pairs."""
        for are_charts, run in groupby(blocks, lambda block: isinstance(block, LineChart | BarChart)):
            found, size = list(run), 2 if are_charts else 1
            yield from (found[start : start + size] for start in range(0, len(found), size))

    @staticmethod
    def column_styles(table: Table) -> list[str]:
        """Return each column's class: none for figures, `short` for words that stay on a line, or else `words`."""
        styles = []
        for place in range(len(table.columns)):
            longest = max((len(plain(row.cells[place])) for row in table.rows), default=0)
            prose = "short" if longest <= _LONGEST_UNBROKEN_CELL else "words"
            styles.append(prose if place in table.prose_columns else "")
        return styles


def _button(style: str, popover: str, words: str) -> Markup:
    """A note has hundreds of these, and `Markup.format` is slow. The style and the id are the page's own."""
    return Markup(f'<button class="{style}" popovertarget="{popover}">{escape(words)}</button>')


def _opens(span: TextSpan) -> bool:
    return bool(span.figure or span.source)
