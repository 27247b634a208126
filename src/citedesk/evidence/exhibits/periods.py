"""This module makes the exhibits of a company's last eight quarters and last five years."""

from datetime import date

from citedesk.evidence.conflicts import doubts_revenue
from citedesk.evidence.exhibits.growth import growth_or_reason
from citedesk.evidence.exhibits.table import Table, Withheld
from citedesk.evidence.fundamental import Fundamentals
from citedesk.evidence.gaps import WITHHELD_BECAUSE
from citedesk.evidence.measures import Measure, calculated, percent
from citedesk.evidence.ratios import cash_on, is_near, looks_like_split
from citedesk.evidence.statements import Statements
from citedesk.i18n import Phrase
from citedesk.signals.financial_history import Span
from citedesk.signals.periods import same_day

ROWS = {
    "revenue": Phrase("Revenue"),
    "revenue_growth": Phrase("Revenue growth, year on year"),
    "net_interest_income": Phrase("Net interest income"),
    "premiums_earned": Phrase("Premiums earned"),
    "gross_margin": Phrase("Gross margin"),
    "operating_income": Phrase("Operating income"),
    "operating_margin": Phrase("Operating margin"),
    "tax_rate": Phrase("Effective tax rate"),
    "net_income": Phrase("Net income"),
    "net_margin": Phrase("Net margin"),
    "eps_diluted": Phrase("Diluted EPS"),
    "eps_growth": Phrase("EPS growth, year on year"),
    "operating_cash_flow": Phrase("Operating cash flow"),
    "capex": Phrase("Capital expenditure"),
    "free_cash_flow": Phrase("Free cash flow"),
    "buybacks": Phrase("Buybacks"),
    "dividends_paid": Phrase("Dividends paid"),
    "cash_and_investments": Phrase("Cash and short-term investments"),
    "debt": Phrase("Debt"),
    "deposits": Phrase("Deposits"),
    "equity": Phrase("Equity"),
    "return_on_equity": Phrase("Return on equity, at a yearly rate"),
    "book_value_per_share": Phrase("Book value per share"),
    "shares_diluted": Phrase("Diluted shares"),
}
"""These are the rows that the exhibits can have, with their labels."""
_GROWTH = {"revenue_growth": "revenue", "eps_growth": "eps_diluted"}
_SHARES = {
    "gross_margin": ("gross_profit", "revenue"),
    "operating_margin": ("operating_income", "revenue"),
    "net_margin": ("net_income", "revenue"),
    "tax_rate": ("income_tax", "pretax_income"),
}
_ONLY_FOR_LENDERS = {
    "net_interest_income",
    "premiums_earned",
    "deposits",
    "return_on_equity",
    "book_value_per_share",
}
_NOT_FOR_LENDERS = {
    "gross_margin",
    "operating_cash_flow",
    "capex",
    "free_cash_flow",
    "cash_and_investments",
    "debt",
}
_FROM_REVENUE = {"revenue", "revenue_growth", "gross_margin", "operating_margin", "net_margin"}
_TINY_PRETAX = Withheld(
    "tiny_pretax", Phrase("The income before tax is too small for a rate to mean anything.")
)

_CASH_ALONE = Withheld(
    "cash_without_investments",
    Phrase("That day's short-term investments are not known, so its cash is left out."),
)


def quarters_table(found: Fundamentals) -> Table:
    """Return the last eight quarters, oldest first."""
    return _table(found, "quarters", Phrase("Quarters"), "quarter", 8)


def years_table(found: Fundamentals) -> Table:
    """Return the last five fiscal years, oldest first."""
    return _table(found, "years", Phrase("Fiscal years"), "year", 5)


def _table(found: Fundamentals, key: str, title: str, span: Span, most: int) -> Table:
    statements = found.statements
    ends = _period_ends(statements, span, most)
    table = Table(key, title, [end.isoformat() for end in ends])
    left_out = set(_NOT_FOR_LENDERS if found.lender else _ONLY_FOR_LENDERS)
    if doubts_revenue(found.sheet):
        left_out |= _FROM_REVENUE
    if found.sheet.reason_for("shares_diluted").code == "valuation_too_low":
        left_out |= {"shares_diluted", "book_value_per_share"}
    for row, label in ROWS.items():
        if row not in left_out:
            figures = [_figure(statements, row, span, end) for end in ends]
            table.add_row(label, figures)
    if found.lender:
        table.notes.append(WITHHELD_BECAUSE[found.lender])
    return table


