"""This module reads figures in Markdown tables, where row labels and column headings say what a sentence
would.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from citedesk.text.figures import CURRENCIES, PERCENT, Figure, find_figures
from citedesk.text.language import Dialect
from citedesk.text.mentions import Mention, mask_periods, subjects_in
from citedesk.text.periods import NO_PERIOD, Period, fill_period
from citedesk.text.vocabulary import DIRECTIONS, Kind

TABLE = re.compile(r"(?:^[ \t]{0,8}\|[^\n]*(?:\n|\Z)){2,}", re.M)
_CELL = re.compile(r"(?<=\|)[^|\n]*")
_WORD = re.compile(r"[^\W\d_]+(?:/[^\W\d_]+)?")
_SCALE_NOTES = [
    (re.compile(pattern, re.I), scale)
    for pattern, scale in (
        (r"\bbillions\b|(?:in|usd|eur|[(\[$€£])\s?(?:billion|bn|b)\b|miles de millones", 1e9),
        (r"\bmillions\b|(?:in|usd|eur|rmb|[($€£])\s?['’]?\s?(?:million|mn|mm|m)\b|\bmillones\b", 1e6),
        (
            r"\bthousands\b|(?:in|[($€£])\s?(?:thousand|k)\b|(?<![\d,.])['’]?000['’]?s?\b|\(1,000s?\)|\bmiles\b",
            1e3,
        ),
    )
]
_CAPTION_NOTE = re.compile(
    r"\b(?:in|en)\s(?:\S{1,4}\s)?(?:thousands|[mb]illions?|miles|millones)\b[^\n]{0,12}", re.I
)
_CURRENCY = re.compile(r"US\$|[$€£¥₹]|\b(?:USD|EUR|GBP|RMB)")
_PERCENT_NOTE = re.compile(r"%|\bpercent|\bporcentaje", re.I)
_UNSCALED = re.compile(r"\bper\b.{0,25}\b(?:share|unit)|\beps\b|por acción|\bprice\b|\bratio\b", re.I)
_EXCEPT = re.compile(r"\bexcept\b.*", re.I)
_EXCEPTIONS = re.compile(r"(?:(?<=illions)|(?<=thousands)),? except\b[^)\n]*", re.I)
"""In "(In millions, except shares, which are in thousands)", the table's scale is the first."""
_PLAIN_CELL = re.compile(r"[\s$€£(-]*\d{1,3}(?:[.,]\d{1,3})*[\s%)]*")
_FOOTNOTE = re.compile(r"(?<=[^\W\d])\s?\(\d\)")


@dataclass(frozen=True)
class _Label:
    """A label is what a heading or a row's first cell says about the numbers that it leads to."""

    text: str
    period: Period
    scale: float | None

    @classmethod
    def of(cls, text: str) -> "_Label":
        return cls(
            text, NO_PERIOD.union(*(span.period for span in mask_periods(text)[1])), heading_scale(text)
        )


_BLANK = _Label("", NO_PERIOD, None)


def heading_scale(text: str) -> float | None:
    """Return the scale that a heading gives its numbers, as in "$m" or "(000s)"."""
    return next((scale for pattern, scale in _SCALE_NOTES if pattern.search(text)), None)


def scale_note(text: str) -> float | None:
    """Return the scale that a caption gives its table, as in "(in thousands)"."""
    notes = _CAPTION_NOTE.findall(_EXCEPTIONS.sub("", text)) or _CAPTION_NOTE.findall(text)
    return heading_scale(notes[-1]) if notes else None


