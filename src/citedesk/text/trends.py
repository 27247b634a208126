"""This module finds the phrases that say which way something went, such as "lower costs" or "a rise in debt"."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from citedesk.text.clauses import Clause
from citedesk.text.terms import NO_TERMS, Terms, terms_of
from citedesk.text.vocabulary import BETTER_OR_WORSE, COPULAS, DENIALS, DIRECTIONS, Kind

_ADJECTIVES = dict.fromkeys("higher larger greater bigger wider increased rising".split(), 1) | dict.fromkeys(
    "lower smaller fewer narrower decreased reduced declining falling".split(), -1
)
_ENDS_A_NAME = COPULAS | frozenset(
    "to from for at on by as than during over that which compared in of through across has have had".split()
)
_PART_OF_A_NAME = frozenset({"of", "on", "from", "in"})
_LONGEST_NAME = 6
_AUXILIARIES = COPULAS | {"has", "have", "had", "also"}


class Trend(NamedTuple):
    """A trend is a thing, by its terms, and the way that it went."""

    terms: Terms
    sign: int
    word: str


def trends_in(clause: Clause) -> Iterator[Trend]:
    """Yield the trends that a clause states. One with a negation, or a word such as "improved", states none."""
    words = clause.words
    if not DENIALS.isdisjoint(words):
        return
    for place, word in enumerate(words):
        sign, kind = DIRECTIONS.get(word, (0, None))
        before, after = words[:place], words[place + 1 :]
        if word in BETTER_OR_WORSE or (kind in (None, Kind.RESULT, Kind.SIZE) and word not in _ADJECTIVES):
            continue
        if kind is Kind.NOUN and after[:1] == ["in"]:
            terms = _name(after[1:])
        elif word in _ADJECTIVES and _stands_before_a_name(word, after, clause):
            sign, terms = _ADJECTIVES[word], _name(after)
        elif kind is Kind.VERB and not word.endswith("ing") and not _name(after[:1]):
            terms = terms_of([other for other in before[-_LONGEST_NAME:] if other not in _AUXILIARIES])
        else:
            continue
        if terms:
            yield Trend(terms, sign, word)


def _stands_before_a_name(word: str, after: list[str], clause: Clause) -> bool:
    """Say whether a name follows the word directly. In "sales increased 5% in Europe" a figure does."""
    return bool(_name(after[:3])) and clause.parts[clause.parts.index(word) + 1] == after[0]


def _name(words: Sequence[str]) -> Terms:
    """Return the terms of the name that these words begin with, as in "cost of sales"."""
    name = list(takewhile(lambda word: word not in _ENDS_A_NAME - _PART_OF_A_NAME, words[:_LONGEST_NAME]))
    return terms_of(name) if name and name[0] not in _ENDS_A_NAME else NO_TERMS
