"""This module checks figures that a sentence works out from others that it states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import NamedTuple

from citedesk.checker.amounts import POINT_WORDS, interval
from citedesk.checker.signs import goes_against
from citedesk.checker.sources import Entry
from citedesk.checker.when import is_later
from citedesk.text.figures import MULTIPLE, PERCENT, POINTS
from citedesk.text.mentions import Mention
from citedesk.text.periods import values_of
from citedesk.text.terms import NO_TERMS, terms_in

MOST_OPERANDS = 6
_RATIO_WORDS = frozenset(
    "ratio turnover coverage multiple margin margins rate yield share percentage or representing represents payout "
    "return margen".split()
)
_CHANGE_WORDS = frozenset(
    "change difference gap net leaving leaves less more growth increase decrease decline upside downside premium "
    "discount spread free exceeds exceeded diferencia".split()
)
_SUM_WORDS = frozenset(
    "total totaled totalled totaling totalling sum combined together all altogether aggregate bringing making "
    "average averaged mean media promedio returned suma".split()
)
MEANS = frozenset("average averaged mean media promedio".split())
_ARITHMETIC_TERMS = NO_TERMS.union(*map(terms_in, _RATIO_WORDS | _CHANGE_WORDS | _SUM_WORDS))
_OF = ("of", "de", "del")
_AS_STATED, _AS_SOURCED = 0, 1
"""These are the places of an operand's two values."""
_ANNUALISED = frozenset("annualised annualized annually run-rate".split())


@dataclass(frozen=True)
class Operand:
    """An operand is a figure that has been found in the sources."""

    mention: Mention
    entry: Entry

    @property
    def unit(self) -> str:
        """Return the unit as stated, or the fact's own for a placeholder."""
        return self.entry.mention.figure.unit if self.mention.figure.slot else self.mention.figure.unit

    def values(self) -> tuple[float, float]:
        """Return the value as stated and as the source has it, since a writer may have worked from either."""
        exact = self.entry.mention.figure.value
        sign = self.mention.direction or 1
        if self.mention.figure.slot:
            signed = exact * (self.entry.mention.direction or 1)
            return signed, signed
        return self.mention.figure.value * sign, exact * sign


class _Result(NamedTuple):
    name: str
    value: float
    operand: Operand
    has_direction: bool = False


def derivation(claim: Mention, operands: Sequence[Operand]) -> tuple[str, Operand] | None:
    """Return how the claim follows from the operands, if it does, and the first operand used."""
    low, high = interval(claim)
    for name, result, operand, directed in _results(claim, operands):
        sign = claim.direction if claim.figure.sign or claim.asserts_sign or claim.moves else 0
        if low <= abs(result) <= high and not (directed and sign * result < 0):
            return name, operand
    return None


def names_something_new(claim: Mention, *others: Mention) -> bool:
    """Say whether the claim is about a thing that the others' sentences never name, and so cannot be their result."""
    known = _ARITHMETIC_TERMS.union(*(other.context for other in others))
    return bool(claim.terms - known) and all(claim.terms.isdisjoint(other.terms) for other in others)


def invites_arithmetic(claim: Mention, operands: Sequence[Operand]) -> bool:
    """Say whether the sentence presents the claim as the change between two of its other figures."""
    return claim.moves and any(_ordered(a, b) and a.unit == b.unit for a, b in permutations(operands, 2))


def runs_against(claim: Mention, operands: Sequence[Operand]) -> bool:
    """Say whether the claim is the size of the change between two other figures, with the opposite direction."""
    others = [operand for operand in operands[: 2 * MOST_OPERANDS] if operand.mention is not claim]
    if not claim.moves or claim.figure.slot or len(others) != 2 or not invites_arithmetic(claim, others):
        return False
    return not derivation(claim, others) and bool(derivation(replace(claim, sign=-claim.sign), others))


