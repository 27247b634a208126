"""This module measures how well a signal's ranks foretold the ranks of returns."""

import math

import numpy as np

from citedesk.lab.statistics import sharpe
from citedesk.market.prices import Floats, Mask
from citedesk.records.lab import SignalQuality
from citedesk.signals.ranks import DECIMALS, mean_ranks


def return_ranks(returns: Floats, live: Mask) -> Floats:
    """Return the ranks of each date's returns, centred on zero."""
    return centred_ranks(returns, live[:-1])


def information_coefficients(values: Floats, live: Mask, ranked_returns: Floats) -> Floats:
    """Return each date's rank correlation with the returns. A date on which every score is the same is left out."""
    ranks = centred_ranks(values[:-1].round(DECIMALS), live[:-1])
    spread = np.sqrt((ranks**2).sum(axis=1) * (ranked_returns**2).sum(axis=1))
    usable = (spread > 0) & (live[:-1].sum(axis=1) > 2)
    return np.asarray((ranks * ranked_returns).sum(axis=1)[usable] / spread[usable])


def signal_quality(values: Floats, live: Mask, ranked_returns: Floats) -> SignalQuality:
    """Return how well a signal's ranks foretold the returns'."""
    ics = information_coefficients(values, live, ranked_returns)
    return SignalQuality(
        ic=float(ics.mean()) if len(ics) else None,
        t=sharpe(ics) * math.sqrt(len(ics)) if len(ics) > 1 else None,
        coverage=float((values[live].round(DECIMALS) != 0).mean()),
        dates=len(ics),
    )


def centred_ranks(values: Floats, live: Mask) -> Floats:
    """Return each date's ranks among the live stocks, centred on zero, with zero for the others."""
    ranks = mean_ranks(np.where(live, values, np.nan))
    return np.asarray(np.nan_to_num(ranks - (live.sum(axis=1, keepdims=True) + 1) / 2))
