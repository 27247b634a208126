"""This module fills out the sample's statements: costs, tax, cash flows, debt, fiscal years and parts.

The prices follow the main figures, so everything here is fitted around those, and none of them changes.
"""

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from citedesk.ingest.sample.businesses import BUSINESSES
from citedesk.ingest.sample.companies import SECTORS, Accounts, Companies
from citedesk.market.prices import Floats
from citedesk.market.statement_items import ADDITIVE

_DETAILED_QUARTERS = 27
"""These cover the five fiscal years that a note shows, and the year that the first of them grew from."""
_QUARTERS_BY_PART = 11
_QUARTERLY_INTEREST, _INVESTED_SHARE_OF_CASH = 0.0125, 0.3
_LEAST_WRITE_DOWN = 0.01
"""A fourth quarter whose net margin is this far below the usual one owes it to an impairment."""
_PERIOD = ("ticker", "period_start", "period_end", "filed")


def with_details(
    statements: pl.DataFrame,
    companies: Companies,
    accounts: Accounts,
    actions: pl.DataFrame,
    random: np.random.Generator,
) -> pl.DataFrame:
    """Return the quarterly statements, with more items in the recent ones."""
    items = _income_items(companies, accounts, random)
    items["dividends_paid"] = _dividends_paid(companies, accounts, actions)
    items |= _cash_items(accounts, items["dividends_paid"], random)
    quarter, company = statements["_quarter"].to_numpy(), statements["_company"].to_numpy()
    is_recent = pl.col("_quarter") >= len(accounts.revenue) - _DETAILED_QUARTERS
    return statements.with_columns(
        pl.when(is_recent).then(pl.Series(values[quarter, company], nan_to_null=True)).alias(item)
        for item, values in items.items()
    )


def fiscal_years(statements: pl.DataFrame) -> pl.DataFrame:
    """Return each detailed year's income and cash flow, which are filed with its fourth quarter."""
    flows = [item for item in ADDITIVE if item in statements.columns and item != "impairment"]
    return (
        statements.drop_nulls("gross_profit")
        .group_by("_company", _year=pl.col("period_end").dt.year(), maintain_order=True)
        .agg(
            pl.first("period_start"),
            pl.last("ticker", "period_end", "filed", "shares_diluted", "impairment"),
            pl.sum(*flows),
            _quarters=pl.len(),
        )
        .filter(_quarters=4)
        .with_columns(eps_diluted=(pl.col("net_income") / pl.col("shares_diluted")).round(2))
        .select(*_PERIOD, pl.exclude(_PERIOD))
    )


def segments_table(
    statements: pl.DataFrame, companies: Companies, random: np.random.Generator
) -> pl.DataFrame:
    """Return revenue and operating income by segment, which add up to the company's."""
    names = np.array([BUSINESSES[sector].segments for sector in SECTORS])
    rows, revenue = _divided(statements, len(companies), names.shape[1], random)
    company = rows["_company"].to_numpy()
    # Each segment earns more or less than the others, by amounts that cancel out over the company.
    extra = revenue * random.normal(0, 0.03, (len(companies), names.shape[1]))[company]
    common = rows["operating_income"].to_numpy() - extra.sum(axis=1)
    income = extra + revenue * (common / revenue.sum(axis=1))[:, None]
    return _by_part(
        rows,
        segment=names[companies.sector[company]],
        revenue=revenue,
        operating_income=_rounded_to_total(income, rows["operating_income"].to_numpy()),
    )


def products_table(
    statements: pl.DataFrame, companies: Companies, random: np.random.Generator
) -> pl.DataFrame:
    """Return revenue by product, which adds up to the company's."""
    names = np.array([BUSINESSES[sector].products for sector in SECTORS])
    rows, revenue = _divided(statements, len(companies), names.shape[1], random)
    return _by_part(rows, product=names[companies.sector[rows["_company"].to_numpy()]], revenue=revenue)


def _income_items(companies: Companies, accounts: Accounts, random: np.random.Generator) -> dict[str, Floats]:
    revenue, income, count = accounts.revenue, accounts.net_income, len(companies)
    tax_rate = random.uniform(0.18, 0.25, count) + random.normal(0, 0.006, revenue.shape)
    pretax = (income / (1 - tax_rate)).round(-5)

    margin = income / revenue
    usual = margin.copy()
    usual[8:] = np.median(sliding_window_view(margin[:-1], 8, axis=0), axis=2)
    ends_a_year = accounts.starts[1:].astype("datetime64[M]").astype(int) % 12 == 0
    written_down = ends_a_year[:, None] & (usual - margin > _LEAST_WRITE_DOWN)
    impairment = np.where(written_down, (usual - margin) * revenue / (1 - tax_rate), 0).round(-5)

    of_sector = np.array([BUSINESSES[sector].gross_margin for sector in SECTORS])[companies.sector]
    underlying = np.where(written_down, usual, margin)
    gross_margin = of_sector - 0.05 + random.normal(0, 0.02, count) + underlying / 2
    # Whatever the sector, the gross profit leaves room for the other operating costs.
    gross_profit = np.maximum(gross_margin * revenue, income + impairment + 0.12 * revenue).round(-5)
    return {
        "gross_profit": gross_profit,
        "impairment": np.where(written_down, impairment, np.nan),
        "pretax_income": pretax,
        "income_tax": pretax - income,
    }


