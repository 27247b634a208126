"""This module decides which of a sentence's words say what each of its figures measures."""

from itertools import takewhile

from citedesk.text.clauses import Clause
from citedesk.text.figures import PERCENT
from citedesk.text.measures import MEASURES
from citedesk.text.mentions import Mention, subjects_in
from citedesk.text.terms import NO_TERMS, Terms, terms_in
from citedesk.text.vocabulary import (
    BY_SIZE,
    CAUSES,
    COPULAS,
    DIRECTIONS,
    FILLERS,
    LEVEL_LINKS,
)

_MOST_LOOKED_BACK = 8
_LONGEST_FRAGMENT = 4
"""A clause of this many words, with no verb, is taken for part of a name, as in "selling, general and ..."."""
_OPENS_ASIDE = CAUSES | frozenset(
    "despite although though after with including excluding offset compared versus which".split()
)


def name_figures(
    mentions: list[Mention], clause: Clause, leads: list[Clause], following: Clause, earlier: list[Mention]
) -> None:
    """Give each figure the terms beside it. One that has none of its own measures what an earlier one does."""
    runs = list(clause.runs)
    for lead in leads:
        runs[0] |= lead.terms
    if following.opener == "and" and not following.figures and runs[-1] and _is_fragment(following):
        runs[-1] |= following.terms
    for place, mention in enumerate(mentions):
        left, right = runs[place], runs[place + 1]
        if mention.noun == "on" and place + 1 < len(mentions):  # "it made $5 million on sales of $9 million"
            right, mention.focus = NO_TERMS, subjects_in(list(mention.before[::-1]))
        elif place + 1 < len(mentions) and mentions[place + 1].before[:1] == ["of"]:
            # In "500 options at an average price of $9", the price is the next figure's.
            right &= terms_in(" ".join(takewhile(lambda word: word not in ("at", "with"), mention.after)))
        mention.terms = left | right
        mention.words |= BY_SIZE & {word for lead in leads for word in lead.words}
        others = [*earlier[-_MOST_LOOKED_BACK:], *mentions[max(place - _MOST_LOOKED_BACK, 0) : place]]
        if others and _goes_on(mention, left, right, first=place == 0):
            alike = [other for other in others if other.figure.unit == mention.figure.unit]
            other = (alike if mention.baseline and alike else others)[-1]
            mention.terms |= other.terms
            mention.words |= BY_SIZE & other.words
            _carry_direction(other, mention)
        elif others and not left and not mention.cue:  # "spent $5 million on plant and $3 million on deals"
            mention.magnitude = others[-1].magnitude


def _carry_direction(previous: Mention, mention: Mention) -> None:
    """Give a figure the verb or the sign of the one that it goes on from, where it has none of its own."""
    words = [word for word in mention.before if word not in FILLERS]
    if words == ["to"] and previous.hedge == "about":  # "roughly $5 to $6"
        mention.hedge = mention.hedge or previous.hedge
    verb = previous.cue if previous.moves else previous.trend_word if previous.baseline else ""
    if verb in DIRECTIONS and words in (["to"], ["al"]):  # "rose 5% to $3 million", "rose from 2% to 3%"
        mention.trend, mention.trend_word = DIRECTIONS[verb][0], verb
    elif not mention.cue and previous.figure.unit == mention.figure.unit:
        if previous.moves and (words or mention.baseline or mention.figure.unit != PERCENT):
            return  # only a list such as "up 5% this week and 9% this month" shares its verb
        mention.sign, mention.cue, mention.magnitude = previous.sign, previous.cue, previous.magnitude
        mention.moves = previous.moves


def leading_clauses(clause: Clause, waiting: list[Clause]) -> list[Clause]:
    """Return the clauses before this one that hold the start of its subject."""
    leads, terms = [], clause.runs[0]
    if terms and is_aside(clause):
        return []
    for earlier in reversed(waiting[-_MOST_LOOKED_BACK:]):
        if is_aside(earlier) and (terms or earlier is not waiting[0]):
            continue
        if terms and not _is_fragment(earlier) and (terms & MEASURES or _has_verb(earlier)):
            break
        leads.append(earlier)
        terms |= earlier.terms
    return leads


def is_aside(clause: Clause) -> bool:
    """Say whether the clause stands beside the main one, as "despite ..." and "due to ..." do."""
    return clause.opener in _OPENS_ASIDE or not _OPENS_ASIDE.isdisjoint(clause.words[:1])


def _is_fragment(clause: Clause) -> bool:
    return len(clause.words) <= _LONGEST_FRAGMENT and not is_aside(clause) and not _has_verb(clause)


def _has_verb(clause: Clause) -> bool:
    return any(word in COPULAS or (word in DIRECTIONS and word.endswith("ed")) for word in clause.words)


def _goes_on(mention: Mention, left: Terms, right: Terms, *, first: bool) -> bool:
    """Say whether the figure is a further figure for the thing before it, as "up 5%" or "from $4 million" is."""
    if mention.baseline:
        return not left or not first
    if not first and not LEVEL_LINKS.isdisjoint([*mention.before[:2], *mention.before[-1:]]):
        return True
    if left:
        return False
    if right & MEASURES and mention.noun not in ("of", "in", "de", "del"):  # "on 8% revenue growth"
        return False
    moved_by = mention.moves and mention.cue not in mention.after
    return not right or moved_by or mention.figure.unit == PERCENT or "or" in mention.before
