"""This module checks what a sentence says of a reading in words: "oversold", "near its high", "insiders are buying"."""

import re
from collections.abc import Iterator

from citedesk.checker.catalogued import is_catalogued
from citedesk.checker.prices import catalogue_fact, last_price
from citedesk.checker.statements.sentence import Sentence, Statement, judged
from citedesk.text.periods import only
from citedesk.text.terms import terms_in
from citedesk.text.vocabulary import DENIALS

_ZONE = re.compile(
    r"\b(?:(?P<low>oversold|sobreventa|sobrevendid[oa])|overbought|sobrecompra(?:d[oa])?)\b", re.I
)
_NOT_IN_ZONE = DENIALS | frozenset(
    "near nearing approaching approach toward towards from out short below above between before room shy away "
    "over under beyond means close yet far threshold level line either exited exiting avoids off "
    "ni sin cerca lejos".split()
)
_FAR_FROM_OVERSOLD, _FAR_FROM_OVERBOUGHT = 35, 65
_EXTREME = re.compile(
    r"\b(?:is|are|sits?|trades?|trading|closed|stands?|hovers?|hovering)\s(?:\w+\s)?(?:at|near|close to)\s"
    r"(?:its|their|a|the)?\s?(?:new\s|fresh\s)?(?:52-week|yearly|one-year)\s(?P<end>high|low)s?\b",
    re.I,
)
_NEAR = 0.12
"""A price is near a high or a low if it is within this share of it."""
_AGAINST_PEERS = re.compile(
    r"\b(?:(?P<more>premium to|more expensive than)|discount to|cheaper than)\s(?:its\s|the\s)?peer", re.I
)
_MULTIPLES = {"pe_ratio": {"p/e", "earnings"}, "ps_ratio": {"p/s", "sales"}, "pb_ratio": {"p/b", "book"}}
_INSIDERS = re.compile(
    r"\binsiders\s(?:\w+\s){0,3}?(?:net\s)?(?:(?P<buy>buyers|buying)|sellers|selling)\b", re.I
)


def oscillator_zones(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on "oversold" or "overbought", where it is plainly said of the RSI's present reading."""
    zones = list(_ZONE.finditer(sentence.text))
    words = sentence.passage.words
    if len(zones) != 1 or not words & {"rsi", "stock", "shares", "strength"}:
        return
    zone = zones[0]
    if words & _NOT_IN_ZONE or words & {"mfi", "money", "stochastic", "bollinger", "was", "were"}:
        return
    rows = sentence.matcher.index.rows_about(terms_in("RSI"))
    readings = [e for row in rows for e in row.entries if not e.mention.figure.unit and not e.mention.hedge]
    outcomes = [
        (
            entry.value <= _FAR_FROM_OVERSOLD if zone["low"] else entry.value >= _FAR_FROM_OVERBOUGHT,
            entry,
            f"the RSI is {entry.shown} in {entry.item.id}",
        )
        for entry in [entry for entry in readings if is_catalogued(entry)] or readings
    ]
    yield from judged(*zone.span(), outcomes)


def highs_and_lows(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on "it trades near its 52-week high"."""
    said = _EXTREME.search(sentence.text)
    is_dated = any(only(span.period, "month") for span in sentence.passage.times)
    if not said or is_dated or sentence.passage.words & DENIALS:
        return
    clause = sentence.clause_at(said.start())
    claim = sentence.subject_of(clause, frozenset())
    end = said["end"].lower()
    price, level = last_price(claim, sentence.matcher), catalogue_fact(f"{end}_52w", claim, sentence.matcher)
    if price and level and level.value and claim.subjects <= {"price"}:
        reason = f"{price.item.id} has {price.shown}, against {level.shown}"
        yield from judged(*said.span(), [(abs(price.value / level.value - 1) <= _NEAR, price, reason)])


def insiders(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on "insiders have been net buyers"."""
    said = _INSIDERS.search(sentence.text)
    if not said or sentence.passage.words & DENIALS:
        return
    claim = sentence.subject_of(sentence.clause_at(said.start()), frozenset())
    bought, sold = (
        catalogue_fact(key, claim, sentence.matcher) for key in ("insider_purchases", "insider_sales")
    )
    if bought and sold:
        own, other = (bought, sold) if said["buy"] else (sold, bought)
        is_true = own.value > (other.value if "net" in sentence.passage.words else 0)
        reason = f"insiders bought {bought.shown} and sold {sold.shown}"
        yield from judged(*said.span(), [(is_true, own, reason)])


def valuation_against_peers(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on "it trades at a premium to its peers", if the multiples that it may mean all agree."""
    said = _AGAINST_PEERS.search(sentence.text)
    if not said or sentence.passage.words & DENIALS:
        return
    claim = sentence.subject_of(sentence.clause_at(said.start()), frozenset())
    named = [key for key, words in _MULTIPLES.items() if words & sentence.passage.words]
    outcomes = []
    for key in named or _MULTIPLES:
        own, peers = (catalogue_fact(name, claim, sentence.matcher) for name in (key, f"{key}_peer_median"))
        if own and peers:
            reason = f"{own.item.id} has {own.shown}, against {peers.shown}"
            outcomes.append(((own.value > peers.value) == bool(said["more"]), own, reason))
    yield from judged(*said.span(), outcomes)
