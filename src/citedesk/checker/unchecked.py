"""This module tells whether a sentence asserts something that none of its checked claims covers."""

import re
from collections.abc import Sequence

from citedesk.checker.sources import fold
from citedesk.checker.statements import Sentence, Statement
from citedesk.text.vocabulary import CAUSES, DIRECTIONS

_ASSERTS_NOTHING = re.compile(r"\s*#|.*[:?]\W*$", re.S)
"""A heading, a question and a line that only leads to a list assert nothing."""
_FEWEST_WORDS = 3


def asserts_more(sentence: Sentence, statements: Sequence[Statement]) -> bool:
    """Say whether the sentence has a clause of substance with neither a figure nor a checked statement in it."""
    passage = sentence.passage
    if len(passage.words) < _FEWEST_WORDS or _ASSERTS_NOTHING.match(sentence.text) or _is_quoted(sentence):
        return False
    named = sentence.company_terms.union(*(mention.terms for mention in passage.mentions))
    has_claims = bool(passage.mentions or statements)
    for clause in passage.clauses:
        if any(not figure.soft for figure in clause.figures):
            continue
        if any(
            clause.start <= found.start < clause.end and found.finding.kind != "date" for found in statements
        ):
            continue
        moves = any(word in DIRECTIONS for word in clause.words)
        enough = 1 if clause.opener in CAUSES or moves or not has_claims else 2
        if len(clause.terms - named if has_claims else clause.terms) >= enough:
            return True
    return not has_claims or (all(mention.figure.soft for mention in passage.mentions) and not statements)


def _is_quoted(sentence: Sentence) -> bool:
    """Say whether a source has the very same sentence."""
    words = fold(sentence.text).strip(" .-•")
    return any(
        share == 1 and fold(item.text[passage.start : passage.end]).strip(" .-•") == words
        for share, item, passage in sentence.matcher.index.sentences_about(sentence.passage.terms)[:3]
    )
