"""This module finds the sentences of a source that bear out what a note cites it for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citedesk.evidence.events import MAY_BE_OLD_NEWS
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
_YEAR_SO_FAR = re.compile(
    r"\b(?:six|nine|seis|nueve)[ -](?:months?|meses)|first half|half[ -]year|year[ -]to[ -]date|semestre",
    re.I,
)
_QUARTER = re.compile(r"\b(?:three|tres)(?: and \w+)?[ -](?:months?|meses)|quarter|trimestre", re.I)
_STEM = 5
"""Words are compared by this many letters, so that `deliveries` meets `delivery`."""
_WORTH_OF_A_NUMBER, _LEAST_IN_COMMON = 3, 2
_LONGEST_EXCERPT, _MOST_EXCERPTS = 300, 2


class _Use(NamedTuple):
    """A use is a sentence that cites a source, with any figure that it copied from there."""

    sentence: str
    figure: str = ""


class _Score(NamedTuple):
    """The sentence with the copied figure comes first, then one for the right period, then the one that shares most."""

    has_figure: bool
    fits_the_period: bool
    shared: int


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

    def marked_in(self, source: NoteSource) -> list[str]:
        """Return every sentence and row of a source that the note cites or quotes."""
        return [words for words in _sentences_of(source) if self.bears_out(source, words)]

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
    """The remark that code makes on a filing is not the source's own, and is never quoted."""
    for part in parts_of("" if source.text == MAY_BE_OLD_NEWS else source.text):
        yield from map(one_line, split_sentences(part) if isinstance(part, str) else map(row_in_words, part))


def _of_another_period(source: NoteSource, use: _Use) -> set[str]:
    """Return the sentences on six or nine months, or those on a quarter if the use is about the longer period.

    A sentence that names no period is about the last one that its paragraph named.
    """
    unwanted = (False, True) if _YEAR_SO_FAR.search(use.sentence) else (True, False)
    found = set()
    for part in parts_of(source.text):
        period = (False, False)
        for sentence in split_sentences(part) if isinstance(part, str) else []:
            named = (bool(_YEAR_SO_FAR.search(sentence)), bool(_QUARTER.search(sentence)))
            period = named if any(named) else period
            if period == unwanted:
                found.add(one_line(sentence))
    return found


def _supporting(source: NoteSource, uses: list[_Use]) -> dict[str, str]:
    """Return the best sentence for each use, with the figure copied from it. Those with a figure come first.

    A use has none if no sentence shares enough with it, or if a story's headline bears it out as well.
    """
    candidates = [words for words in _sentences_of(source) if words not in source.title]
    if source.kind != "passage":
        candidates.insert(0, source.title)
    found: dict[str, str] = {}
    for use in sorted(uses, key=lambda use: not use.figure):
        elsewhen = _of_another_period(source, use)
        scores = {words: _score(use, words, words not in elsewhen) for words in candidates}
        fitting = [
            words for words, score in scores.items() if score.has_figure or score.shared >= _LEAST_IN_COMMON
        ]
        best = max(fitting, key=scores.__getitem__, default=source.title)
        if best != source.title and not (scores[best].has_figure or scores[best].fits_the_period):
            best = _twin_of(best, [words for words in candidates if words not in elsewhen])
        if best != source.title:
            found.setdefault(best, use.figure)
    return found


def _twin_of(sentence: str, others: list[str]) -> str:
    """Return the sentence that says the like of the right period, as filings do in turn, or else this one."""
    stems = _stems_in(sentence)
    twin = max(others, key=lambda other: len(stems & _stems_in(other)), default=sentence)
    return twin if 2 * len(stems & _stems_in(twin)) >= len(stems) else sentence


def _score(use: _Use, sentence: str, fits_the_period: bool) -> _Score:
    numbers = _numbers_in(sentence)
    shared = [one for one in _numbers_in(use.sentence) & numbers if not _YEAR_OR_DAY.fullmatch(one)]
    words = _stems_in(use.sentence) & _stems_in(sentence)
    return _Score(
        has_figure=bool(_numbers_in(use.figure) & numbers),
        fits_the_period=fits_the_period or bool(shared),
        shared=_WORTH_OF_A_NUMBER * len(shared) + len(words),
    )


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
