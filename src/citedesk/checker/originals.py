"""This module holds a sentence that copies one of the sources to that sentence's own figures, each in its place."""

from citedesk.checker.amounts import interval, is_near_miss
from citedesk.checker.findings import Finding
from citedesk.checker.statements import Sentence
from citedesk.text.sentences import Passage

_MOST_ORIGINALS = 20
"""A wording that the sources use more often than this is a form, and has no one original."""
_FEWEST_TERMS = 3
"""A shorter sentence may have another's words by coincidence."""


def altered_figures(sentence: Sentence) -> dict[int, Finding]:
    """Return the verdict on each figure that differs from its original's, by its place among the sentence's figures.

    A long source has the altered value somewhere else, and that is no support for it here.
    """
    passage = sentence.passage
    if len(passage.terms) < _FEWEST_TERMS or not passage.mentions:
        return {}
    alike = sentence.matcher.index.prose.with_terms(passage.terms)
    if len(alike) > _MOST_ORIGINALS:
        return {}
    originals = [item.entries_of(other) for item, other in alike if _is_a_copy(passage, other)]
    altered = {}
    for place, claim in enumerate(passage.mentions if originals else ()):
        low, high = interval(claim)
        entries = [original[place] for original in originals]
        if not any(low <= entry.mention.figure.value <= high for entry in entries):
            near = is_near_miss(claim, entries[0].value)
            fault = "near miss" if near else "wrong value"
            reason = f"{fault}: {entries[0].item.id} has {entries[0].shown} in this sentence"
            altered[place] = Finding("contradicted", reason, entries[0], near_miss=near)
    return altered


def _is_a_copy(one: Passage, other: Passage) -> bool:
    """Say whether two sentences have the same words and times in the same order, and as many figures."""
    has_placeholders = any(mention.figure.slot for mention in (*one.mentions, *other.mentions))
    if has_placeholders or len(one.mentions) != len(other.mentions):
        return False
    times = [[(span.period, span.base) for span in passage.times] for passage in (one, other)]
    words = [[clause.words for clause in passage.clauses] for passage in (one, other)]
    units = [[mention.figure.unit for mention in passage.mentions] for passage in (one, other)]
    return times[0] == times[1] and words[0] == words[1] and units[0] == units[1]
