"""This module sets a PDF's words into lines, in the order in which a person reads them."""

import re
import statistics
from collections import Counter
from typing import Any, NamedTuple

from citedesk.documents.blocks import clean
from citedesk.documents.cells import Cell
from citedesk.documents.lines import Line, cells_of

_LEADER = re.compile(r"[._]{4,}|[=-]{5,}")
_WORDS_OF_PROSE = 5
_LINES_OF_A_COLUMN = 6


class _Word(NamedTuple):
    """This is a word as `pdf_process` describes it."""

    text: str
    left: float
    right: float
    top: float
    height: float
    emphasized: bool
    touches: bool

    @property
    def level(self) -> float:
        return self.top + self.height / 2


_Run = list[_Word]
"""A run is words that were drawn one after another on one line."""


def lines_of(pages: list[list[list[Any]]]) -> list[list[Line]]:
    """Return each page's lines, given its words."""
    usual_height = statistics.median([word[4] for page in pages for word in page[::10]] or [1])
    vocabulary = Counter(_bare(word[0]) for page in pages for word in page)
    return [
        [
            _line(_mended(words, vocabulary), usual_height)
            for column in _columns(_runs(page))
            for words in _levels(column)
        ]
        for page in pages
    ]


def _bare(word: str) -> str:
    return word.rstrip(".,:;)").lower()


def _runs(found: list[list[Any]]) -> list[_Run]:
    runs: list[_Run] = []
    for text, *place in found:
        for word in _without_leaders(_Word(clean(text), *place)):
            last = runs[-1][-1] if runs else None
            if last and last.left < word.left < last.right + 1.5 * last.height and _on_one_level(last, word):
                runs[-1].append(word)
            else:
                runs.append([word])
    return runs


def _without_leaders(word: _Word) -> list[_Word]:
    """Return what is left of a word without the dots that lead to a figure, or the dashes that draw a rule."""
    if word.text in ("", "."):
        return []
    if len(word.text) < 4 or not _LEADER.search(word.text):
        return [word]
    letter = (word.right - word.left) / len(word.text)
    parts = re.finditer(r"\S+", _LEADER.sub(lambda leader: " " * len(leader[0]), word.text))
    return [
        word._replace(
            text=part[0], left=word.left + letter * part.start(), right=word.left + letter * part.end()
        )
        for part in parts
    ]


def _on_one_level(word: _Word, other: _Word) -> bool:
    low, high = (word.height, other.height) if word.height < other.height else (other.height, word.height)
    return abs(word.level - other.level) < min(0.45 * high, 0.8 * low)


def _columns(runs: list[_Run]) -> list[list[_Run]]:
    """Return a page's runs in parts that are each read from the top down, as two columns of prose are.

    A column is drawn before the next is begun, so a new one shows as a jump up and to the right.
    """
    columns: list[list[_Run]] = []
    start = 0
    for number in range(1, len(runs)):
        first, last = runs[number][0], runs[number - 1][0]
        if last.top - first.top > _LINES_OF_A_COLUMN * first.height and first.left > last.left - first.height:
            nearby = runs[max(start, number - 150) : number]
            beside = [
                run for run in nearby if run[-1].right < first.left and run[0].top > first.top - first.height
            ]
            ahead = [run for run in runs[number : number + 60] if run[0].left > first.left - 5 * first.height]
            if _is_prose(beside) and _is_prose(ahead):
                columns.append(runs[start:number])
                start = number
    return [*columns, runs[start:]]


def _is_prose(runs: list[_Run]) -> bool:
    return sum(1 for run in runs if len(run) >= _WORDS_OF_PROSE) >= _LINES_OF_A_COLUMN


def _levels(runs: list[_Run]) -> list[list[_Word]]:
    """Return the words of each line. A table's cells, and raised marks, may have been drawn in any order."""
    lines: list[list[_Word]] = []
    tallest = None
    for word, run in sorted(((_typical(run), run) for run in runs), key=lambda pair: pair[0].level):
        if tallest and _on_one_level(tallest, word):
            lines[-1] += run
            tallest = word if word.height > 1.15 * tallest.height else tallest
        else:
            lines.append(list(run))
            tallest = word
    return [sorted(words, key=lambda word: word.left) for words in lines]


def _typical(words: list[_Word]) -> _Word:
    """Return an opening word that is no bullet and no raised mark."""
    return max(words[:4], key=lambda word: (word.text[0].isalnum(), word.height))


def _mended(words: list[_Word], vocabulary: Counter[str]) -> list[_Word]:
    """Join the parts of a split word, and write a raised 1 as "(1)"."""
    mended = words[:1]
    for word in words[1:]:
        last = mended[-1]
        if word.left - last.right > last.height / 2:
            mended.append(word)
        elif word.height < 0.8 * last.height and word.text.isdigit() and len(word.text) < 3:
            mended.append(word._replace(text=f"({word.text})"))
        elif (word.touches or last.emphasized) and (whole := _whole_word(last.text, word, vocabulary)):
            mended[-1] = last._replace(text=whole, right=word.right)
        else:
            mended.append(word)
    return mended


def _whole_word(start: str, end: _Word, vocabulary: Counter[str]) -> str | None:
    """Return the word that two parts make, if the document uses it more often than one of the parts.

    A link's anchor can split a heading's last letters off, and an "ff" can come out as "f ".
    """
    if not start[-1].isalpha() or not end.text[0].isalpha():
        return None
    spellings = [f"{start}f{end.text}"] if start.endswith("f") else []
    if end.touches or len(start) == 1 or len(_bare(end.text)) <= 2:
        spellings.append(start + end.text)
    rarer = min(vocabulary[_bare(start)], vocabulary[_bare(end.text)])
    return next((whole for whole in spellings if vocabulary[_bare(whole)] >= max(rarer / 2, 1)), None)


def _line(words: list[_Word], usual_height: float) -> Line:
    typical = _typical(words)
    opening = []
    for word in words:
        if not word.emphasized and word.height < 1.3 * usual_height and any(map(str.isalpha, word.text)):
            break
        opening.append(word.text)
    emphasis = " ".join(opening)
    if not any(map(str.isalpha, emphasis)):
        emphasis = ""
    placed = [Cell(word.text, word.left, word.right) for word in words]
    cells = cells_of(placed, wide_gap=0.7 * typical.height, figure_gap=0.3 * typical.height)
    return Line(cells, typical.top, typical.height, emphasis)
