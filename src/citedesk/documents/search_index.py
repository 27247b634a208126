"""This module finds where words and phrases occur in a set of passages.

SQLite's FTS5 cuts the text into words, folds their case and accents, and stems them. The index is built in memory
from the passages that one search may see, so nothing else can affect how rare a word is. FTS5's query language is
never used: words are looked up one by one, as bound parameters, and so a query is only ever text.
"""

import sqlite3
import weakref
from collections.abc import Sequence
from contextlib import closing

import numpy as np
import polars as pl
from numpy.typing import NDArray

Stems = tuple[str, ...]
"""This is a word or a phrase as the index holds it."""
Places = NDArray[np.int64]
"""A place is a passage's number times `ROW`, plus a word's position in it. Places are kept sorted."""

ROW = 1 << 24
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
"""These scripts do not set every word apart, so each character is indexed, and a word is found as a phrase."""
_TABLES = """
CREATE VIRTUAL TABLE texts USING fts5(
    text, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE words USING fts5vocab(texts, instance);
"""
_PLACES = "SELECT group_concat(doc * ? + offset) FROM words WHERE term = ?"
"""One string is much quicker to fetch than a row for each place."""


class WordIndex:
    """This is an index of some texts, which are numbered from 0."""

    def __init__(self, texts: pl.Series) -> None:
        self.size = len(texts)
        self._database = _indexed(texts)
        weakref.finalize(self, self._database.close)
        self._found: dict[str, Places] = {}

    def places(self, phrase: Stems) -> Places:
        """Return each place where the phrase starts."""
        starts = self._places_of(phrase[0])
        for step, stem in enumerate(phrase[1:], 1):
            if len(starts):
                starts = np.intersect1d(starts, self._places_of(stem) - step, assume_unique=True)
        return starts

    def places_of_any(self, phrases: Sequence[Stems]) -> Places:
        """Return each place where any of the phrases starts."""
        places = np.sort(np.concatenate([np.empty(0, np.int64), *map(self.places, phrases)]))
        return places[np.diff(places, prepend=-1) > 0]

    def counts(self, places: Places) -> NDArray[np.int64]:
        """Return how many of the places are in each text."""
        return np.bincount(places // ROW, minlength=self.size)

    def _places_of(self, stem: str) -> Places:
        if stem not in self._found:
            (places,) = self._database.execute(_PLACES, (ROW, stem)).fetchone()
            self._found[stem] = np.sort(np.fromstring(places or "", np.int64, sep=","))
        return self._found[stem]


def stems_of(phrases: Sequence[str]) -> list[Stems]:
    """Return each phrase as an index would hold it. One with no letter or digit is empty."""
    stems: list[list[str]] = [[] for _ in phrases]
    with closing(_indexed(pl.Series(phrases, dtype=pl.String))) as database:
        for number, stem in database.execute("SELECT doc, term FROM words ORDER BY doc, offset"):
            stems[number].append(stem)
    return [tuple(phrase) for phrase in stems]


def _indexed(texts: pl.Series) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", check_same_thread=False)  # any thread may be the one to close it
    database.text_factory = lambda stem: stem.decode(errors="replace")  # stemming can cut a character in two
    database.executescript(_TABLES)
    spaced = texts.str.replace_all(_UNSPACED, " $0 ")
    with database:
        database.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(spaced.to_list()))
    return database
