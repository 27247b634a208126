"""This module withholds the facts that independent figures contradict, and names the cause in a gap."""

from datetime import date, timedelta

import numpy as np

from citedesk.evidence.section import Section
from citedesk.market.asof import AsOf
from citedesk.market.calendar import stamp
from citedesk.market.identity import Company
from citedesk.market.prices import MAX_AGE, price_grid
from citedesk.signals.ledger import BALANCES
from citedesk.signals.timeline import Timeline
from citedesk.signals.value_checks import check_values

_VALUATION = ("market_cap", "pe_ratio", "ps_ratio", "pb_ratio")
_FROM_REVENUE = ("revenue", "revenue_ttm", "revenue_growth", "operating_margin", "net_margin", "ps_ratio")
_AMOUNTS = (
    "revenue",
    "operating_income",
    "net_income",
    "operating_cash_flow",
    "revenue_ttm",
    "net_income_ttm",
)


def withhold_doubtful_margins(section: Section) -> None:
    """Withhold a margin over 100%, and the revenue too unless the operating margin bears it out."""
    margins = {
        key: section.facts[key].value for key in ("operating_margin", "net_margin") if key in section.facts
    }
    if max(margins.values(), default=0) <= 100:
        return
    if "operating_margin" in margins and margins["operating_margin"] <= 100:
        _withhold(section, "net_margin")
        section.add_gap("net_margin_over_100")
    else:
        _withhold(section, *_FROM_REVENUE)
        section.add_gap("margin_over_100")


def withhold_doubtful_value(section: Section, view: AsOf, company: Company) -> None:
    """Withhold the market value and its multiples if the filings contradict it."""
    calendar = view.calendar(company.exchange)
    grid = price_grid(
        view, [company.id], calendar, calendar.session_at(view.cutoff) - calendar.year - MAX_AGE
    )
    checks = check_values(view, grid, Timeline.at(calendar, np.array([stamp(view.cutoff)])))
    if checks.withheld.item():
        _withhold(section, *_VALUATION)
    if not np.isnan(checks.jump_day.item()):
        section.add_gap("valuation_jump", day=_day(checks.jump_day.item()))
    elif checks.below_float.item():
        times = f"{checks.float_multiple.item():.1f}"
        section.add_gap("valuation_below_float", times=times, day=_day(checks.float_day.item()))
    elif checks.adjusted.item():
        section.add_gap("valuation_restated", split=_split_text(checks.unseen_split.item()))
    elif checks.far_above_float.item():
        times = f"{1 / checks.float_multiple.item():.0f}"
        section.add_gap("valuation_above_float", times=times, day=_day(checks.float_day.item()))
    elif checks.too_high.item():
        _withhold(section, *_AMOUNTS, *BALANCES)
        section.add_gap("valuation_too_high")
    elif checks.too_low.item():
        _withhold(section, "shares_diluted")
        section.add_gap("valuation_too_low")
    if not np.isnan(checks.unrecorded_split.item()):
        section.add_gap("unrecorded_split", split=_split_text(checks.unrecorded_split.item()))


def _withhold(section: Section, *keys: str) -> None:
    for key in keys:
        section.facts.pop(key, None)


def _day(days_since_1970: float) -> date:
    return date(1970, 1, 1) + timedelta(days=days_since_1970)


def _split_text(ratio: float) -> str:
    return f"{ratio:g}:1" if ratio > 1 else f"1:{1 / ratio:g}"
