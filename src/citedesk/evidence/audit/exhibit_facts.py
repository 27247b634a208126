"""This module turns the cells of the exhibits into facts, each with a label that says what it is without its table."""

from collections.abc import Iterator

from citedesk.errors import CitedeskError
from citedesk.evidence.comparing import COMPARED, profile_of
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.exhibits import Exhibit, ExhibitRow

_OF_A_PART = {
    "Revenue": "revenue",
    "Growth": "revenue growth, year on year",
    "Share": "share of revenue",
    "Profit growth": "operating income growth, year on year",
    "Margin": "operating margin",
}
PEERS_MEDIAN = "Peers' median"


def exhibit_facts(evidence: Evidence) -> Iterator[tuple[str, Fact]]:
    """Yield each cell that is not already a fact of the evidence, with the symbol of the company that it is about."""
    for exhibit in evidence.exhibits:
        for row in exhibit.rows:
            is_a_peer = exhibit.id == "peers" and row.label != PEERS_MEDIAN
            for column, cell in zip(exhibit.columns, row.cells, strict=True):
                if cell and cell.id not in evidence.facts:
                    origin = exhibit.origin_of(cell)
                    fact = Fact(
                        id=cell.id,
                        label=_label(exhibit, row, column),
                        value=cell.value,
                        unit=cell.unit,
                        period=origin.period,
                        source=origin.source,
                        known_at=origin.known_at,
                        topic="fundamental",
                        assumed=origin.assumed,
                    )
                    yield row.label if is_a_peer else evidence.ticker, fact


def compared_facts(view: AsOf, company: Company) -> Iterator[Fact]:
    """Yield what the exhibit of peers would show of a company, whether or not it is one of them."""
    try:
        measures = profile_of(view, company).sheet.measures
    except CitedeskError as error:
        if error.code != "stale_data":
            raise
        return
    for key, label in COMPARED.items():
        if found := measures.get(key):
            yield Fact(
                id=key,
                label=str(label),
                value=found.value,
                unit=found.unit,
                period=found.period,
                source=found.source,
                known_at=found.known_at,
                topic="fundamental",
                assumed=found.assumed,
            )


def _label(exhibit: Exhibit, row: ExhibitRow, column: str) -> str:
    if exhibit.id in ("quarters", "years"):
        return row.label
    if exhibit.id.startswith("by_"):
        return f"{row.label} {_OF_A_PART.get(column, column.lower())}"
    if exhibit.id == "peers":
        return f"{column}: peers' median" if row.label == PEERS_MEDIAN else column
    return row.label if column == "Now" else f"{row.label}: {column.lower()}"
