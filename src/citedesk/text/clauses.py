"""This module cuts a sentence into clauses, each with its words, terms, figures and expressions of time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

from citedesk.text.figures import Figure
from citedesk.text.language import lowered
from citedesk.text.periods import NO_PERIOD, Period, PeriodSpan
from citedesk.text.terms import LIGATURE, NO_TERMS, WORD, Terms, find_terms, terms_of, without_ligatures
from citedesk.text.vocabulary import BREAKS, COMPARISONS, DENIALS

_TOKEN = re.compile(rf"{WORD}|[,;()—·]|\s[–-]\s|:(?=\s+(?:[^\W\d]+\s){{3}})")
"""A colon ends a clause only where a sentence follows it, and not in "Net loss: $5 million"."""
_DENIAL_REACHES = 8

Part = str | Figure | PeriodSpan


@dataclass(slots=True)
class Clause:
    """A clause is a stretch of a sentence between commas, brackets or words such as "and" and "while"."""

    start: int
    opener: str = ""
    """This is the word or the mark that began it, if it is not the first."""
    end: int = 0
    parts: list[Part] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    runs: list[Terms] = field(default_factory=lambda: [NO_TERMS])
    """These are the terms before the first figure, between each two, and after the last."""
    terms: Terms = NO_TERMS

    @property
    def denied_terms(self) -> Terms:
        """Return the terms of the few words after its first negation, if it has one."""
        denied = list(dropwhile(lambda word: word not in DENIALS, self.words))[1 : _DENIAL_REACHES + 1]
        return terms_of(denied)

    @property
    def period(self) -> Period:
        """Return all the times that it names, but for the base of a comparison."""
        return period_of(self.parts)


def period_of(parts: Sequence[Part]) -> Period:
    """Return all the times that these parts of a clause name."""
    return NO_PERIOD.union(*(part.period for part in parts if isinstance(part, PeriodSpan)))


def find_clauses(masked: str, figures: Sequence[Figure], periods: Sequence[PeriodSpan]) -> list[Clause]:
    """Return the clauses of a sentence whose names and dates are masked."""
    tokens = _tokens(lowered(masked).replace("’", "'"), figures, periods)
    if LIGATURE.search(masked):
        tokens = [(at, without_ligatures(token) if isinstance(token, str) else token) for at, token in tokens]
    terms, inside_phrase = _terms_by_token(tokens)
    clause = Clause(0)
    clauses = [clause]
    for place, (start, token) in enumerate(tokens):
        if not isinstance(token, str):
            clause.parts.append(token)
            if isinstance(token, Figure):
                clause.figures.append(token)
                clause.runs.append(NO_TERMS)
            continue
        if token in ("with", "to") and clause.parts == ["compared"]:
            continue
        is_word = token[0].isalpha()
        if (token in BREAKS or not is_word) and place not in inside_phrase:
            clause.end = start
            clause = Clause(start, token.strip())
            clauses.append(clause)
        if is_word and (token not in BREAKS or token in COMPARISONS):
            clause.parts.append(token)
            clause.words.append(token)
        if place in terms:
            clause.runs[-1] |= terms[place]
    clause.end = len(masked)
    for clause in clauses:
        clause.terms = NO_TERMS.union(*clause.runs)
    return clauses


def _tokens(text: str, figures: Sequence[Figure], periods: Sequence[PeriodSpan]) -> list[tuple[int, Part]]:
    tokens: list[tuple[int, Part]] = []
    position = 0
    placed: list[Figure | PeriodSpan] = [*figures, *periods]
    for part in sorted(placed, key=lambda part: part.start):
        tokens += [(match.start(), match[0]) for match in _TOKEN.finditer(text, position, part.start)]
        if isinstance(part, PeriodSpan) and part.indicator:
            tokens.append((part.start, part.indicator))
        tokens.append((part.start, part))
        position = max(position, part.end)
    return tokens + [(match.start(), match[0]) for match in _TOKEN.finditer(text, position)]


def _terms_by_token(tokens: list[tuple[int, Part]]) -> tuple[dict[int, Terms], set[int]]:
    """Return each token's terms, and the tokens within a phrase such as "property, plant and equipment"."""
    places = [place for place, (_, token) in enumerate(tokens) if token != ","]
    words = [token if isinstance(token := tokens[place][1], str) else "" for place in places]
    terms: dict[int, Terms] = {}
    inside: set[int] = set()
    for first, after, found in find_terms(words):
        terms[places[first]] = found
        if after - first > 1:
            inside.update(range(places[first] + 1, places[after - 1] + 1))
    return terms, inside
