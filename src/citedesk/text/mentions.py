"""This module describes a figure as who, what, when and how much."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citedesk.text.figures import MASK, Figure, mask_names
from citedesk.text.owners import Owner
from citedesk.text.periods import NO_PERIOD, Period, PeriodSpan, find_periods
from citedesk.text.terms import NO_TERMS, Terms, is_a_mere_article
from citedesk.text.vocabulary import SIGNED_NAMES, SUBJECTS

_SLOT = re.compile(r"\{[^{}\s]{1,62}\}")
_OPENERS = frozenset(phrase.split()[0] for phrase in SUBJECTS)


@dataclass(slots=True)
class Mention:
    """A mention is a figure together with what the words around it say."""

    figure: Figure
    sign: int = 0
    """This is the sign that the words give the figure, or 0 if they give none."""
    cue: str = ""
    """This is the word that gave the sign."""
    moves: bool = False
    """The figure is the size of a movement: "fell 5%"."""
    trend: int = 0
    """The figure is where a movement ended: -1 for "fell to 5%"."""
    trend_word: str = ""
    """This is the word that gave the trend, if the figure is where it went "to"."""
    magnitude: bool = False
    """The words name an amount that needs no sign."""
    baseline: bool = False
    """The figure is what another is compared with: "from 5%", "against 5%"."""
    hedge: str = ""
    """The hedge is `about`, `above` or `below`, or is empty for an exact figure."""
    period: Period = NO_PERIOD
    against: Period = NO_PERIOD
    """This is the time that a change is measured from."""
    is_dated: bool = False
    """Its sentence names a year, a quarter or a month somewhere."""
    owner: Owner | None = None
    """This is the company or the segment that its sentence gives it to."""
    terms: Terms = NO_TERMS
    """These terms say what it measures. They are those beside it, or its row's and its column's in a table."""
    context: Terms = NO_TERMS
    """These are all the terms of its sentence, or of its row, column, section and caption."""
    names: Terms = NO_TERMS
    """These are the terms of its sentence's words that have a capital."""
    listed: bool = False
    """Its terms are not its own alone: they are a whole table's, or those of a list that ends in "respectively"."""
    denied: Sequence[str] | None = None
    """These are the words between a negation and the figure, if there is a negation just before it."""
    forecast: bool = False
    """It is said to be expected, and not to have happened."""
    may_forecast: bool = False
    """Something in its sentence or its table points to the future."""
    subjects: frozenset[str] = frozenset()
    """These are all the subjects of `vocabulary.SUBJECTS` in its clause, any of which it may be about."""
    focus: frozenset[str] = frozenset()
    """These are the subjects right beside it, which it is said to be about."""
    words: frozenset[str] = frozenset()
    """These are the words of its clause, or of its row's label in a table."""
    noun: str = ""
    """This is the word after it."""
    before: Sequence[str] = ()
    """These are the words since the last figure of its clause, nearest first."""
    after: Sequence[str] = ()
    spanish: bool = False
    tabular: bool = False
    likely_scales: tuple[float, ...] = ()
    """A cell of a table that states no scale may be in units, or in one of these."""

    @property
    def direction(self) -> int:
        """Return the written sign, or else the sign that the words give."""
        return self.figure.sign or self.sign

    @property
    def asserts_sign(self) -> bool:
        """Return whether the words fix the sign. "Growth of" and "returned" do not, as a minus can follow."""
        return self.sign != 0 and self.cue not in SIGNED_NAMES


def mask_periods(sentence: str) -> tuple[str, list[PeriodSpan]]:
    """Return the sentence with its names and expressions of time masked, and those expressions."""
    masked = mask_names(sentence)
    periods = list(find_periods(_SLOT.sub(lambda slot: MASK * len(slot[0]), masked)))
    pieces, position = [], 0
    for span in periods:
        pieces += [masked[position : span.start], MASK * (span.end - span.start)]
        position = span.end
    return "".join([*pieces, masked[position:]]), periods


def subjects_in(words: list[str]) -> frozenset[str]:
    """Return the subjects, such as revenue or margin, that these words name."""
    if _OPENERS.isdisjoint(words):
        return frozenset()
    found, index = set(), 0
    while index < len(words):
        if words[index] in _OPENERS and not is_a_mere_article(words, index):
            pair = " ".join(words[index : index + 2])
            phrase = pair if pair in SUBJECTS else words[index]
            found.add(SUBJECTS.get(phrase, ""))
            if " " in phrase:
                index += 1
        index += 1
    return frozenset(found - {""})
