"""These are made-up facts with round values, so that a formula's result can be checked by hand."""

from datetime import UTC, date, datetime

from citedesk.catalog import make_fact

_END, _KNOWN = date(2025, 3, 29), datetime(2025, 5, 2, tzinfo=UTC)
QUARTER, YEAR = date(2024, 12, 29), date(2024, 3, 31)


def fact(key, value, start=None, currency="USD", **changes):
    made = make_fact(key, value, start=start, end=_END, source="a file", known_at=_KNOWN, currency=currency)
    return made.model_copy(update=changes)


def by_id(*facts):
    return {one.id: one for one in facts}


FACTS = by_id(
    fact("close", 200),
    fact("target", 230),
    fact("stop", 180),
    fact("high_52w", 250),
    fact("atr_14", 5),
    fact("macd", 2),
    fact("macd_signal", 1.5),
    fact("rsi_14", 60),
    fact("return_20d", -4),
    fact("market_return_20d", 2),
    fact("revenue", 100e9, QUARTER),
    fact("net_income", 25e9, QUARTER),
    fact("eps_diluted", 2, QUARTER),
    fact("revenue_ttm", 365e9, YEAR),
    fact("ebitda_ttm", 50e9, YEAR),
    fact("capex_ttm", 0, YEAR),
    fact("debt", 120e9),
    fact("cash", 20e9),
    fact("net_debt", -10e9),
    fact("market_cap", 2500e9),
    fact("shares_diluted", 12.5e9),
    fact("pe_ratio", 25),
    fact("pe_ratio_median", 20),
    fact("revenue_growth", 5),
    fact("operating_margin", 30),
    fact("operating_margin_year_ago", 28),
    fact("tax_rate", 20),
    fact("bullish_posts", 30),
    fact("post_count", 40),
    fact("days_since_report", 73),
    fact("revenue", 80e9, id="revenue_q20240330", period="2023-12-31/2024-03-30"),
    fact("revenue", 400e9, id="revenue_y20240928", period="2023-10-01/2024-09-28"),
    fact("revenue", 256e9, id="revenue_y20220924", period="2021-09-26/2022-09-24"),
    fact("net_income", -5e9, id="net_income_q20240330", period="2023-12-31/2024-03-30"),
    fact("revenue", 50e9, QUARTER, "EUR", id="SAP.revenue"),
    fact("net_income", 10e9, QUARTER, "EUR", id="SAP.net_income"),
    fact("pe_ratio", 10, id="BRK-B.pe_ratio"),
)
