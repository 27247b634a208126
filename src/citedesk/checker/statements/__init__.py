"""This package checks what a sentence says without a figure: trends, comparisons, denials and dates."""

from collections.abc import Iterator

from citedesk.checker.statements.comparisons import COMPARING_WORDS, comparisons
from citedesk.checker.statements.dates import dates
from citedesk.checker.statements.denials import denials
from citedesk.checker.statements.ratings import RATING_WORDS, ratings
from citedesk.checker.statements.readings import (
    highs_and_lows,
    insiders,
    oscillator_zones,
    valuation_against_peers,
)
from citedesk.checker.statements.sentence import Sentence, Statement
from citedesk.checker.statements.told_trends import told_trends
from citedesk.checker.statements.trends import signs_of_results, trends

__all__ = ["Sentence", "Statement", "check_statements"]
_CHECKS = [
    (check, frozenset(words.split()))
    for check, words in (
        (trends, ""),
        (told_trends, ""),
        (denials, ""),
        (signs_of_results, "loss profit money loss-making unprofitable profitable negative positive"),
        (comparisons, " ".join(COMPARING_WORDS)),
        (oscillator_zones, "rsi stock shares strength"),
        (highs_and_lows, "high highs low lows"),
        (insiders, "insiders"),
        (valuation_against_peers, "peer peers"),
        (ratings, " ".join(RATING_WORDS)),
    )
]
"""Each check has words of which a sentence must have one, since most sentences need few of the checks."""


def check_statements(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each statement of the sentence that the sources bear on."""
    yield from dates(sentence)
    limit = sentence.hypothetical_from
    for check, words in _CHECKS if limit else ():
        if not words or not words.isdisjoint(sentence.passage.words):
            yield from (statement for statement in check(sentence) if statement.start < limit)
