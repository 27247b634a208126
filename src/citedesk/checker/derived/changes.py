"""This module works out how much a row changed, and how far the price is from a level."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from citedesk.checker.amounts import POINT_WORDS, interval, unit_fault
from citedesk.checker.derived.results import FEW_PERIODS, Result, current_ones, has_size
from citedesk.checker.index import Row
from citedesk.checker.matching import Matcher
from citedesk.checker.prices import catalogue_fact, last_price, levels_named, names_a_level
from citedesk.checker.signs import is_said_by_size
from citedesk.checker.sources import Entry
from citedesk.checker.what import naming_fault
from citedesk.checker.when import earlier_ones, month_count, time_fault
from citedesk.text.figures import MONEY, MULTIPLE, PERCENT, POINTS
from citedesk.text.measures import MEASURES
from citedesk.text.mentions import Mention

_LAGS = frozenset(
    "lag lags lagged lagging trail trails trailed trailing behind underperformance underperformed below worse".split()
)
_BEATS = frozenset("beat beats beating topped ahead above exceeded".split())
_MISSES = frozenset("missed miss missing short below shy".split())
_TO_A_LEVEL = frozenset({"upside", "downside", "overhead"})
_SMALL_TABLE, _SELDOM = 60, 0.02
"""Unnamed rows are tried if there are at most so many, and a made-up figure would pass at most so often."""
_MOST_COLUMNS, _MOST_SENTENCES = 8, 6
_ROUGHLY = 0.05


def changes_of(claim: Mention, row: Row, matcher: Matcher) -> Iterator[tuple[Entry, Entry]]:
    """Yield the later and the earlier figure of each change along a row that the claim may be about."""
    for new in current_ones(claim, row.entries, matcher):
        for old in earlier_ones(new, row.entries, claim):
            yield new, old


def changes_along(claim: Mention, row: Row, matcher: Matcher) -> Iterator[Result]:
    """Yield the changes along a row. Between columns that have no dates, a change has no direction."""
    for new, old in changes_of(claim, row, matcher):
        yield from between(claim, new, old, has_direction=True)
    if any(month_count(entry) for entry in row.entries):
        return
    undated = [entry for entry in row.entries if entry.mention.tabular and not entry.mention.moves]
    for new, old in pairwise(undated[:FEW_PERIODS]):
        if (new.mention.figure.unit == PERCENT) != (old.mention.figure.unit == PERCENT):
            continue
        yield from between(claim, new, old, has_direction=False)
        if claim.figure.unit == PERCENT:  # the columns may run either way
            yield from between(claim, old, new, has_direction=False)


def unnamed_changes(claim: Mention, matcher: Matcher) -> list[Result]:
    """Return the changes along a small table's other rows, for a claim that calls its row by an unknown name.

    The figure has to be too precise to equal one of them by chance.
    """
    index = matcher.index
    low, high = interval(claim)
    if len(index.rows) > _SMALL_TABLE or (high - low) * len(index.rows) > _SELDOM * claim.figure.value:
        return []
    rows = [row for row in index.rows if row.entries[0].mention.tabular and _may_give(claim, row)]
    results = [
        result for row in rows for result in changes_along(claim, row, matcher) if has_size(claim, result)
    ]
    return [
        result for result in results if not naming_fault(claim, result.operands[0], index, matcher.companies)
    ]


def _may_give(claim: Mention, row: Row) -> bool:
    """Say whether two of a row's figures differ by about the claim, at any scale. This is a quick first look."""
    low, high = (1 - _ROUGHLY) * claim.figure.value, (1 + _ROUGHLY) * claim.figure.value
    for one, other in permutations([entry.value for entry in row.entries[:_MOST_COLUMNS]], 2):
        gap = abs(one - other)
        for size in (gap, 100 * gap / abs(other or 1), gap * 1e3, gap * 1e6, gap / 1e3, gap / 1e6):
            if low <= size <= high:
                return True
    return False


