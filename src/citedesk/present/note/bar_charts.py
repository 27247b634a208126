"""This module draws figures as bars. They stand upright, or lie flat where their categories' names are long."""

from typing import NamedTuple

from citedesk.present.charts import linear_scale
from citedesk.present.note.canvas import LINE_HEIGHT, Canvas, ValueAxis, text_width, tone, wrapped
from citedesk.records.note import BarChart, Figure, ResearchNote
from citedesk.text.rounding import format_rounded

_THICKEST = 44
_FLAT_THICKNESS = 15


class _Bar(NamedTuple):
    category: int
    series: int
    colour: str
    figure: Figure
    label: str
    """This is the value in the axis's scale."""
    name: str
    """This is what a reader is told on pointing at the bar."""


def draw_bars(canvas: Canvas, chart: BarChart, note: ResearchNote, height: float) -> float:
    """Draw the chart, and return its height. A missing figure leaves its place empty."""
    placed = [
        (category, series, note.figures[key])
        for series, one in enumerate(chart.bars)
        for category, key in enumerate(one.figures)
        if key
    ]
    if not placed:
        return 1
    values = [figure.value for *_, figure in placed]
    axis = ValueAxis([0.0, *values], placed[0][2].unit, note.lang)
    largest = max(map(abs, values)) / axis.scale
    digits = ",.0f" if largest >= 999.95 else ",.1f" if largest >= 10 or axis.is_ratio else ",.2f"
    # The last series is the latest, as where a year before stands beside now, so it is the darkest.
    colours = [tone(place) for place in reversed(range(len(chart.bars)))]
    bars = []
    for category, series, figure in sorted(placed, key=lambda item: item[:2]):
        shown = format_rounded(figure.value, figure.unit, note.lang)
        name = f"{chart.bars[series].label}, {chart.categories[category]}: {shown}"
        bars.append(_Bar(category, series, colours[series], figure, axis.label(figure.value, digits), name))
    top = canvas.legend(axis.caption(chart.title), [one.label for one in chart.bars], colours)
    slot = (canvas.width - axis.width) / len(chart.categories)
    names = [wrapped(name, slot - 2, most_lines=2) for name in chart.categories]
    if all(" ".join(lines) == name for lines, name in zip(names, chart.categories, strict=True)):
        return _draw_upright(canvas, bars, names, len(chart.bars), axis, (top + 16, height))
    return _draw_flat(canvas, bars, chart, top + 4)


def _draw_upright(
    canvas: Canvas,
    bars: list[_Bar],
    names: list[list[str]],
    count: int,
    axis: ValueAxis,
    down: tuple[float, float],
) -> float:
    slot = (canvas.width - axis.width) / len(names)
    thickness = min(slot * 0.76 / count, _THICKEST)
    room = slot if count == 1 else thickness
    has_labels = all(text_width(bar.label) * 0.9 <= room for bar in bars)
    below = 10 if has_labels and any(bar.figure.value < 0 for bar in bars) else 0
    foot = max(map(len, names)) * LINE_HEIGHT + 8 + below
    top, bottom = down[0], max(down[1] - foot, down[0] + 110)
    y = axis.draw(canvas, top, bottom, canvas.width)
    for place, lines in enumerate(names):
        for row, line in enumerate(lines):
            middle = axis.width + slot * (place + 0.5)
            canvas.text(middle, bottom + below + 12 + row * LINE_HEIGHT, line, "middle")
    for bar in bars:
        left = axis.width + slot * (bar.category + 0.5) + thickness * (bar.series - count / 2)
        end = y(bar.figure.value)
        start, length = min(end, y(0)), max(abs(end - y(0)), 0.8)
        canvas.shape("rect", fill=bar.colour, x=left + 0.5, y=start, width=thickness - 1, height=length)
        if has_labels:
            beyond = end + (8 if bar.figure.value < 0 else -8)
            canvas.text(left + thickness / 2, beyond, bar.label, "middle", "ink", font_size=10)
        canvas.button(bar.figure.id, bar.name, left, start - 14, thickness, length + 28)
    canvas.line(axis.width, y(0), canvas.width, y(0), "soft")
    return bottom + foot


def _draw_flat(canvas: Canvas, bars: list[_Bar], chart: BarChart, top: float) -> float:
    names = [wrapped(name, canvas.width * 0.36, most_lines=5) for name in chart.categories]
    left = max((text_width(line) for lines in names for line in lines), default=0) + 8
    count, values = len(chart.bars), [0.0, *(bar.figure.value for bar in bars)]
    slot = max(count * _FLAT_THICKNESS, max(map(len, names)) * LINE_HEIGHT) + 8
    margin = max(text_width(bar.label) for bar in bars) + 6
    start = left + (margin if min(values) < 0 else 0)
    x = linear_scale(min(values), max(values), start, canvas.width - margin)
    for place, lines in enumerate(names):
        for row, line in enumerate(lines):
            middle = top + slot * (place + 0.5) + (row - (len(lines) - 1) / 2) * LINE_HEIGHT
            canvas.text(left - 8, middle, line, "end")
    for bar in bars:
        y = top + slot * (bar.category + 0.5) + _FLAT_THICKNESS * (bar.series - count / 2)
        end = x(bar.figure.value)
        near, length = min(end, x(0)), max(abs(end - x(0)), 0.8)
        canvas.shape("rect", fill=bar.colour, x=near, y=y + 0.5, width=length, height=_FLAT_THICKNESS - 1)
        beyond, anchor = (end - 4, "end") if bar.figure.value < 0 else (end + 4, "start")
        canvas.text(beyond, y + _FLAT_THICKNESS / 2, bar.label, anchor, "ink", font_size=10)
        canvas.button(bar.figure.id, bar.name, left, y, canvas.width - left, _FLAT_THICKNESS)
    bottom = top + slot * len(names)
    canvas.line(x(0), top, x(0), bottom, "soft")
    return bottom + 2
