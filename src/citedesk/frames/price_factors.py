"""This module computes the factors that come from one stock's prices, for every session at once."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from citedesk.evidence.technical import SPAN
from citedesk.market.calendar import Calendar, Indices
from citedesk.market.doubts import HISTORY_RESTARTS
from citedesk.market.prices import Floats, Mask, PriceGrid
from citedesk.signals import indicators


class _Closes:
    """These are one stock's closes, which run on through splits."""

    def __init__(self, value: Floats, live: Mask, calendar: Calendar) -> None:
        self.value, self._live, self.year, self.month = value, live, calendar.year, calendar.month

    def change(self, start: int, end: int = 0) -> Floats:
        """Return the change in percent between two sessions, each counted back."""
        past = indicators.windows(np.where(self._live, self.value, np.nan), start + 1)
        return 100 * (past[:, start - end] / past[:, 0] - 1)

    def volatility(self) -> Floats:
        """Return the yearly standard deviation of the month's daily returns, in percent."""
        pairs = indicators.windows(self.value, 2)
        spread = indicators.windows(pairs[:, 1] / pairs[:, 0] - 1, SPAN).std(axis=1, ddof=1)
        return np.where(np.isnan(self.change(SPAN)), np.nan, 100 * spread * math.sqrt(self.year))


_RATIOS: dict[str, Callable[[_Closes], Floats]] = {
    "return_5d": lambda closes: closes.change(5),
    "return_20d": lambda closes: closes.change(SPAN),
    "momentum_12_1": lambda closes: closes.change(closes.year, closes.month),
    "volatility_20d": _Closes.volatility,
    "close_vs_sma_50": lambda closes: 100 * (closes.value / indicators.sma(closes.value, 50) - 1),
    "rsi_14": lambda closes: indicators.rsi(closes.value),
}
_LEVELS: dict[str, Callable[[_Closes], Floats]] = {
    "close": lambda closes: closes.value,
    "high_52w": lambda closes: indicators.windows(closes.value, closes.year).max(axis=1),
    "low_52w": lambda closes: indicators.windows(closes.value, closes.year).min(axis=1),
    "sma_50": lambda closes: indicators.sma(closes.value, 50),
    "sma_200": lambda closes: indicators.sma(closes.value, 200),
    "macd_histogram": lambda closes: np.subtract(*indicators.macd(closes.value)),
}
"""These are prices, so each date has them in its own shares."""
PRICE_FACTORS = (*_LEVELS, *_RATIOS)


def price_factors(grid: PriceGrid, rows: Indices, names: Sequence[str]) -> dict[str, Floats]:
    """Return the named factors in these rows of the grid, as dates × companies."""
    found = {name: np.full((len(rows), len(grid.companies)), np.nan) for name in names}
    restarts = grid.bars.filter(pl.col("doubt").is_in(HISTORY_RESTARTS)).select("column", "row").rows()
    # No figure reaches back across a restart, so the dates after one are worked out again without the past.
    for column, first in [*((column, 0) for column in range(len(grid.companies))), *restarts]:
        value = grid.value[:, column].copy()
        value[:first] = np.nan
        closes, since = _Closes(value, grid.live[:, column], grid.calendar), rows >= first
        for name in names:
            series = (_LEVELS | _RATIOS)[name](closes)
            if name in _LEVELS:
                series = series / grid.split_factor[:, column]
            found[name][since, column] = series[rows[since]]
    return found
