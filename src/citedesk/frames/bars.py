"""This module makes the frames of prices and of returns."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from citedesk.market.asof import AsOf
from citedesk.market.calendar import Calendar, Indices
from citedesk.market.doubts import HISTORY_RESTARTS
from citedesk.market.prices import price_grid

_LEVELS = ("open", "high", "low", "close", "volume")


def bar_table(view: AsOf, calendar: Calendar, companies: Sequence[str]) -> pl.DataFrame:
    """Return every bar, with the factors that run on from the stock's first."""
    grid = price_grid(view, companies, calendar, 1, ("open", "high", "low", "volume", "dividend_factor"))
    kept = ("company", "known_at", *_LEVELS, "as_traded", "split_factor", "dividend_factor")
    return grid.bars.select(*kept, date="day")


def adjusted(bars: pl.DataFrame) -> pl.DataFrame:
    """Put the bars on the basis of each stock's last, so that they allow for no later split or dividend."""
    splits, dividends = (
        pl.col(name) / pl.col(name).last().over("company") for name in ("split_factor", "dividend_factor")
    )
    return bars.with_columns(split_factor=splits).with_columns(
        adj_close=pl.col("close") * pl.col("split_factor") * dividends
    )


def growth_table(view: AsOf, calendar: Calendar, companies: Sequence[str]) -> pl.DataFrame:
    """Return what one unit became from the bar before to each bar, which is null where that is not known."""
    grid = price_grid(view, companies, calendar, 1, ("dividend_factor",))
    worth = pl.col("close") * pl.col("split_factor") * pl.col("dividend_factor")
    restarts = pl.col("doubt").is_in(HISTORY_RESTARTS).fill_null(False)
    runs_on = (pl.col("column") == pl.col("column").shift()) & ~restarts
    return grid.bars.select(
        "company",
        "known_at",
        session=pl.col("row") + grid.first,
        growth=pl.when(runs_on).then(worth / worth.shift()),
    )


def compounded(growth: pl.DataFrame, calendar: Calendar, ends: Indices) -> pl.DataFrame:
    """Return each stock's total return over the periods that end on these sessions."""
    growth = growth.filter(pl.col("session") <= (ends[-1] if len(ends) else -1))
    sessions = growth["session"].to_numpy()
    period_end = ends[np.searchsorted(ends, sessions)]
    periods = growth.with_columns(date=calendar.days[period_end])
    if (period_end != sessions).any():
        whole = pl.when(pl.col("growth").null_count() == 0).then(pl.col("growth").product())
        periods = periods.group_by("company", "date").agg(growth=whole)
    return periods.drop_nulls("growth").select("company", "date", (pl.col("growth") - 1).alias("return"))
