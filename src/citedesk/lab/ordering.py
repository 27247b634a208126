"""This module sorts each date's values once, so that ranks among any subset of the stocks come cheaply."""

import numpy as np

from citedesk.market.prices import Floats, Mask
from citedesk.signals.ranks import DECIMALS


class Ordering:
    """An ordering knows where each value of a dates × stocks array stands on its date. NaN is no value."""

    def __init__(self, values: Floats) -> None:
        dates, stocks = values.shape
        self.present: Mask = ~np.isnan(values)
        # Sorting is several times faster with no NaN in the array.
        filled = np.where(self.present, values.round(DECIMALS), np.inf)
        # Places count through the whole array, row after row, as flat indexing is the fastest kind.
        self._order = (np.argsort(filled, axis=1) + np.arange(dates)[:, None] * stocks).ravel()
        ordered = filled.take(self._order)
        starts_a_tie = np.append(True, ordered[1:] != ordered[:-1])
        starts_a_tie[::stocks] = True
        self._edges = np.append(np.flatnonzero(starts_a_tie), ordered.size)
        self._tie = np.empty(ordered.size, dtype=np.intp)
        self._tie[self._order] = np.cumsum(starts_a_tie) - 1

    def places(self, among: Mask) -> tuple[Floats, Floats]:
        """Count the stocks `among` that are below each value on its date, and those below or tied with it."""
        counted = np.zeros(among.size + 1, dtype=np.int32)
        np.cumsum(among.take(self._order), out=counted[1:])
        at_edges = counted.take(self._edges).astype(np.float64)
        on_earlier_dates = counted[: -1 : among.shape[1], None]
        below = at_edges.take(self._tie).reshape(among.shape)
        up_to = at_edges[1:].take(self._tie).reshape(among.shape)
        return below - on_earlier_dates, up_to - on_earlier_dates

    def centred_ranks(self, among: Mask) -> Floats:
        """Return twice each stock's distance from the middle rank. Ties share a rank, and other stocks get 0."""
        below, up_to = self.places(among)
        return np.asarray((below + up_to - among.sum(axis=1, keepdims=True)) * among)
