"""This module measures what a book earned as a share of what the same weights would earn with perfect foresight.

For a normal signal that share is its correlation with the returns, whether the book holds many stocks or one.
"""

import math

import numpy as np

from citedesk.lab.panel import Panel
from citedesk.market.prices import Floats

_NO_CHOICE = 1e-9
"""Where perfect foresight would gain no more than this, the book made no choice."""
_FEWEST_WINDOWS = 8


def share_of_foresight(weights: Floats, returns: Floats, ordered: Floats) -> Floats:
    """Return each period's gain over the mean of the best gains. `ordered` is the returns, sorted on each date."""
    gains, best = _gains(weights, returns, ordered)
    return gains / best.mean() if len(best) else gains


def share_of_timing(exposure: Floats, market: Floats) -> Floats:
    """Return the same share for a book's exposure, whose choice is among dates instead of stocks."""
    exposure, market = exposure - exposure.mean(), market - market.mean()
    best = (np.sort(exposure) * np.sort(market)).mean()
    return exposure * market / best if best > _NO_CHOICE else np.empty(0)


def share_far_ahead(weights: Floats, panel: Panel, months: int, year: int) -> tuple[float, float] | None:
    """Return the share over the next months, taken about monthly, with its error. A short test has none."""
    grid = panel.grid
    sessions = months * grid.calendar.year // 12
    places = np.flatnonzero(panel.rows + sessions < len(grid.value))[:: year // 12]
    returns = grid.value_at(panel.rows[places] + sessions) / grid.value_at(panel.rows[places]) - 1
    known = ~np.isnan(returns)
    mean = returns.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
    beyond = np.where(known, returns - mean[:, None], 0)
    gains, best = _gains(weights[places] * known, beyond, np.sort(beyond, axis=1))
    if len(best) < max(_FEWEST_WINDOWS, months):
        return None
    share = float(gains.sum() / best.sum())
    independent = len(best) / months  # the windows overlap
    return share, float((gains - share * best).std(ddof=1) / best.mean()) / math.sqrt(independent)


def _gains(weights: Floats, returns: Floats, ordered: Floats) -> tuple[Floats, Floats]:
    """Return what the weights earned, and what they would with the largest on the best stock and so on down."""
    best = np.einsum("ij,ij->i", np.sort(weights, axis=1), ordered)
    chose = best > _NO_CHOICE
    return np.einsum("ij,ij->i", weights, returns)[chose], best[chose]
