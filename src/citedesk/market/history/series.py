"""This module groups a stock's downloads into series, each of which has all its levels on one scale.

Only an overlap can show that two adjusted downloads are on one scale. Within a series, a later import
corrects an earlier one.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from citedesk.market.history.inputs import ADJUSTED, SPLITS, TRADED, ImportedBars, Integers, Mask

_SAME_SCALE = {TRADED: math.log(1.4), SPLITS: 0.02, ADJUSTED: 0.002}
"""Closes on one scale differ by less than this. Prices as traded can be corrected by anything short of a split."""
_REAL_DIFFERENCE = 0.02
_MORE_THAN_ROUNDING = 0.01
_SMALLEST_SPLIT = math.log(1.045)
_FEWEST_CONFLICTS, _LEAST_SHARE = 3, 0.2


@dataclass(eq=False)
class Series:
    """A series has one bar for each of its days, oldest first."""

    basis: int
    rows: Integers
    days: Integers
    first_end: int
    """Its shortest download ends on this day."""
    downloads: list[Integers]
    """These are all the rows of its downloads, including those that another has replaced."""
    conflicts: list[Integers] = field(default_factory=list)
    """On these days its downloads disagree by more than corrections would."""
    scale: float = 1.0
    """For an adjusted series, this is the product of all the splits that its levels allow for."""
    sure: bool = True
    """Its `scale` is known, and not merely the likeliest."""
    restored: bool = False
    """Its levels can be put back as they traded."""
    doubted_from: float = math.inf
    """It claims to be as traded, and from this day on another series shows that it is not."""


def group_downloads(bars: ImportedBars) -> list[Series]:
    """Return the series that the downloads make. Bars that a later download corrects are changed in place."""
    plain = _traded_and_overlapping_nothing(bars)
    series: list[Series] = []
    if plain.any():  # this is the usual case, and levels that traded need no overlap to be compared
        found = np.flatnonzero(plain)
        rows: Integers = found[np.argsort(bars.day[found], kind="stable")]
        series.append(Series(TRADED, rows, bars.day[rows], int(bars.day[rows[-1]]), []))
    if plain.all():
        return series
    first_day = int(bars.day.min())
    holders = np.full((len(_SAME_SCALE), int(bars.day.max()) - first_day + 1), -1)
    for rows, basis in _standing_downloads(bars, np.flatnonzero(~plain)):
        days = bars.day[rows]
        overlapping = set(holders[basis, days - first_day].tolist()) - {-1}
        fitting = next((n for n in sorted(overlapping) if _on_one_scale(bars, series[n], rows)), None)
        if fitting is None:
            for number in overlapping:
                _carry_corrections(bars, series[number], rows)
            fitting = len(series)
            series.append(Series(basis, rows, days, int(days[-1]), [rows]))
        else:
            _absorb(bars, series[fitting], rows)
        holders[basis, days - first_day] = fitting
    return series


def disagree(differs: Mask) -> bool:
    """Say whether two files differ on so many of their shared days that neither is a correction of the other."""
    return bool(differs.sum() >= _FEWEST_CONFLICTS and differs.mean() > _LEAST_SHARE)


def _traded_and_overlapping_nothing(bars: ImportedBars) -> Mask:
    offsets = bars.day - bars.day.min()
    shared = np.bincount(offsets)[offsets] > 1
    return np.asarray((bars.basis == TRADED) & ~np.isin(bars.download, bars.download[shared]))


def _standing_downloads(bars: ImportedBars, among: Integers) -> list[tuple[Integers, int]]:
    """Return each download's rows and basis, after later imports have corrected their dates or their basis."""
    standing: dict[int, tuple[Integers, int]] = {}
    by_content: dict[tuple[int, bytes], int] = {}
    bases: set[int] = set()
    for number, rows in enumerate(np.split(among, np.flatnonzero(np.diff(bars.download[among])) + 1)):
        basis, content = int(bars.basis[rows[0]]), (int(bars.source[rows[0]]), bars.close[rows].tobytes())
        if (twin := by_content.get(content)) in standing and _is_redated(bars, standing[twin][0], rows):
            del standing[twin]
        if bars.basis_given[rows[0]] and bases - {basis}:
            for earlier, (earlier_rows, earlier_basis) in standing.items():
                if earlier_basis != basis and _repeats(bars, earlier_rows, rows):
                    standing[earlier] = earlier_rows, basis
        standing[number], by_content[content] = (rows, basis), number
        bases.add(basis)
    return list(standing.values())


