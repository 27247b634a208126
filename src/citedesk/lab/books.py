"""From views to weights. Arrays are dates × stocks."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from citedesk.lab.options import BacktestOptions
from citedesk.market.prices import Floats, Mask
from citedesk.signals.ranks import DECIMALS
from citedesk.signals.rule import Sides, apply_rule, sides_of

Weights = NDArray[np.floating]
_FIFTH = NormalDist().inv_cdf(0.8)


def book(sides: Sides, long_only: bool, dtype: type[np.floating] = np.float64) -> Weights:
    """Half the capital equally across buys and half across sells, or all of it across buys."""

    def spread(chosen: Mask, capital: float) -> Weights:
        each = capital / np.maximum(np.count_nonzero(chosen, axis=1), 1)
        return np.asarray(chosen * each.astype(dtype)[:, None])

    return spread(sides > 0, 1.0) if long_only else spread(sides > 0, 0.5) - spread(sides < 0, 0.5)


def fifths(values: Floats, eligible: Mask, fewest: int = 0) -> Sides:
    """Long the top fifth and short the bottom one, `fewest` a side at least. Ties go by symbol, A lowest."""
    values = values.round(DECIMALS)
    order = np.argsort(np.where(eligible, values, np.inf), axis=1, kind="stable")
    count, place = eligible.sum(axis=1, keepdims=True), np.arange(values.shape[1])
    differ = values.max(axis=1, where=eligible, initial=-np.inf) > values.min(
        axis=1, where=eligible, initial=np.inf
    )
    size = np.maximum(count // 5, fewest) * differ[:, None]
    sides = np.empty(values.shape, dtype=np.int8)
    np.put_along_axis(
        sides, order, ((place >= count - size) & (place < count)).astype(np.int8) - (place < size), axis=1
    )
    return sides


def score_sides(values: Floats, eligible: Mask, own_history: Mask) -> Sides:
    """Fifths among the stocks, or where each is ranked against its own past, the fifths of a normal score."""
    sides, own = fifths(values, eligible), values[own_history]
    sides[own_history] = np.where(eligible[own_history] & (np.abs(own) >= _FIFTH), np.sign(own), 0)
    return sides


def signal_sides(values: Floats) -> Sides:
    """For a user's signal, whose scale is unknown. With only one stock, its sign."""
    if values.shape[1] == 1:
        return np.sign(np.nan_to_num(values)).astype(np.int8)
    return fifths(np.nan_to_num(values), ~np.isnan(values), fewest=1)


def rule_sides(scores: Floats, seated: Mask, live: Mask, options: BacktestOptions) -> Sides:
    verdicts = apply_rule(scores, seated, options)
    lower = options.threshold if options.exit_threshold is None else options.exit_threshold
    stay = sides_of(verdicts.verdict, verdicts.disagreement, options.model_copy(update={"threshold": lower}))
    return hold_on(verdicts.sides, stay, live, options)


def hold_on(enter: Sides, stay: Sides, live: Mask, options: BacktestOptions) -> Sides:
    """Turnover controls: a position is kept while `stay` agrees with it, and for `min_hold` at least."""
    if options.exit_threshold is None and options.min_hold == 1:
        return enter
    sides = np.zeros_like(enter)
    held, age = sides[0].copy(), np.zeros(enter.shape[1], dtype=np.int32)
    for row in range(len(enter)):
        owned = held > 0 if options.long_only else held != 0
        keep = owned & ((stay[row] == held) | (age < options.min_hold))
        sides[row] = held = np.where(keep, held, enter[row]) * live[row]
        age = age * keep + 1
    return sides
