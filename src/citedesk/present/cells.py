"""This module has the table that the terminal and the pages share, and the cells that fill it.

A table's text is made of phrases: the terminal prints the English, and a page translates it.
"""

from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.labels import term
from citedesk.records.lab import Holdout

_LONGEST_FIGURE = 30


class Table(NamedTuple):
    """A table of text has names in its first column, and numbers in the others."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""

    @property
    def headings(self) -> str:
        """Return the columns' English headings, separated by `|`."""
        return "|".join(self.columns)

    @property
    def wordy_columns(self) -> set[int]:
        """Return the places of the columns that hold sentences, which a page sets to the left and wraps."""
        return {place for row in self.rows for place, text in enumerate(row) if len(text) > _LONGEST_FIGURE}


def cell(value: float | None, pattern: str = ".2f") -> str:
    """Return a number in a format such as `+.2f`, with no negative zero, or "n/a" for None."""
    if value is None:
        return Phrase("n/a")
    sign = "+" if pattern.startswith("+") else ""
    return Phrase.number(float(value), f"{sign}z{pattern.removeprefix('+')}")


def count_cell(count: int) -> str:
    """Return a whole number with its thousands separated."""
    return Phrase.number(count, ",")


def range_cell(low: float | None, high: float | None, pattern: str = ".2f") -> str:
    """Return the two ends of a range."""
    return Phrase("{low} to {high}", low=cell(low, pattern), high=cell(high, pattern))


def before_and_after_row(split: Holdout, strategy: str) -> list[str]:
    """Return a strategy's net return and Sharpe ratio on each side of a date."""
    row = [term(strategy)]
    for part in (split.before, split.after):
        if strategy in part:
            row += [cell(part[strategy].net_pct), cell(part[strategy].sharpe_net)]
        else:
            row += [cell(None), cell(None)]
    return row
