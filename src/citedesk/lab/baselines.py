"""These textbook timing rules are for one stock or a few. Each stock has an equal share, held long or in cash."""

from collections.abc import Callable

import numpy as np

from citedesk.evidence.technical import FIELDS, Bars
from citedesk.i18n import Phrase
from citedesk.lab.panel import Panel
from citedesk.market.joint_calendar import by_exchange
from citedesk.market.prices import MAX_AGE, Floats, Mask, price_grid
from citedesk.signals import indicators


def _macd(bars: Bars) -> Mask:
    line, signal = indicators.macd(bars.close)
    return line > signal


def _kdj_rsi(bars: Bars) -> Mask:
    j, rsi = indicators.kdj(bars.high, bars.low, bars.close)[2], indicators.rsi(bars.close)
    return _between((j < 20) & (rsi < 40), (j > 80) & (rsi > 60))


def _mean_reversion(bars: Bars) -> Mask:
    lower, middle, _ = indicators.bollinger(bars.close, 20, width=1)
    return _between(bars.close < lower, bars.close >= middle)


def _sma_crossover(bars: Bars) -> Mask:
    return indicators.sma(bars.close, 20) > indicators.sma(bars.close, 50)


TIMING_RULES: dict[str, tuple[str, Callable[[Bars], Mask]]] = {
    "macd": (Phrase("long while MACD(12, 26) is above its 9-session signal"), _macd),
    "kdj_rsi": (
        Phrase("in when KDJ(9, 3, 3)'s J < 20 and RSI(14) < 40; out when J > 80 and RSI > 60"),
        _kdj_rsi,
    ),
    "zero_mean_reversion": (
        Phrase("in one standard deviation below the 20-session mean; out at it"),
        _mean_reversion,
    ),
    "sma_crossover": (
        Phrase("long while the 20-session average is above the 50-session one"),
        _sma_crossover,
    ),
}


def timing_weights(panel: Panel) -> dict[str, Floats]:
    """Return the weights of buying and holding, and of each timing rule, by name."""
    share = panel.live / np.maximum(panel.live.sum(axis=1, keepdims=True), 1)
    # Bought once, on the first date that any of them trades, and then left alone.
    first = int(panel.live.any(axis=1).argmax())
    held = np.zeros(share.shape)
    held[first:] = np.cumprod(np.vstack([share[first], 1 + panel.returns[first:]]), axis=0)
    weights = {"buy_and_hold": held / np.maximum(held.sum(axis=1, keepdims=True), 1e-12)}
    weights |= {name: share.copy() for name in TIMING_RULES}
    joint, cutoffs = panel.grid.calendar, panel.scores.timeline.cutoffs
    for calendar, companies, columns in by_exchange(panel.view, panel.grid.companies, joint):
        first = int(calendar.last_closed(cutoffs[:1])[0]) - calendar.year - MAX_AGE
        grid = price_grid(panel.view, companies, calendar, first, FIELDS)
        stocks = [Bars.of(grid, column) for column in range(len(companies))]
        rows = calendar.last_closed(cutoffs) - grid.first
        for name, (_, is_long) in TIMING_RULES.items():
            weights[name][:, columns] *= np.stack([is_long(bars)[rows] for bars in stocks], axis=1)
    return weights


def _between(enters: Mask, exits: Mask) -> Mask:
    """Mark the sessions on which the latest signal was an entry."""
    session = np.arange(len(enters))
    last_entry, last_exit = (
        np.maximum.accumulate(np.where(signal, session, -1)) for signal in (enters, exits)
    )
    return np.asarray(last_entry > last_exit)
