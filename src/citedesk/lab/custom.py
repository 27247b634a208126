"""This module lays a user's own signal or weights on the panel."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.lab.custom_functions import rows_from_function
from citedesk.lab.custom_tables import rows_from_table
from citedesk.lab.panel import Panel
from citedesk.market.prices import Floats
from citedesk.settings.signals import SignalOptions

Strategy = pl.DataFrame | Mapping[str, Any] | Callable[..., Any] | Any
"""This is a table (polars, pandas or a dict of columns), or a function from the closes or the frames so far
to values by ticker.
"""
_SMALL, _SMALLEST = 1e-3, 1e-100


def lay_out(strategy: Strategy, panel: Panel, *, carry: bool, options: SignalOptions | None = None) -> Floats:
    """Return the strategy's values as dates × stocks, with NaN where it has none.

    A table's rows are taken as known at their date's close, and each date's rows replace all earlier ones.
    With `carry` they stand until then; otherwise they count for the next decision alone. `options` are the
    settings of the frames that a function may ask for.
    """
    if callable(strategy):
        rows = rows_from_function(strategy, panel, options or SignalOptions())
    else:
        rows = rows_from_table(strategy, panel.grid.calendar)
    rows = rows.fill_nan(None).drop_nulls()
    column_of = _columns_of(rows["ticker"].unique(), panel)
    rows = rows.with_columns(column=pl.col("ticker").replace_strict(column_of, return_dtype=pl.Int32))
    faults = rows.filter(pl.col("value").is_infinite() | pl.struct("date", "ticker").is_duplicated())
    if len(faults):
        day, ticker = faults.select("date", "ticker").row(0)
        message = f"Give one finite value for each date and ticker. {ticker} on {day} does not have that."
        raise CitedeskError("bad_strategy", message)
    given, days = rows["date"].unique().sort().to_numpy(), np.array(panel.days, dtype="datetime64[D]")
    table = np.full((len(given) + 1, len(panel.grid.companies)), np.nan)
    table[np.searchsorted(given, rows["date"].to_numpy()), rows["column"].to_numpy()] = rows[
        "value"
    ].to_numpy()
    latest = np.searchsorted(given, days, side="right") - 1
    if not carry or callable(strategy):  # a function that names no stock holds none
        latest[1:][latest[1:] == latest[:-1]] = -1
    values = np.where(panel.live, table[latest], np.nan)
    if np.isnan(values[:-1]).all():
        raise CitedeskError("bad_strategy", f"It has no value for any decision from {days[0]} to {days[-2]}.")
    return values if carry else _in_larger_units(values)


def _in_larger_units(signal: Floats) -> Floats:
    """Scale up a signal whose unit is so small, as a return per dollar traded is, that rounding would tie its values.

    The scale comes from the first date that has any value but zero, so later rows change no earlier one.
    """
    largest = np.fmax.reduce(np.abs(signal), axis=1)
    largest = largest[largest > 0]
    if not len(largest) or largest[0] >= _SMALL:
        return signal
    return np.asarray(signal / max(largest[0], _SMALLEST))


def _columns_of(tickers: Iterable[str], panel: Panel) -> dict[str, int]:
    """Return each ticker's column. An earlier holder of a reused symbol is named by its id, as frames name it."""
    columns = {key: column for column, key in enumerate(panel.grid.companies)}
    found, unknown = {}, []
    for ticker in tickers:
        company = panel.view.listed.get(ticker) or panel.view.find(ticker)
        if company and company.id in columns:
            found[ticker] = columns[company.id]
        else:
            unknown.append(ticker)
    if unknown:
        fix = "Leave them out, import their prices, or name them in the universe, as a fund must be."
        names = ", ".join(sorted(unknown)[:8])
        raise CitedeskError("unknown_ticker", f"Not in the backtest's universe: {names}. {fix}")
    return found
