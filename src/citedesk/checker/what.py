"""This module decides whether a claim and a source's figure measure the same thing, from the terms of each."""

from itertools import pairwise

from citedesk.checker.amounts import interval, unit_fault
from citedesk.checker.findings import Fault
from citedesk.checker.index import Index, Row
from citedesk.checker.sources import Entry
from citedesk.checker.who import Companies
from citedesk.text.measures import CONTRASTS, MEASURES, PARTS
from citedesk.text.mentions import Mention
from citedesk.text.terms import NO_TERMS, Terms, find_terms, terms_in

_CONTRASTED = frozenset[str]().union(*CONTRASTS)
_GENERAL = frozenset("revenue profit net operating gross cost asset".split())
UNDERSTOOD = frozenset({"net", "diluted"})
"""A claim that leaves these out, and has nothing in their place, still means the same thing."""
_WHOLES = frozenset({"revenue", "profit", "gross", "operating"})
_TELLING_TERMS = 2
_MOST_NAMED = 4
_CLEARLY_BETTER = 0.7
"""A row that fits a claim better by this much, which is about one term, is the one that the claim names."""
_NEARLY_AS_GOOD = 0.75
_ENOUGH_TERMS = 6
_SELDOM, _OFTEN = 0.01, 0.15
"""These divide the chances that a made-up figure of the claim's precision would equal some figure in the sources."""
_NEIGHBOURHOOD = 1.5
"""The figures within this factor of a claim show how crowded its part of the scale is."""
_SAID_NEARBY, _KNOWN_NEARBY = 0.2, 0.5
"""A term counts for this much if it is only elsewhere in the claim's sentence, or elsewhere around the figure."""
_UNSAID_OF_A_LABEL, _UNSAID_OF_PROSE, _MOST_UNSAID = 0.4, 0.1, 3
"""Each of the first few terms of a figure that the claim leaves out costs this much."""


def fit(claim: Mention, entry: Entry, index: Index) -> float:
    """Return how well the claim's terms name the figure. Each term that they share counts for about 1."""
    source, weights = entry.mention, index.weights
    score, unsaid = 0.0, 0
    for term in source.terms:
        if term in claim.terms:
            score += weights[term]
        elif term in claim.context:
            score += _SAID_NEARBY * weights[term]
        elif term not in UNDERSTOOD:
            unsaid += 1
    for term in (claim.terms & source.context) - source.terms:
        score += _KNOWN_NEARBY * weights.get(term, 1.0)
    cost = _UNSAID_OF_A_LABEL if entry.is_labelled else _UNSAID_OF_PROSE
    # Rounding makes the sum the same in whatever order the terms come.
    return round(score - min(unsaid, _MOST_UNSAID) * cost, 6)


def named_rows(claim: Mention, index: Index) -> list[tuple[float, Row]]:
    """Return the rows that the claim's terms may name, each with its fit, the best first."""
    asked = claim.terms | claim.owner.terms if claim.owner and index.has_peers else claim.terms

    def ranked() -> list[tuple[float, Row]]:
        fits = [(fit(claim, row.entries[0], index), row) for row in index.rows_about(asked)]
        return sorted(fits, key=lambda pair: -pair[0])

    return index.fits.get((asked, claim.terms, claim.context), ranked)


def is_same_thing(claim: Mention, entry: Entry) -> bool:
    """Say whether each of the two has all the terms of the other, so that they surely measure one thing."""
    source = entry.mention
    return bool(claim.terms) and source.terms - UNDERSTOOD <= claim.terms <= source.terms | source.context


def contrasts(claim: Mention, source: Mention) -> bool:
    """Say whether the two are given different names from one set, such as revenue and profit, or east and west."""
    said, known = claim.terms & _CONTRASTED, source.terms & _CONTRASTED
    if not said or not known or said == known:
        return False
    around = source.context if source.tabular else source.terms
    for names in CONTRASTS:
        own, other = said & names, known & names
        if not own or not other or own & around or other & claim.terms:
            continue
        if names is not MEASURES or own.isdisjoint(source.context) or other.isdisjoint(claim.context):
            return True
    return False


