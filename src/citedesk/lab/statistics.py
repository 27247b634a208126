"""This module says how much to believe a Sharpe ratio. Ratios are per period, and kurtosis is raw (normal is 3).

The formulas are Lo's (2002) and Bailey and López de Prado's (2012, 2014).
"""

import math
from itertools import combinations
from statistics import NormalDist

import numpy as np

from citedesk.market.prices import Floats

_NORMAL = NormalDist()
_FLAT = 1e-12


def sharpe(returns: Floats, ddof: int = 1) -> float:
    """Return the mean over the standard deviation, or 0 for returns that never vary."""
    spread = returns.std(ddof=ddof) if len(returns) > 1 else 0
    return float(returns.mean() / spread) if spread > _FLAT else 0.0


def sharpe_error(ratio: float, periods: int) -> float:
    """Return the standard error of a Sharpe ratio."""
    return math.sqrt((1 + ratio**2 / 2) / periods)


def shape(returns: Floats) -> tuple[float, float]:
    """Return the skewness and the kurtosis."""
    if returns.std() <= _FLAT:
        return 0.0, 3.0
    scaled = (returns - returns.mean()) / returns.std()
    return float((scaled**3).mean()), float((scaled**4).mean())


def probabilistic_sharpe(
    ratio: float, periods: float, skew: float, kurtosis: float, hurdle: float = 0
) -> float:
    """Return the chance that the true ratio is above the hurdle."""
    return _NORMAL.cdf((ratio - hurdle) * math.sqrt((periods - 1) / _dispersion(ratio, skew, kurtosis)))


def lucky_sharpe(trials: int, variance: float) -> float:
    """Return the best ratio to expect from this many worthless trials. As the hurdle, it gives the deflated
    Sharpe.
    """
    if trials < 2:
        return 0.0
    usual, extreme = (_NORMAL.inv_cdf(1 - 1 / n) for n in (trials, trials * math.e))
    return math.sqrt(variance) * ((1 - np.euler_gamma) * usual + np.euler_gamma * extreme)


def periods_needed(
    ratio: float, skew: float, kurtosis: float, hurdle: float = 0, confidence: float = 0.95
) -> float | None:
    """Return the minimum track record length, or None if no length would do."""
    if ratio <= hurdle:
        return None
    return 1 + _dispersion(ratio, skew, kurtosis) * (_NORMAL.inv_cdf(confidence) / (ratio - hurdle)) ** 2


def overfit_probability(returns: Floats, blocks: int = 16) -> float | None:
    """Return the PBO: how often the best column on half the blocks is no better than the median on the rest."""
    size, strategies = len(returns) // blocks, returns.shape[1]
    if size < 2 or strategies < 2:
        return None
    cut = returns[len(returns) - size * blocks :].reshape(blocks, size, strategies)
    means, squares = cut.mean(axis=1), (cut**2).mean(axis=1)
    halves = np.array(list(combinations(range(blocks), blocks // 2)))
    training = np.zeros((len(halves), blocks))
    np.put_along_axis(training, halves, 2 / blocks, axis=1)

    def ratios(chosen: Floats) -> Floats:
        mean = chosen @ means
        return np.asarray(mean / np.sqrt(np.maximum(chosen @ squares - mean**2, _FLAT**2)))

    tested = ratios(2 / blocks - training)
    winner = np.take_along_axis(tested, ratios(training).argmax(axis=1)[:, None], axis=1)
    rank = (tested < winner).sum(axis=1) + ((tested == winner).sum(axis=1) + 1) / 2
    return float((rank <= (strategies + 1) / 2).mean())


def mean_interval(values: Floats, seed: int = 0, draws: int = 2_000) -> tuple[float, float]:
    """Return a 95% interval for the mean, by a circular bootstrap in blocks of the cube root of the length."""
    length = max(round(len(values) ** (1 / 3)), 1)
    wrapped = np.concatenate([values, values[: length - 1]])
    block_means = np.convolve(wrapped, np.full(length, 1 / length), mode="valid")
    means = (
        np.random.default_rng(seed).choice(block_means, (draws, max(len(values) // length, 1))).mean(axis=1)
    )
    low, high = np.quantile(means, [0.025, 0.975])
    return float(low), float(high)


def _dispersion(ratio: float, skew: float, kurtosis: float) -> float:
    return max(1 - skew * ratio + (kurtosis - 1) / 4 * ratio**2, _FLAT)
