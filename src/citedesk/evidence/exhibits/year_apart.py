"""This module pairs a row's cells with those of a year before, for rows whose growth the exhibits do not give."""

from datetime import date
from typing import Literal, NamedTuple

from citedesk.records.evidence import Evidence
from citedesk.records.exhibits import ExhibitCell

_A_YEAR = range(355, 376)
"""A fiscal year of whole weeks has this many days."""


class YearApart(NamedTuple):
    """These are a row's cells in the period that ended on `day`, and in the same period a year before."""

    day: date
    earlier: ExhibitCell
    later: ExhibitCell


def cells_a_year_apart(evidence: Evidence, row: str, span: Literal["q", "y"]) -> list[YearApart]:
    """Return the pairs in the table of quarters or of years, oldest first. Both cells of a pair are above zero."""
    cells = {
        date.fromisoformat(cell.id[-8:]): cell
        for exhibit in evidence.exhibits
        if exhibit.id in ("quarters", "years")
        for cell in exhibit.cells()
        if cell.id[:-8] == f"{row}_{span}" and cell.value > 0
    }
    return [
        YearApart(day, earlier, cells[day])
        for day in sorted(cells)
        for before, earlier in cells.items()
        if (day - before).days in _A_YEAR
    ]
