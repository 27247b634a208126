"""This module lays out a company's quarters and years as short tables, and as charts."""

from collections.abc import Sequence

from citedesk.evidence.exhibits.periods import ROWS
from citedesk.i18n import Phrase
from citedesk.present.note.sections.amount_scale import NOT_KNOWN, NOT_MEANINGFUL, AmountScale, key_to_blanks
from citedesk.present.note.sections.statement_periods import Periods
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import BarChart, Bars, Row, Table

_SHORT_LABELS = {
    "revenue_growth": Phrase("Revenue growth"),
    "eps_growth": Phrase("EPS growth"),
    "capex": Phrase("Capex"),
    "dividends_paid": Phrase("Dividends"),
    "cash_and_investments": Phrase("Cash"),
}
_STRONG = ("revenue", "net_income", "free_cash_flow")
_SHARES_IN_MILLIONS_FROM = 100e6
_FEWEST_BARS = 3


def shown_rows(note: NoteWriter, periods: Periods, rows: Sequence[str]) -> list[str]:
    """Return those of the rows that have a figure in at least half of the periods, and are not all zero."""
    kept = []
    for row in rows:
        keys = [key for key in periods.ids(row) if key]
        if 2 * len(keys) >= len(periods.ends) and any(note.value(key) for key in keys):
            kept.append(row)
    return kept


def period_table(note: NoteWriter, periods: Periods, name: str, title: str, rows: Sequence[str]) -> Table:
    """Return some of the rows, with a column for each period."""
    first = next(key for row in rows for key in reversed(periods.ids(row)) if key)
    scale = AmountScale.of(note, note.ledger.figures[first])
    marks = [_marks(periods, place) for place in range(len(periods.ends))]
    laid_out = [_row(note, periods, row, scale) for row in rows]
    first_head = Phrase("Year to") if periods.are_years else Phrase("Quarter to")
    return Table(
        id=f"{periods.exhibit.id}_{name}",
        title=note.words(scale.titled(title)),
        columns=[note.words(first_head), *map(str.__add__, periods.months(note.lang), marks)],
        rows=laid_out,
        notes=[*map(note.words, _notes(periods, rows, "".join(marks))), *key_to_blanks(note, laid_out)],
    )


def period_chart(
    note: NoteWriter, periods: Periods, name: str, title: str, rows: Sequence[str]
) -> list[BarChart]:
    """Return a chart of some rows, unless they have too few figures or more than one unit."""
    drawn = [
        row for row in shown_rows(note, periods, rows) if sum(map(bool, periods.ids(row))) >= _FEWEST_BARS
    ]
    units = {note.ledger.figures[key].unit for row in drawn for key in periods.ids(row) if key}
    if len(units) != 1:
        return []
    bars = [Bars(label=note.words(ROWS[row]), figures=periods.ids(row)) for row in drawn]
    return [BarChart(id=name, title=note.words(title), categories=periods.months(note.lang), bars=bars)]


def _row(note: NoteWriter, periods: Periods, row: str, scale: AmountScale) -> Row:
    label: str = _SHORT_LABELS.get(row, ROWS[row])
    keys = periods.ids(row)
    if row == "shares_diluted":
        in_millions = max(note.value(key) for key in keys if key) >= _SHARES_IN_MILLIONS_FROM
        label = Phrase("Shares, millions") if in_millions else Phrase("Shares, thousands")
        scale = AmountScale("shares", 1e6 if in_millions else 1e3)
    cells = []
    for place, key in enumerate(keys):
        if key is None:
            is_ratio = row.endswith(("_growth", "_margin"))
            cells.append(NOT_MEANINGFUL if is_ratio and place in periods.rows[row].withheld else NOT_KNOWN)
        else:
            cells.append(note.cell(key) if row == "eps_diluted" else scale.cell(note, key))
    return note.row(label, *cells, strong=row in _STRONG)


def _marks(periods: Periods, place: int) -> str:
    """Return the marks of a period whose income statement was derived, or whose filing date is assumed."""
    row = periods.rows.get("revenue") or periods.rows.get("net_income")
    cell = row.cells[place] if row else None
    if cell is None:
        return ""
    origin = periods.exhibit.origin_of(cell)
    return ("*" if origin.derived else "") + ("‡" if origin.assumed else "")


def _notes(periods: Periods, rows: Sequence[str], marks: str) -> list[str]:
    notes: list[str] = []
    if "revenue_growth" in rows and not periods.are_years:
        notes.append(Phrase("Growth is on the same quarter a year before."))
    if "cash_and_investments" in rows:
        notes.append(Phrase("Cash includes short-term investments."))
    if "*" in marks:
        notes.append(Phrase("* Derived from a longer period, less its other quarters."))
    elif not periods.are_years and _has_derived(periods, "operating_cash_flow", rows):
        notes.append(Phrase("Some cash flows are derived from the year to date, less its other quarters."))
    if "‡" in marks:
        notes.append(Phrase("‡ No filing date was given, so it counts as known 90 days after the period."))
    if periods.has_a_break():
        notes.append(Phrase("A period is missing between two of these."))
    return notes


def _has_derived(periods: Periods, row: str, shown: Sequence[str]) -> bool:
    cells = periods.rows[row].cells if row in shown else []
    return any(periods.exhibit.origin_of(cell).derived for cell in cells if cell)
