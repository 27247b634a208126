"""This module sets a close against a company's statements: its market value, enterprise value and multiples."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import partial

import polars as pl

from citedesk.evidence.measures import Measure, calculated, difference, multiple, percent, total
from citedesk.evidence.share_count import sound_later_count
from citedesk.evidence.statements import Statements
from citedesk.evidence.worksheet import MISSING, Worksheet
from citedesk.signals.financial_history import Line
from citedesk.signals.statement_lines import conversion

_COUNT_LASTS = timedelta(days=500)
_SMALL_LIABILITIES = 0.05
_HIGHEST_YIELD = 40
_PRICE_MULTIPLES = {
    "pe_ratio": ("net_income_ttm", "loss_making"),
    "ps_ratio": ("revenue_ttm", "no_revenue"),
    "pb_ratio": ("equity", "negative_equity"),
}
_ENTERPRISE_MULTIPLES = {
    "ev_to_sales": ("revenue_ttm", "no_revenue"),
    "ev_to_ebit": ("operating_income_ttm", "loss_making"),
    "ev_to_ebitda": ("ebitda_ttm", "loss_making"),
    "ev_to_free_cash_flow": ("free_cash_flow_ttm", "burning_cash"),
}
"""Each multiple has its base, and the reason that withholds it when the base is not above zero."""


@dataclass(frozen=True)
class Quote:
    """A quote is a close, with what is needed to set it against a count of shares."""

    close: Measure
    as_traded: bool
    shares_each: float | None
    """One quoted share stands for this many ordinary shares. It is None for a receipt of unknown ratio."""
    splits: list[tuple[datetime, float]]
    """These are the recorded splits, each with the time that it became known."""

    def splits_since(self, moment: datetime) -> float:
        """Return how many of the close's shares one share of that moment has become."""
        return math.prod(ratio for known_at, ratio in self.splits if moment < known_at <= self.close.known_at)


def add_market_value(sheet: Worksheet, statements: Statements, quote: Quote) -> None:
    """Add the share counts, the market value and its multiples, or a gap that says why they are withheld."""
    line, close = statements.shares(), quote.close
    if line and close.end - line.period_end <= _COUNT_LASTS:
        sheet.put("shares_diluted", _as_filed(line, statements, quote))
        if count := sound_later_count(statements, quote.splits):
            sheet.put("shares_outstanding", _as_filed(count, statements, quote))
        rate = conversion(line.currency, close.unit)
        if not quote.as_traded:
            sheet.add_gap("valuation_adjusted", withholding=["market_cap"])
        elif quote.shares_each is None:
            sheet.add_gap("valuation_receipt", withholding=["market_cap"])
        elif rate is None:
            sheet.add_gap(
                "valuation_currency", withholding=["market_cap"], price=close.unit, statements=line.currency
            )
        else:
            shares = sheet.measures["shares_outstanding" if count else "shares_diluted"]
            factor = rate / quote.shares_each * quote.splits_since(shares.known_at)
            formula = "{0} * {1}" if factor == 1 else f"{{0}} * {{1}} * {factor:.13g}"
            unit = line.currency or statements.currency
            worth = calculated(close.value * shares.value * factor, unit, formula, close, shares)
            sheet.put("market_cap", _at_close(worth, close, shares))
    for key, (base, reason) in _PRICE_MULTIPLES.items():
        sheet.derive(key, priced(multiple, close), "market_cap", base, otherwise=reason)


def _as_filed(count: Line, statements: Statements, quote: Quote) -> Measure:
    """Return a count without the recorded splits since its filing, since the close may be from before them."""
    if any(known_at > count.known_at for known_at, _ in quote.splits):
        then = statements.at(count.known_at)
        count = (then.shares() if count.item == "shares_diluted" else then.shares_outstanding()) or count
    return statements.measure(count)


def add_enterprise_value(sheet: Worksheet, close: Measure) -> None:
    """Add the market value plus net debt, and its multiples."""
    if _has_no_debt_to_speak_of(sheet):
        sheet.add_gap("debt_taken_as_none")
        sheet.derive("enterprise_value", priced(difference, close), "market_cap", "cash")
    else:
        sheet.derive("enterprise_value", priced(total, close), "market_cap", "net_debt")
    if "enterprise_value" in sheet.measures and sheet.measures["enterprise_value"].value <= 0:
        sheet.withhold("cash_above_value", "enterprise_value")
    for key, (base, reason) in _ENTERPRISE_MULTIPLES.items():
        sheet.derive(key, priced(multiple, close), "enterprise_value", base, otherwise=reason)


def add_yields(sheet: Worksheet, quote: Quote, dividends: pl.DataFrame) -> None:
    """Add the yields of twelve months' free cash flow and dividends. `dividends` are rows of the actions table."""
    on_value = partial(_yield_on_value, quote.close)
    sheet.derive("free_cash_flow_yield", on_value, "free_cash_flow_ttm", "market_cap")
    paid = _dividends_of_year(quote, dividends) if quote.as_traded else None
    if paid:
        sheet.put("dividend_yield", _yield_on_value(quote.close, paid, quote.close))
    else:
        sheet.derive("dividend_yield", on_value, "dividends_paid_ttm", "market_cap")
    if "dividend_yield" in sheet.measures and sheet.measures["dividend_yield"].value > _HIGHEST_YIELD:
        sheet.withhold("implausible", "dividend_yield")


def priced(
    calculate: Callable[[Measure, Measure], Measure | None], close: Measure
) -> Callable[[Measure, Measure], Measure | None]:
    """Return a calculation on a market value and a statement's figure, whose result is dated at the close."""

    def at_close(value: Measure, figure: Measure) -> Measure | None:
        result = calculate(value, figure)
        return _at_close(result, close, figure) if result else None

    return at_close


def _at_close(result: Measure, close: Measure, figure: Measure) -> Measure:
    source = f"{close.source}, {figure.source}"
    return result._replace(start=close.end, end=close.end, source=source, assumed=figure.assumed)


def _yield_on_value(close: Measure, amount: Measure, value: Measure) -> Measure | None:
    result = percent(amount, value)
    return _at_close(result, close, amount) if result else None


def _has_no_debt_to_speak_of(sheet: Worksheet) -> bool:
    """Say whether no debt is reported, and whatever there is could hardly change the enterprise value."""
    if "debt" in sheet.measures or sheet.reason_for("debt").code != MISSING:
        return False
    if not sheet.measures.keys() >= {"liabilities", "market_cap", "cash"}:
        return False
    return sheet.measures["liabilities"].value < _SMALL_LIABILITIES * sheet.measures["market_cap"].value


def _dividends_of_year(quote: Quote, dividends: pl.DataFrame) -> Measure | None:
    """Return a year's dividends for one of today's shares, or None unless the record reaches back a whole year."""
    rows = dividends.select("day", "known_at", "source", pl.coalesce("paid", "value")).rows()
    if not rows:
        return None
    today: date = quote.close.end
    last_day, last_known, source, _ = rows[-1]
    # Ex-dates drift by days, so the year is counted back from the latest one, unless that is long past.
    start = max(last_day - timedelta(days=350), today - timedelta(days=380))
    if rows[0][0] > start or last_day <= start:
        return None
    amount = sum(paid / quote.splits_since(known_at) for day, known_at, _, paid in rows if day > start)
    return Measure("dividends_per_share_ttm", amount, quote.close.unit, start, last_day, source, last_known)
