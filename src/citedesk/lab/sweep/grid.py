"""This module turns lists of values into the points of a grid."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.lab.sweep.variables import ASSUMPTIONS, SAME_PANEL, SEEN_BY_FUNCTIONS, parameter_named
from citedesk.records.sweep import SkippedPoint, Value, describe_point, describe_value
from citedesk.settings.backtest import BacktestOptions

MOST_POINTS, MOST_PANELS = 500, 16
_EXAMPLE = "as in threshold=0.5,0.75 or, in Python, {'threshold': [0.5, 0.75]}"


@dataclass(frozen=True, eq=False)
class Point:
    """A point is one combination of a grid's values."""

    values: dict[str, Value]
    """These are its values as a record holds them."""
    options: BacktestOptions
    parameters: dict[str, Any]
    """These are passed to the user's function."""


class Axes:
    """The axes are a grid's names and values, checked as far as they can be without the other settings."""

    def __init__(
        self, grid: Mapping[str, Iterable[Any]], functions: Sequence[Callable[..., Any]] = ()
    ) -> None:
        if not isinstance(grid, Mapping) or not grid:
            raise CitedeskError("bad_option", f"Give at least one setting and its values, {_EXAMPLE}.")
        self.parameter_of = {name: parameter_named(str(name), functions) for name in grid}
        """Each name has its parameter in the user's function, or None if it is a setting."""
        self.has_functions = bool(functions)
        self.values = {name: _listed(name, values) for name, values in grid.items()}
        for name in filter(self.parameter_of.get, grid):
            _check_distinct(name, self.values[name])
        size = math.prod(map(len, self.values.values()))
        if size > MOST_POINTS:
            raise CitedeskError(
                "too_large",
                f"A sweep takes at most {MOST_POINTS} points, and this grid has more. Give fewer values: "
                "each point also raises the bar for an edge.",
            )

    def combinations(self) -> Iterator[dict[str, Any]]:
        """Yield every combination of the values, with the last name's changing fastest."""
        for values in product(*self.values.values()):
            yield dict(zip(self.values, values, strict=True))

    def settings_in(self, combination: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings of a combination, without the parameters of the user's function."""
        return {name: value for name, value in combination.items() if not self.parameter_of[name]}


@dataclass(frozen=True, eq=False)
class Grid:
    """A grid has the points that can be tested, and names those that cannot."""

    axes: Axes
    points: list[Point]
    skipped: list[SkippedPoint]

    @classmethod
    def of(cls, axes: Axes, fixed: BacktestOptions) -> "Grid":
        """Lay each combination over the fixed options. A value that is wrong by itself is refused."""
        points, skipped = dict[str, Point](), list[SkippedPoint]()
        for combination in axes.combinations():
            settings = axes.settings_in(combination)
            shown = {name: _as_value(value) for name, value in combination.items()}
            try:
                options = BacktestOptions.model_validate(fixed.model_dump(exclude_unset=True) | settings)
            except ValidationError as error:
                skipped.append(SkippedPoint(settings=shown, reason=_conflict(error, shown)))
                continue
            shown |= {name: _as_value(getattr(options, name)) for name in settings}
            parameters = {key: combination[name] for name, key in axes.parameter_of.items() if key}
            points.setdefault(describe_point(shown), Point(shown, options, parameters))
        if not points:
            raise CitedeskError("bad_option", f"No point of this grid is possible: {skipped[0].reason}.")
        grid = cls(axes, list(points.values()), skipped)
        if len(grid.by_panel()) > MOST_PANELS:
            raise CitedeskError(
                "too_large",
                f"This grid would load the market more than {MOST_PANELS} times. Give fewer values for the "
                f"settings that change the scores or the dates, which are all but {', '.join(sorted(SAME_PANEL))}.",
            )
        return grid

    @property
    def values(self) -> dict[str, list[Value]]:
        """Return the values that were tested for each name. Numbers are in order, and none comes last."""
        found = {}
        for name in self.points[0].values:
            values = list(dict.fromkeys(point.values[name] for point in self.points))
            numbers: list[Value] = [*sorted(value for value in values if isinstance(value, int | float))]
            found[name] = numbers + [value for value in values if not isinstance(value, int | float)]
        return found

    @property
    def assumed(self) -> dict[str, Value]:
        """Return the least favourable value of each assumption that varies."""
        return {
            name: ASSUMPTIONS[name](values)
            for name, values in self.values.items()
            if name in ASSUMPTIONS and len(values) > 1 and not self.axes.parameter_of[name]
        }

    def by_panel(self) -> list[list[Point]]:
        """Return the points in groups, each of which shares a panel."""
        settings = self.axes.settings_in(self.axes.values)
        return _grouped(self.points, [name for name in settings if name not in SAME_PANEL])

    def by_signal(self, points: Sequence[Point]) -> list[list[Point]]:
        """Return one panel's points in groups, each of which shares one run of the user's functions."""
        names = [name for name, key in self.axes.parameter_of.items() if key or name in SEEN_BY_FUNCTIONS]
        return _grouped(points, names if self.axes.has_functions else [])


def _grouped(points: Sequence[Point], names: Sequence[str]) -> list[list[Point]]:
    groups = dict[str, list[Point]]()
    for point in points:
        groups.setdefault(describe_point({name: point.values[name] for name in names}), []).append(point)
    return list(groups.values())


def _listed(name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise CitedeskError("bad_option", f"Give {name} a list of values, {_EXAMPLE}.")
    # One value past the limit is enough to refuse a list, however long it is.
    listed = [one.item() if isinstance(one, np.generic) else one for one in islice(values, MOST_POINTS + 1)]
    if not listed:
        raise CitedeskError("bad_option", f"{name} has no values. Give some, {_EXAMPLE}.")
    return listed


def _check_distinct(name: str, values: list[Any]) -> None:
    """A function may be given anything, and two values that are written alike would share a row."""
    written = [describe_value(_as_value(value)) for value in values]
    if twice := [text for text in written if written.count(text) > 1]:
        fix = "Give each once. If they differ, pass names, and let your function look them up."
        raise CitedeskError("bad_option", f"Two values of {name} are both written {twice[0][:60]}. {fix}")


def _as_value(value: object) -> Value:
    """Return a value as JSON can hold it. A list is written as on the command line."""
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return "+".join(describe_value(_as_value(item)) for item in value)
    if isinstance(value, Mapping):
        return "+".join(describe_point({key: _as_value(item)}) for key, item in value.items())
    return str(getattr(value, "__name__", value))


def _conflict(error: ValidationError, values: Mapping[str, Value]) -> str:
    """Return why some values cannot go together. A value that is wrong by itself raises an error instead."""
    fault = error.errors()[0]
    why = str(fault["ctx"]["error"]) if fault["type"] == "value_error" else fault["msg"]
    if fault["loc"]:
        name = str(fault["loc"][0])
        raise CitedeskError("bad_option", f"Bad value {describe_point({name: values[name]})[:80]}: {why}.")
    return why