def _period_ends(statements: Statements, span: Span, most: int) -> list[date]:
    """Return the last days of the latest periods that have revenue or net income, oldest first."""
    ends: list[date] = []
    for item in ("revenue", "net_income"):
        ends += [
            figure.end
            for figure in statements.series(item, span, most)
            if not any(same_day(figure.end, end) for end in ends)
        ]
    longest = (most - 0.5) * (365 if span == "year" else 92)
    return sorted(end for end in ends if (max(ends) - end).days < longest)[-most:]


def _figure(statements: Statements, row: str, span: Span, end: date) -> Measure | Withheld | None:
    if row in _GROWTH:
        return _growth(statements, row, span, end)
    if row in _SHARES:
        part, whole = (statements.ending(item, span, end) for item in _SHARES[row])
        if part is None or whole is None:
            return None
        share = percent(part, whole)
        if share is None:
            return _withheld("pretax_loss" if row == "tax_rate" else "no_revenue")
        if row == "tax_rate" and abs(share.value) > 100:
            return _TINY_PRETAX
        if share.value > 100:
            return _withheld("implausible")
        return _for_period(share, row, span, end)
    if row == "cash_and_investments":
        return _cash_and_investments(statements, span, end)
    if row in ("return_on_equity", "book_value_per_share"):
        return _on_equity(statements, row, span, end)
    figure = statements.ending(row, span, end)
    if (
        row == "shares_diluted"
        and figure
        and (latest := statements.shares())
        and not is_near(figure.value, latest.value)
    ):
        return _withheld("implausible")
    # A balance is in both exhibits at a year's end, and so takes each one's own kind of id.
    return _for_period(figure, row, span, end) if figure and figure.start == figure.end else figure


def _cash_and_investments(statements: Statements, span: Span, end: date) -> Measure | Withheld | None:
    """Return the sum. A cash flow statement gives earlier days' cash alone, which must not pass for it."""
    cash = cash_on(statements, statements.ending("cash", span, end))
    if cash is None:
        return None
    newest = statements.series("short_term_investments", "instant", 1)
    if not cash.operands and newest and newest[0].end > cash.end and newest[0].value > 0:
        return _CASH_ALONE
    return _for_period(cash, "cash_and_investments", span, end)


def _on_equity(statements: Statements, row: str, span: Span, end: date) -> Measure | Withheld | None:
    """Return a lender's closing equity for each diluted share, or the period's return on it at a yearly rate."""
    equity = _figure(statements, "equity", span, end)
    other = _figure(statements, "net_income" if row == "return_on_equity" else "shares_diluted", span, end)
    if not isinstance(equity, Measure) or not isinstance(other, Measure):
        return None
    if equity.value <= 0:
        return _withheld("negative_equity")
    if row == "book_value_per_share" and other.value > 0:
        figure = calculated(equity.value / other.value, equity.unit, "{0} / {1}", equity, other)
    elif other.unit == equity.unit:
        times = 400 if span == "quarter" else 100
        figure = calculated(
            times * other.value / equity.value, "%", f"{times} * {{0}} / {{1}}", other, equity
        )
    else:
        return None
    return _for_period(figure, row, span, end)


def _growth(statements: Statements, row: str, span: Span, end: date) -> Measure | Withheld | None:
    now = statements.ending(_GROWTH[row], span, end)
    before = statements.year_before(_GROWTH[row], now) if now else None
    if now is None or before is None:
        return None
    if row == "eps_growth" and _has_unrecorded_split(statements, span, now, before):
        return _withheld("possible_split")
    change = growth_or_reason(now, before)
    return change if isinstance(change, Withheld) else _for_period(change, row, span, end)


def _has_unrecorded_split(statements: Statements, span: Span, *earnings: Measure) -> bool:
    now, before = (statements.ending("shares_diluted", span, eps.end) for eps in earnings)
    return now is not None and before is not None and looks_like_split(now, before)


def _for_period(figure: Measure, row: str, span: Span, end: date) -> Measure:
    return figure.named(f"{row}_{span[0]}{end:%Y%m%d}")


def _withheld(code: str) -> Withheld:
    return Withheld(code, WITHHELD_BECAUSE[code])