def out_of_order(level: Operand, operands: Sequence[Operand]) -> bool:
    """Say whether a sentence such as "it rose to 46% from 59%" has its two figures the wrong way round."""
    new = level.mention
    if not new.trend or not new.trend_word:
        return False
    for old in operands:
        if old.mention.baseline and old.unit == level.unit and old.mention.terms >= new.terms:
            if is_later(old.entry, level.entry):
                return True
            return goes_against(
                new.trend, new.trend_word, old.values()[_AS_STATED], level.values()[_AS_STATED]
            )
    return False


def _results(claim: Mention, operands: Sequence[Operand]) -> Iterator[_Result]:
    """Yield what the operands give. Some two of them give almost anything, so the words have to say what was done."""
    unit = claim.figure.unit or (POINTS if claim.noun in POINT_WORDS else "")
    for operand in operands:
        yield from _restatements(claim, operand)
    if claim.baseline or (claim.listed and not claim.moves):
        return
    is_change = claim.moves or bool(claim.figure.sign) or not _CHANGE_WORDS.isdisjoint(claim.words)
    says_ratio = unit == MULTIPLE or not _RATIO_WORDS.isdisjoint(claim.words) or claim.noun in _OF
    is_ratio = says_ratio and unit in (PERCENT, MULTIPLE, "") and not claim.moves
    is_sum = not _SUM_WORDS.isdisjoint(claim.words) and not invites_arithmetic(claim, operands)
    for reading in (_AS_STATED, _AS_SOURCED):
        for first, second in permutations(operands, 2):
            a, b = first.values()[reading], second.values()[reading]
            if first.unit != second.unit:
                if second.unit == PERCENT and first.unit == unit and second.mention.noun in _OF:
                    yield _Result("share", a * b / 100, first)
                continue
            if is_change and not _ordered(second, first):
                yield from _changes(unit, first, second, reading)
            if a and is_ratio:
                yield _Result("ratio", b / a * (100 if unit == PERCENT else 1), second)
        if is_sum:
            yield from _sums(claim, [operand for operand in operands if operand.unit == unit], reading)


def _changes(unit: str, first: Operand, second: Operand, reading: int) -> Iterator[_Result]:
    """Yield the change from the first to the second, in the claim's unit."""
    a, b = first.values()[reading], second.values()[reading]
    like = unit == first.unit or (first.unit == PERCENT and unit == POINTS)
    if like:
        yield _Result("difference", b - a, second, has_direction=_ordered(first, second))
    if unit == PERCENT and a:
        yield _Result("change", (b - a) / abs(a) * 100, second, has_direction=True)
    if a < 0 and b < 0 and (like or unit == PERCENT):  # "the loss widened by"
        yield _Result("change", (a - b) if like else (b / a - 1) * 100, second, has_direction=True)


def _sums(claim: Mention, operands: Sequence[Operand], reading: int) -> Iterator[_Result]:
    for size in range(2, len(operands) + 1):
        for group in combinations(operands, size):
            total = sum(operand.values()[reading] for operand in group)
            yield _Result("sum", total, group[0])
            if claim.words & MEANS:
                yield _Result("mean", total / size, group[0])


def _restatements(claim: Mention, operand: Operand) -> Iterator[_Result]:
    """Yield what one figure is in other terms: a multiple as a yield, or a quarter's amount for a whole year."""
    value, source = operand.values()[_AS_SOURCED], operand.entry.mention
    if value and claim.figure.unit == PERCENT and "yield" in claim.words and "pe" in source.subjects:
        yield _Result("inverse", 100 / value, operand)
    for_a_year = ("span", "year") in claim.period or not _ANNUALISED.isdisjoint(claim.words)
    if for_a_year and claim.figure.unit == operand.mention.figure.unit != PERCENT:
        for span, times in (("quarter", 4), ("month", 12)):
            if ("span", span) in source.period:
                yield _Result("yearly rate", value * times, operand)


def _ordered(earlier: Operand, later: Operand) -> bool:
    """Say whether the text makes one the starting point and the other the end."""
    if earlier.mention.baseline != later.mention.baseline:
        return earlier.mention.baseline
    first, second = values_of(earlier.mention.period, "year"), values_of(later.mention.period, "year")
    return len(first) == len(second) == 1 and first < second
