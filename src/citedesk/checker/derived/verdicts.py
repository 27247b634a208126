"""This module gives the verdict on a figure, from all that follows from the rows that it names."""

from itertools import permutations

from citedesk.checker.amounts import is_near_miss
from citedesk.checker.arithmetic import MEANS
from citedesk.checker.derived.changes import (
    against_the_estimate,
    between,
    changes_along,
    lead_over_the_market,
    price_gaps,
    unnamed_changes,
)
from citedesk.checker.derived.definitions import defined_amounts
from citedesk.checker.derived.holdings import holding_values
from citedesk.checker.derived.ratios import ratios, yields
from citedesk.checker.derived.results import Result, describe, has_size
from citedesk.checker.derived.totals import TOTALS, named_together, totals
from citedesk.checker.findings import Finding
from citedesk.checker.matching import Matcher
from citedesk.checker.signs import denies
from citedesk.checker.what import best_rows, is_same_thing
from citedesk.text.figures import MULTIPLE, PERCENT, POINTS
from citedesk.text.mentions import Mention
from citedesk.text.periods import only
from citedesk.text.sentences import Passage
from citedesk.text.vocabulary import BETTER_OR_WORSE, DIRECTIONS, Kind

_CHANGES = frozenset("change changed difference variance cambio variación".split())
_DISTANCES = frozenset("apart overhead between within away cushion from gap".split())
_GAPS = frozenset("exceed exceeds exceeded exceeding outweigh outweighs than gap difference minus".split())


def derive(claim: Mention, passage: Passage, sentence: str, matcher: Matcher) -> Finding | None:
    """Return the verdict on a figure that may follow from the rows that it names, or None if they are silent."""
    sign = _sign_of_change(claim, passage)
    may_be_a_total = not claim.moves and not (TOTALS | MEANS).isdisjoint(passage.words)
    rows = best_rows(claim, matcher.index) if sign is not None or may_be_a_total else []
    results: list[Result] = []
    if sign is not None:
        results += [result for row in rows for result in changes_along(claim, row, matcher)]
    if sign is not None or not _DISTANCES.isdisjoint(claim.words):
        results += price_gaps(claim, matcher)
    changes = list(results)
    results += lead_over_the_market(claim, matcher)
    results += yields(claim, passage, matcher)
    results += defined_amounts(claim, matcher)
    results += against_the_estimate(claim, matcher)
    results += holding_values(claim, passage, matcher)
    if claim.figure.unit in (PERCENT, POINTS, MULTIPLE, ""):
        results += ratios(claim, sentence, matcher)
    if may_be_a_total:
        results += totals(claim, passage, rows, matcher)
    if not _GAPS.isdisjoint(claim.words) or claim.figure.unit == MULTIPLE:
        for pair in named_together(claim, passage, matcher):
            for one, other in permutations(pair, 2) if len(pair) == 2 else ():
                results += between(claim, one, other, has_direction=False)
    if sign is not None and not any(has_size(claim, result) for result in results):
        results += unnamed_changes(claim, matcher)
    return _verdict_from(claim, results, sign) or _wrong_change(claim, changes)


def _verdict_from(claim: Mention, results: list[Result], sign: int | None) -> Finding | None:
    """Return the verdict, if any result has the claim's size."""
    opposed = None
    for result in results:
        if has_size(claim, result):
            if denies(claim, result.operands[0].mention):
                reason = f"wrong negation: it is {describe(result)}"
                return Finding("contradicted", reason, result.operands[0], "derived", "denied")
            if not result.has_direction or (sign or 0) * result.value >= 0:
                return Finding("supported", describe(result), result.operands[0], "derived")
            opposed = result
    if opposed:
        reason = f"wrong direction: {describe(opposed)} goes the other way"
        return Finding("contradicted", reason, opposed.operands[0], "derived", "direction")
    return None


def _wrong_change(claim: Mention, changes: list[Result]) -> Finding | None:
    """Return a contradiction, if the very thing that the claim names changed by another amount."""
    known = [r for r in changes if r.has_direction and claim.moves and is_same_thing(claim, r.operands[0])]
    is_vague = claim.terms <= {"cost"} or ("net" in claim.words and "profit" not in claim.terms)
    if known and not is_vague and not claim.hedge and not known[0].operands[0].mention.likely_scales:
        nearest = min(known, key=lambda result: abs(abs(result.value) - claim.figure.value))
        near = is_near_miss(claim, nearest.value)
        reason = f"{'near miss' if near else 'wrong value'}: {describe(nearest)} is {nearest.value:,.2f}"
        return Finding("contradicted", reason, nearest.operands[0], "derived", near_miss=near)
    return None


def _sign_of_change(claim: Mention, passage: Passage) -> int | None:
    """Return the direction in which the figure is a change, 0 if that is open, or None if it is no change."""
    if claim.moves:
        return 0 if claim.cue in BETTER_OR_WORSE else claim.direction
    if claim.trend_word or claim.baseline or claim.before[:2] == ["of", "rate"]:
        return None
    signs = {sign for word in passage.words if (sign := DIRECTIONS.get(word, (0, None))[0]) and _moves(word)}
    if not signs and _CHANGES.isdisjoint(passage.words) and not claim.figure.sign:
        return 0 if only(claim.period, "versus") else None
    return claim.figure.sign or (signs.pop() if len(signs) == 1 and len(passage.mentions) == 1 else 0)


def _moves(word: str) -> bool:
    return DIRECTIONS[word][1] is not Kind.RESULT
