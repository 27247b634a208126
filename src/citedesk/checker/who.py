"""This module decides whether a claim and a source's figure belong to the same company, segment or person."""

from collections.abc import Iterable

from citedesk.checker.findings import Fault
from citedesk.checker.index import Index
from citedesk.checker.sources import Entry, Item
from citedesk.text.measures import PARTS
from citedesk.text.mentions import Mention
from citedesk.text.owners import NAMES_NOBODY, Owner, name_terms, words_with_capitals
from citedesk.text.sentences import Passage
from citedesk.text.terms import NO_TERMS, Terms, terms_in

_MOST_LOOKED_BACK = 40
"""A figure's owner is looked for in this many sentences before it, and then in the headline."""
_YOUR = frozenset("your yours tu tus".split())
_YOU_DID = frozenset(
    "bought paid own owned hold held have had invested sold said mentioned gave entered set asked want".split()
)
_SPANISH_YOU_DID = frozenset("compraste pagaste tienes invertiste vendiste dijiste".split())
_JUST_BEFORE = 25
"""A name this many characters before a figure, as in "Agentforce brought in $5 million", is taken to own it."""
_COMPANY_MEASURES = frozenset("revenue profit dividend buyback guidance".split())
_IN_MANY_NAMES = terms_in(
    "home american international general first united global energy target travelers bank national systems "
    "technologies communications motors products services industries health financial capital business machines "
    "platforms networks resources brands stores express chase new public southern western eastern northern dow"
)
"""These words of companies' names are too common to name one alone."""


