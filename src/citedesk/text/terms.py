"""This module reduces words to terms, so that two wordings of one thing can be compared."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from citedesk.text.measures import EMPTY_WORDS, SYNONYMS
from citedesk.text.vocabulary import DENIALS, DIRECTIONS, HEDGES, LOST, Kind

Terms = frozenset[str]
NO_TERMS: Terms = frozenset()
WORD = r"[^\W\d_]+(?:[/&+-][^\W\d_]+){0,3}(?:(?<=n)['’]t\b)?"
_WORD = re.compile(WORD)
LIGATURE = re.compile("[ﬀ-ﬆ]")
_LONGEST_WORD = 40


def _phrases_by_first_word() -> dict[str, list[tuple[list[str], Terms]]]:
    found: dict[str, list[tuple[list[str], Terms]]] = defaultdict(list)
    for terms, phrases in SYNONYMS.items():
        for phrase in phrases.split(","):
            words = _WORD.findall(phrase)
            found[words[0]].append((words, frozenset(terms.split())))
    return {first: sorted(known, key=lambda pair: -len(pair[0])) for first, known in found.items()}


_PHRASES = _phrases_by_first_word()
_MOVEMENTS = {word for word, (_, kind) in DIRECTIONS.items() if kind not in (Kind.RESULT, Kind.SIZE)}
_EMPTY = EMPTY_WORDS | _MOVEMENTS | set(HEDGES) | DENIALS | LOST
_NEVER_A_TERM = _EMPTY - _PHRASES.keys() | {""}


def is_a_mere_article(words: Sequence[str], place: int) -> bool:
    """Say whether this is the "a" of "a share count" or "a share price", which does not mean "per share"."""
    if words[place] != "a" or place + 2 >= len(words):
        return False
    return words[place + 1] == "share" and words[place + 2] in ("count", "price", "buyback", "repurchase")


def find_terms(words: Sequence[str]) -> Iterator[tuple[int, int, Terms]]:
    """Yield the terms of words in lower case, each with the places of its first word and of the word after it."""
    after = 0
    for place, word in enumerate(words):
        if place < after or word in _NEVER_A_TERM or is_a_mere_article(words, place):
            continue
        after, terms = place + 1, None
        for phrase, meaning in _PHRASES.get(word, ()):
            if len(phrase) == 1 or words[place : place + len(phrase)] == phrase:
                after, terms = place + len(phrase), meaning
                break
        if terms := terms or _terms_of_word(word):
            yield place, after, terms


@lru_cache(maxsize=8192)
def terms_in(text: str) -> Terms:
    """Return the terms of a label, a name or a sentence."""
    return terms_of(words_in(text))


def terms_of(words: Sequence[str]) -> Terms:
    """Return all the terms of some words in lower case."""
    return NO_TERMS.union(*(terms for _, _, terms in find_terms(words)))


def words_in(text: str) -> list[str]:
    """Return a text's words in lower case."""
    return _WORD.findall(without_ligatures(text.lower()))


def without_ligatures(text: str) -> str:
    """Return the text with joined letters, such as the `ﬁ` of a PDF's "proﬁt", written out."""
    return LIGATURE.sub(lambda joined: joined[0].casefold(), text)


@lru_cache(maxsize=50_000)
def _terms_of_word(word: str) -> Terms:
    if word in _EMPTY or not 1 < len(word) <= _LONGEST_WORD:
        return NO_TERMS
    parts = re.split(r"[/+-]", word)
    if len(parts) > 1 and parts[0] != "non":
        return terms_in(" ".join(parts))
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer keeps its word as state, so threads cannot share one.
    return frozenset({EnglishStemmer().stemWord("".join(parts))})
