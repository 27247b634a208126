"""This package checks what a sentence says without a figure: trends, comparisons, denials and dates."""

from collections.abc import Iterator

from citedesk.checker.statements.comparisons import comparisons
from citedesk.checker.statements.dates import dates
from citedesk.checker.statements.denials import denials
from citedesk.checker.statements.ratings import ratings
from citedesk.checker.statements.readings import (
    highs_and_lows,
    insiders,
    oscillator_zones,
    valuation_against_peers,
)
from citedesk.checker.statements.sentence import Sentence, Statement
from citedesk.checker.statements.trends import signs_of_results, trends

__all__ = ["Sentence", "Statement", "check_statements"]
_CHECKS = (
    trends,
    signs_of_results,
    comparisons,
    oscillator_zones,
    highs_and_lows,
    insiders,
    valuation_against_peers,
    ratings,
    denials,
)


def check_statements(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each statement of the sentence that the sources bear on."""
    yield from dates(sentence)
    limit = sentence.hypothetical_from
    for check in _CHECKS if limit else ():
        yield from (statement for statement in check(sentence) if statement.start < limit)
