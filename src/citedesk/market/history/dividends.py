"""This module works out what a dividend paid on a share of its own day, where its file allowed for later splits."""

import math

import numpy as np

from citedesk.market.history.inputs import TRADED, Events, Floats, ImportedBars
from citedesk.market.history.series import Series

_CLEAR_SPLIT = math.log(1.9)
"""After a smaller split, companies often keep the amount a share unchanged."""
_SAME_AMOUNT = math.log(1.25)
_NEXT_DIVIDEND_WITHIN_DAYS = 400


def amounts_paid(bars: ImportedBars, series: list[Series], splits: Events, dividends: Events) -> Floats:
    """Return what each dividend paid. One in an adjusted price file was adjusted like that file's prices."""
    paid = dividends.value.copy()
    if not len(paid):
        return paid
    downloads = [(rows, one) for one in series for rows in one.downloads]
    for rows, one in sorted(downloads, key=lambda pair: pair[0][0]):  # the latest gave the amount
        own = dividends.source == bars.source[rows[0]]
        own &= (bars.day[rows[0]] <= dividends.day) & (dividends.day <= bars.day[rows[-1]])
        paid[own] = dividends.value[own]
        if one.basis != TRADED:
            paid[own] *= one.scale / splits.product_by(dividends.day[own])
    _restore_listed(paid, splits, dividends)
    return paid


def _restore_listed(paid: Floats, splits: Events, dividends: Events) -> None:
    """A table of dividends whose amounts run on level across a split was adjusted for it, as Yahoo's is."""
    listed = np.flatnonzero(dividends.source == -1)
    for day, ratio in zip(splits.day.tolist(), splits.value.tolist(), strict=True):
        before, after = listed[dividends.day[listed] < day], np.flatnonzero(dividends.day >= day)
        if abs(math.log(ratio)) < _CLEAR_SPLIT or not len(before) or not len(after):
            continue
        close_together = dividends.day[after[0]] - dividends.day[before[-1]] <= _NEXT_DIVIDEND_WITHIN_DAYS
        step = math.log(dividends.value[after[0]] / dividends.value[before[-1]])
        if close_together and abs(step) < _SAME_AMOUNT:
            paid[before] *= ratio