def naming_fault(claim: Mention, entry: Entry, index: Index, companies: Companies) -> Fault | None:
    """Return the fault, if the claim names something else, or names too little for a figure so easily met."""
    source = entry.mention
    if contrasts(claim, source) or _swaps_one_thing(claim, entry, index):
        return "subject"
    is_a_name = claim.before[:1] == ["the"] and not claim.figure.unit and claim.figure.step == 1  # "the 737"
    if is_same_thing(claim, entry) or (is_a_name and not source.tabular and not source.figure.unit):
        return None
    if _confuses_part_and_whole(claim, entry) or names_a_part_of(claim, entry, index):
        return "subject"
    if _names_the_total_of(claim, entry, index):
        return "subject"
    own, chance = fit(claim, entry, index), _chance(claim, index)
    best = own
    for score, row in named_rows(claim, index):
        if score <= own:
            break
        rival = next((other for other in row.entries if _could_be(claim, other)), None)
        if rival and not companies.fault(claim, rival, index):
            is_clearly_better = score - own >= _CLEARLY_BETTER and not claim.listed
            if is_clearly_better and _displaces(claim, rival, entry, chance):
                return "subject"
            best = max(best, score)
    return "chance" if _may_be_chance(claim, source, index, chance, own, best) else None


def _confuses_part_and_whole(claim: Mention, entry: Entry) -> bool:
    """Say whether a segment is given the company's revenue, or the company a segment's fact."""
    source = entry.mention
    # A story or a fact says when it is about a part, though a table's caption may not.
    says_its_part = entry.item.fact or entry.item.dated
    if says_its_part and "revenue" in source.terms and part_named(claim) - source.context:
        return True
    part = source.terms - _GENERAL - MEASURES - UNDERSTOOD - {"stock"}
    return bool(entry.item.fact and source.terms & _WHOLES and part) and part.isdisjoint(claim.context)


def _names_the_total_of(claim: Mention, part: Entry, index: Index) -> bool:
    """Say whether the claim is about a table's row such as "Total revenue", and the figure is one of its parts."""
    source = part.mention
    if not source.tabular or "total" not in claim.before or "total" in source.words or claim.listed:
        return False
    if not claim.terms < source.terms or source.terms - UNDERSTOOD <= claim.context:
        return False
    others = (row.entries[0] for _, row in named_rows(claim, index))
    return any(
        other.group == part.group and "total" in other.mention.words and is_same_thing(claim, other)
        for other in others
    )


def _may_be_chance(
    claim: Mention, source: Mention, index: Index, chance: float, own: float, best: float
) -> bool:
    """Say whether the values may agree by luck. The likelier that is, the better the claim has to name the figure.

    `own` is how well the claim fits this figure, and `best` how well it fits any.
    """
    if not source.tabular and len(claim.terms & source.context) >= max(len(claim.terms) - 1, _TELLING_TERMS):
        return False  # its own sentence says nearly all that the claim does
    if chance < _SELDOM or not claim.terms:
        return chance >= 1 and claim.context.isdisjoint(source.context)
    if claim.terms.isdisjoint(source.context) and claim.context.isdisjoint(source.terms):
        # Few terms are shared between languages.
        comparable = bool(source.terms) and claim.spanish == source.spanish
        return comparable or chance > _OFTEN
    is_outdone = own < _NEARLY_AS_GOOD * best
    if is_outdone and best - own >= _lead_that_matters(chance):
        return True
    if is_outdone and chance > _OFTEN and _shares_only_a_stray_term(claim, source):
        return True
    known = [term for term in claim.terms if term in index.weights]
    shares_too_few = len(claim.terms & source.context) < min(len(known), _ENOUGH_TERMS) / 2
    return chance > 1 and own < best and shares_too_few


def _shares_only_a_stray_term(claim: Mention, source: Mention) -> bool:
    """Say whether the figure's sentence has one term of the claim's, and the words beside the figure have none."""
    if source.tabular or not source.terms or not claim.context.isdisjoint(source.terms):
        return False
    return len(claim.context & source.context) == 1


def _lead_that_matters(chance: float) -> float:
    """Return by how many terms another row has to fit better, to cast doubt on a figure that is this easily met."""
    if chance > 1:
        return 0.5
    return _CLEARLY_BETTER if chance > _OFTEN else 2


def names_a_part_of(claim: Mention, whole: Entry, index: Index) -> bool:
    """Say whether the figure is the whole company's, while the claim is about a part that has figures of its own."""
    if not whole.mention.terms <= _GENERAL or claim.terms <= _GENERAL:
        return False
    return any(_is_the_part_named(claim, row, whole) for row in index.rows_about(claim.terms))


