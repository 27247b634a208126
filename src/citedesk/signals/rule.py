"""This module holds the plain rule that every model's answer is set beside."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from citedesk.market.prices import Floats, Mask
from citedesk.settings.signals import SignalOptions
from citedesk.signals.ranks import DECIMALS

TOP_RATING = 2
_DATES_AT_ONCE = 64
"""Working on this many dates at a time spares several copies of a long backtest's scores."""
Sides = NDArray[np.int8]
"""A side is 1 to buy, -1 to sell and 0 to hold."""


@dataclass(frozen=True, eq=False)
class RuleResults:
    """The rule's results are arrays of dates × companies. On a date when no analyst has data they are all 0."""

    verdict: Floats
    disagreement: Floats
    sides: Sides


def apply_rule(scores: Floats, seated: Mask, options: SignalOptions) -> RuleResults:
    """Average the analysts' scores into a verdict and a side.

    `scores` is dates × companies × analysts. `seated` is dates × analysts, and says who takes part.
    """
    verdict, disagreement = np.empty(scores.shape[:2]), np.empty(scores.shape[:2])
    for start in range(0, len(scores), _DATES_AT_ONCE):
        dates = slice(start, start + _DATES_AT_ONCE)
        verdict[dates], disagreement[dates] = _mean_and_spread(scores[dates], seated[dates])
    return RuleResults(verdict, disagreement, sides_of(verdict, disagreement, options))


def _mean_and_spread(scores: Floats, seated: Mask) -> tuple[Floats, Floats]:
    weights = seated / np.maximum(seated.sum(axis=1, keepdims=True), 1)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.einsum("dca,da->dc", values, weights))

    clipped = scores.clip(-TOP_RATING, TOP_RATING)
    ratings = clipped.round()
    verdict = mean(clipped).round(DECIMALS)
    disagreement = np.sqrt(mean((ratings - mean(ratings)[..., None]) ** 2)).round(DECIMALS)
    return verdict, disagreement


def sides_of(verdict: Floats, disagreement: Floats, options: SignalOptions) -> Sides:
    """Return a buy or a sell where the verdict is strong enough and the analysts agree enough, and else a
    hold.
    """
    acts = (np.abs(verdict) >= options.threshold) & (disagreement < options.max_disagreement)
    return np.where(acts, np.sign(verdict), 0).astype(np.int8)
