"""This module lays out a company's financial tables, so that each figure leads to its source."""

import csv
import io
import re
from collections.abc import Sequence
from datetime import date
from statistics import median
from typing import NamedTuple

from citedesk.i18n import Phrase, localize_number, month_name, restore_phrase, translate
from citedesk.present.company.words import dates_in_words, document_name, figure_text, period_text
from citedesk.present.note.filings import Filings, filing_day
from citedesk.present.note.workings import in_full
from citedesk.present.sheets.cells import csv_number, csv_text
from citedesk.records.company import CompanyOverview, KeyFigure
from citedesk.records.exhibits import CellOrigin, Exhibit, ExhibitCell
from citedesk.records.financials import FinancialRow, Financials
from citedesk.text.formatting import format_with_decimals, is_currency

_THROUGH_TIME = ("quarters", "years")
_PER_SHARE = ("eps_diluted", "book_value_per_share")
_ONE_CENT = 0.01
_SCALES = {1e9: Phrase("billions"), 1e6: Phrase("millions"), 1e3: Phrase("thousands")}
_LEAST_IN_SCALE = 100
"""A table's usual amount is at least this many of its scale, so that it keeps three digits."""
_AN_ID = re.compile(r"[A-Za-z_]\w*")


class Link(NamedTuple):
    """This leads to a filing, in the workspace or at the SEC."""

    name: str
    address: str


class Source(NamedTuple):
    """This is where some figures came from."""

    period: str
    words: str
    known_on: date
    is_assumed: bool
    links: list[Link]


class Cell(NamedTuple):
    """This is a figure as its table shows it. One that is withheld has only the reason, as its `detail`."""

    text: str
    detail: str
    """This is the figure in full, with its calculation if it has one."""
    source: int | None = None
    is_derived: bool = False


class Row(NamedTuple):
    """This is one line of a table."""

    label: str
    cells: list[Cell]
    is_ratio: bool


class Table(NamedTuple):
    """This is one table. Periods run from the newest, which a narrow screen then shows first."""

    title: str
    columns: list[str]
    rows: list[Row]
    notes: list[str]


