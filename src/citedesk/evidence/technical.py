"""Facts from one stock's prices."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import polars as pl

from citedesk.evidence.section import Section
from citedesk.market.calendar import moment_of
from citedesk.market.prices import Floats, PriceGrid
from citedesk.signals import indicators
from citedesk.signals.inputs import MONTH, YEAR

FIELDS = ("high", "low", "volume", "source")
SPAN = 20
HISTORY = 2 * YEAR
"""Enough for the smoothed indicators to have forgotten where they began."""


@dataclass(frozen=True)
class Bars:
    """One stock's sessions in today's shares. A session with no bar is flat, with no volume."""

    high: Floats
    low: Floats
    close: Floats
    volume: Floats

    @classmethod
    def of(cls, grid: PriceGrid, column: int = 0) -> Self:
        to_today = grid.split_factor[:, column] / grid.split_factor[-1, column]
        close, traded = grid.close[:, column] * to_today, grid.age[:, column] == 0
        high, low = (
            np.where(traded, grid.level(name)[:, column] * to_today, close) for name in ("high", "low")
        )
        volume = grid.spread(pl.col("volume") / pl.col("restore").fill_null(1.0))[:, column] / to_today
        return cls(high, low, close, np.where(traded, volume, 0.0))


def add_price_facts(section: Section, grid: PriceGrid) -> None:
    """`grid` holds the one stock, which is not stale."""
    bars, calendar = Bars.of(grid), grid.calendar
    close, today = bars.close, calendar.day(grid.last)
    latest = grid.last - int(grid.age[-1, 0])
    known_at = moment_of(calendar.closes[latest])
    source = str(grid.bars["source"][-1]) + ("" if grid.as_traded[0] else " (adjusted)")

    def add(key: str, value: float, sessions: int = 0) -> None:
        section.add(
            key,
            float(value),
            source,
            known_at,
            today,
            calendar.day(grid.last - sessions) if sessions else None,
        )

    def ago(sessions: int) -> float:
        return float(grid.value_at(np.array([len(close) - 1 - sessions]))[0, 0])

    section.add("close", close[-1], source, known_at, calendar.day(latest))
    add("return_5d", 100 * (ago(0) / ago(5) - 1), 5)
    add("return_20d", 100 * (ago(0) / ago(SPAN) - 1), SPAN)
    if "return_20d" in section.facts:
        daily = close[-SPAN:] / close[-SPAN - 1 : -1] - 1
        add("volatility_20d", 100 * daily.std(ddof=1) * math.sqrt(YEAR), SPAN)
    add("momentum_12_1", 100 * (ago(MONTH) / ago(YEAR) - 1), YEAR)
    year = indicators.windows(close, YEAR)[-1]
    add("high_52w", year.max(), YEAR)
    add("low_52w", year.min(), YEAR)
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
    _add_gaps(section, grid, calendar.day(latest))


def _add_gaps(section: Section, grid: PriceGrid, latest: date) -> None:
    recent = slice(-SPAN - 1, None)
    if grid.age[-1, 0]:
        section.lack("old_close", day=latest)
    if missing := int(((grid.age[recent, 0] > 0) & ~np.isnan(grid.close[recent, 0])).sum()):
        section.lack("missing_bars", count=missing)
    if not grid.as_traded[0]:
        section.lack("adjusted_prices")
    from_closes = ["return_20d", "volatility_20d", "momentum_12_1", "sma_50", "sma_200", "macd", "rsi_14"]
    from_ranges = ["atr_14", "vwma_20", "mfi_14"]
    long_enough = "bollinger_middle" in section.facts
    section.lack_absent("short_history", from_closes if long_enough else from_closes + from_ranges)
    if long_enough:
        section.lack_absent("no_range", from_ranges)


def market_return(grid: PriceGrid, columns: list[int], least: int) -> float:
    """The columns' equal-weighted daily return, compounded over the span, in percent."""
    value, live = grid.value[-SPAN - 1 :, columns], grid.live[-SPAN:, columns]
    if len(value) <= SPAN:
        return math.nan
    daily = np.where(live, value[1:] / value[:-1] - 1, np.nan)
    if (~np.isnan(daily)).sum(axis=1).min() < least:
        return math.nan
    return 100 * float(np.prod(1 + np.nanmean(daily, axis=1)) - 1)


def chart_closes(grid: PriceGrid) -> dict[date, float]:
    close = Bars.of(grid).close
    rows = np.flatnonzero(grid.age[:, 0] == 0)
    return {
        grid.calendar.day(grid.first + r): float(f"{close[r]:.7g}") for r in rows[rows >= len(close) - YEAR]
    }
