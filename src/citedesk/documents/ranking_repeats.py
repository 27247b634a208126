"""This module keeps a list of results from saying one thing several times."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from citedesk.documents.stored import STORY

_Wording = set[tuple[str, ...]]

_ALIKE, _CLOSE_SCORE = 0.7, 0.7
_SHARED_BY_VERSIONS, _SHARED_BY_COPIES = 0.35, 0.75
_ALIKE_SHARE, _SAME_PAGE_SHARE = 0.6, 0.4
_WORD = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"\b(?!(?:19|20)\d\d\b)\d+(?:[.,]\d+)*")


@dataclass(eq=False)
class _Candidate:
    row: dict[str, Any]
    score: float
    timeliness: float
    compared: int = 0
    """The score allows for this many of the chosen passages."""

    @cached_property
    def wording(self) -> _Wording:
        return _word_runs(self.row["text"])

    @cached_property
    def figures(self) -> set[str]:
        return set(_FIGURE.findall(self.row["text"]))

    def give_way_to(self, chosen: list["_Candidate"]) -> None:
        """Lower the score for each passage that was chosen since it was last compared."""
        for other in chosen[self.compared :]:
            if self.is_version_of(other) and self.adds_nothing_to(other):
                self.score = 0
            elif self.shares_page(other):
                self.score *= _SAME_PAGE_SHARE
            elif self.resembles(other):
                self.score *= _ALIKE_SHARE
        self.compared = len(chosen)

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
        return self.resembles(other) and self._shared_with(other) >= _SHARED_BY_VERSIONS

    def adds_nothing_to(self, other: "_Candidate") -> bool:
        return self._shared_with(other) >= _SHARED_BY_COPIES and self.figures <= other.figures

    def _shared_with(self, other: "_Candidate") -> float:
        return len(self.wording & other.wording) / max(len(self.wording), len(other.wording))

    def shares_page(self, other: "_Candidate") -> bool:
        place = self.row["whole"], self.row["page"]
        return self.row["page"] is not None and place == (other.row["whole"], other.row["page"])


def without_repeats(
    rows: list[dict[str, Any]], scores: Iterable[float], timeliness: Iterable[float], limit: int
) -> list[dict[str, Any]]:
    """Choose passages one by one, the best first, so that each adds something to those before it.

    Of a paragraph or table that several documents repeat, the most timely version is given, and others only if they
    differ. A passage that is much like one already chosen, or is on its page, has to be well ahead of the rest.
    """
    candidates = [_Candidate(*values) for values in zip(rows, scores, timeliness, strict=True)]
    chosen: list[_Candidate] = []
    while candidates and len(chosen) < limit:
        best = max(candidates, key=lambda candidate: candidate.score)
        if best.compared < len(chosen):  # comparing texts is slow, so it waits until a passage is in the lead
            best.give_way_to(chosen)
            if best.score == 0:
                candidates.remove(best)
            continue
        close = (other for other in candidates if other.score >= _CLOSE_SCORE * best.score)
        timelier = [
            other for other in close if other.timeliness > best.timeliness and other.is_version_of(best)
        ]
        chosen.append(max([best, *timelier], key=lambda version: version.timeliness))
        candidates.remove(chosen[-1])
    return [candidate.row for candidate in chosen]


def are_alike(one: str, other: str) -> bool:
    """Say whether most of the shorter text's wording is also in the longer one."""
    return _share_wording(_word_runs(one), _word_runs(other))


def _word_runs(text: str) -> _Wording:
    """Return each run of three words in a text. Figures are not words, and a shorter text is one run."""
    words = _WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}


def _share_wording(one: _Wording, other: _Wording) -> bool:
    return len(one & other) >= _ALIKE * min(len(one), len(other))
