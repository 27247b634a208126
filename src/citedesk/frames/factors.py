"""This module makes the history of the note's factors, under the ids that they have in the evidence."""

from collections.abc import Sequence

import polars as pl

from citedesk.evidence.technical import HISTORY
from citedesk.frames.loading import Loader, cells
from citedesk.frames.price_factors import PRICE_FACTORS, price_factors
from citedesk.frames.statement_factors import STATEMENT_FACTORS, statement_factors
from citedesk.market.calendar import Indices
from citedesk.market.prices import price_grid

FACTORS = (*PRICE_FACTORS, *STATEMENT_FACTORS)
_STOCKS_AT_ONCE = 250


def factor_table(
    loader: Loader, companies: Sequence[str], sessions: Indices, names: Sequence[str]
) -> pl.DataFrame:
    """Return a row for each session and stock that is not stale."""
    return pl.concat(
        _of_some(loader, companies[first : first + _STOCKS_AT_ONCE], sessions, names)
        for first in range(0, len(companies), _STOCKS_AT_ONCE)
    )


def _of_some(
    loader: Loader, companies: Sequence[str], sessions: Indices, names: Sequence[str]
) -> pl.DataFrame:
    grid = price_grid(loader.view, companies, loader.calendar, int(sessions[0]) - HISTORY)
    rows = sessions - grid.first
    found = price_factors(grid, rows, [name for name in names if name in PRICE_FACTORS])
    if from_statements := [name for name in names if name in STATEMENT_FACTORS]:
        found |= statement_factors(loader.view, grid, rows, from_statements)
    live = grid.live[rows]
    return cells(loader.calendar, sessions, companies, live).with_columns(
        pl.Series(name, found[name][live], nan_to_null=True) for name in names
    )