def _is_redated(bars: ImportedBars, earlier: Integers, later: Integers) -> bool:
    """The same file has given the same closes on slightly other days, as when it is read in another zone."""
    old, new = bars.day[earlier], bars.day[later]
    overlap = new[0] <= old[-1] and old[0] <= new[-1]
    return bool(overlap and (old != new).any() and np.ptp(bars.close[later]) > 0)


def _repeats(bars: ImportedBars, earlier: Integers, later: Integers) -> bool:
    _, old, new = np.intersect1d(bars.day[earlier], bars.day[later], assume_unique=True, return_indices=True)
    return len(old) == len(earlier) and np.array_equal(bars.close[earlier[old]], bars.close[later[new]])


def _on_one_scale(bars: ImportedBars, series: Series, rows: Integers) -> bool:
    _, old, new = np.intersect1d(series.days, bars.day[rows], assume_unique=True, return_indices=True)
    gaps = np.log(bars.close[rows[new]] / bars.close[series.rows[old]])
    gap = abs(np.median(gaps))
    if gap < _SAME_SCALE[series.basis]:
        return True
    if len(gaps) >= _FEWEST_CONFLICTS:
        return False
    # One or two shared bars cannot show a scale, and may be corrections.
    if gap < _SMALLEST_SPLIT:
        return series.basis == SPLITS
    return len(gaps) == len(rows) and _fits_better(bars, series, old[0], rows[new[0]])


def _fits_better(bars: ImportedBars, series: Series, place: int, offered: int) -> bool:
    """Say whether an offered close is nearer to the series' neighbouring one than the close in its place is."""
    if len(series.rows) == 1:
        return False
    neighbour = bars.close[series.rows[place - 1 if place else -1]]
    held = bars.close[series.rows[place]]
    return abs(math.log(bars.close[offered] / neighbour)) < abs(math.log(held / neighbour))


def _carry_corrections(bars: ImportedBars, series: Series, rows: Integers) -> None:
    """A later download on another scale corrects the few bars that differ by more than that scale."""
    _, old, new = np.intersect1d(series.days, bars.day[rows], assume_unique=True, return_indices=True)
    if series.basis == TRADED or len(old) < _FEWEST_CONFLICTS:
        return
    held, offered = series.rows[old], rows[new]
    scale = np.median(bars.close[offered] / bars.close[held])
    differs = np.abs(np.log(bars.close[offered] / bars.close[held] / scale)) > _MORE_THAN_ROUNDING
    if not disagree(differs):
        bars.adj_close[held[differs]] = np.nan
        for name in ("open", "high", "low", "close"):
            bars.fields[name][held[differs]] = bars.fields[name][offered[differs]] / scale


def _absorb(bars: ImportedBars, series: Series, rows: Integers) -> None:
    """A bar that says nothing new leaves the earlier one, and so its source, in place."""
    shared, old, new = np.intersect1d(series.days, bars.day[rows], assume_unique=True, return_indices=True)
    held, offered = series.rows[old], rows[new]
    difference = np.abs(np.log(bars.close[offered] / bars.close[held]))
    if disagree(difference > _REAL_DIFFERENCE):
        series.conflicts.append(shared)
    bars.adj_close[held[difference > _MORE_THAN_ROUNDING]] = (
        np.nan
    )  # beside a wrong close, it shows no dividend
    changed = np.zeros(len(shared), dtype=bool)
    for values in bars.fields.values():
        changed |= ~np.isnan(values[offered]) & (values[offered] != values[held])
    kept = series.rows.copy()
    kept[old[changed]] = offered[changed]
    together = np.concatenate([kept, np.delete(rows, new)])
    series.rows = together[np.argsort(bars.day[together], kind="stable")]
    series.days = bars.day[series.rows]
    series.downloads.append(rows)
    series.first_end = min(series.first_end, int(bars.day[rows[-1]]))
