"""This module finds the sentences of a source that bear out what a note cites it for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citedesk.present.note.tables import parts_of
from citedesk.records.note import NoteSource, Quotation, ResearchNote, Text, plain
from citedesk.text.formatting import one_line
from citedesk.text.language import sentences

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR_OR_DAY = re.compile(r"(?:19|20)\d\d|\d")
_WORD = re.compile(r"[^\W\d_]{4,}|\b[A-Z]{3}\b")
_CITATION = re.compile(r"\[\d+\]")
_COMMON = frozenset(
    "also been compa could from have more over such than that their there these they this were which while will "
    "with would".split()
)
_STEM = 5
"""Words are compared by this many letters, so that `deliveries` meets `delivery`."""
_WORTH_OF_A_NUMBER, _LEAST_IN_COMMON = 3, 2
_LONGEST_EXCERPT, _MOST_EXCERPTS = 300, 2


class _Use(NamedTuple):
    """A use is a sentence that cites a source, with any figure that it copied from there."""

    sentence: str
    figure: str = ""


class Excerpts:
    """These are the sentences of each source that a note rests on."""

    def __init__(self, note: ResearchNote) -> None:
        uses: dict[str, list[_Use]] = {key: [] for key in note.sources}
        for text in note.texts():
            for key, use in _uses_in(text):
                uses[key].append(use)
        self._quoted = [block for block in note.blocks() if isinstance(block, Quotation)]
        self._cited = {key: _supporting(note.sources[key], found) for key, found in uses.items()}

    def bears_out(self, source: NoteSource, sentence: str) -> bool:
        """Say whether the note cites or quotes this sentence, or this row of a table, of a source."""
        words = one_line(sentence)
        return words in self._cited[source.id] or self._is_quoted(source, words)

    def of(self, source: NoteSource) -> str:
        """Return the sentences that were cited, for a list of sources. Those that the note quotes are left out."""
        chosen = [words for words in self._cited[source.id] if not self._is_quoted(source, words)]
        shown = sorted(chosen[:_MOST_EXCERPTS], key=list(_sentences_of(source)).index)
        joined = " … ".join(_shortened(words, self._cited[source.id][words]) for words in shown)
        return re.sub("…(?: …)+", "…", joined)

    def _is_quoted(self, source: NoteSource, words: str) -> bool:
        quotations = (one.text.removesuffix("…") for one in self._quoted if one.source == source.id)
        return any(
            quoted in words or (len(words.split()) > 3 and words in quoted) for quoted in quotations if quoted
        )


def split_sentences(paragraph: str) -> list[str]:
    """Return a paragraph's sentences, which together are the whole of it."""
    return [paragraph[start:end] for start, end in sentences(paragraph)]


def row_in_words(cells: list[str]) -> str:
    """Return a table's row as one line."""
    return " · ".join(filter(None, cells))


def _uses_in(text: Text) -> Iterator[tuple[str, _Use]]:
    whole, position = plain(text), 0
    bounds = list(sentences(whole)) if any(span.source for span in text) else []
    for span in text:
        if span.source:
            start, end = next((pair for pair in bounds if position < pair[1]), (0, len(whole)))
            # A citation stands after its claim, and what follows it may rest on another source.
            end = position if span.is_citation and position > start else end
            yield (
                span.source,
                _Use(_CITATION.sub("", whole[start:end]), "" if span.is_citation else span.text),
            )
        position += len(span.text)


def _sentences_of(source: NoteSource) -> Iterator[str]:
    for part in parts_of(source.text):
        yield from map(one_line, split_sentences(part) if isinstance(part, str) else map(row_in_words, part))


def _supporting(source: NoteSource, uses: list[_Use]) -> dict[str, str]:
    """Return the best sentence for each use, with the figure copied from it. Those with a figure come first.

    A use has none if no sentence shares enough with it, or if a story's headline bears it out as well.
    """
    candidates = [words for words in _sentences_of(source) if words not in source.title]
    if source.kind != "passage":
        candidates.insert(0, source.title)
    found: dict[str, str] = {}
    for use in sorted(uses, key=lambda use: not use.figure):
        scores = {words: _score(use, words) for words in candidates}
        best = max(scores, key=scores.__getitem__, default=source.title)
        if best != source.title and scores[best] >= (False, _LEAST_IN_COMMON):
            found.setdefault(best, use.figure)
    return found


def _score(use: _Use, sentence: str) -> tuple[bool, int]:
    """A sentence that holds the copied figure comes first, and then the one that shares most."""
    numbers = _numbers_in(sentence)
    shared = [one for one in _numbers_in(use.sentence) & numbers if not _YEAR_OR_DAY.fullmatch(one)]
    words = _stems_in(use.sentence) & _stems_in(sentence)
    return bool(_numbers_in(use.figure) & numbers), _WORTH_OF_A_NUMBER * len(shared) + len(words)


def _numbers_in(words: str) -> set[str]:
    """Commas and points are made alike, since the note and the source may be in different languages."""
    return {number.replace(",", ".") for number in _NUMBER.findall(words)}


def _stems_in(words: str) -> set[str]:
    return {word.lower()[:_STEM] for word in _WORD.findall(words)} - _COMMON


def _shortened(sentence: str, figure: str) -> str:
    """Cut a long sentence, from its start too if the figure would otherwise be lost."""
    wanted = _numbers_in(figure)
    place = next((one.start() for one in _NUMBER.finditer(sentence) if _numbers_in(one[0]) & wanted), 0)
    if len(sentence) > _LONGEST_EXCERPT and place > _LONGEST_EXCERPT * 0.7:
        sentence = "…" + sentence[place - _LONGEST_EXCERPT // 2 :].partition(" ")[2]
    return one_line(sentence, _LONGEST_EXCERPT)
