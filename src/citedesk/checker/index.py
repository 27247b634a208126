"""This module finds the figures of some sources by their value, or by what they measure."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from citedesk.checker.memo import Memo
from citedesk.checker.prose import Prose
from citedesk.checker.sources import Entry, Item
from citedesk.text.figures import PERCENT, POINTS
from citedesk.text.terms import NO_TERMS, Terms

MOST_CANDIDATES = 120
"""No claim is compared with more figures or rows than this, which keeps the time linear in the sources."""
_MOST_IN_A_ROW = 60
_SHORTLIST = 12
_MOST_REMEMBERED = 1024
_COST_OF_A_TERM = 0.2
"""Of two rows that share as many terms with a claim, the one with fewer others comes first."""


@dataclass(eq=False, slots=True)
class Row:
    """A row is one thing's figures at different times: a table's row, a fact's history or a sentence's figures."""

    terms: Terms
    company: Terms
    entries: list[Entry] = field(default_factory=list)


class Index:
    """An index holds the figures of some sources in order of size, and their rows by term.

    The sources are read only once a claim needs them, and many sentences have no figure to look for.
    """

    def __init__(self, items: Iterable[Item]) -> None:
        self.items = list(items)
        self._main_company = next((item.company_terms for item in self.items if item.company), NO_TERMS)
        self.fits: Memo[tuple[Terms, Terms, Terms], list[tuple[float, Row]]] = Memo(_MOST_REMEMBERED)
        """These are the rows that claims have named, kept since one claim asks for them many times."""
        self._shortlists: Memo[Terms, list[Row]] = Memo(_MOST_REMEMBERED)

    def between(self, low: float, high: float) -> list[Entry]:
        """Return the figures whose size is in this range."""
        first, last = bisect_left(self._values, low), bisect_right(self._values, high)
        return self._entries[first : min(last, first + MOST_CANDIDATES)]

    def count_between(self, low: float, high: float, unit: str) -> int:
        """Return how many percentages, or how many other figures, have a size in this range."""
        percentages = bisect_right(self._percentages, high) - bisect_left(self._percentages, low)
        if unit in (PERCENT, POINTS):
            return percentages
        return bisect_right(self._values, high) - bisect_left(self._values, low) - percentages

    def row_of(self, entry: Entry) -> Row:
        """Return the row that a figure is in."""
        return self._rows[_row_key(entry)]

    def rows_of_group(self, group: object) -> list[Row]:
        """Return the rows of one table, in order."""
        return self._rows_by_group.get(group, [])

    def rows_about(self, terms: Terms) -> list[Row]:
        """Return the few rows whose terms are most like these."""
        return self._shortlists.get(terms, lambda: self._shortlist(terms))

    def _shortlist(self, terms: Terms) -> list[Row]:
        shared: dict[Row, float] = {}
        for term in sorted(terms):
            weight = self.weights.get(term, 1.0)
            for row in self._rows_by_term.get(term, ()):
                shared[row] = shared.get(row, 0.0) + weight
        for row in shared:
            shared[row] -= _COST_OF_A_TERM * len(row.terms)
            # Peers have rows with the same terms, which count only when the peer is named.
            if row.company and row.company != self._main_company:
                shared[row] += -1 if row.company.isdisjoint(terms) else 1
        return sorted(shared, key=shared.__getitem__, reverse=True)[:_SHORTLIST]

    @cached_property
    def _rows(self) -> dict[object, Row]:
        rows: dict[object, Row] = {}
        for item in self.items:
            for entry in item.entries:
                key = _row_key(entry)
                if key not in rows:
                    rows[key] = Row(entry.mention.terms, item.company_terms)
                if len(rows[key].entries) < _MOST_IN_A_ROW:
                    rows[key].entries.append(entry)
        return rows

    @cached_property
    def _entries(self) -> list[Entry]:
        stated = (entry for item in self.items for entry in item.entries)
        entries = [one for entry in stated for one in (entry, *_rescaled(entry))]
        return sorted(entries, key=lambda entry: entry.mention.figure.value)

    @cached_property
    def _values(self) -> list[float]:
        return [entry.mention.figure.value for entry in self._entries]

    @cached_property
    def _percentages(self) -> list[float]:
        figures = (entry.mention.figure for entry in self._entries)
        return [figure.value for figure in figures if figure.unit in (PERCENT, POINTS)]

    @cached_property
    def personal(self) -> list[Entry]:
        """Return the figures that the person gave, in order."""
        return [entry for item in self.items if item.personal for entry in item.entries]

    @cached_property
    def prose(self) -> Prose:
        """Return the index of the same sources' sentences."""
        return Prose(self.items)

    @cached_property
    def rows(self) -> list[Row]:
        """Return every row, in the sources' order."""
        return list(self._rows.values())

    @cached_property
    def facts(self) -> dict[str, list[Entry]]:
        """Return the typed facts by their ids. Several companies may each have one of an id."""
        found: dict[str, list[Entry]] = defaultdict(list)
        for item in self.items:
            if item.fact:
                found[item.fact.id] += item.entries
        return found

    @cached_property
    def has_peers(self) -> bool:
        """Say whether the sources have the facts of more than one company."""
        return any(row.company and row.company != self._main_company for row in self.rows)

    @cached_property
    def _rows_by_group(self) -> dict[object, list[Row]]:
        found: dict[object, list[Row]] = defaultdict(list)
        for row in self.rows:
            if len(found[row.entries[0].group]) < MOST_CANDIDATES:
                found[row.entries[0].group].append(row)
        return found

    @cached_property
    def weights(self) -> dict[str, float]:
        """Return how much each term of the rows says. One that many rows have says less."""
        counts = Counter(term for row in self.rows for term in row.terms)
        return {term: 1 / (1 + math.log(count) / 8) for term, count in counts.items()}

    @cached_property
    def _rows_by_term(self) -> dict[str, list[Row]]:
        """Return each term's rows. Where it has too many, those with the fewest other terms are kept."""
        found: dict[str, list[Row]] = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: len(row.terms)):
            for term in row.terms:
                if len(found[term]) < MOST_CANDIDATES:
                    found[term].append(row)
        return found


def _row_key(entry: Entry) -> object:
    mention = entry.mention
    return entry.group, mention.terms, mention.context if mention.tabular else None


def _rescaled(entry: Entry) -> list[Entry]:
    """Return the other sizes at which a writer may fairly give the figure."""
    if shown := entry.as_shown():
        return [shown]
    figure = entry.mention.figure
    rescaled = []
    for scale in entry.mention.likely_scales:
        larger = replace(figure, value=figure.value * scale, step=figure.step * scale, scale=scale)
        rescaled.append(replace(entry, mention=replace(entry.mention, figure=larger)))
    return rescaled
