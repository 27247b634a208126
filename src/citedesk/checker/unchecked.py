"""This module tells whether a sentence asserts something that none of its checked claims covers."""

import re
from collections.abc import Sequence

from citedesk.checker.statements import Sentence, Statement
from citedesk.text.mentions import Mention
from citedesk.text.terms import terms_in
from citedesk.text.vocabulary import CAUSES, DIRECTIONS

_FEWEST_WORDS = 3
_VERB = re.compile(
    r"\s(?:(?i:is|are|was|were|has|have|had|will)|[a-z]{2,}[a-df-z]ed|fell|rose|grew|lost|won)\s"
)
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{6}")
"""Chinese and Japanese put no space between words, so this many characters stand for a few of them."""


def asserts_more(sentence: Sentence, claimed: Sequence[Mention], statements: Sequence[Statement]) -> bool:
    """Say whether the sentence has a clause of substance with neither a figure nor a checked statement in it.

    `claimed` has those of its figures that are claims.
    """
    passage = sentence.passage
    if not passage.clauses:
        return not passage.mentions  # a table of words alone
    if not _asserts(sentence) or sentence.matcher.index.prose.has_sentence(sentence.text, passage.terms):
        return False
    figures = [mention.figure.start for mention in claimed if not mention.figure.soft]
    if not figures and not statements:
        return True
    named = sentence.company_terms.union(*(mention.terms for mention in passage.mentions))
    covered = figures + [found.start for found in statements if found.finding.kind != "date"]
    for clause in passage.clauses:
        if any(clause.start <= start < clause.end for start in covered):
            continue
        moves = any(word in DIRECTIONS for word in clause.words)
        enough = 1 if clause.opener in CAUSES or moves else 2
        if len(clause.terms - named) >= enough:
            return True
    return False


def _asserts(sentence: Sentence) -> bool:
    """Say whether it asserts anything. A question does not, nor does a heading or a label that has no verb."""
    text = sentence.text.strip().rstrip("*_ ")
    if text.endswith("?"):
        return False
    if text.startswith("#") or text.endswith(":"):
        return _has_a_predicate(text)
    if text.endswith((".", "!", "。")):
        return bool(sentence.passage.words)
    if _has_a_predicate(text) or _UNSPACED.search(text):
        return True
    return len(sentence.passage.words) >= _FEWEST_WORDS and not text.isupper() and not text.istitle()


def _has_a_predicate(text: str) -> bool:
    """Say whether a verb has something of substance on each side, as in "Acme is bankrupt"."""
    verb = _VERB.search(text)
    if verb is None or text.endswith("follows:"):
        return False
    return bool(terms_in(text[: verb.start()]) and terms_in(text[verb.end() :]))