def _dividends_paid(companies: Companies, accounts: Accounts, actions: pl.DataFrame) -> Floats:
    """Return what the dividends in the table of actions came to, as quarters × companies."""
    dividends = actions.drop_nulls("dividend")
    company, day = dividends["_company"].to_numpy(), dividends["ex_date"].to_numpy()
    has_split = np.searchsorted(companies.days, day) >= companies.split[company]
    shares = accounts.shares[company] * np.where(has_split, companies.split_ratio[company], 1)
    paid = np.zeros((len(accounts.starts), len(companies)))
    quarter = np.searchsorted(accounts.starts, day, side="right") - 1
    np.add.at(paid, (quarter, company), dividends["dividend"].to_numpy() * shares)
    return paid[:-1].round(-5)


def _cash_items(accounts: Accounts, dividends: Floats, random: np.random.Generator) -> dict[str, Floats]:
    """Return the cash flows, and the cash and debt that they lead to.

    Buybacks only offset the shares given to staff, since the share count is constant. A company borrows when its
    cash runs low, and repays with half of any surplus.
    """
    revenue, equity, count = accounts.revenue, accounts.equity, accounts.revenue.shape[1]
    capex = ((random.uniform(0.05, 0.08, count) + random.normal(0, 0.005, revenue.shape)) * revenue).round(-5)
    buybacks = (random.uniform(0.005, 0.02, count) * revenue).round(-5)
    left_over = accounts.operating_cash_flow - capex - buybacks - dividends

    first = max(len(revenue) - _DETAILED_QUARTERS, 1)
    cash, debt = np.zeros(revenue.shape), np.zeros(revenue.shape)
    cash[first - 1] = (random.uniform(0.3, 0.6, count) * revenue[first - 1]).round(-5)
    debt[first - 1] = (random.uniform(0.4, 0.7, count) * equity[first - 1]).round(-5)
    for quarter in range(first, len(revenue)):
        before, owed = cash[quarter - 1] + left_over[quarter], debt[quarter - 1]
        borrowed = np.maximum(0.25 * revenue[quarter] - before, 0)
        spare = np.minimum((before - 0.5 * revenue[quarter]) / 2, owed - 0.3 * equity[quarter])
        change = (borrowed - np.maximum(spare, 0)).round(-5)
        cash[quarter] = before + change
        # Debt is only a part of the liabilities. A company that needs more than that has to sell assets.
        debt[quarter] = np.minimum(owed + change, (1.3 * equity[quarter]).round(-5))
    invested = (_INVESTED_SHARE_OF_CASH * cash).round(-5)
    return {
        "interest_expense": (_QUARTERLY_INTEREST * debt).round(-5),
        "depreciation": (random.uniform(0.04, 0.055, count) * revenue).round(-5),
        "stock_compensation": buybacks,
        "capex": capex,
        "buybacks": buybacks,
        "cash": cash - invested,
        "short_term_investments": invested,
        "debt": debt,
    }


def _divided(
    statements: pl.DataFrame, companies: int, parts: int, random: np.random.Generator
) -> tuple[pl.DataFrame, Floats]:
    """Return the latest statements, and their revenue as statements × parts. The parts grow at their own rates."""
    age = pl.col("_quarter") - pl.max("_quarter") + _QUARTERS_BY_PART - 1
    rows = statements.with_columns(_step=age).filter(pl.col("_step") >= 0)
    steps = random.normal(0, 0.012, (companies, parts)) + random.normal(
        0, 0.008, (_QUARTERS_BY_PART, companies, parts)
    )
    sizes = np.exp(random.normal(-0.5 * np.arange(parts), 0.15, (companies, parts)) + steps.cumsum(axis=0))
    shares = (sizes / sizes.sum(axis=2, keepdims=True))[rows["_step"].to_numpy(), rows["_company"].to_numpy()]
    revenue = rows["revenue"].to_numpy()
    return rows, _rounded_to_total(shares * revenue[:, None], revenue)


def _rounded_to_total(parts: Floats, total: Floats) -> Floats:
    """Round the parts as the statements are rounded. The first takes up the difference."""
    rounded = parts.round(-5)
    rounded[:, 0] += total - rounded.sum(axis=1)
    return rounded


def _by_part(rows: pl.DataFrame, **columns: np.ndarray) -> pl.DataFrame:
    """Return a row for each part of each statement. Each of the columns is statements × parts."""
    parts = columns["revenue"].shape[1]
    repeated = rows.select(_PERIOD)[np.repeat(np.arange(len(rows)), parts)]
    return repeated.with_columns(**{name: values.ravel() for name, values in columns.items()})
