"""This module gives the exchange rates that were known at each of many moments."""

from typing import NamedTuple

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Times
from citedesk.market.exchange_rates import DOLLAR, quotations
from citedesk.market.prices import MAX_AGE, Floats, Mask
from citedesk.market.schema import PRICES
from citedesk.text.formatting import whole_currency


class _Rates(NamedTuple):
    """These are the last known rates at some moments, with NaN before the first, and which of them are fresh."""

    values: Floats
    fresh: Mask


class RateHistory:
    """This converts as `ExchangeRates` does, at any moments up to the view's cutoff. A currency can be pence."""

    def __init__(self, view: AsOf) -> None:
        self._view = view

    def fresh(self, source: str, target: str, moments: Times) -> Floats:
        """Return what one of `source` was worth in `target` at each moment, or NaN where no fresh rate said."""
        rates = self._route(source, target, moments)
        return np.where(rates.fresh, rates.values, np.nan)

    def last_known(self, source: str, target: str, moments: Times) -> Floats:
        """Return the rates as `fresh` does, but with a stale one where there was no other."""
        return self._route(source, target, moments).values

    def _route(self, source: str, target: str, moments: Times) -> _Rates:
        """Use the pair's own rate, or else go through the dollar."""
        (source, source_unit), (target, target_unit) = whole_currency(source), whole_currency(target)
        values, fresh = self._pair(source, target, moments)
        if DOLLAR not in (source, target) and not fresh.all():
            to_dollars, onward = self._pair(source, DOLLAR, moments), self._pair(DOLLAR, target, moments)
            both_fresh = to_dollars.fresh & onward.fresh
            indirect = np.isnan(values) | (both_fresh & ~fresh)
            values = np.where(indirect, to_dollars.values * onward.values, values)
            fresh = fresh | both_fresh
        return _Rates(values * (source_unit / target_unit), fresh)

    def _pair(self, source: str, target: str, moments: Times) -> _Rates:
        """Return the freshest rates between two currencies, whichever way round they are quoted."""
        if source == target:
            return _Rates(np.ones(len(moments)), np.ones(len(moments), dtype=bool))
        values, fresh = np.full(len(moments), np.nan), np.zeros(len(moments), dtype=bool)
        newest = np.full(len(moments), np.datetime64("0001-01-01"))
        for symbol, inverted in quotations(source, target).items():
            company = self._view.find(symbol)
            if company is None:
                continue
            bars = self._view.rows(PRICES, [company.id], columns=["day", "close"]).filter(pl.col("close") > 0)
            if bars.is_empty():
                continue
            latest = np.searchsorted(bars["known_at"].to_numpy(), moments, side="right") - 1
            days, closes = bars["day"].to_numpy()[latest], bars["close"].to_numpy()[latest]
            calendar, newer = self._view.calendar(company.exchange), (latest >= 0) & (days > newest)
            oldest_fresh = calendar.days[np.maximum(calendar.last_closed(moments) - MAX_AGE, 0)]
            values = np.where(newer, 1 / closes if inverted else closes, values)
            fresh = np.where(newer, days >= oldest_fresh, fresh)
            newest = np.where(newer, days, newest)
        return _Rates(values, fresh)
