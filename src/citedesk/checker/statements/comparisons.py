"""This module checks statements that set one thing against another, such as "it trades above its 50-day average"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citedesk.checker.catalogued import is_catalogued
from citedesk.checker.derived import current_ones
from citedesk.checker.prices import last_price, levels_named
from citedesk.checker.sources import Entry
from citedesk.checker.statements.sentence import Sentence, Statement, judged
from citedesk.checker.what import best_rows
from citedesk.checker.when import month_count, other_time
from citedesk.text.mentions import Mention, mask_periods
from citedesk.text.periods import NO_PERIOD, only
from citedesk.text.terms import terms_in, words_in
from citedesk.text.vocabulary import NEGATORS

_COMPARISON = re.compile(
    r"\b(?:(?P<more>above|exceed(?:s|ed|ing)?|outs(?:old|ells)|(?:higher|larger|greater|bigger|more) than|por encima"
    r"|(?P<ahead>out(?:perform|pac)(?:e?s|ed|ing)|beat(?:s|en|ing)?|ahead of))"
    r"|below|under|beneath|(?:lower|smaller|less) than|por debajo"
    r"|(?P<behind>underperform(?:s|ed|ing)|lag(?:s|ged|ging)|trail(?:s|ed|ing)|behind))\b",
    re.I,
)
_BREAK = re.compile(
    r"[;:()—]|,\s(?!\d)|\b(?:but|while|whereas|though|although|yet|with|after|because|pero)\b", re.I
)
_THE_STOCK = terms_in(
    "stock price close closed trades traded trading sits remains holds holding firmly comfortably"
)
_THE_STOCK |= terms_in(
    "stays hovers finished slipped broke broken moved back cotiza cerró current name lies keeps"
)
_THE_MARKET = re.compile(r"\b(?:market|index|benchmark|s&p|dow|mercado|índice)\b", re.I)
_NOT_A_STATE = re.compile(
    r"\b(?:a|an|any)\s(?:\w+\s)?(?:break|move|close|drop|dip|rally|push)\b|\bto\s\w+\s$", re.I
)
_ZONE = re.compile(
    r"\b(?:(?P<low>oversold|sobreventa|sobrevendid[oa])|overbought|sobrecompra(?:d[oa])?)\b", re.I
)
_NOT_IN_ZONE = NEGATORS | frozenset(
    "no nor neither near nearing approaching approach toward towards from out short below above between without "
    "before room shy away close yet far threshold level line either exited exiting "
    "avoids off ni sin cerca lejos".split()
)
_FAR_FROM_OVERSOLD, _FAR_FROM_OVERBOUGHT = 35, 65


def comparisons(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each comparison whose two sides the sources both have."""
    text = sentence.text
    words = list(_COMPARISON.finditer(text))[:6]
    subject = ""
    for place, word in enumerate(words):
        start = words[place - 1].end() if place else 0
        end = words[place + 1].start() if place + 1 < len(words) else len(text)
        left, right = _BREAK.split(text[start : word.start()])[-1], _BREAK.split(text[word.end() : end])[0]
        if place and (not terms_in(left) or left.rstrip().endswith(" and")):
            left = subject  # "above its 50-day average but below its 200-day"
        elif " and " in left and not re.search(r"\d\S* and \d", left):
            left = left.rpartition(" and ")[2]
        subject = left
        if _NOT_A_STATE.search(left) or re.match(r"\W*\d[\d.,]*\s?(?![\d\s-]|day|and|[sed]ma)", right, re.I):
            continue
        more = bool(word["more"]) == NEGATORS.isdisjoint(words_in(left))
        if word["ahead"] or word["behind"]:
            pairs = list(_against_the_market(left, right, sentence))
        else:
            pairs = list(_sides(left, right, sentence))
        outcomes = [
            ((one.value > other.value) == more, one, f"{one.item.id} has {one.shown}, against {other.shown}")
            for one, other in pairs
            if one.value != other.value
        ]
        # "Above its 50-day and 200-day averages" is false if it is so of either.
        untrue = [outcome for outcome in outcomes if not outcome[0]]
        several = len({only(other.mention.period, "window") for _, other in pairs}) > 1
        yield from judged(*word.span(), untrue if several and untrue else outcomes)


def _side(words: str, sentence: Sentence) -> Mention:
    masked, times = mask_periods(words)
    claim = sentence.subject_of(sentence.passage.clauses[0], terms_in(masked))
    period = NO_PERIOD.union(*(span.period | span.base for span in times))
    return replace(claim, words=frozenset(words_in(words)), period=period, context=claim.terms)


