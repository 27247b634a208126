"""This module holds what a table is read into."""

from dataclasses import dataclass

from citedesk.text.figures import Figure
from citedesk.text.periods import Period


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell is one number of a table, with what its row and its column say about it."""

    figure: Figure
    """Its position counts from the start of the text. It has the scale, unit and sign that the table gives it."""
    label: str
    """This is the row's label, with wrapped lines joined and without footnote marks."""
    section: str
    """This is the heading that the row stands under, such as "Revenues:"."""
    heading: str
    """This is the column's headings joined, or "" if the column could not be told."""
    period: Period
    """This comes from the heading, label and section. It takes nothing from a column that is uncertain."""
    row: int
    column: int | None
    """This counts the columns of values. It is None in a row whose blank cells were left out."""
    scale_stated: bool
    """This is true if the table or its caption says what scale applies to this cell."""


@dataclass(frozen=True, slots=True)
class Table:
    """A table is a run of rows under one set of headings."""

    start: int
    end: int
    caption: str
    """This is the title or the sentence that leads in."""
    currency: str
    cells: list[Cell]
    prose: list[tuple[int, int]]
    """These spans are to be read as sentences: cells of prose, and labels that hold figures."""
