"""This module checks what a sentence says of one fact against another."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from citedesk.checker.arithmetic import Operand

_COMPARISON = re.compile(
    r"\b(?:(?P<more>above|exceeds|beats?|ahead of|outpace[sd]|outperform(?:s|ed)|higher than|por encima|mejor que)"
    r"|below|lags|lagged|trails|trailed|behind|underperform(?:s|ed)|lower than|por debajo|peor que)\b",
    re.I,
)
_NOT_ASSERTED = re.compile(
    r"\b(?:and|but|while|with|if|unless|until|not|no|never|would|could|may|should|must|break\w*|move|needs?|by"
    r"|y|pero|si|con)\b|n['’]t\b|[;:]",
    re.I,
)


def false_comparisons(sentence: str, stated: Sequence[Operand]) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield where a word such as "above" stands between two facts that are the other way round, and why."""
    for left, right in pairwise(stated):
        one, other = left.entry.item.fact, right.entry.item.fact
        start, end = left.mention.figure.end, right.mention.figure.start
        words = list(_COMPARISON.finditer(sentence, start, end))
        if one and other and one.unit == other.unit and len(words) == 1:
            plain = (
                not _NOT_ASSERTED.search(sentence, start, end) and "," not in sentence[words[0].end() : end]
            )
            plain = plain and not re.search(
                r"\d", re.sub(r"\d+[- ](?:day|session|sesi|week)", "", sentence[start:end])
            )
            if plain and one.value != other.value and (one.value > other.value) != bool(words[0]["more"]):
                yield (
                    words[0].span(),
                    f"{one.id} is {left.entry.shown}, and {other.id} is {right.entry.shown}",
                )
