"""This package checks what a sentence says without a figure: trends, comparisons, denials and dates."""

from collections.abc import Iterator

from citedesk.checker.statements.comparisons import comparisons, oscillator_zones
from citedesk.checker.statements.dates import dates
from citedesk.checker.statements.denials import denials
from citedesk.checker.statements.sentence import Sentence, Statement
from citedesk.checker.statements.trends import signs_of_results, trends

__all__ = ["Sentence", "Statement", "check_statements"]


def check_statements(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each statement of the sentence that the sources bear on."""
    yield from dates(sentence)
    if not sentence.is_hypothetical:
        for check in (trends, signs_of_results, comparisons, oscillator_zones, denials):
            yield from check(sentence)
