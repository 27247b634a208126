"""This module loads the Spanish half of the built-in lexicon, which matches words by their stems."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files

from citedesk.signals.lexicon import WORDS, WordKind

_SHORTEST_STEM = 2
_UNACCENTED = str.maketrans("áéíóú", "aeiou")


@dataclass(frozen=True)
class SpanishLexicon:
    """This holds the lists of `spanish.toml`, which explains each of them."""

    phrases: dict[str, str]
    stemmed: dict[str, WordKind]
    exact: dict[str, WordKind]
    fillers: list[str]
    breaks: list[str]
    markers: set[str]

    @cached_property
    def stems(self) -> dict[str, WordKind]:
        """Return the kind of each stem."""
        return {stem(word): kind for word, kind in self.stemmed.items()}

    def kind_of(self, word: str) -> WordKind:
        """Return the kind of a word in a Spanish text. A loan such as "rally" has its English kind."""
        if word in self.exact:
            return self.exact[word]
        borrowed = WORDS.get(word, WordKind.NEUTRAL)
        # Stemming is slow, and a stem is the start of its word but for the accents.
        plain = word.translate(_UNACCENTED)
        if any(plain[:end] in self.stems for end in range(_SHORTEST_STEM, len(plain) + 1)):
            return self.stems.get(stem(word), borrowed)
        return borrowed


@cache
def spanish_lexicon() -> SpanishLexicon:
    """Return the lexicon, which is read on first use."""
    data = tomllib.loads(files(__package__).joinpath("spanish.toml").read_text(encoding="utf-8"))
    stemmed, exact, grammar = _kinds(data["stemmed"]), _kinds(data["exact"]), data["grammar"]
    # Snowball gives some everyday forms a stem of their own, such as "disp" for "dispara".
    verbs = {form: kind for word, kind in stemmed.items() for form in _present_tense(word)}
    plurals = {f"{word}s" if word[-1] in "aeo" else f"{word}es": kind for word, kind in stemmed.items()}
    exact = verbs | plurals | exact
    # A headline such as "Repsol decepciona" has nothing but its verb to show its language.
    accented = [word for word in stemmed | exact if not word.isascii()]
    markers = {*grammar["markers"].split(), *accented, *verbs}
    markers |= set(grammar["irregular_verbs"].split())
    markers -= set(grammar["also_english"].split())
    return SpanishLexicon(
        data["phrases"], stemmed, exact, grammar["fillers"].split(), grammar["breaks"].split(), markers
    )


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Return a Spanish word's Snowball stem."""
    import snowballstemmer

    # A stemmer keeps its word as state, so threads cannot share one.
    return str(snowballstemmer.stemmer("spanish").stemWord(word))


def _kinds(lists: Mapping[str, str]) -> dict[str, WordKind]:
    return {word: WordKind[kind.upper()] for kind, words in lists.items() for word in words.split()}


def _present_tense(word: str) -> list[str]:
    """Return a regular verb's third person, singular and plural. Any other word has none."""
    if not word.endswith(("ar", "er", "ir")):
        return []
    singular = word[:-1] if word.endswith("ar") else f"{word[:-2]}e"
    return [singular, f"{singular}n"]
