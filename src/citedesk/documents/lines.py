"""A PDF and a plain text are both first read into lines, which know where their words are."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from citedesk.documents.cells import (
    Cell,
    Row,
    amounts_in,
    is_figure,
    is_prefix,
    join_symbols,
)

UNFINISHED = re.compile(r"(?:,|\b(?:and|or|of|to|for|in|on|by|from|the|with|at|per|before|net of))$")
"""A line that ends so goes on in the next."""


@dataclass
class Line:
    """A line is the words at one height, in cells that wide gaps divide."""

    cells: Row
    top: float
    """This is how far down the page it is."""
    height: float
    emphasis: str = ""
    """These are its opening words that are bold, italic or large."""

    @cached_property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right

    @cached_property
    def is_data(self) -> bool:
        """A row of data has an amount after its first cell."""
        if len(self.cells) == 1:
            return False
        cells = join_symbols(self.cells)
        amounts = amounts_in(cells[1:])
        return len(amounts) > 1 or (
            len(amounts) == 1 and (amounts[0] is cells[-1] or len(cells) in (3, 4, 5))
        )


def cells_of(words: list[Cell], wide_gap: float, figure_gap: float) -> Row:
    """Join a line's words into cells. A wide gap divides any two words, and a narrower one two figures."""
    groups = [words[:1]]
    for last, word in pairwise(words):
        gap = word.left - last.right
        two_figures = (
            gap >= figure_gap and _is_number(last.text) and (_is_number(word.text) or is_prefix(word.text))
        )
        if gap >= wide_gap or two_figures:
            groups.append([])
        groups[-1].append(word)
    return [Cell(" ".join(word.text for word in group), group[0].left, group[-1].right) for group in groups]


def _is_number(word: str) -> bool:
    return not word[-1].isalpha() and is_figure(word) and word not in ("-", "–")
