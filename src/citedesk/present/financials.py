"""This module lays a company's financial history out for a terminal or a notebook. A number is never wrapped or cut."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from citedesk.evidence.financials import periods_of
from citedesk.market.statement_items import AXES, BALANCE_SHEET, CASH_FLOWS, INCOME, PER_SHARE
from citedesk.records.financials import FinancialRow, Financials
from citedesk.signals.periods import same_day
from citedesk.text.formatting import one_line

_NAMES = {
    "research_development": "R&D",
    "eps_diluted": "Diluted EPS",
    "shares_diluted": "Diluted shares",
    "short_term_investments": "Short-term investments",
    "long_term_investments": "Long-term investments",
}
_LEFT_OUT = ("cost_of_revenue", "short_term_debt", "long_term_debt")
_GROUPS = ((*INCOME, *PER_SHARE, "shares_diluted"), CASH_FLOWS, BALANCE_SHEET)
_WITH_MARGIN = ("gross_profit", "operating_income", "net_income")
_PROFITS = ("operating_income", "pretax_income", "net_income", "gross_profit")
_SCALES = {1e9: "billions", 1e6: "millions", 1e3: "thousands", 1.0: "units"}
_QUARTERS, _YEARS, _MOST_PARTS, _LONGEST_PART = 8, 5, 20, 40
_YEAR = timedelta(days=365)

Period = Sequence[FinancialRow]


class FinancialLayout(NamedTuple):
    """This is what is shown of a company's history. A table's first row is its headings."""

    heading: list[str]
    tables: list[list[list[str]]]
    notes: list[str]


def financial_text(found: Financials, width: int) -> str:
    """Return the latest quarters and years, and then the parts of the company, within `width` columns."""
    heading, tables, notes = financial_layout(found)
    blocks = [_aligned(table, width) for table in tables] or [no_periods(found)]
    return "\n\n".join(["\n".join(heading), *blocks, "\n".join(notes)])


def financial_layout(found: Financials) -> FinancialLayout:
    """Return the tables of the latest quarters and years, and then those of the parts of the company."""
    name = f" ({one_line(found.name)})" if found.name else ""
    quarters, years, so_far = (periods_of(found, span) for span in ("quarter", "year", "year_to_date"))
    spans = [("Quarter to", quarters, _QUARTERS), ("Year to", years, _YEARS)]
    if so_far and not _is_in_quarters(so_far[0], quarters):
        same_months = [rows for rows in so_far if rows is so_far[0] or _a_year_apart(so_far[0][0], rows[0])]
        months = round((so_far[0][0].period_end - so_far[0][0].period_start).days / 30.4)
        spans.insert(1, (f"{months} months to", same_months, 2))
    amounts = _Amounts(found)
    heading = [
        f"{found.ticker}{name}, as known on {found.cutoff:%Y-%m-%d}",
        f"Amounts are in {_SCALES[amounts.scale]} of {found.currency}, and shares in millions.",
    ]
    tables = [list(_statement(*span, amounts)) for span in spans if span[1]]
    tables += [table for axis in AXES for table in _parts(found, axis, amounts)]
    return FinancialLayout(heading, tables, list(_notes(found)))


def no_periods(found: Financials) -> str:
    """Say what to do about a company whose rows make no table."""
    return f"No quarter or year is known. Get them with `citedesk fetch {found.ticker}`."


class _Amounts:
    """This writes a company's amounts in one scale, in which its usual figures have three to six digits."""

    def __init__(self, found: Financials) -> None:
        self._currency = found.currency
        newest = max(row.period_end for row in found.rows) - _YEAR
        recent = (row for row in found.rows if row.unit == found.currency and row.period_end >= newest)
        sizes = sorted(abs(row.value) for row in recent if row.value) or [0]
        self.scale = next((scale for scale in _SCALES if sizes[len(sizes) // 2] >= 200 * scale), 1.0)

    def cell(self, row: FinancialRow | None) -> str:
        """Return a row's value, marked if it is derived."""
        if row is None:
            return ""
        if row.item in PER_SHARE:
            text = f"{row.value:,.{3 if 0 < abs(row.value) < 0.1 else 2}f}"
        elif row.unit == "shares":
            text = f"{row.value / 1e6:,.{0 if row.value >= 1e9 else 1}f}"
        else:
            text = f"{row.value / self.scale:z,.0f}"
        if (unit := row.unit.removesuffix("/share")) not in (self._currency, "shares"):
            text = f"{unit} {text}"
        return text + ("*" if row.derived else " ")


def _statement(title: str, periods: Sequence[Period], most: int, amounts: _Amounts) -> Iterator[list[str]]:
    """Yield a table with the oldest period on the left. Periods beyond `most` serve only for growth."""
    by_item = [{row.item: row for row in rows} for rows in periods]
    shown = by_item[:most][::-1]
    yield [title, *(f"{rows[0].period_end:%b %Y} " for rows in periods[:most][::-1])]
    revenues = [period["revenue"] for period in by_item if "revenue" in period]
    for group in _GROUPS:
        for item in group:
            rows = [period.get(item) for period in shown]
            if item in _LEFT_OUT or not any(row and row.value for row in rows):
                continue
            yield [_name(item), *map(amounts.cell, rows)]
            if item == "revenue":
                yield from _if_any("  on a year before", [_growth(row, revenues) for row in rows])
            elif item in _WITH_MARGIN:
                yield from _if_any("  margin", [_share(one.get(item), one.get("revenue")) for one in shown])


def _parts(found: Financials, axis: str, amounts: _Amounts) -> Iterator[list[list[str]]]:
    """Yield the revenue and profit of the parts on an axis, for the latest year and for any later period."""
    latest = {span: periods_of(found, span, axis) for span in ("quarter", "year_to_date", "year")}
    ends = {span: periods[0][0].period_end for span, periods in latest.items() if periods}
    recent = next((span for span in ("quarter", "year_to_date") if span in ends), None)
    spans = ["year"] if "year" in ends else []
    if recent and (not spans or ends[recent] > ends["year"]):
        spans.insert(0, recent)
    for span in spans:
        rows, earlier = latest[span][0], [row for period in latest[span][1:] for row in period]
        items = {row.item for row in rows}
        profit = next((item for item in _PROFITS if item in items), None)
        cells = {(row.segment, row.item): row for row in rows}
        names = list(dict.fromkeys(row.segment for row in rows if row.item in ("revenue", profit)))
        title = f"{axis.capitalize()}s, {span.replace('_to_date', ' so far')} to {ends[span]:%b %Y}"
        table = [[title, "Revenue ", "Growth ", *([f"{_name(profit)} ", "Margin "] if profit else [])]]
        for name in names[:_MOST_PARTS]:
            revenue, income = cells.get((name, "revenue")), cells.get((name, profit or ""))
            label = one_line(name or "", _LONGEST_PART) + (
                " (subtotal)" if revenue and revenue.subtotal else ""
            )
            table.append([label, amounts.cell(revenue), _growth(revenue, earlier)])
            if profit:
                table[-1] += [amounts.cell(income), _share(income, revenue)]
        if len(names) > _MOST_PARTS:
            table.append([f"and {len(names) - _MOST_PARTS} smaller ones"])
        if names:
            yield table


def _notes(found: Financials) -> Iterator[str]:
    if any(row.derived for row in found.rows):
        yield "* Derived from other figures, as a quarter is from the year to date."
    if any(row.assumed for row in found.rows):
        yield "Some rows came with no filing date, and count as known 90 days after their period."
    yield f"Figures per share follow splits. --json has all {len(found.rows):,} rows, with their sources."


def _is_in_quarters(so_far: Period, quarters: Sequence[Period]) -> bool:
    """Say whether a year to date adds nothing: a later quarter is known, or its last quarter has all its items."""
    if not quarters:
        return False
    if same_day(quarters[0][0].period_end, so_far[0].period_end):
        return {row.item for row in so_far} <= {row.item for row in quarters[0]}
    return quarters[0][0].period_end > so_far[0].period_end


def _a_year_apart(later: FinancialRow, earlier: FinancialRow) -> bool:
    return same_day(later.period_end - _YEAR, earlier.period_end)


def _growth(row: FinancialRow | None, others: Sequence[FinancialRow]) -> str:
    if row is None:
        return ""
    for other in others:
        alike = (other.item, other.segment, other.unit) == (row.item, row.segment, row.unit)
        if alike and _a_year_apart(row, other) and other.value > 0:
            return f"{row.value / other.value - 1:+z,.1%} "
    return ""


def _share(part: FinancialRow | None, whole: FinancialRow | None) -> str:
    if part is None or whole is None or whole.value <= 0 or part.unit != whole.unit:
        return ""
    return f"{part.value / whole.value:z,.1%} "


def _if_any(name: str, cells: list[str]) -> Iterator[list[str]]:
    if any(cells):
        yield [name, *cells]


def _name(item: str) -> str:
    return _NAMES.get(item, item.replace("_", " ").capitalize())


def _aligned(table: Sequence[Sequence[str]], width: int) -> str:
    """Return a table as text. One that is wider than `width` is given as its left half and then its right."""
    widths = [max(len(row[at]) for row in table if at < len(row)) for at in range(len(table[0]))]
    if sum(widths) + len(widths) - 1 > width and len(widths) > 2:
        middle = len(widths) // 2 + len(widths) % 2
        halves = [row[:middle] for row in table], [[row[0], *row[middle:]] for row in table]
        return "\n\n".join(_aligned(half, width) for half in halves)
    lines = [
        " ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in table
    ]
    return "\n".join([lines[0], "-" * max(map(len, lines)), *lines[1:]])
