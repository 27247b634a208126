"""This module prints the first page of a research note for a terminal."""

from rich import box
from rich.console import Console, Group, RenderableType
from rich.constrain import Constrain
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from citedesk.i18n import Phrase, translate
from citedesk.present.note.badge import badge_of
from citedesk.present.note.sources import origin_of
from citedesk.present.note.tables import is_key_figures
from citedesk.records import note as records
from citedesk.text.formatting import format_day, one_line

CALL_STYLES = {"buy": "bold green", "sell": "bold red"}
_WIDEST = 100
"""Longer lines of prose are hard to read, however wide the terminal is."""
_LONGEST_SOURCE = 120


def show_page_one(note: records.ResearchNote, status: str, out: Console) -> None:
    """Print the masthead, the first page's sections without their charts, and the sources that those cite."""
    page = _PageOne(note)
    dated = translate(Phrase("Research note as of {day}", day=format_day(note.as_of, note.lang)), note.lang)
    badge = badge_of(note)
    call = (badge.text, "" if note.on_prices_alone else CALL_STYLES.get(note.action, "bold"))
    parts: list[RenderableType] = [
        "",
        Text.assemble((note.ticker, "bold"), f" {note.name}" if note.name else "", ": ", call),
        Text(f"{dated} · {status}", "dim"),
        "",
        page.text(note.headline, "bold"),
    ]
    for section in note.sections:
        if section.place == "page_one" and (shown := list(filter(None, map(page.block, section.blocks)))):
            parts += ["", Text(section.title, "bold underline"), shown[0]]
            parts += [part for block in shown[1:] for part in ("", block)]
    parts += ["", *page.footnotes(), Text(note.small_print, "dim")]
    out.print(Constrain(Group(*parts), _WIDEST))


class _PageOne:
    """This turns blocks into what rich prints, and remembers what needs a footnote."""

    def __init__(self, note: records.ResearchNote) -> None:
        self._note = note
        self._cited: set[str] = set()
        self._has_assumption = False

    def text(self, spans: records.Text, style: str = "") -> Text:
        text = Text(style=style)
        for span in spans:
            kind = self._note.figures[span.figure].kind if span.figure else None
            styles = {"bold": span.strong, "dim": span.is_citation}
            words = span.text + ("†" if kind == "assumption" else "")
            text.append(words, " ".join(name for name, applies in styles.items() if applies))
            self._has_assumption |= kind == "assumption"
            if span.source and span.is_citation:
                self._cited.add(span.source)
        return text

    def block(self, block: records.Block) -> RenderableType | None:
        match block:
            case records.Heading():
                return Text(block.text, "bold")
            case records.Paragraph():
                return self.text(block.text, {"plain": "", "warning": "yellow", "small": "dim"}[block.style])
            case records.Bullets():
                return _hanging([("-", self.text(item)) for item in block.items])
            case records.Quotation():
                self._cited.add(block.source)
                number = self._note.sources[block.source].number
                return Padding.indent(Text(f"“{block.text}” [{number}]"), 2)
            case records.NamedGap():
                return Text("\n  ".join(filter(None, [block.text, block.command])), "dim")
            case records.Table(rows=[row]) if is_key_figures(block):
                cells = zip(block.columns, row.cells, strict=True)
                return _hanging([(f"{name} ", self.text(cell)) for name, cell in cells])
            case records.Table():
                title = [Text(block.title, "bold")] if block.title else []
                notes = [Text(" ".join(block.notes), "dim")] if block.notes else []
                return Group(*title, self._table(block), *notes)
        return None

    def footnotes(self) -> list[RenderableType]:
        sources = sorted((self._note.sources[key] for key in self._cited), key=lambda source: source.number)
        lines = [(f"[{source.number}]", _named(source, self._note.lang)) for source in sources]
        if self._has_assumption:
            lines.insert(0, ("†", translate(Phrase("Assumption"), self._note.lang)))
        return [_hanging([(mark, Text(words, "dim")) for mark, words in lines]), ""] if lines else []

    def _table(self, block: records.Table) -> Table:
        table = Table(
            box=box.SIMPLE_HEAD, header_style="dim", show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for place, name in enumerate(block.columns):
            is_prose = place in block.prose_columns
            table.add_column(Text(name), justify="left" if is_prose else "right", overflow="fold")
        for row in block.rows:
            table.add_row(*map(self.text, row.cells), style="bold" if row.strong else None)
        return table


def _named(source: records.NoteSource, lang: str) -> str:
    title, origin = one_line(source.title, _LONGEST_SOURCE), one_line(origin_of(source, lang))
    return f"{title} ({origin})" if origin else title


def _hanging(items: list[tuple[str, Text]]) -> Table:
    """Return texts that wrap beside their marks."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for mark, text in items:
        grid.add_row(Text(mark), text)
    return grid
