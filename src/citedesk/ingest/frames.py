"""This module turns a polars or pandas frame into a raw table."""

from datetime import date
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.ingest.headers import field_of
from citedesk.ingest.raw import LINE, RawTable, check_column_count, column_of


def table_of_frame(frame: object) -> RawTable:
    """Return the table in a frame. A pandas frame's index becomes its first columns, unless it only counts rows."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        check_column_count(frame.width)
        return RawTable.of_frame(frame, "a polars frame")
    import pandas as pd  # type: ignore[import-untyped]

    if isinstance(frame, pd.Series):
        frame = frame.to_frame()
    if not isinstance(frame, pd.DataFrame):
        fix = "Give a path, or a polars or pandas frame; and several as separate arguments."
        raise CitedeskError("bad_option", f"A {type(frame).__name__} cannot be imported. {fix}")
    check_column_count(frame.shape[1])
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    index = [level for level in levels if level.name is not None or level.dtype.kind not in "iu"]
    columns = [*(level.to_series() for level in index), *(values for _, values in frame.items())]
    cells = pl.DataFrame({str(place): _column(values) for place, values in enumerate(columns)})
    fields, tickers = _headings(list(frame.columns))
    names = ["" if level.name is None else str(level.name) for level in index]
    above = [["Ticker", *tickers]] if tickers and len(index) == 1 else []
    if tickers and not index:  # after `reset_index`, the dates are the first column
        above = [["Ticker", *tickers[1:]]]
    return RawTable([*names, *fields], cells.with_row_index(LINE, offset=1), above, "a pandas frame")


def _headings(labels: list[Any]) -> tuple[list[str], list[str]]:
    """Return each column's heading and, where the columns have two levels as yfinance's do, its ticker."""
    if not labels or not all(isinstance(label, tuple) and len(label) == 2 for label in labels):
        return [str(label) for label in labels], []
    pairs = [(str(one), str(other)) for one, other in labels]
    upper, lower = ([pair[level] for pair in pairs] for level in (0, 1))
    # OPEN and LOW are tickers too, so the level of fields is the one that has a close.
    if not _has_close(upper) and _has_close(lower):
        return [field or ticker for ticker, field in pairs], upper
    return upper, lower


def _has_close(headings: list[str]) -> bool:
    return any((field_of(heading) or ("",))[0] in ("close", "adj_close") for heading in headings)


def _column(values: Any) -> pl.Series:
    """Convert one pandas column. polars' own conversion refuses a column that mixes numbers and text."""
    if values.dtype.kind in "iuf":
        whole = values.dtype.kind != "f" and not values.hasnans
        return pl.Series(
            values.to_numpy("int64" if whole else "float64", na_value=0 if whole else float("nan")),
            nan_to_null=True,
        )
    if values.dtype.kind == "M" and getattr(values.dtype, "tz", None) is None:
        return pl.Series(values.to_numpy("datetime64[us]"))
    cells = values.astype(object).where(values.notna(), None).tolist()
    return column_of([cell.isoformat() if isinstance(cell, date) else cell for cell in cells])
