"""This module writes a research note as Markdown that reads well both raw and rendered.

The text is a run's stored report, so the same note always gives the same bytes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from citedesk.i18n import Phrase, translate
from citedesk.present.note.badge import badge_of
from citedesk.present.note.closing_lists import WHAT_IS_LISTED, by_source, listed_figures
from citedesk.present.note.excerpts import Excerpts
from citedesk.present.note.filings import Filings
from citedesk.present.note.sources import origin_of
from citedesk.present.note.workings import Working, exact_value, period_of
from citedesk.present.pages import markdown_text, web_link
from citedesk.records.note import (
    Block,
    Bullets,
    Figure,
    Heading,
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
from citedesk.text.formatting import format_day, one_line, without_controls

_ASSUMED = "†"
_WIDEST_PADDING = 44
"""A column is padded so that the raw table lines up, but no further than this."""
_STARTS_A_BLOCK = re.compile(r"^(\d+)([.)])(?=\s|$)|^()([#+=-])")
_WOULD_MAKE_A_LINK = re.compile(r"(?<=\d\])[(:]")


def note_markdown(note: ResearchNote) -> str:
    """Return the whole note. Its charts are left to the formats that can draw them."""
    return without_controls("\n\n".join(_MarkdownNote(note).parts())) + "\n"


class _MarkdownNote:
    def __init__(self, note: ResearchNote) -> None:
        self._note = note

    def parts(self) -> Iterator[str]:
        """Yield the paragraphs, lists and tables in order."""
        note = self._note
        yield "# " + markdown_text(" · ".join(filter(None, [note.ticker, note.name])))
        dated = self._words(Phrase("Research note as of {day}", day=format_day(note.as_of, note.lang)))
        yield f"**{badge_of(note).text}** · {dated}"
        yield "> " + self._line(note.headline)
        yield from self._sections([section for section in note.sections if section.place == "page_one"])
        yield f"*{markdown_text(note.small_print)}*"
        yield self._words(
            Phrase("A fact is in plain type, a *calculation* is in italics, and an assumption† has a dagger.")
        )
        yield "---"
        annex = note.annex()
        yield from self._sections(
            [one for one in note.sections if one.place != "page_one" and one not in annex]
        )
        if annex:
            yield "---"
            yield "# " + self._words(Phrase("Annex"))
            yield from self._sections(annex)
        yield from self._sources()
        yield from self._figures()

    def _sections(self, sections: list[Section]) -> Iterator[str]:
        for section in sections:
            if blocks := [written for block in section.blocks if (written := self._block(block))]:
                yield f"## {markdown_text(section.title)}"
                yield from blocks

    def _words(self, phrase: str) -> str:
        return translate(phrase, self._note.lang)

    def _block(self, block: Block) -> str:
        match block:
            case Heading():
                return f"### {markdown_text(block.text)}"
            case Paragraph(style="warning"):
                return "> " + self._line(block.text)
            case Paragraph():
                return self._line(block.text)
            case Bullets():
                return "\n".join(f"- {self._line(item)}" for item in block.items)
            case Quotation():
                return f"> “{markdown_text(block.text)}” [{self._note.sources[block.source].number}]"
            case NamedGap():
                words = self._line([TextSpan(text=block.text)])
                return f"{words}\n\n    {one_line(block.command)}" if block.command else words
            case Table():
                return self._table(block)
        return ""

    def _line(self, text: Text) -> str:
        """Return spans that start a line, where a number or a dash must not start a list."""
        return _STARTS_A_BLOCK.sub(r"\1\3\\\2\4", self._spans(text).strip())

    def _spans(self, text: Text, *, strong: bool = False) -> str:
        written = ""
        for is_strong, run in groupby(text, lambda span: strong or span.strong):
            words = self._run(list(run))
            written += _between("**", words) if is_strong else words
        return _WOULD_MAKE_A_LINK.sub(r"\\\g<0>", written)

    def _run(self, spans: Text) -> str:
        """Plain spans are escaped together, since two harmless halves could make up a link."""
        written = ""
        for (kind, _), run in groupby(enumerate(spans), lambda item: self._kind(*item)):
            group = [span for _, span in run]
            words = markdown_text("".join(span.text for span in group))
            if kind == "citation":
                words = f"[{self._note.sources[group[0].source or ''].number}]"
            elif kind == "calculation":
                words = _between("*", words)
            elif kind == "assumption":
                words += _ASSUMED
            written += words
        return written

    def _kind(self, place: int, span: TextSpan) -> tuple[str, int]:
        if span.is_citation:
            return "citation", place
        if span.figure and (kind := self._note.figures[span.figure].kind) != "fact":
            return kind, place
        return "plain", 0

    def _table(self, table: Table) -> str:
        rows = [[self._spans(cell, strong=row.strong).strip() for cell in row.cells] for row in table.rows]
        grid = _grid([markdown_text(name) for name in table.columns], rows, table.prose_columns)
        title = _between("**", markdown_text(table.title))
        notes = self._line([TextSpan(text=" ".join(table.notes))])
        return "\n\n".join(filter(None, [title, grid, notes]))

    def _sources(self) -> Iterator[str]:
        if sources := sorted(self._note.sources.values(), key=lambda source: source.number):
            excerpts, lang = Excerpts(self._note), self._note.lang
            yield "## " + self._words(Phrase("Sources"))
            yield "\n".join(f"{one.number}. {_source(one, excerpts.of(one), lang)}" for one in sources)

    def _figures(self) -> Iterator[str]:
        """Yield the assumptions, the arithmetic of page one and of a model's formulas, and page one's facts."""
        note, listed, filings = self._note, listed_figures(self._note), Filings.of(self._note)
        if not any(listed.values()):
            return
        yield "## " + self._words(Phrase("Where the figures come from"))
        yield self._words(WHAT_IS_LISTED)
        if assumed := by_source(listed["assumption"], filings, note.lang):
            yield _between("**", self._words(Phrase("Assumptions")))
            yield "\n".join(
                "- " + self._line([TextSpan(text=f"{who}: " + "; ".join(map(self._with_value, figures)))])
                for who, figures in assumed.items()
            )
        if calculated := listed["calculation"]:
            names = [Phrase("Calculation"), Phrase("Value"), Phrase("Arithmetic")]
            rows = [(one, [markdown_text(Working(one, note).with_values())]) for one in calculated]
            yield self._listing(names, rows)
        if facts := listed["fact"]:
            names = [Phrase("Fact"), Phrase("Value"), Phrase("Period"), Phrase("Source")]
            rows = [(one, [markdown_text(period_of(one)), self._read_in(one, filings)]) for one in facts]
            yield self._listing(names, rows)

    def _with_value(self, figure: Figure) -> str:
        return f"{figure.label} {exact_value(figure, self._note.lang)}"

    def _read_in(self, fact: Figure, filings: Filings) -> str:
        named, lang = filings.named(fact.source), self._note.lang
        linked = [_linked(filing.name(lang), filing.url) for filing in named.filings]
        return ", ".join([*linked, *map(markdown_text, [*named.others, *named.remarks])])

    def _listing(self, names: Sequence[str], figures: Sequence[tuple[Figure, list[str]]]) -> str:
        """Each figure comes with its further cells, which are already Markdown."""
        rows = [
            [markdown_text(figure.label), markdown_text(exact_value(figure, self._note.lang)), *more]
            for figure, more in figures
        ]
        return _grid([self._words(name) for name in names], rows, [0, 2, 3])


def _between(marks: str, words: str) -> str:
    """Put emphasis marks around words. Markdown wants any spaces at their ends outside the marks."""
    core = words.strip()
    return words.replace(core, f"{marks}{core}{marks}", 1) if core else words


def _grid(names: list[str], rows: list[list[str]], prose_columns: Sequence[int]) -> str:
    widths = [min(max(3, *map(len, column)), _WIDEST_PADDING) for column in zip(names, *rows, strict=True)]

    def line(cells: list[str]) -> str:
        padded = (
            cell.ljust(widths[place]) if place in prose_columns else cell.rjust(widths[place])
            for place, cell in enumerate(cells)
        )
        return f"| {' | '.join(padded)} |"

    rules = [
        "-" * (width - 1) + ("-" if place in prose_columns else ":") for place, width in enumerate(widths)
    ]
    return "\n".join(map(line, [names, rules, *rows]))


def _linked(words: str, url: str | None) -> str:
    address = web_link(url)
    return f"[{markdown_text(words)}]({address})" if address else markdown_text(words)


def _source(source: NoteSource, excerpt: str, lang: str) -> str:
    written = _STARTS_A_BLOCK.sub(r"\1\3\\\2\4", _linked(source.title, source.url))
    if origin := origin_of(source, lang):
        written += f" ({markdown_text(origin)})"
    return f"{written}: “{markdown_text(excerpt)}”" if excerpt else written