class StatementTables:
    """These are a company's tables in one language and one scale, with the sources that their cells point to."""

    def __init__(self, company: CompanyOverview, lang: str) -> None:
        self._lang, exhibits = lang, company.exhibits
        origins = [origin for exhibit in exhibits for origin in exhibit.origins]
        self._filings = Filings(((one.source, one.known_at) for one in origins if not one.assumed), lang)
        self._documents = {document.file_name: document for document in company.documents}
        self._cells = {cell.id: cell for one in exhibits for cell in (*one.cells(), *one.operands)}
        self._scale = min(
            (_scale_of(amounts) for one in exhibits if (amounts := _amounts_in(one))), default=1.0
        )
        self._numbers: dict[CellOrigin, int] = {}
        self.tables = [self._table(exhibit) for exhibit in exhibits]
        self.sources = [self.source_of(origin) for origin in self._numbers]
        """A cell's `source` is a place in this list, from 1."""

    def in_full(self, figure: KeyFigure | ExhibitCell) -> str:
        """Write a figure with enough digits to find it in a filing."""
        return in_full(figure.value, figure.unit, self._lang)

    def arithmetic(self, figure: KeyFigure) -> str:
        """Write a key figure's formula with its operands' values."""
        return _with_signs(figure.formula).format(*map(self.in_full, figure.operands))

    def source_of(self, origin: CellOrigin | KeyFigure) -> Source:
        """Say where a figure was read, with links to its filings."""
        lang, named = self._lang, self._filings.named(origin.source)
        documents = [
            self._documents[file] for file in (*named.files, *named.others) if file in self._documents
        ]
        links = [Link(document_name(one, lang), f"/documents/{one.id}") for one in documents]
        links += [Link(f"{one.name(lang)} · sec.gov", one.url) for one in named.filings if one.url]
        return Source(
            period=period_text(origin.period, lang),
            words=named.in_words(lang),
            known_on=filing_day(origin.known_at),
            is_assumed=origin.assumed,
            links=list(dict.fromkeys(links)),
        )

    def _table(self, exhibit: Exhibit) -> Table:
        lang = self._lang

        def worded(text: str) -> str:
            return translate(restore_phrase(text, exhibit.phrases), lang)

        amounts = _amounts_in(exhibit)
        currency = amounts[-1].unit if amounts else ""
        places = list(range(len(exhibit.columns)))
        if exhibit.id in _THROUGH_TIME:
            places.reverse()
            ends = [date.fromisoformat(exhibit.columns[place]) for place in places]
            columns = [f"{month_name(end, lang)[:3]} {end.year}" for end in ends]
        else:
            columns = [worded(column) for column in exhibit.columns]
        rows = []
        for row in exhibit.rows:
            cells = []
            for place in places:
                if cell := row.cells[place]:
                    cells.append(self._cell(cell, exhibit.origin_of(cell), currency))
                else:
                    reason = exhibit.reasons.get(row.withheld.get(place, ""))
                    cells.append(Cell("–", worded(reason) if reason else ""))
            label = worded(row.label)
            if row.subtotal:
                label = translate(Phrase("{name} (subtotal)", name=label), lang)
            rows.append(Row(label, cells, all(cell.unit == "%" for cell in row.cells if cell)))
        notes = [translate(_units_note(currency, self._scale), lang)] if amounts else []
        title = dates_in_words(worded(exhibit.title), lang)
        return Table(title, columns, rows, notes + [worded(note) for note in exhibit.notes])

    def _cell(self, cell: ExhibitCell, origin: CellOrigin, currency: str) -> Cell:
        lang = self._lang
        detail = self.in_full(cell)
        if cell.formula:
            detail += " = " + _AN_ID.sub(self._operand, _with_signs(cell.formula))
        if cell.unit == "%":
            text = format_with_decimals(cell.value, "%", 1, lang)
        elif cell.unit == "shares":
            text = translate(Phrase("{count:,.1f} m", count=cell.value / 1e6), lang)
        elif _is_scaled(cell) and cell.unit == currency:
            text = localize_number(f"{cell.value / self._scale:z,.0f}", lang).replace("-", "−")
        elif cell.id.startswith(_PER_SHARE) and abs(cell.value) >= _ONE_CENT:
            text = format_with_decimals(cell.value, cell.unit, 2, lang)
        else:
            text = figure_text(cell.value, cell.unit, lang)
        return Cell(text, detail, self._numbers.setdefault(origin, len(self._numbers) + 1), origin.derived)

    def _operand(self, name: re.Match[str]) -> str:
        cell = self._cells.get(name[0])
        return self.in_full(cell) if cell else name[0]


def financials_csv(financials: Financials) -> bytes:
    """Return every statement row, unrounded and with its source. No text in it runs as a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, ["ticker", *FinancialRow.model_fields])
    writer.writeheader()
    for row in financials.rows:
        fields = {"ticker": financials.ticker} | row.model_dump(mode="json", exclude_none=True)
        written = {name: csv_text(str(value)) for name, value in fields.items()}
        writer.writerow(written | {"value": csv_number(row.value)})
    return text.getvalue().encode("utf-8-sig")  # or Excel garbles the accents


def _with_signs(formula: str) -> str:
    return formula.replace("*", "×").replace(" - ", " − ")


def _amounts_in(exhibit: Exhibit) -> list[ExhibitCell]:
    return [cell for cell in exhibit.cells() if _is_scaled(cell)]


def _is_scaled(cell: ExhibitCell) -> bool:
    return is_currency(cell.unit) and not cell.id.startswith(_PER_SHARE)


def _scale_of(amounts: Sequence[ExhibitCell]) -> float:
    usual = median(abs(cell.value) for cell in amounts)
    return next((scale for scale in _SCALES if usual >= _LEAST_IN_SCALE * scale), 1.0)


def _units_note(currency: str, scale: float) -> Phrase:
    if scale not in _SCALES:
        return Phrase("Amounts are in {currency}.", currency=currency)
    return Phrase(
        "Amounts are in {scale} of {currency}, except per share.", scale=_SCALES[scale], currency=currency
    )
