"""This module finds the few sentences, table rows and facts that bear most on a statement."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer

from citedesk.checker.sources import Item
from citedesk.records.evidence import Fact
from citedesk.text.formatting import format_value, one_line
from citedesk.text.language import sentences

LONGEST_EXCERPT = 600
_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]{2,}")
_COMMON = frozenset(
    "a an and are as at be been by for from had has have in is it its of on or that the this to was were which "
    "with al con de del el en la las los por que se su un una".split()
)
_RULE = re.compile(r"[\s|:-]*")


@dataclass(frozen=True)
class Excerpt:
    """An excerpt is one sentence, table row or fact of a source, in words that stand alone."""

    source: str
    text: str


class _Reading(NamedTuple):
    """These are an item's excerpts, and for each term the numbers of those that hold it."""

    excerpts: list[Excerpt]
    holding: dict[str, list[int]]


def best_excerpts(statement: str, items: Sequence[Item], most: int, characters: int) -> list[Excerpt]:
    """Return the excerpts that share the most rare terms with a statement, the best first."""
    readings = [_read(item) for item in items]
    total = sum(len(reading.excerpts) for reading in readings)
    scores: dict[tuple[int, int], float] = defaultdict(float)
    for term in sorted(terms_of(statement)):
        places = [(n, at) for n, reading in enumerate(readings) for at in reading.holding.get(term, ())]
        for place in places:
            scores[place] += math.log(1 + total / len(places))
    if total <= most:
        for n, reading in enumerate(readings):
            for at in range(len(reading.excerpts)):
                scores.setdefault((n, at), 0)
    chosen: list[Excerpt] = []
    for n, at in sorted(scores, key=lambda place: (-scores[place], place))[:most]:
        excerpt = readings[n].excerpts[at]
        characters -= len(excerpt.text)
        if characters < 0:
            break
        chosen.append(excerpt)
    return chosen


def terms_of(text: str) -> set[str]:
    """Return a text's numbers, and the stems of its telling words."""
    return {_stem(word) for word in _TERM.findall(text.casefold()) if word not in _COMMON}


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word[:40]))


@lru_cache(maxsize=1024)
def _read(item: Item) -> _Reading:
    texts = [_fact_in_words(item.fact, item)] if item.fact else _pieces(item.text)
    excerpts = [Excerpt(item.id, one_line(text, LONGEST_EXCERPT)) for text in texts if text.strip()]
    holding = defaultdict(list)
    for number, excerpt in enumerate(excerpts):
        for term in terms_of(excerpt.text):
            holding[term].append(number)
    return _Reading(excerpts, holding)


def _pieces(text: str) -> Iterator[str]:
    for start, end in sentences(text):
        if not _RULE.fullmatch(text, start, end):
            yield text[start:end]


def _fact_in_words(fact: Fact, item: Item) -> str:
    period = item.period_name or fact.period.replace("/", " to ")
    return f"{item.company} {fact.label} ({period}) was {format_value(fact.value, fact.unit)}."