class Companies:
    """These are the company that a text is about, and the others that are known by name."""

    def __init__(self, about: str, others: Iterable[str]) -> None:
        self.own = name_terms(about) - _IN_MANY_NAMES or name_terms(about)
        self._has_name = len(about.split()) > 1
        named = (name_terms(" ".join(other.split()[:3])) for other in others)
        self._others = NO_TERMS.union(*named) - _IN_MANY_NAMES - self.own

    def fault(self, claim: Mention, entry: Entry, index: Index) -> Fault | None:
        """Return the fault, if the figure is somebody else's."""
        if entry.item.personal:
            return None if _is_said_of_the_person(claim) else "person"
        named = self.owner_named(claim, index)
        if entry.item.fact:
            return "owner" if self._is_anothers_fact(claim, named, entry) else None
        if entry.item.dated and self.own:
            if self._is_anothers_news(claim, named, entry):
                return "owner"
            if claim.owner and claim.owner.only_acts and not named & self.own:
                return None  # the story names it, perhaps by its symbol alone where it gives the figure
        return "owner" if self._is_anothers_figure(claim, named, entry, index) else None

    def is_story_about_own(self, story: Item, sentence: Passage) -> bool:
        """Say whether a story's sentence names the company, or follows a headline that names it and no other."""
        if not self._has_name or self.own & sentence.terms:
            return True
        headline = story.passages[0]
        subjects = (owner for owner in (*headline.owners, *sentence.owners) if owner.is_subject)
        return bool(self.own & headline.terms) and all(owner.terms & self.own for owner in subjects)

    def owner_named(self, claim: Mention, index: Index) -> Terms:
        """Return the name that the claim gives its figure to, if it gives one."""
        if claim.noun in ("for", "at"):  # "against 35x for Microsoft"
            later = terms_in(" ".join(claim.after)) & claim.names
            if known := later & self._others or later & self.own:
                return known
        owner = claim.owner
        if owner and (owner.surely_a_name or self._is_known(owner, claim, index)):
            return owner.terms
        return claim.terms & claim.names & self._others if claim.context.isdisjoint(self.own) else NO_TERMS

    def _is_known(self, owner: Owner, claim: Mention, index: Index) -> bool:
        """Say whether a word that need not be a name is known from elsewhere to be one."""
        if owner.terms & self.own or owner.terms & self._others:
            return True
        if owner.only_acts:  # it matters only among stories, where any name may be another company's
            is_just_before = not owner.possesses and claim.figure.start - owner.end <= _JUST_BEFORE
            is_a_name = is_just_before and owner.terms <= index.prose.name_terms
            return self._has_name and (is_a_name or owner.terms <= index.prose.listed_terms)
        return self._has_own_figures(owner.terms, index) or owner.terms <= index.prose.name_terms

    def _has_own_figures(self, name: Terms, index: Index) -> bool:
        return bool(name & self._others or name & index.prose.owner_terms)

    def _is_anothers_fact(self, claim: Mention, named: Terms, entry: Entry) -> bool:
        company = entry.item.company_terms or self.own
        named -= entry.mention.terms
        if self.own and company.isdisjoint(self.own):
            return company.isdisjoint(named or claim.context)
        if not named or named & company:
            return False
        if named & self._others or named & PARTS:
            return True
        # Where only the symbol is known, a name that is nobody else's may be the company's own.
        return claim.owner is not None and (self._has_name or len(entry.item.company.split()) > 1)

    def _is_anothers_news(self, claim: Mention, named: Terms, entry: Entry) -> bool:
        """Say whether a story gives the figure to another company. One filed under this company often does.

        The figure is taken to belong to the company that the story named last before it.
        """
        story = entry.item.passages
        if named and not named & self.own:
            return named.isdisjoint(entry.item.terms)
        if self.own & terms_in(" ".join(entry.mention.after)):
            return False
        so_far = entry.item.passages_up_to(entry.position, _MOST_LOOKED_BACK)
        if so_far[0] is not story[0]:
            so_far.insert(0, story[0])
        others = (self._others | entry.item.companies_named) - self.own
        for passage in reversed(so_far):
            told = entry.item.text[passage.start : min(passage.end, entry.position)]
            for word in reversed(words_with_capitals(told)):
                if word & self.own:
                    # A headline that lists several companies does not say whose the next sentences are.
                    is_an_earlier_headline = passage is story[0] and len(so_far) > 1
                    return is_an_earlier_headline and len(passage.names & others - claim.context) > 2
                if word & others and not _is_in_passing(word, self.own, passage):
                    return claim.context.isdisjoint(word)
        # Nothing before the figure names the company, so the story is no source for what the company itself did.
        names = claim.names - NAMES_NOBODY - self.own
        if not self._has_name or any(names & passage.names for passage in so_far):
            return False
        return bool(claim.terms & _COMPANY_MEASURES or named)

    def _is_anothers_figure(self, claim: Mention, named: Terms, entry: Entry, index: Index) -> bool:
        source = entry.mention
        whose = self.own if named & self.own or not named else named
        if not whose or whose & source.terms:
            return False
        owner = source.owner
        if owner and (owner.surely_a_name or owner.terms & self._others):
            if owner.terms & whose or owner.terms & claim.terms:
                return False
            if owner.reports or owner.terms & self._others:
                return bool(named) or owner.terms.isdisjoint(claim.context)
            return bool(named) and whose.isdisjoint(source.context) and self._has_own_figures(whose, index)
        if whose & source.context:
            return False
        if self.own and (source.terms & source.names & self._others) - claim.context:
            return True
        if earlier := entry.earlier_owner:
            another = earlier.terms.isdisjoint(whose | claim.context)
            known = earlier.terms & self._others or (named and self._has_own_figures(whose, index))
            return another and bool(known) and whose.isdisjoint(_first_owner(entry))
        company = entry.item.company_terms or self.own
        return bool(company) and company.isdisjoint(whose) and bool(whose & self._others or whose & self.own)


def _is_said_of_the_person(claim: Mention) -> bool:
    """Say whether the figure is given as the person's own, as in "your cost of $250" or "you paid $250"."""
    before = claim.before[:6]
    if not _YOUR.isdisjoint(before) or not _SPANISH_YOU_DID.isdisjoint(before):
        return True
    if "you" in claim.after and not _YOU_DID.isdisjoint(claim.after):  # "the $250 you paid"
        return True
    return "you" in claim.words and not _YOU_DID.isdisjoint(claim.words) and "that" not in before


def _is_in_passing(other: Terms, own: Terms, sentence: Passage) -> bool:
    """Say whether the company is the sentence's subject, and the other is only mentioned along the way."""
    owners = [owner.terms for owner in sentence.owners if not owner.is_listed]
    return any(own & terms for terms in owners) and not any(other & terms for terms in owners)


def _first_owner(entry: Entry) -> Terms:
    """Return the name that a text opens with, which is what the rest of it is about unless it says otherwise."""
    owners = entry.item.passages[0].owners
    return owners[0].terms if owners else NO_TERMS
