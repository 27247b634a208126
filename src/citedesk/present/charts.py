"""This module works out the geometry of charts. `templates/chart.html` draws it as SVG, with no script.

A chart stretches to the width of its place, while its text and lines keep their size, so one drawing suits a phone too.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from citedesk.i18n import localize_number, month_name

_TOP, _BOTTOM = 12, 26
_LOW = 200
_BAR_WIDTH = 0.7
_CHARACTERS_ON_A_PHONE = 40


@dataclass(frozen=True)
class Series:
    """A series is a named set of points, drawn as one line."""

    name: str
    points: Sequence[tuple[float, float]]
    style: str = "c0"
    """The style is one or more CSS classes."""


@dataclass(frozen=True)
class Marker:
    """A marker is a dot with a tooltip, and perhaps a link."""

    x: float
    y: float
    title: str
    style: str = "c0"
    href: str | None = None
    whisker: tuple[float, float] | None = None
    """These are the ends of a vertical line through the dot."""
    count: int = 1
    """A dot that stands for several things is larger, and says how many."""


@dataclass(frozen=True)
class Bar:
    """A bar runs from zero to its value. Bars stand at whole numbers on the horizontal axis."""

    x: float
    y: float
    title: str
    style: str = "c0"
    whisker: tuple[float, float] | None = None


class DateAxis(NamedTuple):
    """This horizontal axis runs between two days. A point's x is its day's ordinal."""

    first: date
    last: date

    def labels(self, lang: str) -> dict[float, str]:
        """Return a handful of month or year starts, or the two ends if they are close."""
        months = (self.last - self.first).days // 30
        if months < 2:
            return {day.toordinal(): f"{day.day} {month_name(day, lang)[:3]} {day.year}" for day in self}
        step = next((step for step in (1, 2, 3, 6, 12, 24, 60) if months / step <= 7), 120)
        counted = range(self.first.year * 12, self.last.year * 12 + 12)
        starts = (date(month // 12, month % 12 + 1, 1) for month in counted if month % step == 0)
        shown = [day for day in starts if self.first <= day <= self.last]
        if step >= 12:
            return {day.toordinal(): str(day.year) for day in shown}
        return {day.toordinal(): f"{month_name(day, lang)[:3]} {day.year}" for day in shown}


@dataclass
class Chart:
    """A chart holds series, markers and bars. Its `x` and `y` turn their values into places in the drawing."""

    title: str
    series: Sequence[Series]
    x_axis: DateAxis | Mapping[float, str]
    """The axis is a span of days, or its labels by position."""
    markers: Sequence[Marker] = ()
    y_suffix: str = ""
    width: int = 860
    """Lines are laid out at this width, and then stretched."""
    height: int = 260
    bars: Sequence[Bar] = ()
    y_covers: Sequence[float] = ()
    """The vertical axis takes in these values too, so that several charts can share a scale."""
    y_axis: Mapping[float, str] | None = None
    """These labels by position replace the round numbers of the vertical axis."""
    note: str = ""
    dividers: Mapping[float, str] = field(default_factory=dict)
    """These are labelled vertical lines, by position."""
    marker_names: Mapping[str, str] = field(default_factory=dict)
    """The legend says what the dots of each of these styles stand for."""
    x: Callable[[float], float] = field(init=False)
    y: Callable[[float], float] = field(init=False)
    y_ticks: list[float] = field(init=False)

    def __post_init__(self) -> None:
        xs = [x for series in self.series for x, _ in series.points] + [marker.x for marker in self.markers]
        xs += [bar.x + side for bar in self.bars for side in (-0.5, 0.5)]
        xs = xs or [0]
        ys = [y for series in self.series for _, y in series.points] + list(self.y_covers)
        ys += [y for marker in self.markers for y in marker.whisker or (marker.y,)]
        ys += [y for bar in self.bars for y in (0, bar.y, *(bar.whisker or ()))]
        steps = 3 if self.height < _LOW else 5
        self.y_ticks = sorted(self.y_axis) if self.y_axis else round_steps(min(ys), max(ys), steps)
        self.x = linear_scale(min(xs), max(xs), 0, self.width)
        self.y = linear_scale(
            min(*ys, self.y_ticks[0]), max(*ys, self.y_ticks[-1]), self.height - _BOTTOM, _TOP
        )

    def across(self, value: float) -> str:
        """Return a value's horizontal place as a share of the width."""
        return f"{self.x(value) / self.width:.2%}"

    def box(self, bar: Bar) -> dict[str, str | float]:
        """Return the attributes of a bar's rectangle."""
        top, bottom = sorted((self.y(bar.y), self.y(0)))
        left, right = bar.x - _BAR_WIDTH / 2, bar.x + _BAR_WIDTH / 2
        width = f"{(self.x(right) - self.x(left)) / self.width:.2%}"
        return {"x": self.across(left), "y": top, "width": width, "height": round(bottom - top, 1)}

    def is_crowded(self, lang: str) -> bool:
        """Say whether a narrow screen has room for only every other label of the horizontal axis."""
        labels = self.x_labels(lang).values()
        return len(labels) > 2 and sum(len(label) + 2 for label in labels) > _CHARACTERS_ON_A_PHONE

    def x_labels(self, lang: str) -> Mapping[float, str]:
        """Return the horizontal axis's labels by position."""
        return self.x_axis.labels(lang) if isinstance(self.x_axis, DateAxis) else self.x_axis

    def y_labels(self, lang: str) -> Mapping[float, str]:
        """Return the vertical axis's labels by position."""
        if self.y_axis:
            return {tick: localize_number(text, lang) for tick, text in self.y_axis.items()}
        return {
            tick: localize_number(f"{tick:,.10g}", lang).replace("-", "−") + self.y_suffix
            for tick in self.y_ticks
        }

    def path(self, series: Series) -> str:
        """Return the series' points as an SVG polyline takes them."""
        return " ".join(f"{self.x(x)},{self.y(y)}" for x, y in series.points)


def linear_scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    """Return a function that places a value between two pixels."""

    def to_pixel(value: float) -> float:
        share = (value - low) / (high - low) if high > low else 0.5
        return round(start + (end - start) * share, 1)

    return to_pixel


def round_steps(low: float, high: float, steps: int = 5) -> list[float]:
    """Return evenly spaced round numbers that cover the range in about this many steps."""
    rough = (high - low or abs(high) or 1) / steps
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 2.5, 5, 10) if size * power >= rough)
    return [round(n * step, 10) + 0.0 for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
