"""This module lists a company's financial history as rows, and sets the rows of each period side by side."""

from datetime import date

from citedesk.errors import CitedeskError
from citedesk.market.asof import AsOf
from citedesk.market.statement_items import COVER_ITEMS, PER_SHARE, SHARE_COUNTS
from citedesk.market.symbols import normalize
from citedesk.records.financials import FinancialRow, Financials
from citedesk.signals.financial_history import Line, SegmentLine, history_of
from citedesk.signals.periods import same_day, span_of
from citedesk.text.formatting import whole_currency


def financials_of(view: AsOf, ticker: str) -> Financials:
    """Return every statement row known by the view's cutoff. The company needs statements, and not prices."""
    company = view.owner(ticker)
    history = history_of(view, company)
    lines = [*history.all_lines(), *history.all_segments()]
    if not lines:
        raise _no_statements(view, ticker)
    default = whole_currency(company.currency)[0]
    years = {
        line.period_end for item in {line.item for line in lines} for line in history.lines(item, "year")
    }
    return Financials(
        ticker=view.symbol(company),
        name=company.name,
        cutoff=view.cutoff,
        currency=max(lines, key=lambda line: line.period_end).currency or default,
        fiscal_years=sorted(years, reverse=True),
        rows=[_row(line, default) for line in lines],
    )


def periods_of(found: Financials, span: str, axis: str | None = None) -> list[list[FinancialRow]]:
    """Return the rows of each `quarter`, `year` or `year_to_date`, newest first, with the balances at its end.

    With an axis, the rows are those of the company's parts. A period's first row is never a balance, unless the
    company has nothing else.
    """
    rows = [
        row for row in found.rows if row.axis == axis and not row.superseded and row.item not in COVER_ITEMS
    ]
    balances = [row for row in rows if row.span == "instant"]
    flows = [row for row in rows if row.span == span]
    if span == "year" and axis is None:
        flows = [row for row in flows if row.period_end in found.fiscal_years]
    if span == "quarter" and len(balances) == len(rows):
        flows, balances = balances, []
    periods: dict[date, list[FinancialRow]] = {}
    for row in flows:
        periods.setdefault(_nearest(row.period_end, periods) or row.period_end, []).append(row)
    for row in balances:
        if end := _nearest(row.period_end, periods):
            periods[end].append(row)
    return [periods[end] for end in sorted(periods, reverse=True)]


def _nearest(day: date, ends: dict[date, list[FinancialRow]]) -> date | None:
    return day if day in ends else next((end for end in ends if same_day(end, day)), None)


def _row(line: Line, default_currency: str) -> FinancialRow:
    unit = line.currency or default_currency
    if line.item in SHARE_COUNTS:
        unit = "shares"
    elif line.item in PER_SHARE:
        unit += "/share"
    return FinancialRow(
        **vars(line),
        segment=line.label if isinstance(line, SegmentLine) else None,
        span=span_of(line.period_start, line.period_end),
        unit=unit,
    )


def _no_statements(view: AsOf, ticker: str) -> CitedeskError:
    if company := view.find(ticker):
        ticker = view.symbol(company)
    missing = f"No statements for {ticker[:40]!r} on or before {view.cutoff:%Y-%m-%d}."
    fetch = f"`citedesk fetch {normalize(ticker) or 'TICKER'}`"
    fix = f"them with {fetch}, or import a filing or a table with `citedesk import PATH`."
    if company:
        return CitedeskError("no_statements", f"{missing} Check the date, or get {fix}")
    if near := ", ".join(view.symbol(company) for company in view.search(ticker)):
        return CitedeskError("unknown_ticker", f"{missing} Did you mean {near}? If not, get {fix}")
    return CitedeskError("unknown_ticker", f"{missing} Check the ticker and the date, or get {fix}")
