"""This module chooses the excerpts that a verifier is shown with a sentence."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from citedesk.checker.excerpts import Excerpt, excerpts_of
from citedesk.checker.sources import Item
from citedesk.text.terms import terms_in

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_BEARS_ON = 0.35
"""An excerpt bears on a sentence if it has this share of the weight of the sentence's terms."""
_NEARLY_AS_GOOD, _MOST_CLOSE = 0.8, 3
_LONG, _CANDIDATES = 12, 20
"""A sentence with this many terms draws on several excerpts, which are picked from so many matches."""


class Allowance(NamedTuple):
    """A sentence is shown with at most so many excerpts, of so many characters in all."""

    excerpts: int
    characters: int
    only_close: bool
    """An NLI model takes an unrelated excerpt for a contradiction, so it is shown only those that match closely."""


class _Reading(NamedTuple):
    """These are an item's excerpts, and for each term the numbers of those that hold it."""

    excerpts: list[Excerpt]
    holding: dict[str, list[int]]


class _Match(NamedTuple):
    excerpt: Excerpt
    share: float


class Premises:
    """This finds excerpts in a fixed set of sources. Rare terms weigh more than common ones."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._excerpts: list[Excerpt] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        for item in items:
            reading = _read(item)
            for term, numbers in reading.holding.items():
                self._holding[term] += (len(self._excerpts) + number for number in numbers)
            self._excerpts += reading.excerpts
        self._characters = sum(len(excerpt.text) for excerpt in self._excerpts)
        self._facts = {item.id: _read(item).excerpts[0] for item in items if item.fact}
        self._names = frozenset[str]().union(*map(_terms_of, {item.company for item in items}))

    def choose(self, sentence: str, used: Collection[str], allowance: Allowance) -> list[Excerpt]:
        """Return short sources whole, or else the best excerpts. `used` has the ids that hold the figures."""
        is_short = len(self._excerpts) <= allowance.excerpts and self._characters <= allowance.characters
        if is_short and not (allowance.only_close and any(excerpt.label for excerpt in self._excerpts)):
            return self._excerpts
        matches = self._matches(sentence)
        best_of: dict[str, Excerpt] = {}
        for match in matches:
            best_of.setdefault(match.excerpt.source, match.excerpt)
        chosen = [found for source in used if (found := self._facts.get(source) or best_of.get(source))]
        if not allowance.only_close:
            chosen += [match.excerpt for match in matches[: allowance.excerpts]]
        elif len(_terms_of(sentence)) >= _LONG and not self._facts:
            chosen = _covering(sentence, [match.excerpt for match in matches[:_CANDIDATES]])
        else:
            candidates = [match for match in matches if not used or match.excerpt.source in used]
            least = max(_BEARS_ON, _NEARLY_AS_GOOD * candidates[0].share) if candidates else 0
            chosen += [match.excerpt for match in candidates[:_MOST_CLOSE] if match.share >= least]
        return _within(chosen, allowance)

    def _matches(self, sentence: str) -> list[_Match]:
        """Rank the excerpts that share a term with a sentence. A company's name alone makes no match."""
        terms = _terms_of(sentence)
        weights = {
            term: math.log(1 + len(self._excerpts) / max(len(self._holding.get(term, ())), 1))
            for term in sorted(terms - self._names)
        }
        shares: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            share = weight / sum(weights.values())
            for number in self._holding.get(term, ()):
                shares[number] += share
        for number in shares:
            if label := _terms_of(
                self._excerpts[number].label
            ):  # "Revenue" fits better than "Cost of revenue"
                shares[number] *= 0.5 + len(label & terms) / len(label)
        ranked = sorted(shares, key=lambda number: (-shares[number], number))
        return [_Match(self._excerpts[number], shares[number]) for number in ranked]


def _covering(sentence: str, candidates: list[Excerpt]) -> list[Excerpt]:
    """Return a few excerpts that between them hold most of a sentence's terms, or none if there are no such."""
    terms = missing = _terms_of(sentence)
    chosen: list[Excerpt] = []
    while candidates and len(chosen) < _MOST_CLOSE:
        gains = [len(missing & _terms_of(excerpt.text)) for excerpt in candidates]
        if max(gains) < 2:
            break
        chosen.append(candidates[gains.index(max(gains))])
        missing -= _terms_of(chosen[-1].text)
    return chosen if 2 * len(missing) < len(terms) else []


def _within(excerpts: list[Excerpt], allowance: Allowance) -> list[Excerpt]:
    """Return the first excerpts that fit, without repeating a text."""
    kept: dict[str, Excerpt] = {}
    room = allowance.characters
    for excerpt in excerpts:
        if len(kept) == allowance.excerpts or len(excerpt.text) > room:
            break
        if excerpt.text not in kept:
            kept[excerpt.text] = excerpt
            room -= len(excerpt.text)
    return list(kept.values())


@lru_cache(maxsize=4096)
def _read(item: Item) -> _Reading:
    excerpts, holding = list(excerpts_of(item)), defaultdict(list)
    for number, excerpt in enumerate(excerpts):
        for term in _terms_of(excerpt.text):
            holding[term].append(number)
    return _Reading(excerpts, holding)


@lru_cache(maxsize=4096)
def _terms_of(text: str) -> frozenset[str]:
    """Return a text's terms and its numbers."""
    return terms_in(text).union(_NUMBER.findall(text))
