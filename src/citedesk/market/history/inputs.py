"""These arrays hold what is known of one stock before its history is joined. Days are counted from 1970."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from citedesk.market.schema import BASES

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]
Mask = NDArray[np.bool_]

TRADED, SPLITS, ADJUSTED = (BASES.index(name) for name in ("traded", "splits", "adjusted"))
FIELDS = ("open", "high", "low", "close", "volume")


@dataclass(frozen=True)
class ImportedBars:
    """These are one stock's bars from every download, in the order of import and then of day."""

    day: Integers
    download: Integers
    basis: Integers
    basis_given: Mask
    """The user named the basis, so it also corrects an earlier import of the same closes."""
    adjusted_through: Integers
    source: Integers
    fields: dict[str, Floats]
    adj_close: Floats

    @property
    def close(self) -> Floats:
        """Return the closes as their files gave them."""
        return self.fields["close"]


@dataclass(frozen=True)
class Events:
    """These are a stock's splits, or its dividends, oldest first."""

    day: Integers
    value: Floats
    source: Integers
    """An event that came in a price file has the `source` of its bars. Any other has −1."""

    @cached_property
    def _running_product(self) -> Floats:
        return np.concatenate([[1.0], np.cumprod(self.value)])

    def product_by(self, day: Integers | int) -> Floats:
        """Return the product of the values up to each day. For splits, that is what one share has become."""
        return np.asarray(self._running_product[np.searchsorted(self.day, day, side="right")])

    def products_from(self, day: int) -> Floats:
        """Return the product of the values up to that day, and then up to each later event."""
        return self._running_product[np.searchsorted(self.day, day, side="right") :]
