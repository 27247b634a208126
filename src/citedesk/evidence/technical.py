"""This module computes facts from one stock's prices."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import polars as pl

from citedesk.evidence.section import Section
from citedesk.market.calendar import moment_of
from citedesk.market.doubts import HISTORY_RESTARTS, JUMP
from citedesk.market.prices import Floats, PriceGrid, first_doubts
from citedesk.signals import indicators

FIELDS = ("high", "low", "volume", "source")
_SPLIT_LIKE = math.log(1.8)
SPAN = 20
HISTORY = 504
"""This many sessions are enough for the smoothed indicators to have forgotten where they began."""


@dataclass(frozen=True)
class Bars:
    """These are one stock's sessions in today's shares. A session with no bar is flat, with no volume."""

    high: Floats
    low: Floats
    close: Floats
    volume: Floats

    @classmethod
    def of(cls, grid: PriceGrid, column: int = 0) -> Self:
        """Return the bars of one column of the grid."""
        to_today = grid.split_factor[:, column] / grid.split_factor[-1, column]
        close, traded = grid.close[:, column] * to_today, grid.age[:, column] == 0
        high, low = (
            np.where(traded, grid.level(name)[:, column] * to_today, close) for name in ("high", "low")
        )
        volume = grid.spread(pl.col("volume"))[:, column] / to_today
        return cls(high, low, close, np.where(traded, volume, 0.0))


class PriceFacts:
    """This adds a stock's facts to a section. `grid` holds the one stock, which is not stale."""

    def __init__(self, section: Section, grid: PriceGrid) -> None:
        self._section, self._grid, self._year = section, grid, grid.calendar.year
        self._close = grid.value[:, 0] / grid.split_factor[-1, 0]
        self._first_usable = _first_usable_row(grid)
        self._close[: self._first_usable] = np.nan
        self._latest = grid.last - int(grid.age[-1, 0])
        self._known_at = moment_of(grid.calendar.closes[self._latest])
        self._source = str(grid.bars["source"][-1]) + ("" if grid.as_traded[0] else " (adjusted)")

    def add_returns(self) -> None:
        """Add the close, the month's return and the volatility, with gaps for doubtful prices."""
        section, grid, close = self._section, self._grid, self._close
        day = grid.calendar.day(self._latest)
        section.add("close", close[-1], self._source, self._known_at, day)
        self._add("return_20d", self._change(SPAN, 0), SPAN)
        if "return_20d" in section.facts:
            daily = close[-SPAN:] / close[-SPAN - 1 : -1] - 1
            self._add("volatility_20d", 100 * daily.std(ddof=1) * math.sqrt(self._year), SPAN)
        if grid.age[-1, 0]:
            section.add_gap("old_close", day=day)
        if missing := int(((grid.age[:, 0] > 0) & ~np.isnan(close))[-SPAN - 1 :].sum()):
            section.add_gap("missing_bars", count=missing)
        jumps = np.flatnonzero(np.abs(np.diff(np.log(close))) > _SPLIT_LIKE)
        for row in jumps[jumps >= len(close) - self._year - 1][-1:]:
            section.add_gap(JUMP, day=grid.calendar.day(grid.first + row + 1))
        for doubt, first_day in first_doubts(grid.bars.filter(pl.col("row") >= len(close) - self._year - 1)):
            if doubt != JUMP:
                section.add_gap(doubt, day=first_day)
        if not grid.as_traded[0]:
            section.add_gap("adjusted_prices")
        section.add_gap_for_missing("short_history", ["return_20d", "volatility_20d"])

    def add_indicators(self) -> None:
        """Add momentum, averages, bands and oscillators, as far as the history allows."""
        add, bars, close = self._add, Bars.of(self._grid), self._close
        add("return_5d", self._change(5, 0), 5)
        add("momentum_12_1", self._change(self._year, self._grid.calendar.month), self._year)
        year = indicators.windows(close, self._year)[-1]
        add("high_52w", year.max(), self._year)
        add("low_52w", year.min(), self._year)
        for length in (50, 200):
            add(f"sma_{length}", indicators.sma(close, length)[-1], length)
        add("close_vs_sma_50", 100 * (close[-1] / indicators.sma(close, 50)[-1] - 1))
        add("ema_10", indicators.ema(close, 10)[-1])
        line, signal = indicators.macd(close)
        add("macd", line[-1])
        add("macd_signal", signal[-1])
        add("macd_histogram", line[-1] - signal[-1])
        add("rsi_14", indicators.rsi(close)[-1])
        for name, band in zip(("lower", "middle", "upper"), indicators.bollinger(close), strict=True):
            add(f"bollinger_{name}", band[-1], SPAN)
        add("atr_14", indicators.atr(bars.high, bars.low, close)[-1])
        add("vwma_20", indicators.vwma(close, bars.volume)[-1], SPAN)
        add("mfi_14", indicators.mfi(bars.high, bars.low, close, bars.volume)[-1])
        self._section.add_gap_for_missing(
            "short_history", ["momentum_12_1", "sma_50", "sma_200", "macd", "rsi_14"]
        )
        long_enough = "bollinger_middle" in self._section.facts
        self._section.add_gap_for_missing(
            "no_range" if long_enough else "short_history", ["atr_14", "vwma_20", "mfi_14"]
        )

    def closes(self, sessions: int | None = None) -> dict[date, float]:
        """Return the last year's closes, for the chart, or those of this many sessions."""
        grid, close = self._grid, self._close
        rows = np.flatnonzero(grid.age[:, 0] == 0)
        rows = rows[rows >= max(len(close) - (sessions or self._year), self._first_usable)]
        days = grid.calendar.days[grid.first + rows].tolist()
        return {day: float(f"{value:.7g}") for day, value in zip(days, close[rows].tolist(), strict=True)}

    def _change(self, start: int, end: int) -> float:
        """Return the change in percent between two sessions, counted back from the last."""
        if len(self._close) - 1 - start < self._first_usable:
            return math.nan
        then, now = self._grid.value_at(len(self._close) - 1 - np.array([start, end]))[:, 0]
        return float(100 * (now / then - 1))

    def _add(self, key: str, value: float, sessions: int = 0) -> None:
        day, last = self._grid.calendar.day, self._grid.last
        start = day(last - sessions) if sessions else None
        self._section.add(key, float(value), self._source, self._known_at, day(last), start)


def _first_usable_row(grid: PriceGrid) -> int:
    """Return the row at which the stock's history last restarted, which is 0 for nearly every stock."""
    if not grid.bars["doubt"].count():
        return 0
    restarts = grid.doubts().filter(pl.col("doubt").is_in(HISTORY_RESTARTS))["row"]
    return int(restarts[-1]) if len(restarts) else 0


def market_return(grid: PriceGrid, columns: list[int], least: int) -> float:
    """Return the columns' equal-weighted daily return, compounded over the span, in percent."""
    value, live = grid.value[-SPAN - 1 :, columns], grid.live[-SPAN:, columns]
    if len(value) <= SPAN:
        return math.nan
    daily = np.where(live, value[1:] / value[:-1] - 1, np.nan)
    if (~np.isnan(daily)).sum(axis=1).min() < least:
        return math.nan
    return 100 * float(np.prod(1 + np.nanmean(daily, axis=1)) - 1)
