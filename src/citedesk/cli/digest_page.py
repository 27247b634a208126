"""This module prints a digest for a terminal."""

from rich.console import Group, RenderableType
from rich.constrain import Constrain
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from citedesk.cli.output import console
from citedesk.i18n import Phrase, translate
from citedesk.present.digest.entries import Entry, NoteLine
from citedesk.present.digest.outline import outline_of
from citedesk.records.digest import Digest

_WIDEST = 110
_TONES = {"buy": "bold green", "sell": "bold red"}


def show_digest(digest: Digest, language: str) -> None:
    """Print the digest's one page, and the paths of its files."""
    outline = outline_of(digest, language, in_terminal=True)
    parts: list[RenderableType] = [
        Text.assemble((outline.title, "bold"), f" · {outline.dateline}"),
        Text(outline.headline, "bold"),
        Text(outline.period, "dim"),
    ]
    if outline.problems:
        problems = [Text(problem, "yellow") for problem in outline.problems]
        parts += ["", Text(translate(Phrase("Problems"), language), "bold yellow"), _list(problems, "!")]
    for entry in outline.entries:
        parts += ["", *_stock(entry)]
    if outline.brief_entries:
        heading = Text(translate(Phrase("Less pressing"), language), "bold")
        parts += ["", heading, _one_line_each(outline.brief_entries)]
    if outline.left_out:
        parts += ["", Text(outline.left_out, "bold")]
    if outline.cost:
        notes = [Text.assemble(f"{note.ticker} · ", _note(note)) for note in outline.other_notes]
        parts += ["", *notes, outline.cost]
    if outline.quiet:
        parts += ["", Text.assemble((translate(Phrase("Quiet"), language), "bold"), f": {outline.quiet}")]
    out = console()
    out.print(Constrain(Group(*parts, "", Text(outline.small_print, "dim")), _WIDEST))
    out.print(f"Run {digest.run_id}", style="dim")
    for path in filter(
        None, [digest.report_path, digest.html_path, *(note.report_path for note in digest.notes)]
    ):
        out.print(path, soft_wrap=True)


def _stock(entry: Entry) -> list[RenderableType]:
    heading = [Text(entry.ticker, "bold"), Text(entry.move, _TONES.get(entry.tone, "")), Text(entry.name)]
    figures = [Text(part, "dim") for part in (entry.close, entry.market) if part]
    for figure in entry.figures:
        figures.append(
            Text.assemble((f"{figure.label}: ", "dim"), (figure.value, _TONES.get(figure.tone, "")))
        )
    lines = []
    for line in entry.lines:
        text = Text(line.text)
        if line.sources:
            sources = (Text(source.text, Style(dim=True, link=source.link)) for source in line.sources)
            text += Text.assemble((" [", "dim"), Text("; ").join(sources), ("]", "dim"))
        lines.append(text)
    if entry.note:
        lines.append(_note(entry.note))
    parts: list[RenderableType] = [Text("  ").join(part for part in heading if part)]
    if figures:
        parts.append(Padding(Text(" · ").join(figures), (0, 0, 0, 2), expand=False))
    return [*parts, _list(lines, "-")]


def _note(note: NoteLine) -> Text:
    return Text.assemble((f"{note.label}.", _TONES.get(note.tone, "bold")), f" {note.text}".rstrip())


def _list(lines: list[Text], mark: str) -> Table:
    """Return lines that wrap under their own first word."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row(mark, line)
    return grid


def _one_line_each(entries: list[Entry]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(justify="right", no_wrap=True)
    grid.add_column(overflow="fold")
    for entry in entries:
        move = Text(entry.move, _TONES.get(entry.tone, ""))
        grid.add_row(entry.ticker, move, entry.lines[0].text if entry.lines else "")
    return grid
