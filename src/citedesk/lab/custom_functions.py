"""This module calls a user's function at each decision, with only what was known then."""

import inspect
import re
from collections.abc import Callable, Iterator
from datetime import date
from itertools import repeat
from typing import Any, NamedTuple

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.frames.view import Frames, frames_through
from citedesk.lab.panel import Panel
from citedesk.market.calendar import moment_of
from citedesk.settings.signals import SignalOptions

_ROWS = {"date": pl.Date, "ticker": pl.String, "value": pl.Float64}
_Parameter = inspect.Parameter
_POSITIONAL = (_Parameter.POSITIONAL_ONLY, _Parameter.POSITIONAL_OR_KEYWORD)


class _Wants(NamedTuple):
    """This says what a function takes: `closes` or `frames` for each place, and the frames' keyword if any."""

    in_order: tuple[str, ...]
    keyword: str | None = None


def rows_from_function(function: Callable[..., Any], panel: Panel, options: SignalOptions) -> pl.DataFrame:
    """Return the date, ticker and value of each of the function's answers."""
    wants, view = _wants(function), panel.view
    companies = [view.listed[key] for key in panel.grid.companies]
    all_closes: Iterator[pl.DataFrame | None] = _closes(panel) if "closes" in wants.in_order else repeat(None)
    all_frames: Iterator[Frames | None] = repeat(None)
    if wants.keyword or "frames" in wants.in_order:
        cutoffs = dict(zip(panel.days, map(moment_of, panel.scores.timeline.cutoffs), strict=True))
        all_frames = frames_through(view, cutoffs, options, panel.grid.companies)
    changing = [(column, company) for column, company in enumerate(companies) if company.has_dated_symbols]
    answers = []
    for day, live, closes, frames in zip(panel.days, panel.live, all_closes, all_frames, strict=False):
        given = {"closes": closes, "frames": frames}
        keywords = {wants.keyword: frames} if wants.keyword else {}
        try:
            answer = function(*(given[name] for name in wants.in_order), **keywords)
        except CitedeskError as error:
            raise CitedeskError(error.code, f"On {day}, in your function: {error.message}") from error
        except Exception as error:
            error.add_note(f"Your function raised this when it was called for {day}.")
            raise
        # A symbol means the stock that traded under it that day, whoever has it by the backtest's end.
        holders = {company.symbol_on(day): company.id for column, company in changing if live[column]}
        values = [(day, holders.get(ticker, ticker), value) for ticker, value in _values(answer, day)]
        answers.append(pl.DataFrame(values, _ROWS, orient="row"))
    return pl.concat(answers)


def _wants(function: Callable[..., Any]) -> _Wants:
    """The frames go to a parameter named `frames` or annotated `Frames`, or else to a second that has no default."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):  # some compiled functions have no signature
        return _Wants(("closes",))
    named = [one for one in parameters if one.kind not in (_Parameter.VAR_POSITIONAL, _Parameter.VAR_KEYWORD)]
    required = [one for one in named if one.default is _Parameter.empty]
    asking = next((one for one in named if _asks_for_frames(one)), required[1] if len(required) > 1 else None)
    others = [one for one in required if one is not asking]
    if len(others) > 1:
        message = f"The function needs {others[1].name!r}, but gets only the closes and the frames."
        raise CitedeskError("bad_strategy", f"{message} Give it a default.")
    if asking is None:
        return _Wants(("closes",))
    if asking.kind in _POSITIONAL and named[0] is asking:
        return _Wants(("frames", "closes") if others else ("frames",))
    if asking.kind is _Parameter.POSITIONAL_ONLY:
        return _Wants(("closes", "frames"))
    return _Wants(("closes",) if others else (), asking.name)


def _asks_for_frames(parameter: _Parameter) -> bool:
    if parameter.name == "frames" and (parameter.default is _Parameter.empty or parameter.default is None):
        return True
    return re.search(r"\bFrames\b", str(parameter.annotation)) is not None


def _closes(panel: Panel) -> Iterator[pl.DataFrame]:
    """Yield the closes up to each decision of the stocks then trading, under the symbols that they then had."""
    grid = panel.grid
    closes = pl.DataFrame(grid.value, list(grid.companies), orient="row", nan_to_null=True)
    closes = closes.with_columns(date=grid.calendar.days[grid.first : grid.last + 1])
    for day, row, live in zip(panel.days, panel.rows, panel.live, strict=True):
        names = {
            key: panel.view.listed[key].symbol_on(day)
            for key, on in zip(grid.companies, live, strict=True)
            if on
        }
        yield closes.head(row + 1).select("date", *names).rename(names)


def _values(answer: Any, day: date) -> list[tuple[str, float]]:
    """Read a dict or a pandas Series by ticker, a frame of `ticker` and a value, or one row with a column each."""
    try:
        if isinstance(answer, pl.LazyFrame) or hasattr(answer, "columns"):
            pairs = _pairs_in_frame(answer)
        else:
            pairs = answer.dropna().items() if hasattr(answer, "dropna") else answer.items()
        return [(str(ticker), float(value)) for ticker, value in pairs if value is not None]
    except (AttributeError, TypeError, ValueError) as error:
        fix = "Return a dict of numbers by ticker, or a frame with `ticker` and one column of numbers."
        message = f"On {day} the function returned a {type(answer).__name__}. {fix}"
        raise CitedeskError("bad_strategy", message) from error


def _pairs_in_frame(frame: Any) -> Any:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, pl.DataFrame):
        frame = pl.from_pandas(frame, include_index="ticker" in frame.index.names)
    frame = frame.drop("date", strict=False)
    if frame.is_empty():
        return []
    if "ticker" in frame.columns:
        (value,) = set(frame.columns) - {"ticker"}
        return frame.select("ticker", value).iter_rows()
    (row,) = frame.iter_rows(named=True)
    return row.items()
