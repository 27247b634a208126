"""This module cuts a grid into flat maps that pass through its best point."""

import math
from itertools import combinations, pairwise
from typing import NamedTuple

from citedesk.present.cells import cell
from citedesk.present.sweep.setting_names import AS_TYPED, Naming
from citedesk.records.sweep import Sweep, SweepRow, describe_point

_SHADES, _MOST_NAMES_IN_ALL_PAIRS = 5, 4
_FULL_SHADE = 0.5
"""The darkest shade needs at least this Sharpe ratio, so that a grid of noise stays pale."""


class HeatCell(NamedTuple):
    """A cell has its text, and the classes that colour it."""

    text: str
    style: str


class HeatMap(NamedTuple):
    """A map has one setting down its side and perhaps another across. The rest are held at the best's values."""

    down: str
    across: str
    held: str
    columns: list[str]
    rows: list[tuple[str, list[HeatCell]]]


def heat_maps(result: Sweep, naming: Naming = AS_TYPED) -> list[HeatMap]:
    """Return a map for each pair of settings that vary.

    With many settings, each is paired with the next. A cost or a fill gets one map.
    """
    names = [name for name, values in result.grid.items() if len(values) > 1]
    if len(names) == 1:
        return [_heat_map(result, naming, names[0], "")]
    choices = [name for name in names if name not in result.assumed] or names
    pairs = list(combinations(choices, 2) if len(choices) <= _MOST_NAMES_IN_ALL_PAIRS else pairwise(choices))
    pairs += [(choices[0], name) for name in names if name not in choices]
    # The longer side goes down the page, where a phone has room.
    return [
        _heat_map(result, naming, *sorted(pair, key=lambda name: -len(result.grid[name]))) for pair in pairs
    ]


def _heat_map(result: Sweep, naming: Naming, down: str, across: str) -> HeatMap:
    by_settings = {describe_point(row.settings): row for row in result.rows}
    scale = max(_FULL_SHADE, *(abs(row.alpha_sharpe) for row in result.rows))
    steps = [{across: value} for value in result.grid[across]] if across else [{}]
    rows = []
    for value in result.grid[down]:
        points = (describe_point(result.best | {down: value} | step) for step in steps)
        rows.append((naming.value(value), [_heat_cell(by_settings.get(point), scale) for point in points]))
    held = {name: value for name, value in result.best.items() if name not in (down, across)}
    columns = [naming.value(value) for value in result.grid[across]] if across else []
    return HeatMap(naming.name(down), naming.name(across), naming.point(held), columns, rows)


def _heat_cell(row: SweepRow | None, scale: float) -> HeatCell:
    if row is None:
        return HeatCell("–", "")
    shade = math.ceil(_SHADES * abs(row.alpha_sharpe) / scale)
    style = f"{'gain' if row.alpha_sharpe > 0 else 'loss'} shade{shade}"
    return HeatCell(cell(row.alpha_sharpe), f"{style} best" if row.point == 1 else style)