def part_named(claim: Mention) -> Terms:
    """Return the terms such as "services" or "China" that stand just before the name of a claim's measure."""
    terms = [found for _, _, found in find_terms([*claim.before[::-1], "", *claim.after])]
    return NO_TERMS.union(
        *(one & PARTS for one, following in pairwise([*terms, NO_TERMS]) if (one | following) & _WHOLES)
    )


def is_easily_met(claim: Mention, index: Index) -> bool:
    """Say whether the figure is so rough that it may well equal one of the sources' by chance."""
    return _chance(claim, index) >= _SELDOM


def _is_the_part_named(claim: Mention, row: Row, whole: Entry) -> bool:
    """Say whether the claim is about a part that has a row of its own, as in "Devices revenue", and not the whole."""
    part = row.terms - _GENERAL - MEASURES - {"pershare", "diluted"}
    if not part or not part.isdisjoint(whole.mention.context) or claim.listed:
        return False
    if not part <= terms_in(" ".join(claim.before[::-1])) and not (claim.moves and part <= claim.terms):
        return False
    other = row.entries[0]
    beside = other.group == whole.group and (row.terms & _GENERAL <= whole.mention.terms)
    return beside and bool(whole.mention.terms) and _could_be(claim, other) and not other.mention.moves


def best_rows(claim: Mention, index: Index) -> list[Row]:
    """Return the rows that the claim names best, if it names any."""
    best: list[tuple[float, Row]] = []
    for score, row in named_rows(claim, index):
        if score <= 0 or len(best) == _MOST_NAMED or (best and score <= best[0][0] - _CLEARLY_BETTER):
            break
        first = row.entries[0]
        if not contrasts(claim, first.mention) and not names_a_part_of(claim, first, index):
            best.append((score, row))
    return [row for _, row in best]


def _could_be(claim: Mention, other: Entry) -> bool:
    """Say whether the claim could be this figure, or a change worked out from it."""
    return unit_fault(claim, other) is None or (claim.moves and other.is_labelled)


def _displaces(claim: Mention, rival: Entry, entry: Entry, chance: float) -> bool:
    """Say whether the claim names the rival so exactly that the other figure's equal value is beside the point."""
    named, source = rival.mention, entry.mention
    if source.listed or (source.tabular and claim.terms <= source.context and not named.terms <= claim.terms):
        return False
    if not entry.is_labelled and not rival.is_labelled and named.context != source.context:
        # Prose words one thing in many ways, so another sentence has to be about exactly this, and this one not.
        return is_same_thing(claim, rival) and 2 * len(claim.terms & source.context) <= len(claim.terms)
    if not named.terms <= claim.context and len(named.terms - claim.context) > len(named.terms) / 3:
        return False
    telling = (claim.terms & named.terms) - source.terms
    if rival.is_labelled and not entry.is_labelled:
        telling -= source.context
    if source.terms <= claim.terms:
        return bool(telling - source.context) and source.terms <= named.terms
    exact = claim.terms <= named.context and bool(telling - source.context or source.terms - claim.context)
    if source.terms <= claim.context:
        return exact and bool(telling)
    if exact or (telling and chance >= _SELDOM):
        return True
    return len(telling) > 1 and not _has_a_strange_name(claim, named, source)


def _has_a_strange_name(claim: Mention, *sources: Mention) -> bool:
    """Say whether the claim has a name that neither figure has, which may be its own name for a row."""
    return bool((claim.terms & claim.names).difference(*(source.context for source in sources)))


def _swaps_one_thing(claim: Mention, entry: Entry, index: Index) -> bool:
    """Say whether the claim is the source's own clause, with the thing measured replaced by one that it never names."""
    source = entry.mention
    dropped, added = source.terms - claim.context, claim.terms - source.context
    if entry.is_labelled or not dropped or not added or len(added) > 2 or not claim.terms & source.terms:
        return False
    return dropped <= MEASURES - {"price", "cost"} and not any(
        term in index.weights or term in MEASURES for term in added
    )


def _chance(claim: Mention, index: Index) -> float:
    """Return how many of the sources' figures a made-up one of this size and precision would be expected to equal."""
    value = claim.figure.value
    if not value:
        return 0.0
    low, high = interval(claim)
    near = index.count_between(value / _NEIGHBOURHOOD, value * _NEIGHBOURHOOD, claim.figure.unit)
    return near * (high - low) / (value * (_NEIGHBOURHOOD - 1 / _NEIGHBOURHOOD))
