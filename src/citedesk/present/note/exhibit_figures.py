"""This module turns the exhibits' cells into a note's figures, each with a label that stands without its table."""

import re
from collections.abc import Iterator
from datetime import date

from citedesk.catalog import CATALOG
from citedesk.evidence.arithmetic import operands_in
from citedesk.i18n import Phrase, restore_phrase, translate
from citedesk.records.evidence import Evidence
from citedesk.records.exhibits import Exhibit, ExhibitCell
from citedesk.records.note import Figure, Series

_PERIOD_IN_AN_ID = re.compile(r"_[qydh]\d{8}")


def exhibit_figures(evidence: Evidence, lang: str) -> dict[str, Figure]:
    """Return every cell and operand of the exhibits as a fact or a calculation."""
    figures = {}
    for exhibit in evidence.exhibits:
        for cell, label in _labelled_cells(exhibit):
            origin = exhibit.origin_of(cell)
            figures[cell.id] = Figure(
                id=cell.id,
                kind="calculation" if cell.formula else "fact",
                label=translate(label, lang),
                value=cell.value,
                unit=cell.unit,
                period=origin.period,
                source=origin.source,
                known_at=origin.known_at,
                formula=cell.formula,
                operands=operands_in(cell.formula) if cell.formula else [],
            )
    return figures


def exhibit_series(evidence: Evidence, lang: str) -> dict[str, Series]:
    """Return each multiple's values at earlier month-ends, under ids such as `pe_ratio_past`."""
    return {
        key: Series(
            label=translate(CATALOG[key.removesuffix("_past")].name, lang),
            unit=evidence.facts[key.removesuffix("_past")].unit,
            source=translate(Phrase("month-ends, each as known then"), lang),
            values={date.fromisoformat(day): value for day, value in sorted(values.items())},
        )
        for exhibit in evidence.exhibits
        for key, values in exhibit.series.items()
    }


def words_of(exhibit: Exhibit, english: str) -> Phrase:
    """Return one of an exhibit's titles, labels or notes as a phrase that can be translated."""
    return restore_phrase(english, exhibit.phrases)


def _labelled_cells(exhibit: Exhibit) -> Iterator[tuple[ExhibitCell, str]]:
    for cell in exhibit.operands:
        yield cell, _label_from_id(cell.id)
    for row in exhibit.rows:
        for column, shown in zip(exhibit.columns, row.cells, strict=True):
            if shown and exhibit.id in ("quarters", "years"):  # the figure's period says what the column does
                yield shown, words_of(exhibit, row.label)
            elif shown:
                yield shown, Phrase.joined(" · ", [words_of(exhibit, row.label), words_of(exhibit, column)])


def _label_from_id(key: str) -> str:
    """Name an operand that no table shows, such as `gross_profit_q20250329` or `equity_of_msft`."""
    item, _, symbol = _PERIOD_IN_AN_ID.sub("", key).partition("_of_")
    name = CATALOG[item].name if item in CATALOG else item.replace("_", " ").capitalize()
    return Phrase.joined(" · ", [symbol.upper(), name]) if symbol else name
