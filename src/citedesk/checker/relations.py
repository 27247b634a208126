"""This module checks what a sentence says of one of its figures against another, as in "$7.20 beat the $7.29"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citedesk.checker.arithmetic import Operand

_COMPARISON = re.compile(
    r"\b(?:(?P<more>above|exceed(?:s|ed|ing)|beat(?:s|ing)?|top(?:s|ped|ping)|surpass(?:es|ed|ing)|ahead of"
    r"|outpace[sd]|outperform(?:s|ed)|higher than|por encima|mejor que)"
    r"|below|lags|lagged|trails|trailed|behind|miss(?:es|ed|ing)|short of|shy of|underperform(?:s|ed)|lower than"
    r"|por debajo|peor que)\b",
    re.I,
)
_NOT_ASSERTED = re.compile(
    r"\b(?:and|but|while|with|if|unless|until|not|no|never|would|could|may|should|must|break\w*|move|needs?|by"
    r"|y|pero|si|con)\b|n['’]t\b|[;:]",
    re.I,
)
_WINDOW = re.compile(r"\d+[- ](?:day|session|sesi|week)")


def false_comparisons(sentence: str, stated: Sequence[Operand]) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield where a word such as "above" stands between two figures that are the other way round, and why."""
    for left, right in pairwise(stated):
        start, end = left.mention.figure.end, right.mention.figure.start
        words = list(_COMPARISON.finditer(sentence, start, end)) if _are_comparable(left, right) else []
        if len(words) != 1:
            continue
        if _NOT_ASSERTED.search(sentence, start, end) or "," in sentence[words[0].end() : end]:
            continue
        one, other = left.entry, right.entry
        stands_alone = not re.search(r"\d", _WINDOW.sub("", sentence[start:end]))
        if stands_alone and one.value != other.value and (one.value > other.value) != bool(words[0]["more"]):
            yield words[0].span(), f"{one.item.id} has {one.shown}, and {other.item.id} has {other.shown}"


def _are_comparable(left: Operand, right: Operand) -> bool:
    """Say whether the word is about the two figures themselves. In "$5 above the $90 low" it is not."""
    one, other = left.entry.item.fact, right.entry.item.fact
    if one and other:
        return one.unit == other.unit and left.mention.noun not in ("above", "below")
    sizes = (left.entry.value, right.entry.value)
    return left.unit == right.unit and not left.mention.moves and min(sizes) > max(sizes) / 2 > 0
