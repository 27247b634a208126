"""This module keeps a list of results from saying one thing several times."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from citedesk.documents.stored import STORY

_Wording = set[tuple[str, ...]]

_ALIKE, _SAME_PARAGRAPH, _CLOSE_SCORE = 0.7, 0.6, 0.7
_ALIKE_SHARE, _SAME_PAGE_SHARE = 0.6, 0.4
_WORD = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"\b(?!(?:19|20)\d\d\b)\d+(?:[.,]\d+)*")


@dataclass(eq=False)
class _Candidate:
    row: dict[str, Any]
    score: float
    timeliness: float

    @cached_property
    def wording(self) -> _Wording:
        return _word_runs(self.row["text"])

    @cached_property
    def figures(self) -> set[str]:
        return set(_FIGURE.findall(self.row["text"]))

    def resembles(self, other: "_Candidate") -> bool:
        return _share_wording(self.wording, other.wording)

    def is_version_of(self, other: "_Candidate") -> bool:
        """Say whether this is the other's paragraph or table, in another of the company's documents."""
        if self.row["whole"] == other.row["whole"] or self.row["ticker"] != other.row["ticker"]:
            return False
        if STORY in (
            self.row["form"],
            other.row["form"],
        ):  # two stories in like words may tell different events
            return False
        longer = max(len(self.wording), len(other.wording))
        return len(self.wording & other.wording) >= _SAME_PARAGRAPH * longer

    def shares_page(self, other: "_Candidate") -> bool:
        place = self.row["whole"], self.row["page"]
        return self.row["page"] is not None and place == (other.row["whole"], other.row["page"])


def without_repeats(
    rows: list[dict[str, Any]], scores: Iterable[float], timeliness: Iterable[float], limit: int
) -> list[dict[str, Any]]:
    """Choose passages one by one, the best first, so that each adds something to those before it.

    Of a paragraph or table that several documents repeat, the most timely version is given, and others only if their
    figures differ. A passage that is much like one already chosen, or is on its page, has to be well ahead of the rest.
    """
    candidates = [_Candidate(*values) for values in zip(rows, scores, timeliness, strict=True)]
    chosen: list[dict[str, Any]] = []
    while candidates and len(chosen) < limit:
        best = max(candidates, key=lambda candidate: candidate.score)
        versions = [best, *(other for other in candidates if other.is_version_of(best))]
        close = (version for version in versions if version.score >= _CLOSE_SCORE * best.score)
        best = max(close, key=lambda version: version.timeliness)
        chosen.append(best.row)
        copies = [version for version in versions if version.figures <= best.figures]
        candidates = [other for other in candidates if other not in copies]
        for other in candidates:
            if other.shares_page(best):
                other.score *= _SAME_PAGE_SHARE
            elif other.resembles(best):
                other.score *= _ALIKE_SHARE
    return chosen


def are_alike(one: str, other: str) -> bool:
    """Say whether most of the shorter text's wording is also in the longer one."""
    return _share_wording(_word_runs(one), _word_runs(other))


def _word_runs(text: str) -> _Wording:
    """Return each run of three words in a text. Figures are not words, and a shorter text is one run."""
    words = _WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}


def _share_wording(one: _Wording, other: _Wording) -> bool:
    return len(one & other) >= _ALIKE * min(len(one), len(other))
