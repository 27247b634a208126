"""This module holds the rows that every layout is cut into, and reads the value in one cell."""

import re
from dataclasses import dataclass, replace

from citedesk.text.figures import CURRENCIES, PERCENT, Figure, find_figures
from citedesk.text.language import Dialect
from citedesk.text.numerals import read_digits
from citedesk.text.periods import Period

SYMBOL = r"(?:US|CA|HK|[CASR])?\$|[€£¥₹]|USD|EUR|GBP|RMB"
NOTHING = r"[-–—−]{1,3}|-0-|[Nn]/?[AaMm]|[Nn]\.[AaMmDd]\.?|[Nn]il|\*{1,3}"
"""This is what a table prints where a cell has no number."""
MARKS = r"(?:\s?\((?:\d|[a-z])(?:,\s?(?:\d|[a-z])){0,3}\)|\s?\[\w\]|[*†‡¹²³]){0,4}"
"""These are footnote marks."""

_NUMBER = re.compile(
    rf"""(?!-0-)(?P<sign>[-−–+])?\s?(?P<open>\()?\s?(?:(?P<before>{SYMBOL})\s*)?(?P<inner>[-−–+(])?\s*
    (?P<digits>\d{{1,3}}(?:[ \u00a0\u202f\u2009]\d{{3}}){{1,4}}(?:[.,]\d{{1,6}})?|\d(?:[\d.,]{{0,24}}\d)?|\.\d{{1,9}})
    (?P<trailing>(?<!^(?:19|20)\d\d)[-−])?\s*\)?\s*(?P<after>%|[€$£])?\s?\)?(?P<marks>{MARKS})""",
    re.X,
)
_NO_NUMBER = re.compile(rf"(?:{SYMBOL})?\s*(?:{NOTHING})\s*%?")
_YEAR = re.compile(rf"(?:19[5-9]|20[0-7])\d[AEF]?{MARKS}")
_WORDED = re.compile(rf"(?:{SYMBOL}|[-−–+(\s]){{0,6}}\d[\d.,]{{0,24}}\s?\)?\s?[^\d]{{1,20}}")
_BOUND = r"(?:\$?\s?(?!(?:19|20)\d\d)\d[\d.,]{0,9}|—)\s?%?"
_RANGE = re.compile(rf"(?=.*[.%$]){_BOUND}\s?(?:[-–]|to)\s?{_BOUND}")
_LONGEST_VALUE = 60


@dataclass(slots=True)
class Piece:
    """A piece is a cell that is not empty, before it is known to be a heading, a label or a value."""

    start: int
    end: int
    text: str
    figure: Figure | None = None
    is_value: bool = False
    """This is true for a number, and for a dash or a range that stands in for one."""
    is_year: bool = False
    """This is true for a number that may be a year."""
    joined: bool = False
    """This is true if it was put together from several cells, so that its position says little."""
    left: int = 0
    right: int = 0
    """`left` and `right` place it across the row, in cells or in characters. `right` is just past its end."""


@dataclass(slots=True)
class Row:
    """A row is the pieces of one line, or of several where a PDF gives each cell a line."""

    start: int
    end: int
    pieces: list[Piece]
    width: int = 0
    """This counts the cells between delimiters, empty ones too. It is 0 where there are no delimiters."""
    aligned: bool = False
    """This is true if spaces set the pieces out in columns."""


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry is a row of values with the words that lead to it."""

    label: str
    section: str
    values: list[Piece]
    period: Period
    """This is the time that its label and its sections name."""


def read_piece(text: str, start: int, end: int, dialect: Dialect) -> Piece:
    """Return the piece for a cell's text. A bracket or minus makes its number negative."""
    piece = Piece(start, end, text)
    if len(text) > _LONGEST_VALUE:
        return piece
    piece.is_year = bool(_YEAR.fullmatch(text))
    if match := _NUMBER.fullmatch(text):
        piece.figure = _plain_number(match, start, end, dialect)
    elif _NO_NUMBER.fullmatch(text) or _RANGE.fullmatch(text):
        piece.is_value = True
        return piece
    elif not piece.is_year and _WORDED.fullmatch(text):
        piece.figure = _number_with_words(text, start, end, dialect)
    piece.is_value = piece.figure is not None
    return piece


def _plain_number(match: re.Match[str], start: int, end: int, dialect: Dialect) -> Figure | None:
    number = read_digits(match["digits"].replace(" ", ""), dialect.decimal)
    if number is None:
        return None
    written = match["sign"] or match["open"] or match["inner"] or match["trailing"]
    sign = 1 if written == "+" else -1 if written else 0
    symbol = match["before"] or match["after"] or ""
    unit = PERCENT if match["after"] == "%" else CURRENCIES.get(symbol.lower(), "")
    return Figure(start, end - len(match["marks"]), *number, sign=sign, unit=unit)


def _number_with_words(text: str, start: int, end: int, dialect: Dialect) -> Figure | None:
    """Return the figure of a cell such as "$1.2 billion", "3.4x" or "5 years", if it holds nothing else."""
    figures = find_figures(text, dialect, accounting=True)
    if len(figures) != 1 or figures[0].slot or text[: figures[0].start].strip():
        return None
    if text[figures[0].end :].strip(" .)*"):
        return None
    return replace(figures[0], start=start, end=end, soft=False)