def read_table(
    table: str, dialect: Dialect, scale: float | None
) -> tuple[list[Mention], list[tuple[int, int]]]:
    """Return the figures in cells that hold nothing else, and the spans of the cells that hold prose."""
    mentions: list[Mention] = []
    prose: list[tuple[int, int]] = []
    headings: dict[int, _Label] = {}
    firsts: dict[int, Figure] = {}
    section = _BLANK
    currency = CURRENCIES[found[0].lower()] if (found := _CURRENCY.search(table)) else ""
    heading_rows = False
    for number, cells in enumerate(_rows(table)):
        label = _Label.of(_FOOTNOTE.sub("", cells[0][0]))
        values = {i: _lone_figure(cell, dialect) for i, cell in enumerate(cells[1:], 1) if cell[0].strip()}
        if not any(values.values()) and (number == 0 or not mentions or not label.text.strip() or not values):
            if values and not heading_rows:
                headings = {}
            heading_rows = heading_rows or bool(values)
            for column in values:
                headings[column] = _Label.of(f"{headings.get(column, _BLANK).text} {cells[column][0]}"[-300:])
            notes = [label.scale, *(headings[column].scale for column in values)]
            scale = next((note for note in notes if note), scale)
            section = label if not values else section
            continue
        heading_rows = False
        prose += [cells[column].span() for column, figure in values.items() if figure is None]
        for column, figure in values.items():
            if figure is not None:
                # Statements print a column's % on its first row alone.
                first = firsts.setdefault(column, figure)
                if (
                    first.unit == PERCENT
                    and not figure.unit
                    and figure.step == first.step
                    and figure.value <= 100
                ):
                    figure = replace(figure, unit=PERCENT)
                heading = headings.get(column, _BLANK)
                mentions.append(_in_context(figure, label, heading, section, scale, currency))
    return mentions, prose


def _rows(table: str) -> Iterator[list[re.Match[str]]]:
    for line in re.finditer(r"[^\n]+", table):
        cells = list(_CELL.finditer(table, line.start(), line.end()))
        if cells and line[0].strip("|:- \t\r"):
            yield cells


def _lone_figure(cell: re.Match[str], dialect: Dialect) -> Figure | None:
    text = _FOOTNOTE.sub(lambda note: " " * len(note[0]), cell[0])
    masked = text if _PLAIN_CELL.fullmatch(text) else mask_periods(f"|{text}")[0][1:]
    figures = find_figures(masked, dialect, accounting=True)
    if len(figures) != 1 or figures[0].soft or (figures[0].value == 0 and heading_scale(text)):
        return None
    figure = figures[0]
    if _WORD.search(text[: figure.start] + text[figure.end :]):
        return None
    return replace(figure, start=figure.start + cell.start(), end=figure.end + cell.start())


def _in_context(
    figure: Figure, row: _Label, column: _Label, section: _Label, scale: float | None, currency: str
) -> Mention:
    labels = f"{row.text} {column.text}"
    if not figure.unit and _PERCENT_NOTE.search(labels) and not (row.scale or column.scale):
        figure = replace(figure, unit=PERCENT)
    if figure.scale == 1 and (not figure.unit or figure.unit in CURRENCIES.values()):
        per_share = _UNSCALED.search(_EXCEPT.sub("", labels)) or (
            _UNSCALED.search(_EXCEPT.sub("", section.text)) and figure.step < 0.1
        )
        times = row.scale or (1.0 if per_share else column.scale or scale or 1.0)
        figure = replace(figure, value=figure.value * times, step=figure.step * times, scale=times)
    words = _WORD.findall(row.text.lower())
    mention = Mention(
        figure,
        period=fill_period(row.period | column.period, section.period),
        subjects=subjects_in(words) | subjects_in(_WORD.findall(f"{section.text} {column.text}".lower())),
        focus=subjects_in(words),
        words=frozenset(words),
        noun=currency,
        tabular=True,
    )
    cues = {DIRECTIONS[word] for word in _WORD.findall(labels.lower()) if word in DIRECTIONS}
    signs = {sign for sign, kind in cues if kind in (Kind.NOUN, Kind.RESULT)}
    mention.magnitude = (0, Kind.SIZE) in cues and not re.search(r"change|vari", labels, re.I)
    if signs == {-1}:  # "Net loss | 500"
        mention.sign = -1
    elif re.search(r"change|vari|growth|increase", labels, re.I):
        mention.sign = 1
    return mention
