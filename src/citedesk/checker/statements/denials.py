"""This module catches a clause that retells a source with a negation added or dropped, or its verb reversed."""

from collections.abc import Iterator

from citedesk.checker.findings import Finding
from citedesk.checker.sources import Item
from citedesk.checker.statements.sentence import Sentence, Statement
from citedesk.checker.when import other_time
from citedesk.text.clauses import Clause
from citedesk.text.formatting import one_line
from citedesk.text.measures import MEASURES
from citedesk.text.sentences import Passage
from citedesk.text.terms import NO_TERMS, Terms, terms_in
from citedesk.text.vocabulary import DENIALS, MAY_FORECAST

_OPPOSITES = [
    (frozenset(one.split()), frozenset(other.split()))
    for one, other in (
        ("beat beats beating topped tops exceeded surpassed", "missed misses missing miss lagged lags"),
        ("upgraded upgrades upgrade", "downgraded downgrades downgrade"),
        (
            "raised raises raising lifted lifts boosted boosts hiked hikes",
            "cut cuts lowered lowers slashed slashes trimmed trims reduced reduces",
        ),
        ("approved approves cleared clears", "rejected rejects blocked blocks"),
        ("won wins", "lost loses"),
        ("bought buys purchased acquired acquires", "sold sells divested"),
        (
            "reaffirmed reaffirms reiterated maintained maintains",
            "suspended suspends withdrew withdraws pulled",
        ),
        ("hired hires appointed appoints", "fired fires ousted ousts"),
        ("resumed resumes", "halted halts paused pauses"),
    )
]
_OPPOSITE_OF = {
    word: (own, other) for pair in _OPPOSITES for own, other in (pair, pair[::-1]) for word in own
}
_NAMES_A_FORECAST = frozenset("guidance outlook forecast estimates consensus expectations target".split())
_AGAINST_CONSENSUS = NO_TERMS.union(*_OPPOSITE_OF["beat"])
_ALIKE = 0.75
"""A source's clause retells a claim's if it has this share of the claim's terms."""


def denials(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each clause that the sources tell only the other way round."""
    for clause in sentence.passage.clauses:
        verb = next((word for word in clause.words if word in _OPPOSITE_OF), "")
        if not clause.terms or (clause.figures and not verb):
            continue  # its figures are held to their own direction and negation
        terms = _terms_at_issue(clause, verb, sentence)
        if len(terms) < (1 if verb else 2):
            continue
        retellings = list(_retellings(terms, verb, sentence))
        opposed = [told for told in retellings if _says_otherwise(clause, verb, told[2], terms)]
        if opposed and len(opposed) == len([told for told in retellings if _takes_a_side(verb, told[2])]):
            yield _contradiction(clause, *opposed[0])


def _terms_at_issue(clause: Clause, verb: str, sentence: Sentence) -> Terms:
    """Return the terms that the clause says its verb of, or denies, or asserts while a source denies them."""
    if verb:
        terms = clause.terms - terms_in(verb) - sentence.company_terms
        return terms & MEASURES if verb in _AGAINST_CONSENSUS and terms & MEASURES else terms
    if DENIALS.isdisjoint(clause.words):
        return sentence.matcher.index.prose.denied_within(clause.terms)
    return clause.denied_terms - sentence.company_terms


def _contradiction(clause: Clause, item: Item, passage: Passage, other: Clause) -> Statement:
    words = one_line(item.text[passage.start + other.start : passage.start + other.end], 100)
    finding = Finding("contradicted", f"{item.id} says otherwise: {words}", kind="statement")
    return Statement(clause.start, clause.end, finding, item.id)


def _retellings(terms: Terms, verb: str, sentence: Sentence) -> Iterator[tuple[Item, Passage, Clause]]:
    """Yield the clauses of the sources that state, as a fact, nearly all that these terms name."""
    whose, verbs = sentence.company_terms, NO_TERMS.union(*_OPPOSITE_OF.get(verb, ()))
    for share, item, passage in sentence.matcher.index.prose.sentences_about(terms, saying=verbs):
        companies = [owner.terms for owner in passage.owners if owner.is_company]
        if share < _ALIKE or (whose and companies and whose.isdisjoint(passage.terms)):
            continue
        if item.text[passage.start : passage.end].rstrip().endswith(":"):
            continue  # it only leads to what follows, which may be "None"
        if sentence.other_company:
            if sentence.other_company.isdisjoint(passage.terms):
                continue
        elif item.dated and not sentence.matcher.companies.is_story_about_own(item, passage):
            continue
        for clause in passage.clauses:
            words = set(clause.words) - _NAMES_A_FORECAST
            stated = MAY_FORECAST.isdisjoint(words) and "if" not in words
            if stated and len(terms & clause.terms) >= _ALIKE * len(terms):
                yield item, passage, clause


def _takes_a_side(verb: str, other: Clause) -> bool:
    return not verb or any(not side.isdisjoint(other.words) for side in _OPPOSITE_OF[verb])


def _denies(clause: Clause) -> bool:
    """Say whether a clause has a negation, or is a form's entry such as "Unresolved staff comments: None"."""
    return not DENIALS.isdisjoint(clause.words) or "none" in clause.words


def _says_otherwise(clause: Clause, verb: str, other: Clause, terms: Terms) -> bool:
    denied, told_denied = _denies(clause), _denies(other)
    if verb:
        same, opposite = (not side.isdisjoint(other.words) for side in _OPPOSITE_OF[verb])
        if same == opposite:
            return False
        return denied != told_denied if same else not denied and not told_denied
    is_a_heading = len(other.words) <= len(terms) + 1
    return denied != told_denied and not is_a_heading and not other_time(clause.period, other.period)
