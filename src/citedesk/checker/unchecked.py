"""This module tells whether a sentence asserts something that none of its checked claims covers."""

from collections.abc import Sequence

from citedesk.checker.statements import Sentence, Statement
from citedesk.text.vocabulary import CAUSES, DIRECTIONS

_FEWEST_WORDS = 3


def asserts_more(sentence: Sentence, statements: Sequence[Statement]) -> bool:
    """Say whether the sentence has a clause of substance with neither a figure nor a checked statement in it."""
    passage = sentence.passage
    if not _asserts(sentence) or sentence.matcher.index.prose.has_sentence(sentence.text, passage.terms):
        return False
    named = sentence.company_terms.union(*(mention.terms for mention in passage.mentions))
    has_claims = bool(passage.mentions or statements)
    judged = [found.start for found in statements if found.finding.kind != "date"]
    for clause in passage.clauses:
        if any(not figure.soft for figure in clause.figures):
            continue
        if any(clause.start <= start < clause.end for start in judged):
            continue
        moves = any(word in DIRECTIONS for word in clause.words)
        enough = 1 if clause.opener in CAUSES or moves or not has_claims else 2
        if len(clause.terms - named if has_claims else clause.terms) >= enough:
            return True
    return not has_claims or (all(mention.figure.soft for mention in passage.mentions) and not statements)


def _asserts(sentence: Sentence) -> bool:
    """Say whether it asserts anything. A heading, a label, a question and a line that leads to a list do not."""
    text = sentence.text.strip().rstrip("*_ ")
    if text.startswith("#") or text.endswith((":", "?")):
        return False
    if text.endswith((".", "!", "。")):
        return bool(sentence.passage.words)
    return len(sentence.passage.words) >= _FEWEST_WORDS and not text.isupper() and not text.istitle()
