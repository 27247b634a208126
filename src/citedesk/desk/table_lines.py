"""This module writes an exhibit for a prompt, so that each cell can be named without its id being spelt out."""

import re

from citedesk.desk.prompts import inert
from citedesk.desk.source_lines import shown
from citedesk.evidence.audit.exhibit_facts import PEERS_MEDIAN
from citedesk.evidence.audit.fiscal_names import FiscalNames
from citedesk.records.exhibits import Exhibit, ExhibitCell, ExhibitRow

_MAIN_ROWS = ("revenue", "revenue_growth", "operating_margin", "net_margin", "eps_diluted", "free_cash_flow")
_PEERS_COLUMNS = (
    "revenue_growth",
    "operating_margin",
    "pe_ratio",
    "ps_ratio",
    "pb_ratio",
    "return_on_equity",
)
_MOST_ROWS, _MOST_PEERS, _LONGEST_LABEL = 10, 9, 60
_MEASURE = re.compile(r"_(?:revenue|profit)(?:_growth|_share|_margin)?$")
_SHORT_SCALES = {" trillion": "tn", " billion": "bn", " million": "m"}


def table_lines(
    exhibit: Exhibit,
    ticker: str,
    names: FiscalNames,
    *,
    whole: bool = True,
    further_rows: tuple[str, ...] = (),
) -> list[str]:
    """Write an exhibit. Unless it is `whole`, quarters and years have only their main rows and `further_rows`."""
    if exhibit.id in ("quarters", "years"):
        return _periods(exhibit, names, None if whole else (*_MAIN_ROWS, *further_rows))
    if exhibit.id == "peers":
        return _peers(exhibit, ticker)
    if exhibit.id == "valuation":
        rows = [row for row in exhibit.rows if any(row.cells[1:])]  # today's multiples are among the facts
        return (
            [
                f"{exhibit.title}. {' '.join(exhibit.notes)}",
                *(_spelt_out(row, exhibit.columns) for row in rows),
            ]
            if rows
            else []
        )
    return _parts(exhibit)


def _periods(exhibit: Exhibit, names: FiscalNames, only: tuple[str, ...] | None) -> list[str]:
    first = exhibit.cells()[0].id
    letter = first[-9]  # an id ends in a letter for the length of its period, and then the period's last day
    heads = []
    for place, column in enumerate(exhibit.columns):
        cell = next(cell for row in exhibit.rows if (cell := row.cells[place]))
        name = names.of(exhibit.origin_of(cell).period)
        heads.append(letter + column.replace("-", "") + (f" ({name})" if name and " or " not in name else ""))
    lines = [
        f"{exhibit.title}, by their last day. A cell is row_column, as in {{{first}}}.",
        " | ".join(["row", *heads]),
    ]
    for row in exhibit.rows:
        stem = next(cell.id for cell in row.cells if cell)[:-10]
        if only is None or stem in only:
            lines.append(" | ".join([stem, *map(_value, row.cells)]))
    return lines


def _parts(exhibit: Exhibit) -> list[str]:
    """Write revenue by segment, product or region. A row's cells share the start of their ids."""
    lines, endings = [], dict[int, str]()
    for row in exhibit.rows[:_MOST_ROWS]:
        stem = _MEASURE.sub("", next(cell.id for cell in row.cells if cell))
        endings |= {place: cell.id[len(stem) + 1 :] for place, cell in enumerate(row.cells) if cell}
        label = inert(row.label, _LONGEST_LABEL) + (" (a subtotal)" if row.subtotal else "")
        lines.append(" | ".join([f"{label}: {stem}", *map(_value, row.cells)]))
    heads = [endings.get(place, "") for place in range(len(exhibit.columns))]
    title = f"{inert(exhibit.title)}. A cell is row_column, as in {{{exhibit.cells()[0].id}}}."
    return [title, " | ".join(["row", *heads]), *lines]


def _peers(exhibit: Exhibit, ticker: str) -> list[str]:
    """The company's own figures and the peers' median are among the facts. Either may have no row."""
    peers = [row for row in exhibit.rows if row.label not in (ticker, PEERS_MEDIAN)]
    stems = {
        cell.id.rpartition("_of_")[0]: place
        for row in exhibit.rows
        for place, cell in enumerate(row.cells)
        if cell
    }
    columns = {stem: stems[stem] for stem in _PEERS_COLUMNS if stem in stems}
    lines = []
    for row in peers[:_MOST_PEERS]:
        cells = [row.cells[place] for place in columns.values()]
        if named := next((cell.id for cell in cells if cell), ""):
            name = f" ({inert(row.name, _LONGEST_LABEL)})" if row.name else ""
            lines.append(" | ".join([named.rpartition("_of_")[2] + name, *map(_value, cells)]))
    if not lines:
        return []
    return [f"{inert(exhibit.title)}. A cell is column_of_row.", " | ".join(["row", *columns]), *lines]


def _spelt_out(row: ExhibitRow, columns: list[str]) -> str:
    cells = [(column, cell) for column, cell in zip(columns, row.cells, strict=True) if cell][1:]
    return f"{row.label}: " + ", ".join(
        f"{column.lower()} {{{cell.id} → {_value(cell)}}}" for column, cell in cells
    )


def _value(cell: ExhibitCell | None) -> str:
    if cell is None:
        return "-"
    text = shown(cell.value, cell.unit)
    for word, letters in _SHORT_SCALES.items():
        text = text.replace(word, letters)
    return text
