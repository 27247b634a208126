"""This module holds what a note's line and bar charts share: shapes, text, a legend and a value axis."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from citedesk.i18n import Phrase, localize_number, translate
from citedesk.present.charts import linear_scale, round_steps
from citedesk.text.formatting import is_currency, one_line, scale_of

FONT = "Inter, 'Helvetica Neue', Arial, 'Liberation Sans', sans-serif"
LINE_HEIGHT = 13
_CHARACTER_WIDTH = 6.2
_NOT_IN_XML = str.maketrans("", "", "\ufffe\uffff")
_COLOURS = {
    "ink": "#1c2127",
    "soft": "#5d6672",
    "rule": "#e3e0d8",
    "paper": "#ffffff",
    "tone0": "#23507f",
    "tone1": "#7c9fc4",
    "tone2": "#c9843a",
    "tone3": "#4d9188",
    "tone4": "#98a1ab",
    "tone5": "#b5564d",
}
"""A shape also gets its colour's name as a class, by which a page's dark theme repaints it."""
_SCALES = {1e6: Phrase("millions"), 1e9: Phrase("billions"), 1e12: Phrase("trillions")}


def tone(place: int) -> str:
    """Return the colour of a chart's first, second or later series. The first is the darkest."""
    return f"tone{place % 6}"


def text_width(words: str) -> float:
    """Estimate how wide a label is drawn."""
    return len(words) * _CHARACTER_WIDTH


def wrapped(words: str, width: float, most_lines: int) -> list[str]:
    """Break a label into lines of this width, and cut it short if it needs too many."""
    characters = max(int(width / _CHARACTER_WIDTH), 4)
    return textwrap.wrap(one_line(words), characters, max_lines=most_lines, placeholder="…")


class Canvas:
    """A canvas collects a chart's shapes. Whatever text it is given stays text."""

    def __init__(self, width: int, popover_of: Callable[[str], str] | None) -> None:
        self.width, self._popover_of = width, popover_of
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg")
        self._title = SubElement(self._root, "title")
        self._buttons: list[Element] = []

    def shape(self, tag: str, *, fill: str = "", stroke: str = "", **attributes: float | str) -> Element:
        """Draw a shape in named colours. An attribute is spelled with underscores for its hyphens."""
        element = SubElement(self._root, tag, _spelled(attributes), fill=_COLOURS.get(fill, "none"))
        if stroke:
            element.set("stroke", _COLOURS[stroke])
        element.set("class", " ".join(filter(None, [fill and f"fill-{fill}", stroke and f"stroke-{stroke}"])))
        return element

    def line(
        self, x1: float, y1: float, x2: float, y2: float, colour: str, **attributes: float | str
    ) -> None:
        """Draw a straight line."""
        self.shape("line", fill="", stroke=colour, x1=x1, y1=y1, x2=x2, y2=y2, **attributes)

    def text(
        self, x: float, y: float, words: str, anchor: str = "start", colour: str = "soft", **more: float | str
    ) -> None:
        """Write one line whose middle is at the height `y`."""
        element = self.shape("text", fill=colour, stroke="", x=x, y=y + 4, text_anchor=anchor, **more)
        element.text = one_line(words)

    def button(self, key: str, name: str, x: float, y: float, width: float, height: float) -> None:
        """On a page, let this rectangle open a figure or a source."""
        if self._popover_of:
            frame = Element("foreignObject", _spelled({"x": x, "y": y, "width": width, "height": height}))
            SubElement(frame, "button", popovertarget=self._popover_of(key), title=one_line(name))
            self._buttons.append(frame)

    def legend(self, caption: str, names: Sequence[str], colours: Sequence[str]) -> float:
        """Write the axis's unit and, if there are several series, their names. Return the height that they take."""
        x, y = 0.0, 7.0
        if caption:
            self.text(x, y, caption)
            x += text_width(caption) + 18
        for place, name in enumerate(names if len(names) > 1 else []):
            shown = "".join(wrapped(name, self.width - 16, 1))
            if x and x + 14 + text_width(shown) > self.width:
                x, y = 0, y + LINE_HEIGHT + 3
            self.shape("rect", fill=colours[place], x=x, y=y - 4.5, width=9, height=9, rx=1.5)
            self.text(x + 14, y, shown, colour="ink")
            x += text_width(shown) + 26
        return y + 9 if x else 0

    def document(self, title: str, height: float, font: str) -> str:
        """Return the finished SVG."""
        self._title.text = one_line(title)
        self._root.extend(self._buttons)
        self._root.set("viewBox", f"0 0 {self.width} {height:.0f}")
        size = {"width": self.width, "height": round(height)}
        role = "group" if self._buttons else "img"
        self._root.attrib |= _spelled({**size, "font_family": font, "font_size": 11, "role": role})
        return tostring(self._root, encoding="unicode", short_empty_elements=False).translate(_NOT_IN_XML)


class ValueAxis:
    """A value axis has round ticks, in millions or more where the values are that large."""

    def __init__(self, values: Iterable[float], unit: str, lang: str) -> None:
        known = list(values) or [0.0]
        self._unit, self._lang = unit, lang
        self._suffix = {"%": "%", "x": "x"}.get(unit, "")
        self.is_ratio = unit in ("%", "pp", "x")
        self.scale = 1.0 if self.is_ratio else scale_of(max(map(abs, known)))
        self.ticks = round_steps(min(known), max(known))
        self.width = max(text_width(self.label(tick)) for tick in self.ticks) + 8

    def label(self, value: float, digits: str = ",.10g") -> str:
        """Write a value in the axis's scale."""
        number = localize_number(format(value / self.scale, f"z{digits}"), self._lang).replace("-", "−")
        if self._unit == "%":
            return translate(Phrase("{amount}%", amount=number), self._lang)
        return number + self._suffix

    def caption(self, title: str) -> str:
        """Return the unit and the scale, as far as the labels and the chart's title leave them out."""
        unit = self._unit if is_currency(self._unit) or self._unit == "pp" else ""
        unit = Phrase("pence") if unit == "GBp" else unit
        if self.scale == 1:
            return "" if f"({self._unit})" in title else translate(unit, self._lang)
        scale = _SCALES[self.scale]
        caption = (
            Phrase("{unit}, in {scale}", unit=unit, scale=scale)
            if unit
            else Phrase("In {scale}", scale=scale)
        )
        return translate(caption, self._lang)

    def draw(self, canvas: Canvas, top: float, bottom: float, right: float) -> Callable[[float], float]:
        """Draw the grid lines with their labels, and return what turns a value into a height."""
        height_of = linear_scale(self.ticks[0], self.ticks[-1], bottom, top)
        for tick in self.ticks:
            canvas.line(self.width, height_of(tick), right, height_of(tick), "rule")
            canvas.text(self.width - 6, height_of(tick), self.label(tick), "end")
        return height_of


def _spelled(attributes: dict[str, float | str]) -> dict[str, str]:
    return {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
        for name, value in attributes.items()
    }
