"""This module sums up, for each decision, what was known by its close about the signals and the returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from citedesk.lab.panel import Panel
from citedesk.market.prices import Floats, Mask
from citedesk.signals.fitted import PARTS, part_scores
from citedesk.signals.ranks import across_stocks
from citedesk.signals.scores import FEWEST_PEERS

WIDEST_RETURN = 3.0
"""A return counts as at most this many standard deviations, so that one takeover cannot set a weight."""


class SignalTable:
    """This gives the built-in signals and the user's own on one scale, a date at a time."""

    def __init__(self, panel: Panel, own: Mapping[str, Floats]) -> None:
        self.panel = panel
        self.names = [f"built_in_{name}" if name in own else name for name in PARTS] + list(own)
        self._own = [
            np.nan_to_num(across_stocks(np.where(panel.live, values, np.nan)), copy=False)
            for values in own.values()
        ]

    def on(self, row: int) -> Floats:
        """Return a date's scores as signals × stocks. They are 0 if too few stocks trade to be compared."""
        scores, live = part_scores(self.panel.scores, row), self.panel.live[row]
        if self._own:
            scores = np.vstack([scores, *(values[row] for values in self._own)])
        return np.asarray(scores * (live & (np.count_nonzero(live) >= FEWEST_PEERS)))


@dataclass(frozen=True, eq=False)
class History:
    """Each array has a row for each decision, which holds what became known at that decision and no later."""

    signals: SignalTable
    products: Floats
    """These are the scores' cross-products, as dates × signals × signals, for the period that has just ended."""
    payoffs: Floats
    """These are the scores times that period's standardised returns, summed over the stocks."""
    spreads: Floats
    """This is the standard deviation of that period's returns among the stocks, or 0 if none has ended."""
    repeats: Floats
    """These are the decision's scores times those of the decision before, summed over the stocks."""
    squares: Floats
    """These are the squares of those earlier scores, summed in the same way."""


def read_history(panel: Panel, own: Mapping[str, Floats], fill: str) -> History:
    """Go through the panel once, keeping only a few small sums for each date."""
    signals = SignalTable(panel, own)
    dates, count = len(panel.live), len(signals.names)
    products, spreads = np.zeros((dates, count, count)), np.zeros(dates)
    payoffs, repeats, squares = np.zeros((3, dates, count))
    # A return ends at the next decision's fill. Unless that is its own close, it is known only at the one after.
    wait = 1 if fill == "close" and panel.fills_known is None else 2
    before = np.zeros((count, panel.live.shape[1]))
    for row in range(dates):
        scores = signals.on(row)
        both = panel.live[row] & panel.live[max(row - 1, 0)]
        repeats[row] = (before[:, both] * scores[:, both]).sum(axis=1)
        squares[row] = (before[:, both] ** 2).sum(axis=1)
        before, known = scores, row + wait
        if known >= dates:
            continue
        ended = panel.live[row] & _filled_by(panel, row + 1, known)
        returns = panel.returns[row, ended]
        if len(returns) < FEWEST_PEERS:
            continue
        returns = _without_outliers(returns)
        if spread := returns.std():
            centred = scores[:, ended] - scores[:, ended].mean(axis=1, keepdims=True)
            products[known], payoffs[known] = centred @ centred.T, centred @ returns / spread
            spreads[known] = spread
    return History(signals, products, payoffs, spreads, repeats, squares)


def _filled_by(panel: Panel, sold: int, known: int) -> Mask:
    """Mark the stocks whose sale at one decision had been filled by the close of the same or a later one.

    A halted stock's return runs to wherever it next trades, which may be long after.
    """
    live = panel.live[known]
    if panel.fills_known is not None:
        return np.asarray(live & (panel.fills_known[sold] <= panel.scores.timeline.cutoffs[known]))
    if sold == known:
        return np.asarray(live)
    before, now = panel.rows[[sold, known]]
    return np.asarray(live & (panel.grid.age[now] < now - before))


def _without_outliers(returns: Floats) -> Floats:
    """Return the returns less their mean, each held within `WIDEST_RETURN` of the middle one."""
    middle = np.median(returns)
    # For normal returns, the standard deviation is the mean distance from the middle times √(π/2).
    reach = WIDEST_RETURN * np.abs(returns - middle).mean() * np.sqrt(np.pi / 2)
    held = returns.clip(middle - reach, middle + reach)
    return np.asarray(held - held.mean())
