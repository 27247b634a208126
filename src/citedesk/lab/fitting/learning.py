"""This module turns the history up to each decision into that decision's weights."""

from collections.abc import Mapping

import numpy as np

from citedesk.errors import CitedeskError
from citedesk.lab.fitting.history import History
from citedesk.market.prices import Floats
from citedesk.signals.fitted import PARTS

WEIGHT_UNIT = 0.01
"""A weight of 1 stands for this correlation between a score and the next period's return."""
PRIOR_WEIGHT = 1.5
"""Before any evidence, a weekly weight is taken to be 0, give or take this much."""
PRIOR_LIKENESS = 0.75
"""The built-in signals all point the way that is thought to pay, so their weights are taken to be this alike."""
_TINY = 1e-9


def learnt_weights(history: History, periods_a_year: int) -> Floats:
    """Return each decision's weights, as dates × signals, from a Bayesian ridge regression on its past."""
    products, payoffs = history.products.cumsum(axis=0), history.payoffs.cumsum(axis=0)
    prior, noise = _prior(payoffs.shape[1], periods_a_year), _noise(history)
    doubt = products * noise[:, :, None] * noise[:, None, :]
    # The small ridge lets a signal have no data yet, or be a copy of another.
    ridge = _TINY * (1 + products.max(axis=(1, 2), keepdims=True)) * np.eye(len(prior))
    solved = np.linalg.solve(products @ prior @ products + doubt + ridge, payoffs[..., None])
    weights = (prior @ products @ solved)[..., 0] / WEIGHT_UNIT
    return np.where(np.diagonal(products, axis1=1, axis2=2) > _TINY, weights, 0.0)


def given_weights(history: History, given: Mapping[str, float]) -> Floats:
    """Return the user's weights for every date. An analyst's name stands for each of its parts."""
    names = history.signals.names
    analysts = dict(zip(names, PARTS.values(), strict=False))
    if unknown := sorted(given.keys() - {*names, *PARTS.values()}):
        message = f"--signal-weights names {unknown[0][:60]!r}, which is no signal. Use {', '.join(names)}."
        raise CitedeskError("bad_option", message)
    weights = [given.get(name, given.get(analysts.get(name, name), 0.0)) for name in names]
    return np.tile(weights, (len(history.spreads), 1))


def persistence(history: History) -> Floats:
    """Return the share of each signal's score that has lasted to the next decision, as dates × signals."""
    lasted = history.repeats.cumsum(axis=0) / np.maximum(history.squares.cumsum(axis=0), _TINY)
    return np.asarray(lasted.clip(0, 1))


def usual_spread(history: History) -> Floats:
    """Return, for each decision, the mean standard deviation of returns among the stocks so far."""
    return np.asarray(history.spreads.cumsum() / np.maximum((history.spreads > 0).cumsum(), 1))


def _prior(count: int, periods_a_year: int) -> Floats:
    """Return the weights' covariance before any evidence. A correlation grows with the root of the period."""
    likeness = np.zeros((count, count))
    likeness[: len(PARTS), : len(PARTS)] = PRIOR_LIKENESS
    np.fill_diagonal(likeness, 1)
    return likeness * (PRIOR_WEIGHT * WEIGHT_UNIT) ** 2 * 52 / periods_a_year


def _noise(history: History) -> Floats:
    """Return how many times more each signal's payoff has varied than it would among independent stocks.

    Stocks with like scores move together, so a thousand of them are far less than a thousand observations.
    """
    sizes, payoffs = np.diagonal(history.products, axis1=1, axis2=2), history.payoffs
    size = np.maximum(sizes.cumsum(axis=0), _TINY)
    slope = payoffs.cumsum(axis=0) / size
    unexplained = (
        (payoffs**2).cumsum(axis=0)
        - 2 * slope * (payoffs * sizes).cumsum(axis=0)
        + slope**2 * (sizes**2).cumsum(axis=0)
    )
    return np.asarray(np.sqrt(np.maximum(unexplained / size, 1)))
