"""This module writes a research note as Markdown that reads well both raw and rendered.

The text is a run's stored report, so the same note always gives the same bytes.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from citedesk.i18n import Phrase, translate
from citedesk.present.labels import label
from citedesk.present.note.tables import parts_of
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
_EXCERPT = 240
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
        yield f"**{label(note.action, note.lang)}** · {dated}"
        yield "> " + self._line(note.headline)
        yield from self._sections([section for section in note.sections if section.place == "page_one"])
        yield f"*{markdown_text(note.small_print)}*"
        yield self._words(
            Phrase("A fact is in plain type, a *calculation* is in italics, and an assumption† has a dagger.")
        )
        yield "---"
        yield from self._sections([section for section in note.sections if section.place != "page_one"])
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
            yield f"## {self._words(Phrase('Sources'))}"
            yield "\n".join(f"{source.number}. {_source(source)}" for source in sources)

    def _figures(self) -> Iterator[str]:
        """Yield the trace of each figure in the prose and on page one, and of every assumption."""
        note, traced = self._note, self._traced()
        if not note.figures:
            return
        yield f"## {self._words(Phrase('Where the figures come from'))}"
        yield self._words(
            Phrase(
                "These are the assumptions, and the figures of the text and of page one. "
                "The HTML page traces every figure, in the tables and the charts too."
            )
        )
        if assumed := [figure for figure in traced if figure.kind == "assumption"]:
            names = [Phrase("Assumption"), Phrase("Value"), Phrase("Assumed by")]
            yield self._listing(names, [(one, [one.source]) for one in assumed])
        if calculated := [figure for figure in traced if figure.formula]:
            names = [Phrase("Calculation"), Phrase("Value"), Phrase("Arithmetic")]
            yield self._listing(names, [(one, [Working(one, note).with_values()]) for one in calculated])
        if facts := [figure for figure in traced if figure.kind == "fact"]:
            names = [Phrase("Fact"), Phrase("Value"), Phrase("Period"), Phrase("Source")]
            yield self._listing(names, [(one, [period_of(one), one.source]) for one in facts])

    def _listing(self, names: Sequence[str], figures: Sequence[tuple[Figure, list[str]]]) -> str:
        rows = [
            [markdown_text(cell) for cell in (figure.label, exact_value(figure, self._note.lang), *more)]
            for figure, more in figures
        ]
        return _grid([self._words(name) for name in names], rows, [0, 2, 3])

    def _traced(self) -> list[Figure]:
        note, texts = self._note, [self._note.headline]
        for section in note.sections:
            for block in section.blocks:
                if isinstance(block, Paragraph):
                    texts.append(block.text)
                elif isinstance(block, Bullets):
                    texts += block.items
                elif isinstance(block, Table) and section.place == "page_one":
                    texts += [cell for row in block.rows for cell in row.cells]
        keys = [span.figure for text in texts for span in text if span.figure]
        keys += sorted(key for key, figure in note.figures.items() if figure.kind == "assumption")
        return [note.figures[key] for key in dict.fromkeys(keys)]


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


def _source(source: NoteSource) -> str:
    title, address = markdown_text(source.title), web_link(source.url)
    named = f"[{title}]({address})" if address else _STARTS_A_BLOCK.sub(r"\1\3\\\2\4", title)
    details = markdown_text(", ".join(filter(None, [source.origin, f"{source.known_at:%Y-%m-%d %H:%M} UTC"])))
    if source.kind in ("passage", "post"):
        return f"{named} ({details}): “{markdown_text(_excerpt(source.text))}”"
    return f"{named} ({details})"


def _excerpt(passage: str) -> str:
    """Return a passage's opening on one line, with a table's rows run together."""
    parts = (
        part if isinstance(part, str) else "; ".join(" · ".join(filter(None, row)) for row in part)
        for part in parts_of(passage)
    )
    return one_line(" ".join(parts), _EXCERPT)
