"""This module names the items of financial statements that the store keeps, and says how each behaves."""

INCOME = (
    "revenue",
    "cost_of_revenue",
    "gross_profit",
    "net_interest_income",
    "premiums_earned",
    "research_development",
    "impairment",
    "restructuring",
    "operating_income",
    "interest_expense",
    "pretax_income",
    "income_tax",
    "net_income",
)
CASH_FLOWS = (
    "operating_cash_flow",
    "depreciation",
    "stock_compensation",
    "capex",
    "free_cash_flow",
    "buybacks",
    "dividends_paid",
)
ADDITIVE = (*INCOME, *CASH_FLOWS)
"""These are the amounts for which a year is the sum of its quarters."""
PER_SHARE = ("eps_diluted", "dividends_per_share")
SHARE_COUNTS = ("shares_diluted", "shares_outstanding")
"""The diluted count is a period's average. Shares outstanding are counted on a day, often weeks after it."""
BALANCE_SHEET = (
    "cash",
    "short_term_investments",
    "long_term_investments",
    "assets",
    "deposits",
    "short_term_debt",
    "long_term_debt",
    "debt",
    "liabilities",
    "equity",
)
BALANCES = ("assets", "liabilities", "equity")
"""These are the balance sheet's three totals."""
PUBLIC_FLOAT = "public_float"
"""This is the value of the shares that outsiders hold, from an annual report's cover. It has its own date."""
ITEMS = (*INCOME, *PER_SHARE, *CASH_FLOWS, *BALANCE_SHEET, *SHARE_COUNTS, PUBLIC_FLOAT)
"""These are all the items, in the order in which they are shown."""
INSTANTS = (*BALANCE_SHEET, "shares_outstanding", PUBLIC_FLOAT)
"""These are measured on one day, so their periods start and end on it."""
COVER_ITEMS = ("shares_outstanding", PUBLIC_FLOAT)
"""These come from a report's cover and have dates of their own, which are not the ends of periods."""
NEVER_NEGATIVE = (
    "cost_of_revenue",
    "research_development",
    "interest_expense",
    "depreciation",
    "capex",
    "buybacks",
    "dividends_paid",
    "dividends_per_share",
)
"""These costs and payments are kept as positive amounts, although statements often show them as negative."""
AXES = ("segment", "product", "region")
"""A company's figures are broken down in these ways. Each covers the whole company, so they never add up."""
