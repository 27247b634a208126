"""This module tells what a table's cell holds, and joins a figure that is spread over several cells."""

import re
from typing import NamedTuple

_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹₩]|RMB|USD|EUR|CHF|Rs\.?)"
_UNIT = r"(?:%|pts?\.?|bps?|x)"
_PREFIX = re.compile(rf"\(?{_CURRENCY} ?\(?|\(")
_SUFFIX = re.compile(rf"\)? ?{_UNIT}? ?\)?")
_FOOTNOTES = re.compile(r"(?:\([a-z]\),? ?)+|[†‡]")
_FIGURE = re.compile(
    rf"[(+−–-]? ?{_CURRENCY}? ?[(+−–-]? ?(?:[\d,.]*\d|[—–-]{{1,3}}|-0-) ?\)? ?{_UNIT}? ?\)?"
    r"(?: ?\(\w{1,2}\)| ?\*{1,3}){0,3}|N/?[AM]|n/?[am]|n\.[am]\.|\*{1,3}"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?: ?\(\w\)| ?\*{1,3}){0,3}")
_FOOTNOTE_NUMBER = re.compile(r"\(\d\)")
_RANGE_DASH = re.compile(r"(?<=[\d%]) ?(?:[–-]|to) ?")
_INNER_SPACE = re.compile(r"(?<=[$€£¥₹(]) | (?=[)%])")
_MARKER = re.compile(r"\W{1,3}|\(?\w{1,3}[.)]|\w|(?:items?|note) \d[\w.()]{0,6} ?[.:–—-]?", re.I)


class Cell(NamedTuple):
    """A cell reaches from `left` to `right`, in an HTML table's columns, a line's characters or a PDF's points."""

    text: str
    left: float
    right: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "Cell") -> float:
        """Return the width that two cells share. It is negative by the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)


Row = list[Cell]


def is_figure(text: str) -> bool:
    """Say whether a cell holds just a number, or a mark that stands for none."""
    return len(text) < 32 and bool(_FIGURE.fullmatch(text))


def is_amount(text: str) -> bool:
    """Say whether a cell holds a figure that is not a year."""
    return is_figure(text) and not _YEAR.fullmatch(text)


def amounts_in(values: Row) -> Row:
    """Return the cells that hold amounts. Among words, as in a row of headers, "(1)" marks a footnote."""
    amounts = [cell for cell in values if is_amount(cell.text) or _is_range(cell.text)]
    if len(amounts) < len(values) and all(_FOOTNOTE_NUMBER.fullmatch(cell.text) for cell in amounts):
        return []
    return amounts


def _is_range(text: str) -> bool:
    ends = _RANGE_DASH.split(text) if len(text) < 32 and ("%" in text or "$" in text) else []
    return len(ends) == 2 and all(map(is_amount, ends))


def is_prefix(text: str) -> bool:
    """Say whether a cell holds only what comes before a number, such as `$`."""
    return len(text) < 8 and bool(_PREFIX.fullmatch(text))


def is_marker(text: str) -> bool:
    """Say whether a cell holds only a bullet, or the number of a footnote, a note or an item."""
    return len(text) < 18 and bool(_MARKER.fullmatch(text))


def join_symbols(row: Row) -> Row:
    """Join `$`, `)` and `%` to their numbers, and a footnote's letter to what it follows."""
    joined = row[:1]
    for cell in row[1:]:
        last = joined[-1]
        if is_prefix(last.text) and is_figure(cell.text):
            joined[-1] = Cell(last.text + cell.text, last.left, cell.right)
        elif len(cell.text) < 7 and _SUFFIX.fullmatch(cell.text) and _takes_suffix(last.text):
            space = " " if cell.text[0].isalpha() else ""
            joined[-1] = last._replace(text=last.text + space + cell.text)
        elif len(cell.text) < 12 and _FOOTNOTES.fullmatch(cell.text) and not _FOOTNOTES.fullmatch(last.text):
            joined[-1] = last._replace(text=f"{last.text} {cell.text}")
        else:
            joined.append(cell)
    return [_without_inner_spaces(cell) for cell in joined]


def _takes_suffix(text: str) -> bool:
    return is_amount(text) and not text.endswith("%")


def _without_inner_spaces(cell: Cell) -> Cell:
    if " " in cell.text and is_figure(cell.text):
        return cell._replace(text=_INNER_SPACE.sub("", cell.text))
    return cell
