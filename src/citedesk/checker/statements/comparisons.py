"""This module checks statements that set one thing against another, such as "it trades above its 50-day average"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citedesk.checker.derived import current_ones
from citedesk.checker.prices import catalogue_fact, last_price, levels_named
from citedesk.checker.sources import Entry
from citedesk.checker.statements.sentence import Sentence, Statement, judged
from citedesk.checker.what import best_rows
from citedesk.checker.when import month_count, other_time
from citedesk.text.mentions import Mention, mask_periods, subjects_in
from citedesk.text.periods import NO_PERIOD, only
from citedesk.text.terms import terms_in, words_in
from citedesk.text.vocabulary import DIRECTIONS, NEGATORS

_COMPARISON = re.compile(
    r"\b(?:(?P<more>above|exceed(?:s|ed|ing)?|outs(?:old|ells)|(?:higher|larger|greater|bigger|more) than|por encima"
    r"|(?P<ahead>out(?:perform|pac)(?:e?s|ed|ing)|outr[au]n|beat(?:s|en|ing)?|ahead of|better than))"
    r"|below|under|beneath|(?:lower|smaller|less) than|por debajo"
    r"|(?P<behind>underperform(?:s|ed|ing)|lag(?:s|ged|ging)|trail(?:s|ed|ing)|behind|worse than))\b",
    re.I,
)
COMPARING_WORDS = frozenset(
    "above below under beneath than ahead behind encima debajo exceed exceeds exceeded exceeding outsold outsells "
    "outperforms outperformed outperforming outpaces outpaced outpacing outran outrun beat beats beaten beating "
    "underperforms underperformed underperforming lags lagged lagging trails trailed trailing".split()
)
_BREAK = re.compile(
    r"[;:()—]|,\s(?!\d)|\b(?:but|while|whereas|though|although|yet|with|after|because|pero)\b", re.I
)
_THE_STOCK = frozenset(
    "it stock shares price close closed closes trades trading traded cotiza cerró acción".split()
)
_THE_MARKET = re.compile(r"\b(?:market|index|benchmark|s&p|dow|mercado|índice)\b", re.I)
_NOT_A_STATE = re.compile(
    r"\b(?:a|an|any)\s(?:\w+\s)?(?:break|move|close|drop|dip|rally|push)\b|\bto\s\w+\s$", re.I
)
_A_FIGURE = re.compile(r"\W*\d[\d.,]*\s?(?![\d\s-]|day|and|[sed]ma)", re.I)
_MOST_COMPARISONS = 6
_WINDOW = re.compile(r"\b(50|100|200)(?:[- ]?(?:day|session|d\b)|-(?=,? (?:and|or)))", re.I)


def comparisons(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each comparison whose two sides the sources both have."""
    text = sentence.text
    words = list(_COMPARISON.finditer(text))[:_MOST_COMPARISONS]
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
        denied = not NEGATORS.isdisjoint(words_in(left))
        if (_NOT_A_STATE.search(left) and not denied) or _A_FIGURE.match(right):
            continue
        more = bool(word["more"]) != denied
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
    said = [*words_in(masked), *(span.indicator for span in times if span.indicator)]
    if not only(period, "window") or "average" in said:  # "the 200-day" needs no noun
        windows = {("window", int(length)) for length in _WINDOW.findall(words)}
        period, said = period | windows, [*said, "average"] if windows else said
    return replace(
        claim, words=frozenset(said), period=period, context=claim.terms, subjects=subjects_in(said)
    )


def _sides(left: str, right: str, sentence: Sentence) -> Iterator[tuple[Entry, Entry]]:
    matcher = sentence.matcher
    one, other = _side(left, sentence), _side(right, sentence)
    dated = any(only(span.period | span.base, "month", "year") for span in sentence.passage.times)
    if levels := levels_named(other.words, other.period, matcher.index):
        ones = levels_named(one.words, one.period, matcher.index)
        if not ones and _is_the_stock(one, sentence) and (price := last_price(one, matcher)):
            ones = [price]
        if not dated:
            yield from ((first, level) for first in ones for level in levels)
    elif "macd" in one.words and "signal" in other.words:
        macd, signal = (catalogue_fact(key, one, matcher) for key in ("macd", "macd_signal"))
        yield from [(macd, signal)] if macd and signal and not dated else []
    elif one.terms and other.terms and one.terms != other.terms and not sentence.passage.mentions:
        times = sentence.passage.period
        firsts, seconds = (
            _amounts(replace(side, period=side.period or times), sentence) for side in (one, other)
        )
        for first in firsts:
            for second in seconds:
                alike = first.group == second.group and first.mention.terms != second.mention.terms
                percent = {entry.mention.figure.unit == "%" for entry in (first, second)}
                same_time = not other_time(first.mention.period, second.mention.period)
                if alike and same_time and len(percent) == 1:
                    yield first, second


def _is_the_stock(side: Mention, sentence: Sentence) -> bool:
    """Say whether a side's words are for the stock or its price, and not for an indicator or a result."""
    named = bool(side.words & _THE_STOCK or terms_in(" ".join(sorted(side.words))) & sentence.company_terms)
    is_only_a_verb = side.words <= DIRECTIONS.keys() | {"remains", "is", "still"}
    return (named or is_only_a_verb) and side.subjects <= {"price", "return"}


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
    if not _THE_MARKET.search(right) or not _is_the_stock(side, sentence) or "expect" in right:
        return
    stock, market = (
        catalogue_fact(key, side, sentence.matcher) for key in ("return_20d", "market_return_20d")
    )
    times = NO_PERIOD.union(*(span.period | span.base for span in sentence.passage.times))
    if stock and market and not other_time(times, stock.mention.period) and not only(times, "year", "month"):
        yield stock, market
