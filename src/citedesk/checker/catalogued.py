"""This module decides whether a claim is about a fact of the catalogue, which lists each fact's subjects."""

from itertools import pairwise

from citedesk.catalog import CATALOG
from citedesk.checker.namesakes import misnamed
from citedesk.checker.sources import Entry
from citedesk.checker.what import contrasts
from citedesk.text.measures import PARTS
from citedesk.text.mentions import Mention
from citedesk.text.terms import terms_in
from citedesk.text.vocabulary import VAGUE_SUBJECTS

_THRESHOLDS = {"rsi": range(0, 101, 10), "mfi": range(0, 101, 10), "macd": (0,), "tone": (0,)}
_OF_THE_WHOLE = frozenset({"revenue", "profit", "operating", "margin"})


def is_catalogued(entry: Entry) -> bool:
    """Say whether the entry is a fact that the catalogue describes."""
    return entry.item.fact is not None and entry.item.fact.id in CATALOG


def is_known_by_subject(entry: Entry) -> bool:
    """Say whether the entry is a fact that sentences speak of in so many ways that only its subjects tell."""
    return is_catalogued(entry) or (entry.item.fact is not None and entry.item.fact.topic == "technical")


def is_about_another(claim: Mention, entry: Entry) -> bool:
    """Say whether the claim gives the fact's value to another measure, or to a part of the company."""
    source = entry.mention
    if entry.item.fact and misnamed(claim, entry.item.fact.id):
        return True
    if not is_catalogued(entry) and contrasts(claim, source):
        return True
    if source.subjects & _OF_THE_WHOLE and _names_a_part(claim):
        return True
    if "adjusted" in claim.terms and "adjusted" not in source.terms and "one" not in source.words:
        return bool(source.subjects & {"eps", "profit", "operating"}) and "one-offs" not in source.words
    # "Return" and "growth" say what kind of figure it is; any other word beside them says whose.
    whose = claim.focus
    if claim.sign and claim.noun != "growth":
        whose = claim.focus - {"return", "growth"} or claim.focus
    vague = frozenset() if claim.sign else VAGUE_SUBJECTS
    if source.subjects and not whose & source.subjects and whose - vague:
        return True
    return _by_chance(claim, entry)


def _names_a_part(claim: Mention) -> bool:
    """Say whether a word such as "services" or "China" stands just before the name of the measure."""
    words = [*claim.before[::-1], "", *claim.after]
    return any(
        terms_in(word) & PARTS and terms_in(following) & {"revenue", "profit", "gross", "operating"}
        for word, following in pairwise(words)
    )


def _by_chance(claim: Mention, entry: Entry) -> bool:
    """A round figure is near some fact or other, so its clause has to be about the fact that it is near."""
    figure = claim.figure
    rounded = not figure.slot and figure.value < 100 * figure.step
    about = claim.subjects & entry.mention.subjects or (
        claim.sign and entry.mention.moves and not claim.focus
    )
    return bool(rounded and entry.item.fact and entry.mention.subjects and not about)


def crosses_threshold(claim: Mention, entry: Entry) -> bool:
    """Say whether this is a true statement such as "RSI is below 70", where 70 is a convention and no reading."""
    fact, value = entry.item.fact, claim.figure.value
    if not fact or claim.hedge not in ("above", "below") or claim.figure.unit:
        return False
    conventional = any(value in _THRESHOLDS.get(s, ()) for s in claim.subjects & entry.mention.subjects)
    return conventional and (fact.value > value) == (claim.hedge == "above")
