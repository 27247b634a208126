"""This module works out which splits each adjusted series allows for, and so what its prices really were.

It is the one place that looks at later splits, and it does so to take them out of the past. Series are
compared by their worth: a price times the number of shares that one original share has become, which does
not jump at a split.
"""

import math
from itertools import combinations

import numpy as np

from citedesk.market.history.inputs import SPLITS, TRADED, Events, Floats, ImportedBars
from citedesk.market.history.series import Series
from citedesk.market.splits import too_big_to_join

_NEIGHBOURING_DAYS = 10
_SAVED_WITHIN_DAYS = 5
_SAME_LEVEL = math.log(1.15)
_SAME_RATIO = 0.05


def worth_of(bars: ImportedBars, series: Series, splits: Events) -> Floats:
    """Return the worth of each of a series' bars."""
    shares = splits.product_by(series.days) if series.basis == TRADED else series.scale
    return np.asarray(bars.close[series.rows] * shares)


def settle_scales(bars: ImportedBars, series: list[Series], splits: Events) -> None:
    """Set each series' `scale`, and whether it is `restored` or doubted."""
    traded = [one for one in series if one.basis == TRADED]
    adjusted = [one for one in series if one.basis != TRADED]
    _doubt_false_claims(bars, traded, splits)
    if not adjusted:
        return
    settled, as_traded = _Worths(bars), _Worths(bars)
    for one in traded:
        believed = one.days < one.doubted_from
        for worths in (settled, as_traded):
            worths.add(one, np.where(believed, worth_of(bars, one, splits), np.nan))
    for one in sorted(adjusted, key=lambda one: -one.days[-1]):  # each is held against those that follow it
        _settle_scale(bars, one, splits, settled)
        settled.add(one, worth_of(bars, one, splits))
    restorable = sorted((one for one in adjusted if one.basis == SPLITS), key=lambda one: one.days[0])
    # A store that knows one of the stock's splits from within these files' time is taken to know them all.
    knows_splits = len(splits.day) > 0 and any(splits.day[0] <= _saved_by(bars, one) for one in restorable)
    for one in restorable:
        one.restored = _can_restore(one, worth := worth_of(bars, one, splits), as_traded, knows_splits)
        if one.restored:
            as_traded.add(one, worth)


class _Worths:
    """This holds the worth on each calendar day, from the first series that was added with one."""

    def __init__(self, bars: ImportedBars) -> None:
        self._origin = int(bars.day.min()) - _NEIGHBOURING_DAYS
        self._worth = np.full(int(bars.day.max()) + _NEIGHBOURING_DAYS + 1 - self._origin, np.nan)
        self._sure = np.zeros(len(self._worth), dtype=bool)

    def add(self, series: Series, worth: Floats) -> None:
        places = series.days - self._origin
        empty = np.isnan(self._worth[places])
        self._worth[places[empty]], self._sure[places[empty]] = worth[empty], series.sure

    def gap_over(self, series: Series, worth: Floats) -> tuple[float, bool] | None:
        """Return the logarithm of our worth over the series' on shared days, and whether ours is sure."""
        places = series.days - self._origin
        shared = ~np.isnan(self._worth[places])
        if not shared.any():
            return None
        gap = np.median(np.log(self._worth[places[shared]] / worth[shared]))
        return float(gap), bool(self._sure[places[shared]].any())

    def gap_beside(self, day: int, worth: float, direction: int) -> tuple[float, bool] | None:
        """Do the same for the nearest day that has a worth, from `day` backwards (−1) or forwards (1)."""
        for distance in range(_NEIGHBOURING_DAYS + 1):
            place = day - self._origin + direction * distance
            if not math.isnan(self._worth[place]):
                return math.log(self._worth[place] / worth), bool(self._sure[place])
        return None


def _doubt_false_claims(bars: ImportedBars, traded: list[Series], splits: Events) -> None:
    """Two series that differ by a split cannot both be as traded. Earlier days keep their label."""
    overlapping = [one for one in traded if _overlaps_another(one, traded)] if len(traded) > 1 else []
    for one, other in combinations(overlapping, 2):
        shared, at, other_at = np.intersect1d(one.days, other.days, assume_unique=True, return_indices=True)
        if not len(shared):
            continue
        gap = float(np.median(np.log(bars.close[one.rows[at]] / bars.close[other.rows[other_at]])))
        if abs(gap) < _SAME_LEVEL:
            continue
        # Splits lower an adjusted level, unless the store knows of reverse splits that would raise it.
        later = np.log(splits.products_from(shared[-1]) / splits.product_by(shared[-1]))
        raised = (np.abs(later + abs(gap)) < _SAME_RATIO).any()
        lower, higher = (other, one) if gap > 0 else (one, other)
        false = higher if raised else lower
        false.doubted_from = min(false.doubted_from, shared[0])


def _overlaps_another(one: Series, traded: list[Series]) -> bool:
    return any(
        other is not one and other.days[0] <= one.days[-1] and one.days[0] <= other.days[-1]
        for other in traded
    )


def _settle_scale(bars: ImportedBars, series: Series, splits: Events, settled: _Worths) -> None:
    """A file allows for the splits up to the day when it was saved, which few files state."""
    last, saved_by = int(series.days[-1]), _saved_by(bars, series)
    possible = splits.products_from(last)
    series.scale = float(possible[0])
    if saved_by > last + _SAVED_WITHIN_DAYS:  # it may hide splits that it does not list
        series.scale = float(splits.product_by(saved_by))
        series.sure = series.scale != possible[0]
        return
    if len(possible) == 1:
        return
    closes = bars.close[series.rows]
    neighbour = (
        settled.gap_over(series, closes)
        or settled.gap_beside(last, closes[-1], 1)
        or settled.gap_beside(int(series.days[0]), closes[0], -1)
    )
    # A last bar that is adjusted for dividends shows that the file was saved some time after it.
    saved_later = abs(bars.adj_close[series.rows[-1]] / closes[-1] - 1) > 1e-4
    if neighbour:
        gap, series.sure = neighbour
        series.scale = float(possible[np.abs(np.log(possible) - gap).argmin()])
    else:
        series.sure = not saved_later


def _saved_by(bars: ImportedBars, series: Series) -> int:
    return int(bars.adjusted_through[series.rows].max())


def _can_restore(series: Series, worth: Floats, as_traded: _Worths, knows_splits: bool) -> bool:
    """A series that starts at a price known to have traded hides no split, whatever the store knows."""
    overlap = as_traded.gap_over(series, worth)
    if overlap and abs(overlap[0]) > _SAME_LEVEL:
        return False
    if start := as_traded.gap_beside(int(series.days[0]), worth[0], -1):
        return not too_big_to_join(start[0])
    return knows_splits and series.sure
