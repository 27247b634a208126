"""This module draws series through time, with labelled levels and lettered marks."""

import math
import statistics
from collections.abc import Callable, Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from citedesk.present.charts import DateAxis, linear_scale
from citedesk.present.note.canvas import LINE_HEIGHT, Canvas, ValueAxis, text_width, tone, wrapped
from citedesk.present.note.scenario_rounding import as_printed
from citedesk.records.note import Level, LineChart, ResearchNote, Series
from citedesk.text.rounding import format_rounded

_Pixel = Callable[[float], float]
_MARK_COLOUR = "tone2"
_BADGE_RADIUS = 7
_LONGEST_STEP = 8
"""A line breaks where two of its days are more than this many usual steps apart."""


class _LevelLabel(NamedTuple):
    """A level's label is its name on a line or two, above its value."""

    level: Level
    value: float
    lines: list[str]

    @property
    def height(self) -> float:
        return len(self.lines) * LINE_HEIGHT + 4


def draw_lines(canvas: Canvas, chart: LineChart, note: ResearchNote, height: float) -> float:
    """Draw the chart, and return its height."""
    series = [note.series[key] for key in chart.series if note.series[key].values]
    if not series:
        return 1
    labels = [_label_of(level, note, canvas.width) for level in chart.levels]
    values = [value for one in series for value in one.values.values()]
    axis = ValueAxis([*values, *(label.value for label in labels)], series[0].unit, note.lang)
    colours = [tone(place) for place in range(len(series))]
    lane = (
        canvas.legend(axis.caption(chart.title), [one.label for one in series], colours) + _BADGE_RADIUS + 1
    )
    top = lane + (_BADGE_RADIUS + 8 if chart.marks else 4)
    bottom = max(height - 22, top + 120, top + sum(label.height for label in labels))
    gutter = max((text_width(line) + 16 for label in labels for line in label.lines), default=10)
    right = canvas.width - gutter
    y = axis.draw(canvas, top, bottom, right)
    days = DateAxis(min(min(one.values) for one in series), max(max(one.values) for one in series))
    x = linear_scale(days.first.toordinal(), days.last.toordinal(), axis.width + 4, right - 4)
    _draw_days(canvas, days.labels(note.lang), x, bottom)
    _draw_levels(canvas, labels, y, (axis.width, right), (top - 6, bottom + 6))
    for place, one in reversed(list(enumerate(series))):
        for stretch in _stretches(sorted(one.values)):
            points = [(x(day.toordinal()), y(one.values[day])) for day in stretch]
            _draw_stretch(canvas, points, colours[place])
    _draw_marks(canvas, chart, series[0], x, y, (lane, top))
    return bottom + 22


def _label_of(level: Level, note: ResearchNote, chart_width: float) -> _LevelLabel:
    figure = note.figures[level.figure]
    name = wrapped(level.label, min(chart_width * 0.24, 125), most_lines=3)
    lines = [*name, as_printed(figure, note.lang) or format_rounded(figure.value, figure.unit, note.lang)]
    return _LevelLabel(level, figure.value, lines)


def _draw_days(canvas: Canvas, labels: dict[float, str], x: _Pixel, bottom: float) -> None:
    """Label the days, keeping every second or third label where they would touch."""
    widest = max(map(text_width, labels.values()), default=0) + 10
    closest = min((x(later) - x(earlier) for earlier, later in pairwise(labels)), default=widest)
    for day, words in list(labels.items())[:: math.ceil(widest / max(closest, 1)) or 1]:
        half = text_width(words) / 2
        canvas.line(x(day), bottom, x(day), bottom + 4, "soft")
        canvas.text(min(max(x(day), half), canvas.width - half), bottom + 13, words, "middle")


def _stretches(days: list[date]) -> Iterator[list[date]]:
    """Split the days where data is missing, so that no line is drawn across the gap."""
    steps = [(later - earlier).days for earlier, later in pairwise(days)]
    longest = _LONGEST_STEP * max(statistics.median_low(steps), 2) if steps else 0
    start = 0
    for place, step in enumerate(steps, 1):
        if step > longest:
            yield days[start:place]
            start = place
    yield days[start:]


def _draw_stretch(canvas: Canvas, points: list[tuple[float, float]], colour: str) -> None:
    path = " ".join(f"{x:g},{y:g}" for x, y in points)
    canvas.shape("polyline", stroke=colour, points=path, stroke_width=1.7, stroke_linejoin="round")
    if len(points) <= 12:
        for x, y in points:
            canvas.shape("circle", fill=colour, cx=x, cy=y, r=2.6)


def _draw_levels(
    canvas: Canvas,
    labels: list[_LevelLabel],
    y: _Pixel,
    across: tuple[float, float],
    down: tuple[float, float],
) -> None:
    """Draw each level, with a leader to its label. Labels move apart as far as they must."""
    left, right = across
    labels = sorted(labels, key=lambda label: -label.value)
    tops, free = list[float](), down[0]
    for label in labels:
        tops.append(max(y(label.value) - label.height / 2, free))
        free = tops[-1] + label.height
    free = down[1]
    for label, wanted in zip(reversed(labels), reversed(tops), strict=True):
        top = free = min(wanted, free - label.height)
        canvas.line(left, y(label.value), right, y(label.value), "soft", stroke_dasharray="3 3")
        canvas.line(right, y(label.value), right + 9, top + label.height / 2, "soft", stroke_width=0.7)
        *name, value = label.lines
        for place, line in enumerate(name):
            canvas.text(right + 12, top + 8 + place * LINE_HEIGHT, line)
        canvas.text(right + 12, top + 8 + len(name) * LINE_HEIGHT, value, colour="ink", font_weight=600)
        described = f"{label.level.label}: {value}"
        canvas.button(label.level.figure, described, right + 9, top, canvas.width - right - 9, label.height)


def _draw_marks(
    canvas: Canvas, chart: LineChart, series: Series, x: _Pixel, y: _Pixel, heights: tuple[float, float]
) -> None:
    """Mark each day with a dot. Its letter stands in a lane above the plot, where it cannot hide the line."""
    lane, top = heights
    placed = []
    for letter, mark in chart.lettered_marks().items():
        if day := max((day for day in series.values if day <= mark.day), default=None):
            placed.append((letter, mark, x(day.toordinal()), y(series.values[day])))
    badges = _spread([at_x for *_, at_x, _ in placed], canvas.width - _BADGE_RADIUS - 1)
    for (letter, mark, at_x, at_y), badge in zip(placed, badges, strict=True):
        canvas.line(badge, lane + _BADGE_RADIUS, at_x, top, _MARK_COLOUR, stroke_width=0.5)
        canvas.line(at_x, top, at_x, at_y, _MARK_COLOUR, stroke_width=0.5)
        canvas.shape("circle", fill=_MARK_COLOUR, cx=at_x, cy=at_y, r=2.1)
        canvas.shape("circle", fill="paper", stroke=_MARK_COLOUR, cx=badge, cy=lane, r=_BADGE_RADIUS)
        canvas.text(badge, lane - 0.7, letter, "middle", "ink", font_size=9.5)
        if mark.source:
            canvas.button(mark.source, mark.title, badge - 8, lane - 8, 16, 24)


def _spread(wanted: list[float], furthest: float) -> list[float]:
    """Move ascending places apart until no two badges touch, and none is past the furthest."""
    size = 2 * _BADGE_RADIUS + 2
    places = list(wanted)
    for at in range(1, len(places)):
        places[at] = max(places[at], places[at - 1] + size)
    for at in reversed(range(len(places))):
        places[at] = min(places[at], furthest)
        furthest = places[at] - size
    return places
