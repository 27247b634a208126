"""This module finds a stock's price, and the levels that it is compared with, among the sources."""

from collections.abc import Collection
from dataclasses import replace

from citedesk.checker.catalogued import is_catalogued
from citedesk.checker.index import Index
from citedesk.checker.matching import Matcher
from citedesk.checker.sources import Entry
from citedesk.text.figures import MONEY
from citedesk.text.mentions import Mention
from citedesk.text.periods import Period, only
from citedesk.text.terms import terms_in

_MOST_LEVELS = 4
_HIGHEST_PRICE = 1e6
_CLOSING = frozenset({"close", "closed", "cerró"})
_AVERAGES = frozenset("average averages sma smas ema ma mas dma vwma line trendline media medias".split())
_LEVELS = (
    (_AVERAGES, terms_in("average EMA")),
    (frozenset({"high", "highs", "peak", "máximo"}), terms_in("high")),
    (frozenset({"low", "lows", "trough", "mínimo"}), terms_in("low")),
    (frozenset({"upper"}), terms_in("upper")),
    (frozenset({"lower"}), terms_in("Bollinger")),
    (frozenset({"target"}), terms_in("target")),
    (frozenset({"cost", "paid", "bought", "purchase", "entry"}), terms_in("bought paid cost")),
)
"""Each kind of level has the words that a claim names it by, and the terms that a source does."""


def last_price(claim: Mention, matcher: Matcher) -> Entry | None:
    """Return the latest close of the company that the claim is about, if the sources have one."""
    whose = replace(claim, after=())
    closes = [
        entry
        for row in matcher.index.rows_about(terms_in("close"))
        for entry in row.entries
        if _is_a_price(entry)
        and not _CLOSING.isdisjoint(entry.mention.words)
        and not only(entry.mention.period, "window")
        and not matcher.companies.fault(whose, entry, matcher.index)
    ]
    catalogued = [entry for entry in closes if is_catalogued(entry)]
    if catalogued:
        return max(catalogued, key=lambda entry: entry.item.fact.period if entry.item.fact else "")
    return closes[0] if len({entry.value for entry in closes}) == 1 else None


def catalogue_fact(key: str, claim: Mention, matcher: Matcher) -> Entry | None:
    """Return the catalogue's fact of this id for the company that the claim is about, if the sources have it."""
    entries = matcher.index.facts.get(key, [])
    return next((e for e in entries if not matcher.companies.fault(claim, e, matcher.index)), None)


def levels_named(words: Collection[str], period: Period, index: Index) -> list[Entry]:
    """Return the price levels that these words name, such as the 50-day average."""
    windows = only(period, "window")
    named = terms_in(" ".join(sorted(words)))
    found = []
    for names, terms in _LEVELS:
        if names.isdisjoint(words) or (names is _AVERAGES and not windows):
            continue
        for row in dict.fromkeys([*index.rows_about(terms), *index.rows_about(terms | named)]):
            if row.terms.isdisjoint(terms):
                continue
            for entry in row.entries:
                known = only(entry.mention.period, "window")
                if "lower" in names and not {"lower", "band"} <= entry.mention.words & set(words):
                    continue
                same_window = windows & known if names is _AVERAGES else not known or windows <= known
                if same_window and _is_a_price(entry):
                    found.append(entry)
    found.sort(key=lambda entry: -len(named & entry.mention.context))
    return [entry for entry in found if is_catalogued(entry)] or found[:_MOST_LEVELS]


def names_a_level(words: Collection[str]) -> bool:
    """Say whether these words name a level such as an average, a band or a target."""
    return not {"average", "sma", "ema", "band", "target"}.isdisjoint(words)


def _is_a_price(entry: Entry) -> bool:
    figure = entry.mention.figure
    return (
        figure.unit in MONEY
        and figure.scale == 1
        and figure.value < _HIGHEST_PRICE
        and not entry.mention.moves
    )
