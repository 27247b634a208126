"""This module works out sums and means of the figures that a claim names."""

from collections.abc import Iterator
from itertools import combinations

from citedesk.checker.amounts import unit_fault
from citedesk.checker.arithmetic import MEANS
from citedesk.checker.derived.results import Result, current_ones, same_time
from citedesk.checker.index import Row
from citedesk.checker.matching import Matcher
from citedesk.checker.sources import Entry
from citedesk.checker.what import UNDERSTOOD
from citedesk.checker.when import other_time
from citedesk.text.mentions import Mention
from citedesk.text.sentences import Passage
from citedesk.text.terms import Terms

TOTALS = frozenset(
    "total totaled totalled totaling combined together all add adds aggregate sum cumulative".split()
)
_MOST_SENTENCES, _MOST_ROWS = 2, 4


def totals(claim: Mention, passage: Passage, rows: list[Row], matcher: Matcher) -> Iterator[Result]:
    """Yield sums and means: along one named row, across rows that are each named, or of one sentence's figures."""
    times = passage.period | passage.base
    groups: list[list[Entry]] = []
    for row in rows:
        groups.append(
            [e for e in row.entries if not e.mention.moves and not other_time(times, e.mention.period)]
        )
    groups += named_together(claim, passage, matcher)
    about = passage.terms & _names_in(passage) or passage.terms
    for _, item, sentence in matcher.index.prose.sentences_about(about)[:_MOST_SENTENCES]:
        groups.append([entry for entry in item.entries_of(sentence) if not entry.mention.moves])
    for group in groups:
        amounts = tuple(entry for entry in group if unit_fault(claim, entry) is None)
        if len(amounts) > 1:
            total = sum(entry.value for entry in amounts)
            if not MEANS.isdisjoint(passage.words):
                yield Result("mean", total / len(amounts), amounts)
            if not TOTALS.isdisjoint(passage.words):
                yield Result("sum", total, amounts)


def named_together(claim: Mention, passage: Passage, matcher: Matcher) -> Iterator[list[Entry]]:
    """Yield the figures, for one time, of each two or three rows that the sentence names in full."""
    rows = matcher.index.rows_about(passage.terms)
    named = [row for row in rows if row.terms - UNDERSTOOD <= passage.terms and row.entries[0].is_labelled]
    for size in (2, 3):
        for together in combinations(named[:_MOST_ROWS], size):
            for first in current_ones(claim, together[0].entries, matcher):
                others = [next((e for e in row.entries if same_time(first, e)), None) for row in together[1:]]
                if all(others):
                    yield [first, *filter(None, others)]


def _names_in(passage: Passage) -> Terms:
    return frozenset[str]().union(*(owner.terms for owner in passage.owners))
