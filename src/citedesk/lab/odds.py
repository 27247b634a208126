"""This module works out the simulated desk's chance of each decision exactly, instead of drawing it.

A reading is a score plus normal noise, rounded to a rating from −2 to 2. Ratings are discrete, so a
stock-date's decision is a single draw from odds that can be tabulated once, however many rounds and runs
follow. The first round needs the joint distribution of its ratings, since it alone sets the disagreement;
later rounds only add to the total, and adding rounds is multiplying their Fourier transforms.
"""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import combinations_with_replacement, product
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citedesk.market.prices import Floats, Mask
from citedesk.signals.rule import TOP_RATING

NOISE = 0.6
WORKERS = min(os.cpu_count() or 1, 4)
RATINGS = range(-TOP_RATING, TOP_RATING + 1)

Chances = NDArray[np.float32]


class DeskSetting(NamedTuple):
    """This is one way of running the simulated desk."""

    rounds: int
    filtered: bool
    """The risk filter holds back a desk whose analysts disagree."""


_PAIRS = list(combinations_with_replacement(range(len(RATINGS)), 2))
_WIDEST, _STEPS = 6.0, 2048
"""Scores are looked up to the nearest 1/2048, which moves no chance by more than 0.0002."""
_CHUNK = 1024
_DUST = 1e-9


def decision_odds(
    scores: Floats,
    seated: Mask,
    settings: Sequence[DeskSetting],
    thresholds: Sequence[float],
    max_disagreement: float,
) -> dict[DeskSetting, Chances]:
    """Return an array [threshold, (buy, sell), date, stock] for each setting."""
    odds = {
        setting: np.zeros((len(thresholds), 2, *scores.shape[:2]), dtype=np.float32) for setting in settings
    }
    for seats in np.unique(seated[seated.any(axis=1)], axis=0):
        dates = np.flatnonzero((seated == seats).all(axis=1))
        # The seated come first, and the empty seats read 0.
        cells = np.zeros((len(dates) * scores.shape[1], len(seats)), dtype=np.float32)
        cells[:, : seats.sum()] = scores[dates][..., seats].reshape(len(cells), -1)
        table = _OddsTable(int(seats.sum()), settings, thresholds, max_disagreement)
        chunks = (cells[at : at + _CHUNK] for at in range(0, len(cells), _CHUNK))
        with ThreadPoolExecutor(WORKERS) as pool:
            found = np.concatenate(list(pool.map(table.odds, chunks)), axis=-1)
        for setting, chances in zip(settings, found, strict=True):
            odds[setting][:, :, dates] = chances.reshape(len(thresholds), 2, len(dates), -1)
    return odds


class _OddsTable:
    """This holds the constants for one number of seated analysts."""

    def __init__(
        self,
        seats: int,
        settings: Sequence[DeskSetting],
        thresholds: Sequence[float],
        max_disagreement: float,
    ) -> None:
        self._settings = settings
        # The powers of one round's transform that are needed, with the halves that make them up.
        # With the risk filter the first round is reckoned apart, so one round fewer is a power.
        wanted_powers = {rounds - 1 if filtered else rounds for rounds, filtered in settings}
        halves = {(n + up * (2**k - 1)) >> k for n in wanted_powers for k in range(6) for up in (0, 1)}
        self._powers = sorted(halves - {0, 1})
        most = 4 * TOP_RATING
        totals = np.arange(-most, most + 1)
        ratings = np.array([[RATINGS[i] for i in (*one, *other)] for one, other in product(_PAIRS, _PAIRS)])
        total = ratings.sum(axis=1)
        # Empty seats add nothing to either sum, so this is the variance among the seated.
        variance = (ratings**2).sum(axis=1) / seats - (total / seats) ** 2
        any_way = total == totals[:, None]
        self._to_totals = np.vstack([any_way, any_way & (variance < max_disagreement**2 - _DUST)]).astype(
            np.float32
        )

        size = 2 * most * max(rounds for rounds, _ in settings) + 1
        frequencies = 2 * np.pi * np.arange(size // 2 + 1) / size
        self._transform = np.exp(-1j * np.outer(totals, frequencies)).astype(np.complex64).view(np.float32)
        self._tails = {}
        for rounds, _ in settings:
            grand = np.arange(-most * rounds, most * rounds + 1)
            least = [max(math.ceil(threshold * seats * rounds - _DUST), 1) for threshold in thresholds]
            wanted = np.array([side * grand >= bar for bar in least for side in (1, -1)])
            # The inverse transform, summed over the totals that decide; the negative frequencies mirror these.
            weights = wanted @ np.exp(-1j * np.outer(grand, frequencies)) * np.where(frequencies, 2, 1) / size
            self._tails[rounds] = weights.astype(np.complex64).view(np.float32)

    def odds(self, scores: Chances) -> Chances:
        """Return chances [setting, threshold × side, cell] for scores [cell, analyst]."""
        first, second, third, fourth = (_rating_chances(column) for column in scores.T)
        joint = (_pair(first, second)[:, None] * _pair(third, fourth)).reshape(-1, len(scores))
        one_round, calm = (
            (part.T @ self._transform).view(np.complex64) for part in np.split(self._to_totals @ joint, 2)
        )
        powers = {1: one_round}
        for rounds in self._powers:
            powers[rounds] = powers[rounds // 2] * powers[rounds - rounds // 2]
        found = []
        for rounds, filtered in self._settings:
            if not filtered:
                grand = powers[rounds]
            elif rounds == 1:
                grand = calm
            else:
                grand = calm * powers[rounds - 1]
            found.append(self._tails[rounds] @ grand.view(np.float32).T)
        chances = np.array(found, dtype=np.float32)
        chances[chances < 1e-6] = 0  # what the transforms leave of an impossibility
        return chances


def _pair(one: Chances, other: Chances) -> Chances:
    """Return the chance of each unordered pair of ratings."""
    return np.array([one[i] * other[j] + (one[j] * other[i] if i != j else 0) for i, j in _PAIRS])


def _rating_chances(scores: Chances) -> Chances:
    """Return chances [rating, cell]. A score of exactly 0 is no data, and always reads 0."""
    place = np.rint((scores.clip(-_WIDEST, _WIDEST) + _WIDEST) * _STEPS).astype(np.intp)
    return _lookup()[:, np.where(scores == 0, -1, place)]


@cache
def _lookup() -> Chances:
    count = round(2 * _WIDEST * _STEPS) + 1
    # The cuts between ratings are a whole number of steps apart, so one curve serves them all, shifted.
    curve = np.array(
        [NormalDist(0, NOISE).cdf(_WIDEST + 1.5 - n / _STEPS) for n in range(count + 3 * _STEPS)]
    )
    below = [curve[shift * _STEPS :][:count] for shift in (3, 2, 1, 0)]
    chances = np.diff([np.zeros(count), *below, np.ones(count)], axis=0)
    chances[chances < 1e-9] = 0  # products of smaller ones are denormal, which is slow
    return np.column_stack([chances, [rating == 0 for rating in RATINGS]]).astype(np.float32)
