"""This module decides whether a claim is about a fact of the catalogue, which lists each fact's subjects."""

from citedesk.catalog import CATALOG
from citedesk.checker.namesakes import misnamed
from citedesk.checker.sources import Entry
from citedesk.checker.what import part_named
from citedesk.text.mentions import Mention
from citedesk.text.periods import only
from citedesk.text.terms import terms_in
from citedesk.text.vocabulary import VAGUE_SUBJECTS

_THRESHOLDS = {"rsi": range(0, 101, 10), "mfi": range(0, 101, 10), "macd": (0,), "tone": (0,)}
_PRICES_OF_A_DAY = terms_in("open close high low")
_NOT_PRICES = terms_in("backlog inventory receivables payables goodwill shipments employees")
_A_PART = frozenset("segment division unit desk arm subsidiary segmento división".split())
_OF_THE_WHOLE = frozenset({"revenue", "profit", "operating", "margin"})


def is_catalogued(entry: Entry) -> bool:
    """Say whether the entry is a fact that the catalogue describes."""
    return entry.item.fact is not None and entry.item.fact.id in CATALOG


def is_known_by_subject(entry: Entry) -> bool:
    """Say whether the entry is a fact that sentences speak of in so many ways that only its subjects tell."""
    fact = entry.item.fact
    if fact is None:
        return False
    return fact.id in CATALOG or fact.topic == "technical" or entry.mention.subjects == {"price", "return"}


def is_about_another(claim: Mention, entry: Entry) -> bool:
    """Say whether the claim gives the fact's value to another measure, or to a part of the company."""
    source = entry.mention
    if entry.item.fact and misnamed(claim, entry.item.fact.id):
        return True
    said, known = claim.terms & _PRICES_OF_A_DAY, source.terms & _PRICES_OF_A_DAY
    if not is_catalogued(entry) and said and known and said.isdisjoint(known):
        return True
    if source.subjects & _OF_THE_WHOLE and (part_named(claim) or not _A_PART.isdisjoint(claim.before)):
        return True
    if {"price", "level"} <= source.subjects and not claim.focus and claim.terms & _NOT_PRICES:
        return True
    if "pershare" in source.terms and "net" in claim.terms and "pershare" not in claim.context:
        return True
    if "market" in source.subjects and claim.owner and not claim.baseline and "market" not in claim.subjects:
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


def _by_chance(claim: Mention, entry: Entry) -> bool:
    """A round figure is near some fact or other, so its clause has to be about the fact that it is near."""
    figure, source = claim.figure, entry.mention
    is_precise = figure.slot or figure.value >= 100 * figure.step  # it has three digits or more
    if is_precise or not source.subjects or claim.subjects & source.subjects:
        return False
    if claim.focus or not source.moves:
        return True
    # A move with no subject, as in "a 6% rebound", is the price's unless it has words for something else.
    if only(claim.period, "span") & source.period and "return" in source.subjects:
        return False
    return not claim.sign or ("return" not in source.subjects and bool(claim.terms - source.terms))


def crosses_threshold(claim: Mention, entry: Entry) -> bool:
    """Say whether this is a true statement such as "RSI is below 70", where 70 is a convention and no reading."""
    fact, value = entry.item.fact, claim.figure.value
    if not fact or claim.hedge not in ("above", "below") or claim.figure.unit:
        return False
    conventional = any(value in _THRESHOLDS.get(s, ()) for s in claim.subjects & entry.mention.subjects)
    return conventional and (fact.value > value) == (claim.hedge == "above")
