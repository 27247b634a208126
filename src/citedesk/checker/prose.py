"""This module finds the sentences of some sources by their terms, and knows the names and the dates in them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from citedesk.checker.sources import Item, fold
from citedesk.text.periods import Period, only
from citedesk.text.sentences import Passage
from citedesk.text.terms import NO_TERMS, Terms, terms_in
from citedesk.text.vocabulary import DENIALS

_MOST_WITH_A_TERM = 120
_SHORTLIST = 12


class Prose:
    """This holds the sentences of every source that may support a statement."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = [item for item in items if not item.personal]
        self.sentences = [
            (item, passage) for item in self.items for passage in item.passages if passage.clauses
        ]

    def sentences_about(self, terms: Terms, *, saying: Terms = NO_TERMS) -> list[tuple[float, Item, Passage]]:
        """Return the sentences that have at least half of these terms, each with its share of them, best first.

        With `saying`, they must also have one of those words.
        """
        shared: Counter[int] = Counter()
        for term in terms:
            shared.update(self._places_by_term.get(term, ()))
        half = len(terms) / 2
        best = sorted([(-count, place) for place, count in shared.items() if count >= half])
        if saying:
            best = [(count, place) for count, place in best if saying & self.sentences[place][1].words]
        return [(-count / len(terms), *self.sentences[place]) for count, place in best[:_SHORTLIST]]

    def stories_about(self, terms: Terms) -> list[tuple[float, Item]]:
        """Return the dated texts that have any of these terms, each with its share of them. Rare terms weigh most."""
        shares: dict[Item, float] = defaultdict(float)
        total = 0.0
        for term in sorted(terms):
            tellers = dict.fromkeys(self.sentences[place][0] for place in self._places_by_term.get(term, ()))
            stories = [item for item in tellers if item.dated]
            weight = 1 / math.log(max(len(stories), 1) + 2)
            total += weight
            for story in stories:
                shares[story] += weight
        return [
            (round(shares[story] / total, 6), story) for story in sorted(shares, key=lambda item: item.id)
        ]

    def denied_within(self, terms: Terms) -> Terms:
        """Return the most terms that a source denies together and that are all among these."""
        denied = [
            found for term in sorted(terms) for found in self._denied_by_term.get(term, ()) if found <= terms
        ]
        return max(denied, key=len, default=NO_TERMS)

    def with_terms(self, terms: Terms) -> list[tuple[Item, Passage]]:
        """Return the sentences that have exactly these terms."""
        return self._sentences_by_terms.get(terms, [])[:_MOST_WITH_A_TERM]

    def has_sentence(self, text: str, terms: Terms) -> bool:
        """Say whether a source has this very sentence, which has these terms."""
        same = self.with_terms(terms)[:_SHORTLIST]
        wordings = [item.text[passage.start : passage.end] for item, passage in same]
        return bool(wordings) and _bare(text) in map(_bare, wordings)

    def has_day(self, day: Period) -> bool:
        """Say whether any source names this day of the year, or is dated by it."""
        return only(day, "month", "day") in self._days

    @cached_property
    def dates_events(self) -> bool:
        """Say whether the sources date any event, so that one which they do not date is in doubt."""
        return any(item.dated for item in self.items) or any(
            only(span.period, "day")
            and item.text.endswith(("on ", "On ", "el ", "El "), 0, passage.start + span.start)
            for item, passage in self.sentences
            for span in passage.times
        )

    @cached_property
    def _days(self) -> set[Period]:
        return {day for item in self.items for day in item.days}

    @cached_property
    def owner_terms(self) -> Terms:
        """Return the terms of the names that the sources give figures to."""
        named = (owner for item in self.items for passage in item.passages for owner in passage.owners)
        return NO_TERMS.union(*(owner.terms for owner in named if owner.surely_a_name))

    @cached_property
    def name_terms(self) -> Terms:
        """Return the terms of the words that the sources give a capital in mid-sentence, and never write without."""
        text = "\n".join(item.text for item in self.items)
        lower = {word.strip(".,;:()") for word in set(text.split())}
        names = {
            name for name in re.findall(r"\b[a-z]+,? ([A-Z][a-z]\w+)", text) if name.lower() not in lower
        }
        return NO_TERMS.union(*map(terms_in, names))

    @cached_property
    def listed_terms(self) -> Terms:
        """Return the terms of the names that the sources give a symbol or a stock."""
        named = (owner for _, passage in self.sentences for owner in passage.owners)
        return NO_TERMS.union(*(owner.terms for owner in named if owner.is_subject))

    @cached_property
    def company_terms(self) -> Terms:
        """Return the terms of the names that the sources treat as companies'."""
        named = (owner for _, passage in self.sentences for owner in passage.owners)
        return NO_TERMS.union(*(owner.terms for owner in named if owner.reports))

    @cached_property
    def _places_by_term(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = defaultdict(list)
        for place, (_, passage) in enumerate(self.sentences):
            for term in passage.terms:
                if len(found[term]) < _MOST_WITH_A_TERM:
                    found[term].append(place)
        return found

    @cached_property
    def _sentences_by_terms(self) -> dict[Terms, list[tuple[Item, Passage]]]:
        found: dict[Terms, list[tuple[Item, Passage]]] = defaultdict(list)
        for item, passage in self.sentences:
            found[passage.terms].append((item, passage))
        return found

    @cached_property
    def _denied_by_term(self) -> dict[str, list[Terms]]:
        found: dict[str, list[Terms]] = defaultdict(list)
        for _, passage in self.sentences:
            for clause in passage.clauses if passage.words & DENIALS else ():
                if (terms := clause.denied_terms) and len(found[min(terms)]) < _MOST_WITH_A_TERM:
                    found[min(terms)].append(terms)
        return found


def _bare(sentence: str) -> str:
    return fold(sentence).strip(" .-•")
