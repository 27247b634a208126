"""These are the blocks that a record's view is made of, and the limits on their size."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from citedesk.present.cells import Table
from citedesk.present.charts import Chart
from citedesk.text.formatting import one_line

MOST_ROWS, MOST_COLUMNS, MOST_LINES = 40, 20, 10
_LONGEST_CELL, _LONGEST_TEXT = 160, 2_000


class Text(NamedTuple):
    """This is a paragraph. Its style is `title`, `soft`, or `verdict` followed by a finding."""

    text: str
    style: str = ""


class Folded(NamedTuple):
    """These blocks are hidden until the reader opens them."""

    title: str
    blocks: "Sequence[Block]"


Block = Text | Table | Chart | Folded | Markup


def remarks(lines: Sequence[str]) -> list[Text]:
    """Return the first few of some notes or warnings, and count the rest."""
    shown = [Text(line, "soft") for line in lines[:MOST_LINES]]
    if len(lines) > MOST_LINES:
        shown.append(Text(f"There are {len(lines) - MOST_LINES:,} more such notes.", "soft"))
    return shown


def bounded(block: Block) -> Block:
    """Return a block cut to a size that a notebook can bear. A table that is cut says so."""
    match block:
        case Text():
            return Text(one_line(block.text, _LONGEST_TEXT), block.style)
        case Folded():
            return Folded(block.title, [bounded(inner) for inner in block.blocks])
        case Table():
            notes = [one_line(block.note, _LONGEST_TEXT)]
            if len(block.rows) > MOST_ROWS:
                notes.append(f"These are the first {MOST_ROWS} of {len(block.rows):,} rows.")
            if len(block.columns) > MOST_COLUMNS:
                notes.append(f"These are the first {MOST_COLUMNS} of {len(block.columns):,} columns.")
            columns, *rows = (
                [one_line(text, _LONGEST_CELL) for text in row[:MOST_COLUMNS]]
                for row in [block.columns, *block.rows[:MOST_ROWS]]
            )
            return Table(one_line(block.title, _LONGEST_CELL), columns, rows, " ".join(notes).strip())
    return block
