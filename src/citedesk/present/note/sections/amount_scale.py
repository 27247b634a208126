"""This module chooses the one scale in which a company's tables give amounts, and fills cells that have no figure."""

from dataclasses import dataclass
from typing import Self

from citedesk.i18n import Phrase
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Figure, Row, plain

NOT_KNOWN = "–"
NOT_MEANINGFUL = Phrase("n.m.")
_NAMES = {1e9: Phrase("billions"), 1e6: Phrase("millions"), 1e3: Phrase("thousands")}
_BILLIONS_FROM, _MILLIONS_FROM = 80e9, 400e6
"""A year's revenue must reach these for a quarter's smaller items to keep some digits at the scale."""


@dataclass(frozen=True)
class AmountScale:
    """A table's amounts are in this currency, and are divided by this size."""

    currency: str
    size: float

    @classmethod
    def of(cls, note: NoteWriter, fallback: Figure) -> Self:
        """Return the company's scale. It goes by the latest revenue, or else by another of its amounts."""
        figures = note.ledger.figures
        amount = figures.get("revenue_ttm") or figures.get("revenue") or fallback
        yearly = abs(amount.value) * (4 if amount.id == "revenue" else 1)
        return cls(amount.unit, 1e9 if yearly >= _BILLIONS_FROM else 1e6 if yearly >= _MILLIONS_FROM else 1e3)

    def titled(self, title: str) -> Phrase:
        """Return a table's title, followed by the unit of its amounts."""
        return Phrase(
            "{title} ({currency} {scale})", title=title, currency=self.currency, scale=_NAMES[self.size]
        )

    def cell(self, note: NoteWriter, key: str) -> str:
        """Return a figure for a table. A ratio, or an amount in another currency, keeps its own unit."""
        in_scale = note.ledger.figures[key].unit == self.currency
        return note.cell(key, scale=self.size if in_scale else 1.0)


def key_to_blanks(note: NoteWriter, rows: list[Row]) -> list[str]:
    """Return the table's note that explains `n.m.`, if a cell has it."""
    if not any(plain(cell) == note.words(NOT_MEANINGFUL) for row in rows for cell in row.cells):
        return []
    return [note.words(Phrase("n.m.: not meaningful, as with a loss, or a negative or tiny base."))]