def _sides(left: str, right: str, sentence: Sentence) -> Iterator[tuple[Entry, Entry]]:
    matcher = sentence.matcher
    one, other = _side(left, sentence), _side(right, sentence)
    dated = any(only(span.period | span.base, "month", "year") for span in sentence.passage.times)
    if levels := levels_named(other.words, other.period, matcher.index):
        ones = levels_named(one.words, one.period, matcher.index)
        if not ones and one.terms - _owner_terms(one) <= _THE_STOCK and (price := last_price(one, matcher)):
            ones = [price]
        if not dated:
            yield from ((first, level) for first in ones for level in levels)
    elif "macd" in one.words and "signal" in other.words:
        macd, signal = _fact("macd", "MACD line", sentence), _fact("macd_signal", "MACD signal", sentence)
        yield from [(macd, signal)] if macd and signal and not dated else []
    elif one.terms and other.terms and one.terms != other.terms and not sentence.passage.mentions:
        times = NO_PERIOD.union(*(span.period for span in sentence.passage.times))
        firsts, seconds = (
            _amounts(replace(side, period=side.period or times), sentence) for side in (one, other)
        )
        for first in firsts:
            for second in seconds:
                alike = first.group == second.group and first.mention.terms != second.mention.terms
                percent = {entry.mention.figure.unit == "%" for entry in (first, second)}
                if (
                    alike
                    and len(percent) == 1
                    and not other_time(first.mention.period, second.mention.period)
                ):
                    yield first, second


def _owner_terms(side: Mention) -> frozenset[str]:
    return side.owner.terms if side.owner else frozenset()


def _amounts(side: Mention, sentence: Sentence) -> list[Entry]:
    """Return the latest positive amounts of the rows that a side of the comparison names in all its terms."""
    rows = [
        row for row in best_rows(side, sentence.matcher.index) if side.terms <= row.entries[0].mention.context
    ]
    entries = [entry for row in rows for entry in current_ones(side, row.entries, sentence.matcher)]
    latest = max((month_count(entry) or 0 for entry in entries), default=0)
    return [e for e in entries if e.is_labelled and e.value > 0 and (month_count(e) or latest) == latest]


def _against_the_market(left: str, right: str, sentence: Sentence) -> Iterator[tuple[Entry, Entry]]:
    side = _side(left, sentence)
    if not _THE_MARKET.search(right) or not side.terms - _owner_terms(side) <= _THE_STOCK:
        return
    stock, market = (
        _fact("return_20d", "return", sentence),
        _fact("market_return_20d", "market return", sentence),
    )
    times = NO_PERIOD.union(*(span.period for span in sentence.passage.times))
    if not stock or not market or other_time(times, stock.mention.period) or only(times, "year", "month"):
        return
    if not sentence.matcher.companies.fault(side, stock, sentence.matcher.index):
        yield stock, market


def _fact(key: str, name: str, sentence: Sentence) -> Entry | None:
    """Return the one fact of the catalogue that has this id. `name` has some of its label's words."""
    rows = sentence.matcher.index.rows_about(terms_in(name))
    found = [entry for row in rows for entry in row.entries if entry.item.fact and entry.item.fact.id == key]
    return found[0] if len(found) == 1 else None


def oscillator_zones(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on "oversold" or "overbought", where it is plainly said of the RSI's present reading."""
    zone = _ZONE.search(sentence.text)
    words = sentence.passage.words
    if not zone or not _NOT_IN_ZONE.isdisjoint(words) or not words & {"rsi", "stock", "shares", "strength"}:
        return
    if words & {"mfi", "stochastic", "bollinger", "was", "were"} or len(_ZONE.findall(sentence.text)) > 1:
        return
    rows = sentence.matcher.index.rows_about(terms_in("RSI"))
    readings = [e for row in rows for e in row.entries if not e.mention.figure.unit and not e.mention.hedge]
    readings = [entry for entry in readings if is_catalogued(entry)] or readings
    outcomes = [
        (
            entry.value <= _FAR_FROM_OVERSOLD if zone["low"] else entry.value >= _FAR_FROM_OVERBOUGHT,
            entry,
            f"the RSI is {entry.shown} in {entry.item.id}",
        )
        for entry in readings
    ]
    yield from judged(*zone.span(), outcomes)
