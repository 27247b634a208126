"""This module decides whether a claim and a source's figure belong to the same company, segment or person."""

from collections.abc import Iterable

from citedesk.checker.findings import Fault
from citedesk.checker.index import Index
from citedesk.checker.sources import Entry
from citedesk.text.measures import PARTS
from citedesk.text.mentions import Mention
from citedesk.text.owners import Owner, name_terms
from citedesk.text.terms import NO_TERMS, Terms, terms_in

_THE_PERSON = frozenset("you your yours tu tus usted compraste compró pagaste tienes".split())
_PRICE_WORDS = frozenset("close closed closes closing trades traded trading cerró cotiza".split())


class Companies:
    """These are the company that a text is about, and the others that are known by name."""

    def __init__(self, about: str, others: Iterable[str]) -> None:
        self.own = name_terms(about)
        self._has_name = len(about.split()) > 1
        self._others = {terms for other in others if (terms := _first_names(other) - self.own)}
        self._other_terms = NO_TERMS.union(*self._others)

    def fault(self, claim: Mention, entry: Entry, index: Index) -> Fault | None:
        """Return the fault, if the figure is somebody else's."""
        if entry.item.personal:
            said_of_them = not _THE_PERSON.isdisjoint(claim.words) and _PRICE_WORDS.isdisjoint(claim.before)
            return None if said_of_them else "person"
        named = self._owner_named(claim, index)
        if entry.item.fact:
            return "owner" if self._is_anothers_fact(claim, named, entry) else None
        if entry.item.dated and self.own and self._is_anothers_news(claim, named, entry):
            return "owner"
        return "owner" if self._is_anothers_figure(claim, named, entry, index) else None

    def _is_anothers_news(self, claim: Mention, named: Terms, entry: Entry) -> bool:
        """Say whether a story gives the figure to another company. One filed under this company often does."""
        if (named and not named & self.own) or self.own & entry.mention.terms:
            return False
        passages = [passage for passage in entry.item.passages if passage.start <= entry.position]
        subjects = (owner.terms for passage in passages for owner in passage.owners if owner.is_subject)
        others = self._other_terms.union(*subjects) - self.own
        for passage in reversed(passages):
            told = NO_TERMS.union(
                *(c.terms for c in passage.clauses if passage.start + c.start <= entry.position)
            )
            if told & self.own and not (
                passage is passages[0] and len(told & others) > 1 and len(passages) > 1
            ):
                return False
            if told & others:
                return claim.context.isdisjoint(told & others)
        # The story never got to this company, so it is no source for what the company itself did.
        if not self.own & claim.context or any(self.own & passage.terms for passage in entry.item.passages):
            return False
        return any(
            owner.surely_a_name and claim.context.isdisjoint(owner.terms)
            for p in passages
            for owner in p.owners
        )

    def _owner_named(self, claim: Mention, index: Index) -> Terms:
        """Return the name that the claim gives its figure to, if it gives one."""
        if claim.noun in ("for", "at") and (
            later := terms_in(" ".join(claim.after)) & (self._other_terms | self.own)
        ):
            return later  # "against 35x for Microsoft"
        owner = claim.owner
        if owner and (owner.surely_a_name or self._is_known(owner, index)):
            return owner.terms
        return claim.terms & self._other_terms if claim.context.isdisjoint(self.own) else NO_TERMS

    def _is_known(self, owner: Owner, index: Index) -> bool:
        if owner.terms & (self.own | self._other_terms):
            return True
        return owner.terms <= index.prose.name_terms or any(
            owner.terms & known for known in index.prose.owners
        )

    def _is_anothers_fact(self, claim: Mention, named: Terms, entry: Entry) -> bool:
        company = entry.item.company_terms or self.own
        named -= entry.mention.terms
        if self.own and company.isdisjoint(self.own):
            return company.isdisjoint(named or claim.context)
        if not named or named & company:
            return False
        return bool(named & (self._other_terms | PARTS)) or (self._has_name and bool(claim.owner))

    def _is_anothers_figure(self, claim: Mention, named: Terms, entry: Entry, index: Index) -> bool:
        source = entry.mention
        whose = self.own if named & self.own or not named else named
        if not whose or whose & source.terms:
            return False
        if source.owner and (source.owner.surely_a_name or source.owner.terms & self._other_terms):
            if source.owner.terms & (whose | claim.terms):
                return False
            if source.owner.reports or source.owner.terms & self._other_terms:
                return bool(named) or source.owner.terms.isdisjoint(claim.context)
            return bool(named) and whose.isdisjoint(source.context) and self._is_known_apart(whose, index)
        if whose & source.context:
            return False
        if self.own and (source.terms & self._other_terms) - claim.context:
            return True
        if earlier := entry.earlier_owner:
            another = earlier.terms.isdisjoint(whose | claim.context)
            known = earlier.terms & self._other_terms or (named and self._is_known_apart(whose, index))
            return another and bool(known) and whose.isdisjoint(_first_owner(entry))
        company = entry.item.company_terms or self.own
        return bool(company) and company.isdisjoint(whose) and bool(whose & (self._other_terms | self.own))

    def _is_known_apart(self, whose: Terms, index: Index) -> bool:
        """Say whether the name is known to have figures of its own."""
        return bool(whose & self._other_terms) or any(whose & known for known in index.prose.owners)


def _first_owner(entry: Entry) -> Terms:
    """Return the name that a text opens with, which is what the rest of it is about unless it says otherwise."""
    owners = entry.item.passages[0].owners
    return owners[0].terms if owners else NO_TERMS


def _first_names(company: str) -> Terms:
    """Return a company's symbol and the first word of its name. The rest, such as "Systems", is shared by many."""
    return name_terms(" ".join(company.split()[:2]))
