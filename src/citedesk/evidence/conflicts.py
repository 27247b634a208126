"""This module withholds the facts that independent figures contradict, and names the cause in a gap."""

from datetime import date, timedelta

import numpy as np

from citedesk.evidence.worksheet import Worksheet
from citedesk.market.asof import AsOf
from citedesk.market.calendar import stamp
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.market.statement_items import BALANCES, SHARE_COUNTS
from citedesk.signals.timeline import Timeline
from citedesk.signals.value_checks import check_values

_VALUATION = ("market_cap", "pe_ratio", "ps_ratio", "pb_ratio")
_FROM_REVENUE = (
    *("revenue", "revenue_ttm", "revenue_growth", "operating_margin", "net_margin", "ps_ratio"),
    *("gross_margin", "operating_margin_year_ago", "research_share"),
)
_AMOUNTS = (
    *("revenue", "operating_income", "net_income", "operating_cash_flow", "revenue_ttm", "net_income_ttm"),
    *BALANCES,
    *(
        "operating_income_ttm",
        "depreciation_ttm",
        "operating_cash_flow_ttm",
        "capex_ttm",
        "free_cash_flow_ttm",
    ),
    *("buybacks_ttm", "dividends_paid_ttm", "cash", "long_term_investments", "debt"),
)


def withhold_doubtful_margins(sheet: Worksheet) -> None:
    """Withhold a margin over 100%, and the revenue too unless the operating margin bears it out."""
    margins = {
        key: sheet.measures[key].value for key in ("operating_margin", "net_margin") if key in sheet.measures
    }
    if max(margins.values(), default=0) <= 100:
        return
    if "operating_margin" in margins and margins["operating_margin"] <= 100:
        sheet.add_gap("net_margin_over_100", withholding=["net_margin"])
    else:
        sheet.add_gap("margin_over_100", withholding=_FROM_REVENUE)


def withhold_doubtful_value(sheet: Worksheet, view: AsOf, company: Company) -> None:
    """Withhold the market value and its multiples if the filings contradict it."""
    calendar = view.calendar(company.exchange)
    grid = price_grid(
        view, [company.id], calendar, calendar.session_at(view.cutoff) - calendar.year - MAX_AGE
    )
    checks = check_values(view, grid, Timeline.at(calendar, np.array([stamp(view.cutoff)])))
    if not np.isnan(checks.jump_day.item()):
        sheet.add_gap("valuation_jump", withholding=_VALUATION, day=_day(checks.jump_day.item()))
    elif checks.below_float.item():
        times, day = f"{checks.float_multiple.item():.1f}", _day(checks.float_day.item())
        sheet.add_gap("valuation_below_float", withholding=_VALUATION, times=times, day=day)
    elif checks.adjusted.item():
        split = _split_text(checks.unseen_split.item())
        sheet.add_gap("valuation_restated", withholding=_VALUATION, split=split)
    elif checks.far_above_float.item():
        times, day = f"{1 / checks.float_multiple.item():.0f}", _day(checks.float_day.item())
        sheet.add_gap("valuation_above_float", withholding=_VALUATION, times=times, day=day)
    elif checks.too_high.item():
        sheet.add_gap("valuation_too_high", withholding=[*_VALUATION, *_AMOUNTS])
    elif checks.too_low.item():
        sheet.add_gap("valuation_too_low", withholding=[*_VALUATION, *SHARE_COUNTS])
    if not np.isnan(checks.unrecorded_split.item()):
        sheet.add_gap("unrecorded_split", split=_split_text(checks.unrecorded_split.item()))


def doubts_amounts(sheet: Worksheet) -> bool:
    """Say whether the statements' amounts were withheld, as being at the wrong scale."""
    return sheet.reason_for("assets").code == "valuation_too_high"


def doubts_revenue(sheet: Worksheet) -> bool:
    """Say whether the revenue was withheld, as being less than the income."""
    return any(gap.code == "margin_over_100" for gap in sheet.gaps)


def _day(days_since_1970: float) -> date:
    return date(1970, 1, 1) + timedelta(days=days_since_1970)


def _split_text(ratio: float) -> str:
    return f"{ratio:g}:1" if ratio > 1 else f"1:{1 / ratio:g}"
