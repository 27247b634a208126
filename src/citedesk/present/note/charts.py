"""This module draws a note's charts as SVG that needs no style sheet, so that a page and a PDF can share it."""

from collections.abc import Callable

from citedesk.present.note.bar_charts import draw_bars
from citedesk.present.note.canvas import FONT, Canvas
from citedesk.present.note.line_charts import draw_lines
from citedesk.records.note import BarChart, LineChart, ResearchNote


def svg(
    block: LineChart | BarChart,
    note: ResearchNote,
    *,
    width: int = 680,
    height: int = 230,
    font: str = FONT,
    popover_of: Callable[[str], str] | None = None,
) -> str:
    """Return a chart with its legend. Its title is there for screen readers, so the caller prints a caption.

    Text is 11 units high whatever the `width`, so ask for about the width at which the chart will be shown.
    The chart grows past `height` if its labels need the room. On a page, `popover_of` gives the popover of a
    figure or a source, and each bar, level and mark then has a button that opens it.
    """
    canvas = Canvas(width, popover_of)
    if isinstance(block, LineChart):
        drawn_height = draw_lines(canvas, block, note, height)
    else:
        drawn_height = draw_bars(canvas, block, note, height)
    return canvas.document(block.title, drawn_height, font)
