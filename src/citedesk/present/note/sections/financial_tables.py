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
    "return_on_equity": Phrase("Return on equity"),
    "capex": Phrase("Capex"),
    "dividends_paid": Phrase("Dividends"),
    "cash_and_investments": Phrase("Cash"),
}
_PER_SHARE = ("eps_diluted", "book_value_per_share")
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


def period_table(note: NoteWriter, periods: Periods, name: str, subject: str, rows: Sequence[str]) -> Table:
    """Return some of the rows, with a column for each period. A missing period keeps an empty column."""
    amounts = [key for row in rows for key in reversed(periods.ids(row)) if key]
    scale = AmountScale.of(note, note.ledger.figures[amounts[0]])
    marks = ["" if place is None else _marks(periods, place) for _, place in periods.slots()]
    laid_out = [_row(note, periods, row, scale) for row in rows]
    first_head = Phrase("Year to") if periods.are_years else Phrase("Quarter to")
    notes = [*_notes(note, periods, rows, "".join(marks)), *missing_periods(periods, note.lang)]
    return Table(
        id=f"{periods.exhibit.id}_{name}",
        title=note.words(scale.titled(_titled(periods, subject))),
        columns=[note.words(first_head), *map(str.__add__, periods.months(note.lang), marks)],
        rows=laid_out,
        notes=[*map(note.words, notes), *key_to_blanks(note, laid_out)],
    )


def period_chart(note: NoteWriter, periods: Periods, name: str, rows: Sequence[str]) -> list[BarChart]:
    """Return a chart of those margins that have enough figures. A missing period keeps an empty slot."""
    drawn = [
        row for row in shown_rows(note, periods, rows) if sum(map(bool, periods.ids(row))) >= _FEWEST_BARS
    ]
    if not drawn:
        return []
    bars = [Bars(label=note.words(ROWS[row]), figures=_by_slot(periods, row)) for row in drawn]
    title = _titled(periods, Phrase("Margins") if len(drawn) > 1 else ROWS[drawn[0]])
    return [BarChart(id=name, title=note.words(title), categories=periods.months(note.lang), bars=bars)]


def missing_periods(periods: Periods, lang: str) -> list[str]:
    """Return a sentence that names the periods that are missing between others, if any are."""
    missing = periods.missing(lang)
    return (
        [Phrase("The figures for {periods} are missing.", periods=Phrase.joined(", ", missing))]
        if missing
        else []
    )


def _titled(periods: Periods, subject: str) -> Phrase:
    if periods.are_years:
        return Phrase("{subject} by fiscal year", subject=subject)
    return Phrase("{subject} by quarter", subject=subject)


def _by_slot(periods: Periods, row: str) -> list[str | None]:
    return [None if place is None else periods.at(row, place) for _, place in periods.slots()]


def _row(note: NoteWriter, periods: Periods, row: str, scale: AmountScale) -> Row:
    label: str = _SHORT_LABELS.get(row, ROWS[row])
    keys = _by_slot(periods, row)
    if row == "shares_diluted":
        in_millions = max(note.value(key) for key in keys if key) >= _SHARES_IN_MILLIONS_FROM
        label = Phrase("Shares, millions") if in_millions else Phrase("Shares, thousands")
        scale = AmountScale("shares", 1e6 if in_millions else 1e3)
    cells = []
    for key, (_, place) in zip(keys, periods.slots(), strict=True):
        if key is None:
            is_ratio = row.endswith(("_growth", "_margin"))
            cells.append(NOT_MEANINGFUL if is_ratio and place in periods.rows[row].withheld else NOT_KNOWN)
        else:
            cells.append(note.cell(key) if row in _PER_SHARE else scale.cell(note, key))
    return note.row(label, *cells, strong=row in _STRONG)


def _marks(periods: Periods, place: int) -> str:
    """Return the marks of a period whose income statement was derived, or whose filing date is assumed."""
    row = periods.rows.get("revenue") or periods.rows.get("net_income")
    cell = row.cells[place] if row else None
    if cell is None:
        return ""
    origin = periods.exhibit.origin_of(cell)
    return ("*" if origin.derived else "") + ("‡" if origin.assumed else "")


def _notes(note: NoteWriter, periods: Periods, rows: Sequence[str], marks: str) -> list[str]:
    notes: list[str] = []
    if "revenue_growth" in rows and not periods.are_years:
        notes.append(Phrase("Growth is on the same quarter a year before."))
    cash = periods.ids("cash_and_investments") if "cash_and_investments" in rows else []
    if any(note.ledger.figures[key].formula for key in cash if key):
        notes.append(Phrase("Cash includes short-term investments."))
    if "return_on_equity" in rows and not periods.are_years:
        notes.append(Phrase("Return on equity is four times the quarter's net income, over closing equity."))
    if "book_value_per_share" in rows:
        notes.append(Phrase("Equity and book value include any preferred stock."))
    if "*" in marks:
        notes.append(Phrase("* Derived from a longer period, less its other quarters."))
    elif not periods.are_years and _has_derived(periods, "operating_cash_flow", rows):
        notes.append(Phrase("Some cash flows are derived from the year to date, less its other quarters."))
    if "‡" in marks:
        notes.append(Phrase("‡ No filing date was given, so it counts as known 90 days after the period."))
    return notes


def _has_derived(periods: Periods, row: str, shown: Sequence[str]) -> bool:
    cells = periods.rows[row].cells if row in shown else []
    return any(periods.exhibit.origin_of(cell).derived for cell in cells if cell)
