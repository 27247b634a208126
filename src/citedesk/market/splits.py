"""This module tells a split from an ordinary day's move. A move is the logarithm of one close over another."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_USUAL_RATIOS = np.array([2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100])
_OWN_MOVE = 0.08
"""The day's own move may take a jump this far from a split's ratio."""
_VISIBLE = math.log(1.15)
"""A smaller split cannot be told from an ordinary day."""


def likely_splits(moves: Floats) -> list[tuple[int, int]]:
    """Return the place of each move that looks like a split, with the ratio that it is nearest to."""
    big = np.flatnonzero(np.abs(moves) > math.log(2) - _OWN_MOVE)
    if not len(big):
        return []
    misses = np.abs(np.abs(moves[big, None]) - np.log(_USUAL_RATIOS))
    near = misses.min(axis=1) < _OWN_MOVE
    return list(zip(big[near].tolist(), _USUAL_RATIOS[misses.argmin(axis=1)][near].tolist(), strict=True))


def too_big_to_join(move: float) -> bool:
    """Say whether a move from one adjusted file to the next is more likely a change of scale than a return."""
    return abs(move) > math.log(1.8) or abs(abs(move) - math.log(1.5)) < 0.03


def shown_splits(growth: Floats, ratios: Floats) -> Floats:
    """Return each day's split ratio where the closes show it, and 1 elsewhere.

    A file said to be as traded may have been adjusted all the same. Applying a split to it would invent a gain.
    """
    move, size = np.log(growth), np.log(ratios)
    return np.where((np.abs(size) < _VISIBLE) | (np.abs(move + size) < np.abs(move)), ratios, 1.0)
