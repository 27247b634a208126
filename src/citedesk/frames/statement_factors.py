"""This module sets each filing's figures against the closes that followed it, in arrays.

It follows `evidence.valuation`, and withholds what the evidence withholds. A test holds the two together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from citedesk.frames import filing_figures as filed
from citedesk.market.asof import AsOf
from citedesk.market.calendar import Indices, moment_of
from citedesk.market.prices import Floats, Mask, PriceGrid
from citedesk.market.schema import ACTIONS
from citedesk.signals.timeline import Timeline
from citedesk.signals.value_checks import check_values

_COUNT_LASTS_DAYS, _SMALL_LIABILITIES, _HIGHEST_YIELD = 500, 0.05, 40
_PRICE_MULTIPLES = {"pe_ratio": "net_income_ttm", "ps_ratio": "revenue_ttm", "pb_ratio": "equity"}
_ENTERPRISE_MULTIPLES = {
    "ev_to_sales": "revenue_ttm",
    "ev_to_ebit": "operating_income_ttm",
    "ev_to_ebitda": "ebitda_ttm",
    "ev_to_free_cash_flow": "free_cash_flow_ttm",
}
_FROM_TOTALS = ("enterprise_value", *_ENTERPRISE_MULTIPLES, "free_cash_flow_yield", "dividend_yield")
_AMOUNTS = (*filed.MAIN_AMOUNTS, *filed.FURTHER_AMOUNTS)
_NOT_FOR_LENDERS = (
    *(
        "gross_margin",
        "return_on_capital",
        "enterprise_value",
        *_ENTERPRISE_MULTIPLES,
        "free_cash_flow_yield",
    ),
    *("ebitda_ttm", "operating_cash_flow_ttm", "capex_ttm", "free_cash_flow_ttm", "cash", "debt", "net_debt"),
)
STATEMENT_FACTORS = (
    *("market_cap", *_PRICE_MULTIPLES, *_FROM_TOTALS),
    *(*filed.MAIN_RATIOS, *filed.OPERATING_RATIOS, *filed.RETURNS, *_AMOUNTS),
)


@dataclass(frozen=True)
class _Quotes:
    """These are one stock's latest closes on each date. Days and seconds are counted from 1970."""

    close: Floats
    as_traded: Mask
    day: Floats
    known_at: Floats
    splits: list[tuple[datetime, float]]

    def splits_since(self, seconds: Floats | float) -> Floats:
        """Return how many of each close's shares one share of that moment has become."""
        product = np.ones(len(self.close))
        for moment, ratio in self.splits:
            product[(seconds < moment.timestamp()) & (moment.timestamp() <= self.known_at)] *= ratio
        return product


def statement_factors(view: AsOf, grid: PriceGrid, rows: Indices, names: Sequence[str]) -> dict[str, Floats]:
    """Return the named factors in these rows of the grid, as dates × companies."""
    calendar, wanted = grid.calendar, set(names)
    if wanted.intersection(_FROM_TOTALS):
        wanted.update(filed.FURTHER_AMOUNTS)
    if set(names).intersection(_NOT_FOR_LENDERS):
        wanted.add("lender")
    timeline = Timeline.at(calendar, calendar.closes[grid.first + rows])
    cutoffs = [moment_of(cutoff) for cutoff in timeline.cutoffs]
    checks, as_traded = check_values(view, grid, timeline), grid.as_traded_at(rows)
    # The evidence gives one cause for a doubtful value, and doubts the amounts only if it has no other.
    explained = ~np.isnan(checks.jump_day) | checks.below_float | checks.adjusted | checks.far_above_float
    doubts_value, doubts_amounts = checks.withheld, checks.too_high & ~explained

    found = {name: np.full((len(rows), len(grid.companies)), np.nan) for name in names}
    for column, key in enumerate(grid.companies):
        live = np.flatnonzero(grid.live[rows, column])
        latest = grid.first + rows[live] - grid.age[rows[live], column]
        actions = view.rows(ACTIONS, [key])
        quotes = _Quotes(
            close=grid.close[rows[live], column],
            as_traded=as_traded[live, column],
            day=calendar.days[latest].astype(np.float64),
            known_at=calendar.closes[latest].astype(np.int64) / 1e6,
            splits=actions.filter(kind="split").select("known_at", "value").rows(),
        )
        moments = [cutoffs[place] for place in live]
        figures = filed.filing_figures(view, view.listed[key], quotes.splits, moments, wanted)
        checked = quotes.as_traded & (figures["has_count"] == 1)
        _withhold(figures, (*_AMOUNTS, *filed.RETURNS), checked & doubts_amounts[live, column])
        _add_valuation(figures, quotes, checked & ~doubts_value[live, column])
        if "dividend_yield" in wanted:
            _add_dividend_yield(figures, quotes, actions.filter(kind="dividend"), moments)
        _withhold(figures, _NOT_FOR_LENDERS, figures["lender"] == 1)
        for name in names:
            found[name][live, column] = figures[name]
    return found


def _withhold(figures: dict[str, Floats], names: Sequence[str], where: Mask) -> None:
    for name in names:
        figures[name] = np.where(where, np.nan, figures[name])


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)


def _add_valuation(figures: dict[str, Floats], quotes: _Quotes, sound: Mask) -> None:
    value = quotes.close * figures["value_per_price"] * quotes.splits_since(figures["counted_at"])
    value[~sound | (quotes.day - figures["count_ends"] > _COUNT_LASTS_DAYS)] = np.nan
    debt_free = (figures["lacks_debt"] == 1) & (figures["liabilities"] < _SMALL_LIABILITIES * value)
    net_debt = np.where(debt_free, -figures["comparable_cash"], figures["comparable_net_debt"])
    figures["market_cap"], figures["enterprise_value"] = value, _positive(value + net_debt)
    for amount, multiples in (("market_cap", _PRICE_MULTIPLES), ("enterprise_value", _ENTERPRISE_MULTIPLES)):
        for name, base in multiples.items():
            figures[name] = figures[amount] / _positive(figures[f"comparable_{base}"])
    figures["free_cash_flow_yield"] = 100 * figures["comparable_free_cash_flow_ttm"] / _positive(value)


def _add_dividend_yield(
    figures: dict[str, Floats], quotes: _Quotes, dividends: pl.DataFrame, cutoffs: Sequence[datetime]
) -> None:
    """The recorded dividends give it where they reach back a year, and the cash flow statement elsewhere."""
    result = 100 * figures["comparable_dividends_paid_ttm"] / _positive(figures["market_cap"])
    if len(dividends):
        days, known = (
            dividends["day"].to_physical().to_numpy(),
            dividends["known_at"].dt.epoch("s").to_numpy(),
        )
        count = np.searchsorted(known, [cutoff.timestamp() for cutoff in cutoffs], side="right")
        last_day = days[np.maximum(count - 1, 0)]
        start = np.maximum(last_day - 350, quotes.day - 380)
        amount = np.zeros(len(result))
        for place, paid in enumerate(dividends.select(pl.coalesce("paid", "value")).to_series()):
            counts = (place < count) & (days[place] > start)
            amount += np.where(counts, paid / quotes.splits_since(float(known[place])), 0)
        recorded = quotes.as_traded & (count > 0) & (days[0] <= start) & (last_day > start)
        result = np.where(recorded, 100 * amount / quotes.close, result)
    shown = (figures["has_statements"] == 1) & (result <= _HIGHEST_YIELD)
    figures["dividend_yield"] = np.where(shown, result, np.nan)
