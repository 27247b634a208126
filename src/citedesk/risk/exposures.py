"""This module measures what the engine needs to know of each stock on one date."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from citedesk.market.identity import Company
from citedesk.market.prices import Floats, Mask, PriceGrid

RISK_SESSIONS, VOLUME_SESSIONS = 60, 20
_FEWEST_RETURNS = 10


@dataclass(frozen=True, eq=False)
class Exposures:
    """These are the stocks' sectors, liquidity and risk. Each array has one entry or column for each stock."""

    sector: NDArray[np.intp]
    """Sectors are numbered from 1, and 0 means none."""
    daily_value: Floats
    """This is what trades in a day, as a share of the book. It is infinite where that is unknown."""
    moves: Floats
    """These are sessions × stocks, scaled so that the length of `moves @ weights` is a year's volatility."""
    stale: Mask
    restricted: Mask

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Join the stocks of several exchanges, whose last sessions are taken to fall together."""
        return cls(
            *(
                np.concatenate(arrays, axis=-1)
                for arrays in zip(*(vars(p).values() for p in parts), strict=True)
            )
        )


class ExposureReader:
    """This reads exposures off a price grid that has volumes."""

    def __init__(
        self,
        grid: PriceGrid,
        companies: Sequence[Company],
        sectors: Sequence[str],
        restricted: Collection[str],
    ) -> None:
        numbers = {name: number for number, name in enumerate(sectors, 1)}
        self._grid, self._traded = grid, grid.spread(pl.col("volume") * pl.col("close"))
        self._sector = np.array(
            [numbers.get(company.sector or "", 0) for company in companies], dtype=np.intp
        )
        self._restricted = np.array([company.id in restricted for company in companies], dtype=bool)

    def at(self, row: int, book_value: float | None) -> Exposures:
        """Return the exposures at a row of the grid. `book_value` is in the units that the stocks are quoted in."""
        levels = self._grid.value_at(np.arange(row - RISK_SESSIONS, row + 1))
        returns = levels[1:] / levels[:-1] - 1
        count = (~np.isnan(returns)).sum(axis=0)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a stock with no data
            centred = np.nan_to_num(returns - np.nanmean(returns, axis=0))
            usual = np.nanmedian(self._traded[max(row - VOLUME_SESSIONS + 1, 0) : row + 1], axis=0)
        return Exposures(
            sector=self._sector,
            daily_value=np.where(np.isnan(usual), np.inf, usual / book_value)
            if book_value
            else np.full(len(usual), np.inf),
            moves=centred * np.sqrt(self._grid.calendar.year / np.maximum(count - 1, 1)),
            # With next to no history, its risk would pass for none.
            stale=~self._grid.live[row] | (count < _FEWEST_RETURNS),
            restricted=self._restricted,
        )


def sectors_of(companies: Sequence[Company]) -> list[str]:
    """Return the companies' distinct sectors, in order."""
    return sorted({company.sector for company in companies if company.sector})
