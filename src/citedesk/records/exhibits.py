"""These records hold the tables of a research note, and the warnings about a company's figures."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record, is_empty

PeerBasis = Literal["setting", "sic", "sic_group", "industry", "sector", "lenders", "universe"]
FlagCode = Literal["one_off", "profit_without_cash", "dilution"]
OneOffCause = Literal["tax", "impairment", "non_operating", "margin"]


class CellOrigin(Record):
    """An origin says which period a figure is for, where it came from, and when it became known."""

    period: str
    """The period is an ISO date, or an interval `start/end`."""
    source: str
    known_at: datetime
    assumed: bool = Field(False, exclude_if=is_empty)
    """The statement had no filing date, so `known_at` is 90 days after its period."""
    derived: bool = Field(False, exclude_if=is_empty)
    """Nobody reported the figure. It was worked out from others, in the way that `source` says."""


class ExhibitCell(Record):
    """A cell is one figure of an exhibit, which can be cited by its id."""

    id: str
    """The same figure has the same id on every date, as in `revenue_q20250329`."""
    value: float
    unit: str
    origin: int
    """This is a place in the exhibit's `origins`, which many cells share."""
    formula: str | None = Field(None, exclude_if=is_empty)
    """A calculated cell is this expression over the ids of cells, operands and series, in any of the exhibits."""


class ExhibitRow(Record):
    """A row has a cell, or None, for each of the exhibit's columns."""

    label: str
    cells: list[ExhibitCell | None]
    subtotal: bool = Field(False, exclude_if=is_empty)
    """The row is the sum of other rows, and must not be added to them."""
    withheld: dict[int, str] = Field({}, exclude_if=is_empty)
    """This gives the reason for an empty cell, by its column, as a key of the exhibit's `reasons`."""
    name: str | None = Field(None, exclude_if=is_empty)
    """A peer's label is its symbol, and this is its name."""


class Exhibit(Record):
    """An exhibit is a table of figures, with all that is needed to trace and recompute them."""

    id: str
    """This is `quarters`, `years`, `by_segment`, `by_product`, `by_region`, `one_offs`, `valuation` or `peers`."""
    title: str
    columns: list[str]
    rows: list[ExhibitRow]
    basis: PeerBasis | None = Field(None, exclude_if=is_empty)
    """The exhibit of peers says how they were chosen. Companies that are only alike in size make no exhibit."""
    notes: list[str] = Field([], exclude_if=is_empty)
    reasons: dict[str, str] = Field({}, exclude_if=is_empty)
    operands: list[ExhibitCell] = Field([], exclude_if=is_empty)
    """The formulas use these figures, which no other part of the exhibits holds."""
    series: dict[str, dict[str, float]] = Field({}, exclude_if=is_empty)
    """The formulas use these past values, which are given by their ISO dates."""
    origins: list[CellOrigin]
    phrases: list[StoredPhrase] = Field([], exclude_if=is_empty)
    """With these, `restore_phrase` can translate the texts that have values in them."""

    def cells(self) -> list[ExhibitCell]:
        """Return the cells that the rows show."""
        return [cell for row in self.rows for cell in row.cells if cell]

    def origin_of(self, cell: ExhibitCell) -> CellOrigin:
        """Return a cell's period and source, and when it became known."""
        return self.origins[cell.origin]


class Flag(Record):
    """A flag warns that a company's reported figures may mislead."""

    code: FlagCode
    cause: OneOffCause | None = None
    """This says where in the income statement a one-off shows."""
    period: str
    """The period is an interval `start/end`."""
    message: str
    facts: list[str]
    """These are the ids of the evidence's facts that show it."""
    phrase: StoredPhrase | None = None
    """With this, the message can be shown in another language."""
