"""This module measures whether the best point stands on a plateau or on a spike."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal

from citedesk.records.sweep import Surroundings, SweepRow, Value, describe_point

_PLATEAU, _SPIKE = 0.75, 0.5
"""On a plateau the neighbours keep the first share of the best's alpha Sharpe. Below the second it is a spike."""


def surroundings(rows: Sequence[SweepRow], grid: Mapping[str, list[Value]]) -> Surroundings:
    """Compare the first row with those one step from it. `grid` has the settings that are a trader's choice."""
    best, by_settings = rows[0], {describe_point(row.settings): row for row in rows}
    nearby = (by_settings.get(describe_point(best.settings | step)) for step in _steps(best.settings, grid))
    neighbours = [row for row in nearby if row and row.same_as != best.point]
    mean = fmean(row.alpha_sharpe for row in neighbours) if neighbours else None
    return Surroundings(
        shape=_shape(best.alpha_sharpe, mean),
        neighbours=sorted(row.point for row in neighbours),
        mean_alpha_sharpe=mean,
        at_edge=[name for name, values in grid.items() if _is_at_edge(best.settings[name], values)],
    )


def _steps(best: Mapping[str, Value], grid: Mapping[str, list[Value]]) -> Iterator[dict[str, Value]]:
    """Yield the next number on each side. Words have no order, so any other word is one step away."""
    for name, values in grid.items():
        here, unordered = values.index(best[name]), any(isinstance(value, str) for value in values)
        for place, value in enumerate(values):
            if place != here and (unordered or abs(place - here) == 1):
                yield {name: value}


def _shape(best: float, neighbours: float | None) -> Literal["plateau", "slope", "spike"] | None:
    if neighbours is None or best <= 0:
        return None
    if neighbours >= _PLATEAU * best:
        return "plateau"
    return "spike" if neighbours < _SPIKE * best else "slope"


def _is_at_edge(value: Value, values: list[Value]) -> bool:
    numbers = [one for one in values if isinstance(one, int | float)]
    return len(numbers) >= 3 and value in (numbers[0], numbers[-1])
