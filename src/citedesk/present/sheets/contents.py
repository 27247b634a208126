"""This module gathers what a spreadsheet holds: a note's tables, or else the exhibits of a quick run's evidence."""

from datetime import date
from typing import NamedTuple

from citedesk.errors import CitedeskError
from citedesk.i18n import translate
from citedesk.present.note.exhibit_figures import words_of
from citedesk.present.note.ledger import Ledger
from citedesk.present.small_print import small_print
from citedesk.records.exhibits import Exhibit
from citedesk.records.note import Figure, Row, Series, Table, Text, TextSpan
from citedesk.records.runs import Analysis, Research
from citedesk.text.rounding import format_cell


class Contents(NamedTuple):
    """The contents are a report's tables, with every figure and series that they and its prose rest on."""

    ticker: str
    name: str | None
    as_of: date
    lang: str
    tables: list[Table]
    figures: dict[str, Figure]
    series: dict[str, Series]
    small_print: str


def contents_of(result: Research) -> Contents:
    """Return a run's tables and figures. A run with neither a note nor exhibits is refused."""
    if isinstance(result, Analysis) and (note := result.note):
        tables = [
            block.model_copy(update={"title": block.title or section.title})
            for section in note.sections
            for block in section.blocks
            if isinstance(block, Table)
        ]
        return Contents(
            note.ticker, note.name, note.as_of, note.lang, tables, note.figures, note.series, note.small_print
        )
    evidence, lang = result.evidence, result.lang
    if not evidence.exhibits:
        raise CitedeskError(
            "no_tables",
            f"Run {result.run_id} has no tables: it wrote no research note, and its evidence has no exhibits. "
            f"Make a note with `citedesk analyze {result.ticker} --as-of {result.as_of} --depth full`.",
        )
    shown = [cell.id for exhibit in evidence.exhibits for cell in exhibit.cells()]
    figures, series = Ledger(evidence, {}, lang).needed_for(shown)
    tables = [_as_table(exhibit, lang) for exhibit in evidence.exhibits]
    return Contents(
        result.ticker, evidence.name, result.as_of, lang, tables, figures, series, small_print(result)
    )


def lone_figure(cell: Text) -> TextSpan | None:
    """Return the figure that a cell shows, if it shows nothing else."""
    spans = [span for span in cell if span.text.strip()]
    return spans[0] if len(spans) == 1 and spans[0].figure else None


def _as_table(exhibit: Exhibit, lang: str) -> Table:
    def words(english: str) -> str:
        return translate(words_of(exhibit, english), lang)

    rows = []
    for row in exhibit.rows:
        cells = [
            [TextSpan(text=format_cell(cell.value, cell.unit, lang), figure=cell.id)] if cell else []
            for cell in row.cells
        ]
        rows.append(Row(cells=[[TextSpan(text=words(row.label))], *cells], strong=row.subtotal))
    return Table(
        id=exhibit.id,
        title=words(exhibit.title),
        columns=["", *map(words, exhibit.columns)],
        rows=rows,
        notes=[words(note) for note in (*exhibit.notes, *exhibit.reasons.values())],
    )
