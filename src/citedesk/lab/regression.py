"""This module regresses returns on other returns, with errors that survive autocorrelation and fat tails."""

import math
from dataclasses import dataclass

import numpy as np

from citedesk.market.prices import Floats

_FLAT = 1e-8
"""Residuals that vary by less than this are rounding error: the regressors explain everything."""
_LEAST_ROOM = 0.05


@dataclass(frozen=True, eq=False)
class Regression:
    """This is a least-squares fit. Its figures are for one period."""

    alpha: float
    alpha_error: float
    slopes: Floats
    slope_errors: Floats
    residuals: Floats
    spread: float
    """This is the standard deviation of the residuals, or 0 if the regressors explain everything."""

    @property
    def t(self) -> float:
        """Return the alpha over its standard error."""
        return self.alpha / self.alpha_error if self.spread else 0.0

    @property
    def sharpe(self) -> float:
        """Return the Sharpe ratio of what the regressors leave."""
        return self.alpha / self.spread if self.spread else 0.0

    @property
    def effective_periods(self) -> float:
        """Return how many independent periods, with the slopes known, would measure the alpha as closely."""
        periods = len(self.residuals)
        return min((self.spread / self.alpha_error) ** 2, periods) if self.spread else periods


def regress(returns: Floats, regressors: Floats) -> Regression:
    """Regress returns on a constant and on one series, or on the columns of several.

    Each standard error is the largest of three: the textbook one, White's with each residual enlarged by its
    leverage (HC3), and Newey and West's on those residuals. All three count the error of the other coefficients.
    """
    periods = len(returns)
    design = np.column_stack([np.ones(periods), regressors])
    influence = np.linalg.pinv(design, rcond=1e-10)
    coefficients = influence @ returns
    residuals = returns - design @ coefficients
    leverage = np.einsum("ij,ji->i", design, influence)
    spread = math.sqrt(residuals @ residuals / max(periods - leverage.sum(), 1))
    shares = influence * (residuals / np.maximum(1 - leverage, _LEAST_ROOM))
    white = (shares**2).sum(axis=1)
    newey_west, lags = white.copy(), min(int(math.sqrt(periods)), periods - 1)
    for lag in range(1, lags + 1):
        newey_west += 2 * (1 - lag / (lags + 1)) * np.einsum("ij,ij->i", shares[:, lag:], shares[:, :-lag])
    errors = np.sqrt(np.max([spread**2 * (influence**2).sum(axis=1), white, newey_west], axis=0))
    return Regression(
        alpha=float(coefficients[0]),
        alpha_error=float(errors[0]),
        slopes=coefficients[1:],
        slope_errors=errors[1:],
        residuals=residuals,
        spread=spread if spread > _FLAT else 0.0,
    )
