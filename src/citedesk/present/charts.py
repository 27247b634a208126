"""The geometry of charts. `templates/chart.html` draws it as SVG, so pages need no script."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from citedesk.text.formatting import localised, month_name

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 16, 12, 26


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float]]
    style: str = "c0"
    """CSS classes."""


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    title: str
    style: str = "c0"
    href: str | None = None
    spread: tuple[float, float] | None = None
    """The ends of a vertical whisker."""


@dataclass
class Chart:
    title: str
    lines: Sequence[Line]
    x_ticks: Mapping[float, str]
    marks: Sequence[Mark] = ()
    y_suffix: str = ""
    lang: str = "en"
    width: int = 860
    height: int = 260
    x: Callable[[float], float] = field(init=False)
    y: Callable[[float], float] = field(init=False)
    y_ticks: dict[float, str] = field(init=False)

    def __post_init__(self) -> None:
        xs = [x for line in self.lines for x, _ in line.points] + [mark.x for mark in self.marks]
        ys = [y for line in self.lines for _, y in line.points]
        ys += [y for mark in self.marks for y in mark.spread or (mark.y,)]
        ticks = _round_steps(min(ys), max(ys))
        self.x = _scale(min(xs), max(xs), _LEFT, self.width - _RIGHT)
        self.y = _scale(ticks[0], ticks[-1], self.height - _BOTTOM, _TOP)
        self.y_ticks = {
            t: localised(f"{t:,.10g}", self.lang).replace("-", "−") + self.y_suffix for t in ticks
        }

    def path(self, line: Line) -> str:
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in line.points)


def day_ticks(first: date, last: date, lang: str = "en") -> dict[float, str]:
    """A handful of month or year starts, at their ordinals."""
    months = (last - first).days // 30
    if months < 2:
        return {day.toordinal(): f"{day.day} {month_name(day, lang)[:3]} {day.year}" for day in (first, last)}
    step = next((step for step in (1, 2, 3, 6, 12, 24, 60) if months / step <= 7), 120)
    counted = range(first.year * 12, last.year * 12 + 12)
    starts = (date(month // 12, month % 12 + 1, 1) for month in counted if month % step == 0)
    return {
        day.toordinal(): f"{month_name(day, lang)[:3]} " * (step < 12) + str(day.year)
        for day in starts
        if first <= day <= last
    }


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(
        start + (end - start) * ((value - low) / (high - low) if high > low else 0.5), 1
    )


def _round_steps(low: float, high: float) -> list[float]:
    rough = (high - low or abs(high) or 1) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 2.5, 5, 10) if size * power >= rough)
    return [round(n * step, 10) + 0.0 for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
