"""This module fixes each frame's columns, their order and their types, and lays a long frame out wide."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from citedesk.frames.scores import SCORE_COLUMNS
from citedesk.market.schema import UTC_TIME, Columns


def numbers(names: Iterable[str]) -> Columns:
    """Return columns of floats."""
    return dict.fromkeys(names, pl.Float64)


def _text(*names: str) -> Columns:
    return dict.fromkeys(names, pl.String)


BY_DATE: Columns = {"date": pl.Date, "ticker": pl.String}
_BY_TIME: Columns = {"known_at": UTC_TIME, "ticker": pl.String}
PRICE_LEVELS = ("open", "high", "low", "close", "volume", "adj_close", "split_factor")
PRICES = BY_DATE | numbers(PRICE_LEVELS) | {"as_traded": pl.Boolean}
RETURNS = BY_DATE | numbers(["return"])
SCORES = BY_DATE | numbers(SCORE_COLUMNS) | _text("action", "basis") | {"seated": pl.Int64}
STATEMENTS: Columns = {
    **_BY_TIME,
    **_text("item", "span"),
    "period_start": pl.Date,
    "period_end": pl.Date,
    "value": pl.Float64,
    "currency": pl.String,
    "assumed": pl.Boolean,
}
STORIES = (
    _BY_TIME | _text("id", "headline", "body") | numbers(["tone"]) | _text("publisher", "url", "copy_of")
)
POSTS = _BY_TIME | _text("id", "text") | numbers(["lean", "account_age_days"]) | {"counted": pl.Boolean}
COMPANIES: Columns = {
    **_text("ticker", "name", "sector", "industry", "exchange", "currency", "type"),
    "first_date": pl.Date,
    "last_date": pl.Date,
    "trading": pl.Boolean,
    "in_universe": pl.Boolean,
}


def widened(rows: pl.DataFrame, value: str, tickers: Sequence[str]) -> pl.DataFrame:
    """Return `date` and a column for each ticker, which is null where the rows have none."""
    dates = rows["date"].unique().sort()
    grid = np.full((len(tickers), len(dates)), np.nan)
    column = rows["ticker"].cast(pl.Enum(tickers)).to_physical().to_numpy()
    grid[column, dates.to_numpy().searchsorted(rows["date"].to_numpy())] = rows[value].to_numpy()
    columns = (pl.Series(name, values, nan_to_null=True) for name, values in zip(tickers, grid, strict=True))
    return pl.DataFrame([dates, *columns])
