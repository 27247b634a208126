"""This module lays a user's own signal or weights on the panel."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.lab.panel import Panel
from citedesk.market.prices import Floats

Strategy = pl.DataFrame | Mapping[str, Any] | Callable[[pl.DataFrame], Mapping[str, float]] | Any
"""This is a table (polars, pandas or a dict of columns), or a function from the closes so far to values by
ticker.
"""


def lay_out(strategy: Strategy, panel: Panel, *, carry: bool) -> Floats:
    """Return the strategy's values as dates × stocks, with NaN where it has none.

    A table's rows are taken as known at their date's close, and each date's rows replace all earlier ones.
    With `carry` they stand until then; otherwise they count for the next decision alone.
    """
    rows = _rows_from_function(strategy, panel) if callable(strategy) else _rows_from_table(strategy)
    columns = {key: column for column, key in enumerate(panel.grid.companies)}
    found = {ticker: panel.view.find(ticker) for ticker in rows["ticker"].unique()}
    column_of = {
        ticker: columns[company.id] for ticker, company in found.items() if company and company.id in columns
    }
    if unknown_tickers := sorted(found.keys() - column_of.keys()):
        fix = "Leave them out, import their prices, or name them in the universe, as a fund must be."
        raise CitedeskError(
            "unknown_ticker", f"Not in the backtest's universe: {', '.join(unknown_tickers[:8])}. {fix}"
        )
    given, days = rows["date"].unique().sort().to_numpy(), np.array(panel.days, dtype="datetime64[D]")
    table = np.full((len(given) + 1, len(columns)), np.nan)
    column = rows["ticker"].replace_strict(column_of, return_dtype=pl.Int32).to_numpy()
    table[np.searchsorted(given, rows["date"].to_numpy()), column] = rows["value"].to_numpy()
    latest = np.searchsorted(given, days, side="right") - 1
    if not carry or callable(strategy):  # a function that names no stock holds none
        latest[1:][latest[1:] == latest[:-1]] = -1
    values = np.where(panel.live, table[latest], np.nan)
    if np.isnan(values[:-1]).all():
        raise CitedeskError("bad_strategy", f"It has no value for any decision from {days[0]} to {days[-2]}.")
    return values


def _rows_from_function(
    function: Callable[[pl.DataFrame], Mapping[str, float]], panel: Panel
) -> pl.DataFrame:
    """The function sees only the stocks then trading, under the symbols they then had, up to that close."""
    grid, rows = panel.grid, []
    closes = pl.DataFrame(grid.value, list(grid.companies), orient="row", nan_to_null=True)
    closes = closes.with_columns(date=grid.calendar.days[grid.first : grid.last + 1])
    for day, row, live in zip(panel.days, panel.rows, panel.live, strict=True):
        names = {
            key: panel.view.listed[key].symbol_on(day)
            for key, on in zip(grid.companies, live, strict=True)
            if on
        }
        values = function(closes.head(row + 1).select("date", *names).rename(names))
        try:
            rows += [
                (day, str(ticker), float(value)) for ticker, value in values.items() if value is not None
            ]
        except (AttributeError, TypeError, ValueError) as error:
            message = f"On {day} the function returned a {type(values).__name__}. Return a dict of numbers by ticker."
            raise CitedeskError("bad_strategy", message) from error
    return _checked(
        pl.DataFrame(rows, {"date": pl.Date, "ticker": pl.String, "value": pl.Float64}, orient="row")
    )


def _rows_from_table(table: Any) -> pl.DataFrame:
    """Return a table of any accepted shape as rows of date, ticker and value."""
    shape = "Give columns date, ticker and one of values; or date and a column for each ticker."
    try:
        if hasattr(table, "reset_index"):  # pandas, whose dates may be its index
            table = table.to_frame("value") if table.ndim == 1 else table
            table = table.rename_axis(["date", "ticker"]) if table.index.nlevels == 2 else table
            named = (
                table
                if "date" in map(str.lower, table.columns) or table.index.nlevels > 1
                else table.rename_axis("date")
            )
            table = named.reset_index(drop=named.index.names == [None]).to_dict("list")
        frame = pl.DataFrame(table, strict=False).rename(
            lambda n: n.lower() if n.lower() in ("date", "ticker") else n
        )
        if "ticker" not in frame.columns:
            frame = frame.unpivot(index="date", variable_name="ticker")
        (value,) = set(frame.columns) - {"date", "ticker"}
        day = (
            pl.col("date").str.head(10).str.to_date("%Y-%m-%d")
            if frame["date"].dtype == pl.String
            else pl.col("date").dt.date()
        )
        return _checked(
            frame.select(day, pl.col("ticker").cast(pl.String), value=pl.col(value).cast(pl.Float64))
        )
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        raise CitedeskError(
            "bad_strategy", f"The table cannot be read ({str(error).splitlines()[0]}). {shape}"
        ) from error


def _checked(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.fill_nan(None).drop_nulls()
    if rows["value"].is_infinite().any() or rows.select("date", "ticker").is_duplicated().any():
        raise CitedeskError("bad_strategy", "Give one finite value for each date and ticker.")
    return rows
