"""This module trades towards the signals, as far as the expected gain covers the cost.

Each decision maximises gain × weight − caution × weight² / 2 − cost × |trade|, summed over the stocks. The answer
is a band around each stock's aim: a position inside it is left alone, and one outside moves to its nearer edge.
"""

import numpy as np

from citedesk.market.prices import Floats

_ROUNDS = 30
_NEGLIGIBLE = 1e-12


def staying_chance(payoffs: Floats, persistence: Floats, cost: float, periods_a_year: int) -> Floats:
    """Return, for each date, the chance that a position is left alone at a decision.

    `payoffs` is the next period's expected return for a score of 1, as dates × signals. The longer positions stay,
    the more a lasting signal is worth, and that in turn sets how often a gain leaves its band. So the two are
    solved together. No position is counted on for over a year.
    """
    staying = np.zeros(len(payoffs))
    for _ in range(_ROUNDS):
        gains = lasting_gains(payoffs, persistence, staying)
        step = np.sqrt((2 * (1 - persistence) * gains**2).sum(axis=1))
        # A random walk between two walls is at one of them about this often.
        trading = step / np.maximum(step + np.sqrt(2) * cost, _NEGLIGIBLE)
        staying = (staying + np.minimum(1 - trading, 1 - 1 / periods_a_year)) / 2
    return staying


def lasting_gains(payoffs: Floats, persistence: Floats, staying: Floats) -> Floats:
    """Return what a score of 1 earns while the signal lasts and the position stays, as dates × signals."""
    return np.asarray(payoffs / (1 - persistence * staying[:, None]))


def rebalance(held: Floats, gains: Floats, cost: float, borrowing: float, long_only: bool) -> Floats:
    """Return the weights to hold, given each stock's expected gain and what a short position would pay in fees.

    The caution is such that with no costs the capital would be just used. The two sides are kept equal, at half
    of the capital at most. A long-only book waits until some gain covers the cost, and is then fully invested.
    """
    caution = np.maximum(gains, 0).sum() if long_only else np.abs(gains).sum()
    if caution < _NEGLIGIBLE:
        # With nothing to gain, no trade pays. Only free trading makes it worth shedding the risk.
        return held if cost else np.zeros(len(held))
    band = cost / caution
    longs = _Side(np.maximum(held, 0), gains / caution, band)
    if long_only:
        return longs.sized(1.0) if held.any() or gains.max() > cost else held
    shorts = _Side(np.maximum(-held, 0), (-gains - borrowing) / caution, band)
    size = min(_balanced_size(longs, shorts), 0.5)
    return longs.sized(size) - shorts.sized(size)


class _Side:
    """A side is the long positions or the short ones, as sizes that are never negative.

    Its total is set by shifting every aim by the same amount. As the shift grows, a position rises from 0 to what
    is held, rests there, and then rises again. So the total is a broken line, through `shifts` and `totals`.
    """

    def __init__(self, held: Floats, aims: Floats, band: float) -> None:
        self._held, self._least, self._most = held, aims - band, aims + band
        corners = np.concatenate([-self._most, held - self._most, held - self._least])
        order = np.argsort(corners)
        slopes = np.repeat([1, -1, 1], len(held))[order].cumsum()
        # One more point, at which the total is past any capital, ends the line.
        self.shifts = np.append(corners[order], corners.max() + 1)
        self.totals = np.append(0, (slopes * np.diff(self.shifts)).cumsum())

    def total_at(self, shifts: Floats) -> Floats:
        """Return the side's total at each of these shifts."""
        return np.asarray(np.interp(shifts, self.shifts, self.totals))

    def sized(self, total: float) -> Floats:
        """Return the best positions that add up to `total`."""
        if total < _NEGLIGIBLE:
            return np.zeros(len(self._held))
        shift = np.interp(total, self.totals, self.shifts)
        within = np.minimum(np.maximum(self._held, self._least + shift), self._most + shift)
        return np.where(within > _NEGLIGIBLE, within, 0.0)


def _balanced_size(longs: _Side, shorts: _Side) -> float:
    """Return the size at which the sides are equal, when one's aims are raised by as much as the other's fall.

    A stock is then bought only if its gain and that of the sale which balances it cover both of their costs.
    """
    shifts = np.sort(np.concatenate([longs.shifts, -shorts.shifts]))
    bought = longs.total_at(shifts)
    return float(np.interp(0, bought - shorts.total_at(-shifts), bought))
