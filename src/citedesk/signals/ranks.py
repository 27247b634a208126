"""This module computes ranks, and the normal scores made from them."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np

from citedesk.market.prices import Floats

DECIMALS = 9
"""Inputs are rounded to this many decimals, so that floating-point error cannot break a tie."""


def mean_ranks(values: Floats) -> Floats:
    """Return each row's ranks from 1, with ties at their mean rank and NaN left as it is."""
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    place = np.arange(values.shape[1])
    differs = ordered[:, 1:] != ordered[:, :-1]
    edge = np.ones((len(values), 1), dtype=bool)
    first = np.maximum.accumulate(np.where(np.hstack([edge, differs]), place, 0), axis=1)
    last = np.minimum.accumulate(np.where(np.hstack([differs, edge]), place, len(place))[:, ::-1], axis=1)[
        :, ::-1
    ]
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, (first + last) / 2 + 1, axis=1)
    return np.where(np.isnan(values), np.nan, ranks)


def across_stocks(values: Floats) -> Floats:
    """Return the normal score Φ⁻¹((rank − 0.5) / n) of each value, among the stocks that have one that date."""
    ranks = mean_ranks(values.round(DECIMALS))
    for row in ranks:
        present = ~np.isnan(row)
        row[present] = _quantiles(int(present.sum()))[(2 * row[present] - 2).astype(np.intp)]
    return ranks


def against_own_past(now: Floats, past: Floats, least: int) -> Floats:
    """Return the normal score of each stock's value `now` among its own `past`, which is weeks × stocks.

    It is NaN for a stock with fewer than `least` values.
    """
    values = np.vstack([past, now]).T
    return np.where((~np.isnan(values)).sum(axis=1) >= least, across_stocks(values)[:, -1], np.nan)


@lru_cache(maxsize=1024)
def _quantiles(n: int) -> Floats:
    """Return the scores of ranks 1, 1.5, 2 and so on up to n. The upper half mirrors the lower exactly."""
    lower = np.array([NormalDist().inv_cdf(half / (2 * n)) for half in range(1, n)])
    return np.concatenate([lower, [0.0], -lower[::-1]])
