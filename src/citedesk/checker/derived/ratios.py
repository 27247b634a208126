"""This module works out margins, shares of a whole and the usual ratios, from the rows that a claim names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from citedesk.checker.amounts import POINT_WORDS
from citedesk.checker.derived.results import Result, current_ones, same_time
from citedesk.checker.index import Row
from citedesk.checker.matching import Matcher
from citedesk.checker.prices import catalogue_fact, last_price
from citedesk.checker.sources import Entry
from citedesk.checker.what import UNDERSTOOD, best_rows
from citedesk.checker.when import earlier_ones
from citedesk.text.figures import MONEY, MULTIPLE, PERCENT, POINTS
from citedesk.text.measures import MEASURES
from citedesk.text.mentions import Mention
from citedesk.text.sentences import Passage
from citedesk.text.terms import Terms, terms_in

_PART_OF = re.compile(
    r"(?:%|percent|percentage|share|proportion|portion|third|half|quarter)\s(?:of|del?)\s"
    r"(?:(?:our|its|the)\s)?(?:\S{0,3}[\d.,]+\s?\w{0,7}\s(?:of|in)\s)?([^\d,;.()]{1,60})",
    re.I,
)
_RATIOS = [
    (terms_in(name), terms_in(numerator), terms_in(denominator))
    for name, numerator, denominator in (
        ("current ratio", "current assets", "current liabilities"),
        ("effective tax", "income tax expense", "income before taxes"),
        ("debt equity", "debt", "equity"),
        ("payout", "dividends", "net income"),
        ("return equity", "net income", "equity"),
        ("return assets", "net income", "assets"),
    )
]
"""Each usual ratio has the terms that name it, its numerator and its denominator."""
_REACH = 70
"""The words that name a figure's whole end within this many characters of it."""
_REVENUE = frozenset({"revenue"})


def ratios(claim: Mention, sentence: str, matcher: Matcher) -> Iterator[Result]:
    """Yield the ratio that the claim names, or the change in it."""
    named = _ratio_named(claim, sentence)
    if named is None:
        return
    above, below = (
        replace(claim, terms=terms, context=terms, moves=False, before=(), listed=False) for terms in named
    )
    if below.terms <= {"stock", "price", "close"} and (atr := catalogue_fact("atr_14", claim, matcher)):
        price = last_price(claim, matcher)
        if price and price.value and "atr" in claim.subjects:
            yield Result("ratio", 100 * atr.value / price.value, (atr, price))
    factor = 1 if claim.figure.unit in (MULTIPLE, "") and claim.noun not in POINT_WORDS else 100
    for row in best_rows(_as_amount(above), matcher.index)[:2]:
        wholes = _wholes(_as_amount(below), row, matcher)
        for whole in wholes:
            shares = {part: share for part in row.entries if (share := _share(part, whole, factor))}
            for part in current_ones(above, list(shares), matcher):
                if not claim.moves:
                    yield shares[part]
                    continue
                for old in earlier_ones(part, list(shares), claim):
                    change = shares[part].value - shares[old].value
                    yield Result("change in the ratio", change, (part, old), has_direction=True)


def _wholes(denominator: Mention, part: Row, matcher: Matcher) -> list[Row]:
    """Return the rows that are the denominator itself, or else the totals that stand below the part."""
    rows = best_rows(denominator, matcher.index)
    exact = [row for row in rows if row.terms - UNDERSTOOD <= denominator.terms and row is not part]
    return exact[:3] or [*rows[:1], *_totals_below(part, matcher)]


def _as_amount(claim: Mention) -> Mention:
    return replace(claim, figure=replace(claim.figure, unit=""))


def _ratio_named(claim: Mention, sentence: str) -> tuple[Terms, Terms] | None:
    """Return the terms of the numerator and of the denominator. Those of a plain "total" are empty."""
    for name, numerator, denominator in _RATIOS:
        if name <= claim.terms and "statutory" not in claim.words:
            return numerator, denominator
    if claim.figure.unit == MULTIPLE and (whole := terms_in(" ".join(claim.after)) & MEASURES):
        return (claim.terms - whole, whole) if claim.terms & MEASURES - whole else None  # "3 times equity"
    if claim.figure.unit not in (PERCENT, POINTS) and claim.noun not in POINT_WORDS:
        return None
    # Its own "of revenue" comes first. Without one, it shares that of a figure before it in a list.
    for part_of in reversed(list(_PART_OF.finditer(sentence, 0, claim.figure.end + _REACH))):
        if part_of.start() < claim.figure.end or (not claim.after and part_of[0][0].isalpha()):
            words = " ".join(part_of[1].split()[:5])
            whole = terms_in(words) & _REVENUE or terms_in(words)
            if "margin" not in claim.subjects or part_of.start() >= claim.figure.start:
                return claim.terms - whole or claim.terms, whole
    if "margin" in claim.subjects or ("margin" in sentence and not claim.terms & MEASURES - {"profit"}):
        return claim.terms - _REVENUE, _REVENUE
    return None


def _totals_below(row: Row, matcher: Matcher) -> list[Row]:
    first = row.entries[0]
    totals = (
        other
        for other in matcher.index.rows_of_group(first.group)
        if other.entries[0].position > first.position
        and "total" in (other.entries[0].mention.words or {"total"})
    )
    return list(islice(totals, 2))


def _share(part: Entry, whole: Row, factor: int) -> Result | None:
    if part.mention.moves or part.mention.figure.unit == PERCENT or part in whole.entries:
        return None
    for other in whole.entries:
        if other.value and other.is_labelled == part.is_labelled and same_time(part, other):
            return Result("ratio", factor * part.value / other.value, (part, other))
    return None


def yields(claim: Mention, passage: Passage, matcher: Matcher) -> Iterator[Result]:
    """Yield the earnings yield, or a quarterly dividend's yearly rate or yield."""
    if {"yield", "profit"} <= claim.terms and (multiple := catalogue_fact("pe_ratio", claim, matcher)):
        yield Result("inverse", 100 / (multiple.value or 1), (multiple,))
    if passage.words.isdisjoint({"dividend", "payout"}):
        return
    dividend = catalogue_fact("dividend", claim, matcher)
    if dividend is None:
        return
    if claim.figure.unit in MONEY and ("annual" in claim.terms or ("span", "year") in claim.period):
        yield Result("yearly rate", 4 * dividend.value, (dividend,))
    elif "yield" in claim.terms and (price := last_price(claim, matcher)) and price.value:
        yield Result("yearly yield", 400 * dividend.value / price.value, (dividend, price))
