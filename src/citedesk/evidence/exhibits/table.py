"""This module turns rows of measures into an exhibit."""

import re
import unicodedata
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from citedesk.evidence.measures import Measure
from citedesk.i18n import Phrase
from citedesk.records.exhibits import CellOrigin, Exhibit, ExhibitCell, ExhibitRow, PeerBasis

_LONGEST_SLUG = 20
"""With this, an id stays within the 60 characters that a placeholder may have."""


@dataclass(frozen=True)
class Withheld:
    """This stands in a row for a figure that is absent, and says why."""

    code: str
    reason: str


@dataclass
class Table:
    """A table collects an exhibit's rows. Rows and columns with no figure at all are left out of the exhibit."""

    id: str
    title: str
    columns: Sequence[str]
    notes: list[str] = field(default_factory=list)
    series: dict[str, dict[str, float]] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """This gives a company's name for each row whose label is its symbol."""
    basis: PeerBasis | None = None
    _rows: list[tuple[str, Sequence[Measure | Withheld | None], bool]] = field(default_factory=list)

    def add_row(
        self, label: str, figures: Sequence[Measure | Withheld | None], *, subtotal: bool = False
    ) -> None:
        """Add a row, with an entry for each column."""
        if any(isinstance(figure, Measure) for figure in figures):
            self._rows.append((label, figures, subtotal))

    def shown_ids(self) -> set[str]:
        """Return the ids of the figures in the rows."""
        return {
            figure.id for _, figures, _ in self._rows for figure in figures if isinstance(figure, Measure)
        }

    def exhibit(self, taken: set[str]) -> Exhibit:
        """Return the exhibit. `taken` holds the ids that some exhibit has, and gains those of this one's operands."""
        filled = [
            place
            for place in range(len(self.columns))
            if any(isinstance(figures[place], Measure) for _, figures, _ in self._rows)
        ]
        cells, reasons, rows = _Cells(taken), dict[str, str](), []
        for label, figures, subtotal in self._rows:
            kept = [figures[place] for place in filled]
            rows.append(
                ExhibitRow(
                    label=str(label),
                    name=self.names.get(label),
                    cells=[cells.shown(figure) if isinstance(figure, Measure) else None for figure in kept],
                    subtotal=subtotal,
                    withheld={
                        place: _key_of(figure, reasons)
                        for place, figure in enumerate(kept)
                        if isinstance(figure, Withheld)
                    },
                )
            )
        texts = [self.title, *self.columns, *self.notes, *reasons.values(), *(row[0] for row in self._rows)]
        return Exhibit(
            id=self.id,
            title=str(self.title),
            columns=[str(self.columns[place]) for place in filled],
            rows=rows,
            basis=self.basis,
            notes=[str(note) for note in self.notes],
            reasons={key: str(reason) for key, reason in reasons.items()},
            operands=cells.operands(),
            series=self.series,
            origins=list(cells.origins),
            phrases=[
                text.stored
                for text in dict.fromkeys(texts)
                if isinstance(text, Phrase) and text.stored.values
            ],
        )


def exhibits_of(tables: Sequence[Table]) -> list[Exhibit]:
    """Return the tables that have figures as exhibits, among which each figure appears once."""
    taken = {key for table in tables for key in table.shown_ids()}
    return [table.exhibit(taken) for table in tables if table.shown_ids()]


class _Cells:
    """This makes an exhibit's cells, and gathers the operands and the origins that they refer to."""

    def __init__(self, taken: set[str]) -> None:
        self.origins: dict[CellOrigin, int] = {}
        self._made = taken
        self._wanted: list[Measure] = []

    def shown(self, measure: Measure) -> ExhibitCell:
        """Return the cell of a figure."""
        self._made.add(measure.id)
        self._wanted += measure.operands
        origin = CellOrigin(
            period=measure.period,
            source=measure.source,
            known_at=measure.known_at,
            assumed=measure.assumed,
            derived=measure.derived,
        )
        return ExhibitCell(
            id=measure.id,
            value=float(f"{measure.value:.13g}") + 0.0,
            unit=measure.unit,
            origin=self.origins.setdefault(origin, len(self.origins)),
            formula=measure.formula.format(*(operand.id for operand in measure.operands)) or None,
        )

    def operands(self) -> list[ExhibitCell]:
        """Return the cells of the figures that formulas use and no row shows, with their own operands in turn."""
        found = []
        while self._wanted:
            measure = self._wanted.pop(0)
            if measure.id not in self._made:
                found.append(self.shown(measure))
        return found


def _key_of(withheld: Withheld, reasons: dict[str, str]) -> str:
    """Return a reason's key, adding it if it is new. One code can have two wordings, for two companies."""
    for key, reason in reasons.items():
        if reason == withheld.reason:
            return key
    key = f"{withheld.code}_{len(reasons)}" if withheld.code in reasons else withheld.code
    reasons[key] = withheld.reason
    return key


def slugs_of(names: Sequence[str]) -> Mapping[str, str]:
    """Return a distinct piece of an id for each name. One that is long, or would be another's, ends in a checksum."""
    plain = {}
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        plain[name] = "_".join(re.findall(r"[a-z0-9]+", letters))
    taken = list(plain.values())
    slugs = {}
    for name, slug in plain.items():
        if not slug or len(slug) > _LONGEST_SLUG or taken.count(slug) > 1:
            slugs[name] = (
                f"{slug[: _LONGEST_SLUG - 7].strip('_')}_{zlib.crc32(name.encode()) >> 8:06x}".strip("_")
            )
        else:
            slugs[name] = slug
    return slugs