def between(claim: Mention, new: Entry, old: Entry, *, has_direction: bool) -> Iterator[Result]:
    """Yield the change from one figure to another, in the claim's unit."""
    unit = POINTS if claim.noun in POINT_WORDS else claim.figure.unit
    later, earlier = new.value, old.value
    by_size = is_said_by_size(claim, new) or (new.mention.sign < 0 and not claim.moves)
    has_a_true_sign = bool(claim.terms & {"profit", "cash"}) and "other" not in claim.words
    if later <= 0 and earlier <= 0 and by_size:
        later, earlier = -later, -earlier
    elif min(later, earlier) < 0 and (by_size or not has_a_true_sign):
        has_direction = False
    rounding = (new.mention.figure.step + old.mention.figure.step) / 2
    if new.mention.figure.unit == PERCENT:
        if unit in (PERCENT, POINTS):
            yield Result("change", later - earlier, (new, old), has_direction)
    elif unit == PERCENT and earlier:
        slack = min(100 * rounding / abs(earlier), claim.figure.step / 2)
        yield Result("change", 100 * (later - earlier) / abs(earlier), (new, old), has_direction, slack)
    elif unit == MULTIPLE and earlier:
        yield Result("ratio", later / earlier, (new, old))
    elif unit_fault(claim, new) is None:
        yield Result("change", later - earlier, (new, old), has_direction)


def price_gaps(claim: Mention, matcher: Matcher) -> Iterator[Result]:
    """Yield how far the price is from a level that the claim names, as in "6% below its 50-day average"."""
    levels = levels_named(claim.words, claim.period | claim.against, matcher.index)
    if claim.figure.unit in MONEY and "apart" in claim.words:
        upper, lower = (catalogue_fact(f"bollinger_{band}", claim, matcher) for band in ("upper", "lower"))
        if upper and lower and "bollinger" in claim.words:
            yield Result("gap", upper.value - lower.value, (upper, lower))
    price = last_price(claim, matcher) if levels else None
    # In "the average is 6% higher" and "6% upside", it is the level that is measured from the price.
    from_the_price = bool(claim.words & _TO_A_LEVEL) or names_a_level(claim.before)
    if price is None or not price.value:
        return
    for level in levels:
        if claim.figure.unit in MONEY:
            yield Result("gap", price.value - level.value, (price, level))
        elif claim.figure.unit == PERCENT and level.value:
            end, start = (level, price) if from_the_price else (price, level)
            yield Result("gap", 100 * (end.value / start.value - 1), (end, start), has_direction=True)


def lead_over_the_market(claim: Mention, matcher: Matcher) -> Iterator[Result]:
    """Yield by how many points the stock's return differs from the market's."""
    if "market" not in claim.subjects or (claim.figure.unit != POINTS and claim.noun not in POINT_WORDS):
        return
    stock, market = (catalogue_fact(key, claim, matcher) for key in ("return_20d", "market_return_20d"))
    if stock and market and not time_fault(claim, stock):
        lead = stock.value - market.value
        if (lead < 0) == bool(claim.words & _LAGS):
            yield Result("difference", lead, (stock, market))


def against_the_estimate(claim: Mention, matcher: Matcher) -> Iterator[Result]:
    """Yield by how much a result differs from the estimate that a source gives in the same sentence."""
    if claim.context.isdisjoint({"consensus", "street"}) or claim.words.isdisjoint(_BEATS | _MISSES):
        return
    about = claim.context & MEASURES | {"consensus"}
    for share, item, passage in matcher.index.prose.sentences_about(about)[:_MOST_SENTENCES]:
        entries = [
            e for e in item.entries_of(passage) if not e.mention.moves and e.mention.figure.unit in MONEY
        ]
        for actual, estimate in pairwise(entries if share == 1 else ()):
            as_said = (actual.value > estimate.value) == claim.words.isdisjoint(_MISSES)
            if not as_said or not estimate.mention.forecast:
                continue
            if not matcher.companies.fault(claim, actual, matcher.index):
                yield from between(claim, actual, estimate, has_direction=False)
