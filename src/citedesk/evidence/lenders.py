"""This module recognises banks and insurers, for which cash flow, debt and gross profit mean something else."""

import re
from collections.abc import Callable

import polars as pl

from citedesk.evidence.statements import Statements
from citedesk.evidence.texts import LONGEST_LEAD, names_of
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS

_LENDING_CODES = (range(6011, 6099), range(6111, 6163), range(6311, 6324), range(6331, 6400))
"""These SIC codes are those of banks, other lenders and insurers. Health plans (6324) have real margins."""
_FINANCE_CODES = range(6000, 6400)
"""The rest of these codes are shared by brokers that lend and by exchanges or fund managers that do not."""
_LENDING = re.compile(r"(?i)\b(?:banks?|banking|bancos?|banca|thrifts?|savings|(?:re)?insur\w+|seguros)\b")
_ONLY_SERVES_LENDERS = re.compile(r"(?i)broker|agent|software|technolog|health ?care|managed")
_FINANCE = re.compile(r"(?i)financ|finanz|credit|capital markets|mortgage|\bbanc|\bbank|insur")
_INSURANCE = re.compile(
    r"(?i)\b(?:(?:re)?insur(?:ers?|ance)|underwriting|aseguradoras?|combined ratio|catastrophe loss(?:es)?"
    r"|property\W+(?:and )?casualty|liability coverage)\b"
)
_STORIES_READ, _FEWEST_STORIES, _SHARE_OF_STORIES = 200, 3, 0.05


def lender_reason(view: AsOf, company: Company, statements: Statements) -> str | None:
    """Return the code of the gap that says why this is taken for a bank or an insurer, or None if it is not."""
    if company.sic and company.sic not in _FINANCE_CODES:
        return None
    if company.sic:
        said_to_lend = any(company.sic in codes for codes in _LENDING_CODES)
    else:
        trade = company.industry or company.sector or ""
        said_to_lend = bool(_LENDING.search(trade)) and not _ONLY_SERVES_LENDERS.search(trade)
    if said_to_lend:
        return "bank_or_insurer"
    described = " ".join(filter(None, (company.industry, company.sector, company.name)))

    def is_in_finance() -> bool:
        if company.sic or _FINANCE.search(described):
            return True
        return not (company.industry or company.sector) and _is_written_of_as_insurer(view, company)

    return "bank_shaped" if _has_lenders_shape(statements, is_in_finance) else None


def _is_written_of_as_insurer(view: AsOf, company: Company) -> bool:
    """Say whether many of the latest stories that name it speak of insurance."""
    stories = view.rows(NEWS, [company.id]).tail(_STORIES_READ)
    names = names_of(view, company, stories)
    text = pl.concat_str("headline", "body", separator=" ", ignore_nulls=True).str.head(LONGEST_LEAD)
    about_it = list(filter(names.may_be_in, stories.select(text).to_series()))
    count = len(list(filter(_INSURANCE.search, about_it)))
    return count >= max(_FEWEST_STORIES, _SHARE_OF_STORIES * len(about_it))


def _has_lenders_shape(statements: Statements, is_in_finance: Callable[[], bool]) -> bool:
    """Say whether it lives on deposits or premiums, or owes years of revenue on little equity and sells no goods."""
    assets, equity = statements.current("assets"), statements.current("equity")
    if assets is None:
        return False
    deposits = statements.current("deposits")
    if deposits and deposits.value > 0.2 * assets.value:
        return True
    revenue = statements.current("revenue")
    if revenue is None or revenue.value <= 0:
        return False
    yearly_revenue = revenue.value * 365 / (revenue.end - revenue.start).days
    if year := statements.trailing_year("revenue"):  # one quarter can be a lean season
        yearly_revenue = max(yearly_revenue, year.value)
    premiums = statements.current("premiums_earned")
    if premiums and premiums.value > 0.5 * revenue.value:
        return assets.value > yearly_revenue  # a health plan pays claims within weeks, and holds little
    if equity is None or statements.current("gross_profit") or statements.current("research_development"):
        return False
    income = statements.current("net_income")
    if income and income.value < -revenue.value:  # it has hardly begun to sell
        return False
    capex = statements.current_year("capex")
    if (
        capex and capex.value > 0.1 * yearly_revenue
    ):  # it has borrowed to build, as a utility or a landlord does
        return False
    years_owed, equity_share = (assets.value - equity.value) / yearly_revenue, equity.value / assets.value
    if years_owed >= 5 and 0 < equity_share <= 0.2:
        return True
    return years_owed >= 2 and 0 < equity_share <= 0.25 and is_in_finance()
