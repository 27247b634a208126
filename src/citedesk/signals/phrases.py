"""This module splits headlines into words, and finds the phrases of a word list among them.

The notation for phrases is explained at the top of `headline_words.toml`.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

COMPANY, NUMBER, START = "@", "#", "^"
CLAUSE_MARKS = frozenset(";:?|")
_GAP, _LONGEST_GAP = "...", 5
_WORD = re.compile(r"\d+(?:[.,]\d+)+[^\W_]*|[^\W_]+|[&?:;|$€£%]")
_FULL_STOP = re.compile(r"\.(?<=[a-z]{4}\.)(?= [A-Z])")
_SAME_AS = {"&": "and", "€": "$", "£": "$", "bn": "billion", "bln": "billion", "mln": "million"}
_SCALED = re.compile(r"([$€£]\s?\d[\d.,]*)\s?(?:([Bb])[Nn]?|[Mm][Nn]?)\b")


@cache
def word_file(name: str) -> dict[str, Any]:
    """Return the contents of one of this package's word lists."""
    return tomllib.loads(files("citedesk.signals").joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def split_words(text: str) -> list[str]:
    """Return a text's words as they are written, except that `$5B` is `$ 5 billion` and a full stop is `|`."""
    text = _SCALED.sub(lambda found: found[1] + (" billion" if found[2] else " million"), text)
    return _WORD.findall(_FULL_STOP.sub("|", text))


@lru_cache(maxsize=65_536)
def plain(word: str) -> str:
    """Return a word in lower case, without accents."""
    letters = unicodedata.normalize("NFKD", word.lower())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _SAME_AS.get(bare, bare)


def is_number(word: str) -> bool:
    """Say whether a word is a number, such as `2.5` or `1,200`."""
    return word[0].isdigit() and word[-1].isdigit()


class Match(NamedTuple):
    """A phrase of the list `label` was found in the words from `start` up to `end`."""

    label: str
    start: int
    end: int


@dataclass
class _Node:
    """A node stands for the start of some phrases, and says how they go on."""

    labels: list[str] = field(default_factory=list)
    """These lists have a phrase that ends here."""
    next_word: dict[str, list["_Node"]] = field(default_factory=dict)
    after_gap: dict[str, list["_Node"]] = field(default_factory=dict)


class PhraseFinder:
    """A finder looks for many phrases at once, in time that grows only with the number of words."""

    def __init__(self, lists: Mapping[str, str], sets: Mapping[str, str] | None = None) -> None:
        """`lists` gives each label's phrases, and `sets` the sets of words that they refer to."""
        self._sets = sets or {}
        self._by_first_word: dict[str, _Node] = {}
        for label, phrases in lists.items():
            for phrase in filter(str.strip, re.split(r"[,\n]", phrases)):
                self._add(label, *phrase.split())

    def find(self, words: Sequence[str]) -> list[Match]:
        """Return every phrase that is among these plain words, from left to right."""
        found: list[Match] = []
        for start, word in enumerate(words):
            if node := self._by_first_word.get(word):
                _follow(node, words, start, start + 1, found)
        return found

    def _add(self, label: str, first: str, *rest: str) -> None:
        """Add a phrase. Those with the same first word share a node, so their number costs nothing."""
        nodes = [self._by_first_word.setdefault(word, _Node()) for word in set(self._forms(first.split("/")))]
        for before, part in pairwise([first, *rest]):
            if part == _GAP:
                continue
            following, words = _Node(), set(self._forms(part.split("/")))
            for node in nodes:
                branches = node.after_gap if before == _GAP else node.next_word
                for word in words:
                    branches.setdefault(word, []).append(following)
            nodes = [following]
        for node in nodes:
            node.labels.append(label)

    def _forms(self, choices: Sequence[str]) -> Iterator[str]:
        for choice in choices:
            if choice.startswith("="):
                yield from self._forms(self._sets[choice[1:]].split())
            elif choice.endswith("+"):
                word = choice[:-1]
                root = word.removesuffix("e")
                yield from (word, f"{word}s", f"{word}n", f"{root}es", f"{root}ed", f"{root}ing")
            else:
                yield choice


def _follow(node: _Node, words: Sequence[str], start: int, at: int, found: list[Match]) -> None:
    """Add to `found` the phrases that have reached this node, and those that go on from it with the word `at`."""
    for label in node.labels:
        found.append(Match(label, start, at))
    if node.next_word and at < len(words):
        for following in node.next_word.get(words[at], ()):
            _follow(following, words, start, at + 1, found)
    if node.after_gap and not node.after_gap.keys().isdisjoint(reach := words[at : at + _LONGEST_GAP + 1]):
        for place, word in enumerate(reach, at + 1):
            if word in (";", "|"):
                break
            for following in node.after_gap.get(word, ()):
                _follow(following, words, start, place, found)
