"""This module computes technical indicators over one stock's sessions.

Each is NaN until it has enough history.

Smoothed series start from a simple average, and RSI and ATR use Wilder's smoothing, as TA-Lib's do.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from citedesk.market.prices import Floats


def windows(values: Floats, length: int) -> Floats:
    """Return, for each session, its last `length` values."""
    return sliding_window_view(np.concatenate([np.full(length - 1, np.nan), values]), length)


def sma(values: Floats, length: int) -> Floats:
    """Return the simple moving average."""
    return np.asarray(windows(values, length).mean(axis=1))


def ema(values: Floats, length: int, weight: float | None = None) -> Floats:
    """Return the exponential moving average. `weight` is the share that the newest value gets."""
    weight = weight or 2 / (length + 1)
    result, level = [], math.nan
    for value, mean in zip(values.tolist(), sma(values, length).tolist(), strict=True):
        level = mean if math.isnan(level) else level + weight * (value - level)
        result.append(level)
    return np.array(result)


def macd(close: Floats, fast: int = 12, slow: int = 26, signal: int = 9) -> tuple[Floats, Floats]:
    """Return the moving average convergence/divergence line and its signal line."""
    line = ema(close, fast) - ema(close, slow)
    return line, ema(line, signal)


def rsi(close: Floats, length: int = 14) -> Floats:
    """Return the relative strength index, from 0 to 100."""
    change = close - _previous(close)
    up, down = (ema(np.maximum(side, 0), length, 1 / length) for side in (change, -change))
    return _share(up, down)


def bollinger(close: Floats, length: int = 20, width: float = 2) -> tuple[Floats, Floats, Floats]:
    """Return the lower, middle and upper Bollinger band."""
    middle, spread = sma(close, length), width * windows(close, length).std(axis=1)
    return middle - spread, middle, middle + spread


def atr(high: Floats, low: Floats, close: Floats, length: int = 14) -> Floats:
    """Return the average true range."""
    before = _previous(close)
    return ema(np.maximum(high, before) - np.minimum(low, before), length, 1 / length)


def vwma(close: Floats, volume: Floats, length: int = 20) -> Floats:
    """Return the volume-weighted moving average."""
    traded = sma(volume, length)
    return sma(close * volume, length) / np.where(traded > 0, traded, np.nan)


def mfi(high: Floats, low: Floats, close: Floats, volume: Floats, length: int = 14) -> Floats:
    """Return the money flow index, from 0 to 100."""
    typical = (high + low + close) / 3
    flow = typical * volume * np.sign(typical - _previous(typical))
    return _share(sma(np.maximum(flow, 0), length), sma(np.maximum(-flow, 0), length))


def kdj(high: Floats, low: Floats, close: Floats, length: int = 9) -> tuple[Floats, Floats, Floats]:
    """Return the stochastic oscillator's K, D and J lines. Closes stand in for missing highs and lows."""
    top, bottom = (
        windows(np.fmax(high, close), length).max(axis=1),
        windows(np.fmin(low, close), length).min(axis=1),
    )
    k = ema(np.where(top == bottom, 50, _share(close - bottom, top - close)), 3, 1 / 3)
    d = ema(k, 3, 1 / 3)
    return k, d, 3 * k - 2 * d


def _previous(values: Floats) -> Floats:
    return np.concatenate([[np.nan], values[:-1]])


def _share(up: Floats, down: Floats) -> Floats:
    total = up + down
    return 100 * up / np.where(total > 0, total, np.nan)
