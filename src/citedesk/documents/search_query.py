"""This module works out what a query asks for. Double quotes are its only syntax."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from citedesk.documents.search_index import Stems, stems_of
from citedesk.documents.search_terms import vocabulary
from citedesk.text.formatting import one_line

LONGEST_QUERY = 2_000
_MOST_CONCEPTS, _LONGEST_TERM = 40, 6
_MINOR, _PART_OF_TERM = 0.4, 0.3

_QUOTED = re.compile(r'["“”«]([^"“”«»]+)["“”»]')
_WORD = re.compile(r"\d+(?:[.,]\d+)+|(?:[^\W_]|[\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e])+")
_FISCAL_YEAR = re.compile(r"(?:\b|(?<=\d))FY ?['’]?(?:(19|20)?(\d\d))(?!\d)", re.I)
_QUARTER = re.compile(r"(?:\b|(?<=\d))(?:Q([1-4])|([1-4])Q)(?=\b|\d\d)", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")


class Concept(NamedTuple):
    """A concept is one thing that a query mentions, with the other ways in which a text may put it."""

    term: Stems
    weight: float = 1.0
    same: Sequence[Stems] = ()
    related: Sequence[Stems] = ()


@dataclass(frozen=True)
class Query:
    """This is a query as the ranking takes it."""

    concepts: list[Concept]
    """These are in the query's order."""
    required: list[Stems]
    """A result has all of these phrases, which were in quotes."""
    years: frozenset[int]
    statements: dict[str, float]
    """This says how much of the query each financial statement can answer, from 0 to 1."""
    intents: frozenset[str]
    """The query may ask for a `reason`, a `quantity`, a `risk` or a description of the `business`."""


class _Word(NamedTuple):
    text: str
    stems: Stems


def read_query(text: str, own_names: Collection[str] = ()) -> Query:
    """Return what the text asks for. `own_names` are those of the company searched, which single out no passage.

    What follows a question's last `?` mostly says how to answer it, and so counts for less.
    """
    text, known = one_line(text[:LONGEST_QUERY]), vocabulary()
    required = [phrase for phrase in stems_of(_QUOTED.findall(text)) if phrase]
    question, _, directions = text.rpartition("?") if "?" in text else (text, "", "")
    asked, added = (
        _without_names(_words(part), own_names) if part else [] for part in (question, directions)
    )
    concepts = [
        *_concepts(asked),
        *map(Concept, required),
        *(concept._replace(weight=concept.weight * _MINOR) for concept in _concepts(added)),
    ] or [Concept(word.stems) for word in _words(text)]
    distinct: dict[Stems, Concept] = {}
    for concept in concepts:
        if concept.term not in distinct or concept.weight > distinct[concept.term].weight:
            distinct[concept.term] = concept
    return Query(
        concepts=list(distinct.values())[:_MOST_CONCEPTS],
        required=required,
        years=frozenset(int(word.text) for word in (*asked, *added) if _YEAR.fullmatch(word.text)),
        statements=_statements(list(distinct.values())),
        intents=frozenset(
            intent
            for intent, cues in known.intents.items()
            if any(f" {cue} " in f" {_spelt(asked)} " for cue in cues)
        ),
    )


def _statements(concepts: list[Concept]) -> dict[str, float]:
    known = vocabulary()
    if named := [name for concept in concepts for name in known.statements_named.get(concept.term, ())]:
        return dict.fromkeys(named, 1.0)
    subjects = [concept.term for concept in concepts if concept.weight == 1]
    line_items = [term for term in subjects if term in known.statements_holding]
    held = [name for term in line_items for name in known.statements_holding[term]]
    return {name: sum(map(len, line_items)) / sum(map(len, subjects)) for name in held}


def _words(text: str) -> list[_Word]:
    written = _WORD.findall(_with_plain_periods(text).lower())
    return [_Word(word, stems) for word, stems in zip(written, stems_of(written), strict=True) if stems]


def _with_plain_periods(text: str) -> str:
    """Write `FY23` as `2023`, and set a quarter apart from its year."""
    text = _FISCAL_YEAR.sub(lambda year: f" {year[1] or 20}{year[2]} ", text)
    return _QUARTER.sub(lambda quarter: f" Q{quarter[1] or quarter[2]} ", text)


def _without_names(words: list[_Word], names: Collection[str]) -> list[_Word]:
    """Leave out each run of words that spells one of the names, with or without its spaces."""
    spellings = {"".join(_WORD.findall(name.lower())) for name in names}
    named: set[int] = set()
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_TERM, len(words)) + 1):
            if "".join(word.text for word in words[start:end]) in spellings:
                named.update(range(start, end))
    return [word for at, word in enumerate(words) if at not in named]


def _concepts(words: list[_Word]) -> Iterator[Concept]:
    """Yield the concepts in order. The longest term that the vocabulary has is taken first."""
    known, at = vocabulary(), 0
    while at < len(words):
        run = next(
            run
            for length in range(_LONGEST_TERM, 0, -1)
            if len(run := words[at : at + length]) == 1
            or known.knows(_joined(run))
            or _spelt(run) in known.instructions
        )
        at += len(run)
        term = _joined(run)
        meaningful = [word for word in run if word.text not in known.stop]
        if not meaningful or _spelt(run) in known.instructions:
            continue
        is_minor = term in known.statements_named or term in known.minor or _YEAR.fullmatch(run[0].text)
        yield Concept(
            term, _MINOR if is_minor else 1.0, known.same.get(term, ()), known.related.get(term, ())
        )
        if is_minor:
            continue
        if len(run) > 1:
            yield from (Concept(word.stems, _PART_OF_TERM) for word in meaningful if len(word.text) > 2)
        elif (
            len(term) > 2 and run[0].text.isalpha()
        ):  # a script without spaces: any two characters may be a word
            yield from (Concept(pair, _PART_OF_TERM) for pair in pairwise(term))


def _joined(words: Sequence[_Word]) -> Stems:
    return tuple(chain.from_iterable(word.stems for word in words))


def _spelt(words: Sequence[_Word]) -> str:
    return " ".join(word.text for word in words)
