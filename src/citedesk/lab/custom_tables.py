"""This module reads a user's table of values by date and stock, in the shapes that polars and pandas give it."""

from datetime import date, time, timedelta
from typing import Any

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.market.calendar import Calendar

_SHAPE = "Give columns date, ticker and one of values; or date and a column for each ticker."
_OTHER_NAMES = {"ticker": ("symbol", "asset"), "date": ("datetime", "timestamp", "time", "day", "known_at")}


def rows_from_table(table: Any, calendar: Calendar) -> pl.DataFrame:
    """Return a table of any accepted shape as rows of date, ticker and value."""
    try:
        if isinstance(table, pl.LazyFrame):
            table = table.collect()
        frame = _from_pandas(table) if hasattr(table, "reset_index") else pl.DataFrame(table, strict=False)
        frame = _with_usual_names(frame)
        if "date" not in frame.columns:
            raise ValueError("it has no dates")
        frame = frame.with_columns(date=_days(frame["date"], calendar))
        if "ticker" not in frame.columns:
            frame = frame.with_columns(pl.exclude("date").cast(pl.Float64))
            frame = frame.unpivot(index="date", variable_name="ticker")
        values = [name for name in frame.columns if name not in ("date", "ticker")]
        if len(values) != 1:
            raise ValueError(f"it has {len(values)} columns of values: {', '.join(values[:5]) or 'none'}")
        return frame.select("date", pl.col("ticker").cast(pl.String), value=frame[values[0]].cast(pl.Float64))
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise CitedeskError("bad_strategy", f"The table cannot be read ({cause}). {_SHAPE}") from error


def _from_pandas(table: Any) -> pl.DataFrame:
    """Turn a Series or a DataFrame into columns. Its index may hold the dates, the tickers or both."""
    if table.ndim == 1:
        table = table.to_frame("value" if table.index.nlevels > 1 or table.name is None else table.name)
    while table.columns.nlevels > 1:  # as a pivot leaves them, with the values' name above the tickers
        constant = [at for at in range(table.columns.nlevels) if len(table.columns.unique(at)) == 1]
        if not constant:
            raise ValueError("its columns have several levels")
        table = table.droplevel(constant[0], axis="columns")
    if table.columns.has_duplicates:
        raise ValueError("two columns have one name")
    columns = _with_usual_names(pl.DataFrame([_column(str(name), table[name]) for name in table.columns]))
    for level in range(table.index.nlevels):
        values = _column("", table.index.get_level_values(level))
        if values.dtype.is_integer() and table.index.names[level] is None:  # these are only row numbers
            continue
        name = "date" if _holds_dates(values) else "ticker"
        if name not in columns.columns:
            columns = columns.with_columns(values.alias(name))
    return columns


def _column(name: str, values: Any) -> pl.Series:
    kind = str(values.dtype)
    if kind.startswith("period"):  # a month's value is known at its end
        return pl.Series(name, values.array.to_timestamp(how="end").date.tolist(), pl.Date)
    if kind in ("object", "category"):
        plain = [None if missing else one for one, missing in zip(values, values.isna(), strict=True)]
        return pl.Series(name, plain, strict=False)
    return pl.Series(name, values)


def _holds_dates(values: pl.Series) -> bool:
    if values.dtype == pl.String:
        return bool(values.str.contains(r"^\d{4}-\d\d-\d\d").all())
    return values.dtype.is_temporal()


def _with_usual_names(frame: pl.DataFrame) -> pl.DataFrame:
    """Find `date` and `ticker` in any case, or under other usual names. A stock's column holds numbers."""
    for usual, others in _OTHER_NAMES.items():
        found = [
            name
            for wanted in (usual, *others)
            for name, kind in frame.schema.items()
            if name.lower() == wanted and (wanted == usual or not kind.is_numeric())
        ]
        if found and usual not in frame.columns:
            frame = frame.rename({found[0]: usual})
    return frame


def _days(values: pl.Series, calendar: Calendar) -> pl.Series:
    """Return the day by whose close each row is known. A time with a zone that is after the close is the next's."""
    if not values.dtype.is_temporal():
        return values.cast(pl.String).str.head(10).str.to_date("%Y-%m-%d")
    if not getattr(values.dtype, "time_zone", None):
        return values.dt.date()
    moments = values.drop_nulls().unique()
    days: list[date] = []
    for moment in moments:
        day = calendar.local_day(moment)
        if moment.time() == time.min:  # this is how pandas spells a date
            days.append(moment.date())
        else:
            days.append(day if moment <= calendar.close_on(day) else day + timedelta(days=1))
    return values.replace_strict(moments, pl.Series(days, dtype=pl.Date), return_dtype=pl.Date)
