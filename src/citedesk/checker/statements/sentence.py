"""This module holds a sentence under check, and the verdict on one of its statements."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from citedesk.checker.findings import Finding
from citedesk.checker.matching import Matcher
from citedesk.checker.sources import Entry
from citedesk.text.clauses import Clause
from citedesk.text.figures import PERCENT, Figure
from citedesk.text.mentions import Mention, subjects_in
from citedesk.text.periods import fill_period
from citedesk.text.sentences import Passage
from citedesk.text.terms import Terms
from citedesk.text.timing import whole_year_if_fiscal
from citedesk.text.vocabulary import FORECASTS

_CONDITIONS = frozenset("if unless until whether assume assuming suppose si".split())
_HYPOTHETICAL = (FORECASTS - {"guidance", "outlook", "forecast", "forecasts"}) | frozenset(
    "would could might should will can must needs need watch calls points implies likely podría debería".split()
)


class Statement(NamedTuple):
    """A statement is a stretch of a sentence, counted from the sentence's start, with the verdict on it."""

    start: int
    end: int
    finding: Finding
    source: str | None = None
    """This is the id of the text that decided it, where no figure did."""


@dataclass(frozen=True)
class Sentence:
    """This is a sentence of the text under check, with the matcher for the sources that it may use."""

    text: str
    passage: Passage
    matcher: Matcher

    @property
    def hypothetical_from(self) -> int:
        """Return where it starts to ask, suppose or forecast, after which the sources can deny nothing of it."""
        if self.text.rstrip().endswith("?") or not _CONDITIONS.isdisjoint(self.passage.words):
            return 0
        clauses = (clause for clause in self.passage.clauses if not _HYPOTHETICAL.isdisjoint(clause.words))
        return next((clause.start for clause in clauses), len(self.text))

    def clause_at(self, position: int) -> Clause:
        """Return the clause that a position is in."""
        return next(clause for clause in self.passage.clauses if position < clause.end)

    @cached_property
    def company_terms(self) -> Terms:
        """Return the terms that only name a company."""
        known = self.matcher.index.prose.company_terms
        named = (owner.terms for owner in self.passage.owners if owner.is_company or owner.terms <= known)
        return self.matcher.companies.own.union(*named)

    @cached_property
    def other_company(self) -> Terms:
        """Return the name that it opens with, if that is known to be another company's than the text is about."""
        companies = self.matcher.companies
        named = companies.owner_named(
            self.subject_of(self.passage.clauses[0], frozenset()), self.matcher.index
        )
        return named if companies.own and named.isdisjoint(companies.own) else frozenset()

    def subject_of(self, clause: Clause, terms: Terms) -> Mention:
        """Return who, what and when a clause is about, as a mention that has no value."""
        period = fill_period(clause.period, self.passage.period)
        owners = [owner for owner in self.passage.owners if owner.end <= clause.end]
        return Mention(
            Figure(0, 0, 0.0, 0.0, unit=PERCENT),
            period=whole_year_if_fiscal(period),
            against=self.passage.base,
            owner=owners[-1] if owners else None,
            terms=terms - self.company_terms,
            context=self.passage.terms,
            subjects=subjects_in(clause.words),
            words=frozenset(clause.words),
        )


def judged(start: int, end: int, outcomes: Iterable[tuple[bool, Entry, str]]) -> list[Statement]:
    """Return the verdict, if the sources agree among themselves. Each outcome is a truth, a figure and a reason."""
    found = list(outcomes)
    if len({is_true for is_true, _, _ in found}) != 1:
        return []
    is_true, entry, reason = found[0]
    finding = Finding("supported", reason, entry, "statement")
    return [Statement(start, end, finding if is_true else replace(finding, verdict="contradicted"))]
