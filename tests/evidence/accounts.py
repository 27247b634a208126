"""These helpers make up companies with full accounts, and import them as a user's tables."""

from datetime import date, timedelta
from itertools import pairwise

import polars as pl

from tests.support.markets import load, sessions

DAY = "2025-03-14"
QUARTER = {
    "revenue": 1000e6,
    "cost_of_revenue": 600e6,
    "research_development": 50e6,
    "operating_income": 200e6,
    "pretax_income": 200e6,
    "income_tax": 40e6,
    "net_income": 160e6,
    "eps_diluted": 1.6,
    "shares_diluted": 100e6,
    "operating_cash_flow": 220e6,
    "depreciation": 50e6,
    "capex": 60e6,
    "buybacks": 30e6,
    "dividends_paid": 25e6,
    "cash": 300e6,
    "short_term_investments": 200e6,
    "debt": 1500e6,
    "assets": 6000e6,
    "liabilities": 3000e6,
    "equity": 3000e6,
}
"""At a close of 100, a company with this quarter is worth 10 billion."""


def accounts(ticker="ACME", changes=None, *, size=1, **every_quarter):
    """Return the quarters of 2021 to 2024, each filed 30 days on. `changes` go by a period's end."""
    starts = pl.date_range(date(2021, 1, 1), date(2025, 1, 1), "3mo", eager=True).to_list()
    usual = {item: value if item == "eps_diluted" else value * size for item, value in QUARTER.items()}
    rows = []
    for start, following in pairwise(starts):
        end = following - timedelta(1)
        period = {"ticker": ticker, "period_start": start, "period_end": end, "filed": end + timedelta(30)}
        rows.append(period | usual | every_quarter | (changes or {}).get(str(end), {}))
    return pl.DataFrame(rows, infer_schema_length=None)


def closes(ticker="ACME", close=100.0, *, start="2024-10-01", end="2025-06-30"):
    """Return closes that are flat, or that a function gives for each day."""
    days = sessions(start, end)
    values = [float(close(day) if callable(close) else close) for day in days]
    return pl.DataFrame({"date": days, "ticker": ticker, "close": values})


def evidence_of(workspace, statements=None, prices=None, day=DAY, **tables):
    """Import one company, and return its evidence."""
    prices = closes() if prices is None else prices
    load(
        workspace,
        {"prices": prices, "statements": accounts() if statements is None else statements, **tables},
    )
    return workspace.evidence(prices["ticker"][0], day)


def values(evidence):
    return {key: fact.value for key, fact in evidence.facts.items()}


def left_out(evidence, code):
    """Return the facts that a gap says were left out."""
    (found,) = (gap for gap in evidence.gaps if gap.code == code)
    return found.details["facts"].split(", ")
