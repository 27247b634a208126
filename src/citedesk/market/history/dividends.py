"""This module works out what a dividend paid on a share of its own day, where its file allowed for later splits."""

import math

import numpy as np

from citedesk.market.history.inputs import TRADED, Events, Floats, ImportedBars
from citedesk.market.history.series import Series

_SAME_AMOUNT = math.log(1.1)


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
    return paid


def restore_listed(paid: Floats, shown: Floats, splits: Events, dividends: Events) -> None:
    """Take later splits out of a table's dividends, as Yahoo's need, where the adjusted closes show what was paid.

    `shown` is each dividend's amount by the adjusted closes, or zero.
    """
    for place in np.flatnonzero((dividends.source == -1) & (shown > 0) & (paid > 0)).tolist():
        later = splits.products_from(int(dividends.day[place]))
        amounts = paid[place] * later / later[0]
        misses = np.abs(np.log(amounts / shown[place]))
        if misses[0] > _SAME_AMOUNT and misses.min() < _SAME_AMOUNT:
            paid[place] = amounts[misses.argmin()]
