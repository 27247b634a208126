"""This module works out growth, margins, twelve-month totals, net debt and returns from statements alone."""

from citedesk.evidence.measures import Measure, calculated, difference, growth, percent, total
from citedesk.evidence.statements import Statements
from citedesk.evidence.worksheet import Worksheet
from citedesk.signals.filed_figures import split_ratio

_TOTALS = (
    "operating_income",
    "depreciation",
    "operating_cash_flow",
    "capex",
    "free_cash_flow",
    "buybacks",
    "dividends_paid",
)
_DRIFT_IN_A_YEAR = 0.06
"""Buybacks and new shares can take a count this far from a split's exact ratio."""
_MOST_TIMES_MORE_SHARES = 60
_HIGHEST_RETURN = 200
_HIGHEST_TAX_RATE = 60


def add_growth(sheet: Worksheet, statements: Statements, key: str, item: str) -> None:
    """Add an item's growth from the same period a year before."""
    now = statements.current(item)
    before = statements.year_before(item, now) if now else None
    if now and before:
        sheet.put(key, growth(now, before), "negative_base" if before.value <= 0 else "unlike_currencies")
    else:
        sheet.put(key, None)


def add_margin(sheet: Worksheet, statements: Statements, key: str, item: str) -> None:
    """Add an item's share of revenue in the newest period."""
    part, revenue = statements.current(item), statements.current("revenue")
    if part and revenue:
        sheet.put(key, percent(part, revenue), "no_revenue" if revenue.value <= 0 else "unlike_currencies")
    else:
        sheet.put(key, None)


def add_operating_ratios(sheet: Worksheet, statements: Statements) -> None:
    """Add the gross margin, the growth of operating income and EPS, R&D, tax and the change in the share count."""
    add_margin(sheet, statements, "gross_margin", "gross_profit")
    add_growth(sheet, statements, "operating_income_growth", "operating_income")
    sheet.put("operating_margin_year_ago", _margin_year_ago(statements))
    add_growth(sheet, statements, "eps_growth", "eps_diluted")
    add_margin(sheet, statements, "research_share", "research_development")
    for key in ("gross_margin", "operating_margin_year_ago"):
        if key in sheet.measures and sheet.measures[key].value > 100:
            sheet.withhold("implausible", key)
    tax, pretax = statements.current_year("income_tax"), statements.current_year("pretax_income")
    if tax and pretax:
        sheet.put("tax_rate", percent(tax, pretax), "pretax_loss")
    else:
        sheet.put("tax_rate", None)
    _add_share_count_change(sheet, statements)


def add_totals(sheet: Worksheet, statements: Statements) -> None:
    """Add twelve months' profits, cash flows and payouts, and the newest cash and debt."""
    for item in _TOTALS:
        sheet.put(f"{item}_ttm", statements.current_year(item))
    sheet.derive("ebitda_ttm", total, "operating_income_ttm", "depreciation_ttm")
    sheet.put("cash", cash_on(statements, statements.current("cash")))
    if "cash" in sheet.measures and not statements.current("short_term_investments"):
        sheet.add_gap("cash_alone")
    sheet.put("long_term_investments", statements.current("long_term_investments"))
    sheet.put("debt", statements.current("debt"))
    sheet.derive("net_debt", difference, "debt", "cash")


def cash_on(statements: Statements, cash: Measure | None) -> Measure | None:
    """Return a day's cash together with that day's short-term investments, if the statement gives any."""
    investments = statements.ending("short_term_investments", "instant", cash.end) if cash else None
    return total(cash, investments) if cash and investments else cash


def add_returns(sheet: Worksheet, statements: Statements) -> None:
    """Add twelve months' return on equity, averaged over the year if it can be, and on closing invested capital."""

    def on_equity(income: Measure, equity: Measure) -> Measure | None:
        before = statements.year_before("equity", equity)
        if before is None or before.unit != equity.unit:
            return percent(income, equity)
        if min(equity.value, before.value) <= 0:
            return None
        value = 200 * income.value / (equity.value + before.value)
        return calculated(value, "%", "100 * {0} / (({1} + {2}) / 2)", income, equity, before)

    sheet.derive("return_on_equity", on_equity, "net_income_ttm", "equity", otherwise="negative_equity")
    operands = ["operating_income_ttm", "equity", "net_debt"]
    income = sheet.measures.get("operating_income_ttm")
    if income and income.value > 0:
        operands.append("tax_rate")
    sheet.derive("return_on_capital", _on_capital, *operands, otherwise="thin_capital")
    for key in ("return_on_equity", "return_on_capital"):
        if key in sheet.measures and abs(sheet.measures[key].value) > _HIGHEST_RETURN:
            sheet.withhold("thin_capital", key)


def _on_capital(
    income: Measure, equity: Measure, net_debt: Measure, tax: Measure | None = None
) -> Measure | None:
    """Return operating income after tax over equity plus net debt. A loss bears no tax, and a credit adds nothing."""
    capital = equity.value + net_debt.value
    if capital <= 0:
        return None
    if tax is None:
        return calculated(
            100 * income.value / capital, "%", "100 * {0} / ({1} + {2})", income, equity, net_debt
        )
    kept = 100 - min(max(tax.value, 0), _HIGHEST_TAX_RATE)
    formula = f"{{0}} * (100 - min(max({{3}}, 0), {_HIGHEST_TAX_RATE})) / ({{1}} + {{2}})"
    return calculated(income.value * kept / capital, "%", formula, income, equity, net_debt, tax)


def _margin_year_ago(statements: Statements) -> Measure | None:
    now = statements.current("revenue")
    if now is None:
        return None
    income, revenue = statements.year_before("operating_income", now), statements.year_before("revenue", now)
    return percent(income, revenue) if income and revenue else None


def _add_share_count_change(sheet: Worksheet, statements: Statements) -> None:
    """Add the latest count's change in a year. A fourth quarter has no count, so its year's may stand in."""
    line = statements.shares()
    now = statements.measure(line) if line else None
    before = statements.year_before("shares_diluted", now) if now else None
    if now is None or before is None or (statements.newest - now.end).days > 120:
        sheet.put("share_count_change", None)
    elif not is_near(now.value, before.value):
        sheet.withhold("implausible", "share_count_change")
    elif looks_like_split(now, before):
        sheet.withhold("possible_split", "share_count_change", "eps_growth")
    else:
        sheet.put("share_count_change", growth(now, before))


def is_near(count: float, other: float) -> bool:
    """Say whether two share counts could be one company's. A count that was got by subtraction is far too small."""
    return 0 < other < _MOST_TIMES_MORE_SHARES * count and count < _MOST_TIMES_MORE_SHARES * other


def looks_like_split(now: Measure, before: Measure) -> bool:
    """Say whether two share counts differ by about a split's ratio, after the known splits have been allowed for."""
    if min(now.value, before.value) <= 0 or now.known_at == before.known_at:
        return False  # two counts from one filing are on one basis
    return split_ratio(now.value / before.value, _DRIFT_IN_A_YEAR) is not None
