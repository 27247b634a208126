"""This module checks a figure whose operands go unstated, as in "revenue rose 15%", from the rows that it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from citedesk.checker.amounts import MONEY, POINT_WORDS, interval, is_near_miss, unit_fault
from citedesk.checker.findings import Finding
from citedesk.checker.index import Row
from citedesk.checker.matching import Matcher
from citedesk.checker.prices import last_price, levels_named
from citedesk.checker.signs import denies, is_said_by_size
from citedesk.checker.sources import Entry
from citedesk.checker.what import UNDERSTOOD, best_rows, is_same_thing, naming_fault
from citedesk.checker.when import earlier_ones, month_count, other_time, time_fault
from citedesk.text.figures import MULTIPLE, PERCENT, POINTS
from citedesk.text.mentions import Mention
from citedesk.text.periods import conflict, only, values_of
from citedesk.text.sentences import Passage
from citedesk.text.terms import Terms, terms_in
from citedesk.text.vocabulary import BETTER_OR_WORSE, DIRECTIONS, Kind

_CHANGES = frozenset("change changed difference variance cambio variación".split())
_TOTALS = frozenset(
    "total totaled totalled totaling combined together all add adds aggregate sum cumulative".split()
)
_GAPS = frozenset("exceed exceeds exceeded exceeding outweigh outweighs than gap difference minus".split())
_MEANS = frozenset("average averaged mean media promedio".split())
_PART_OF = re.compile(
    r"(?:%|percent|percentage|share|proportion|portion|third|half|quarter)\s(?:of|del?)\s([^\d,;.()]{1,60})",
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
_REVENUE = frozenset({"revenue"})
_SMALL_TABLE, _SELDOM = 60, 0.02
_FEW_PERIODS = 3
"""A claim that names no period may be about any of so few. Of a longer history it is about the latest."""


@dataclass(frozen=True)
class _Result:
    """A result is a value that follows from some figures of the sources."""

    name: str
    value: float
    operands: tuple[Entry, ...]
    has_direction: bool = False
    slack: float = 0.0
    """This is how far the rounding of the operands can have moved it."""


def derive(claim: Mention, passage: Passage, sentence: str, matcher: Matcher) -> Finding | None:
    """Return the verdict on a figure that may follow from the rows that it names, or None if they are silent."""
    rows = best_rows(claim, matcher.index)
    sign = _sign_of_change(claim, passage)
    results: list[_Result] = []
    if sign is not None:
        results += [result for row in rows for result in _changes(claim, row, matcher)]
        results += _price_gaps(claim, matcher)
    changes = list(results)
    if claim.figure.unit in (PERCENT, POINTS, MULTIPLE, ""):
        results += _ratios(claim, sentence, matcher)
    if not claim.moves and not (_TOTALS | _MEANS).isdisjoint(passage.words):
        results += _totals(claim, passage, rows, matcher)
    if not _GAPS.isdisjoint(claim.words):
        pairs = (group for group in _named_together(claim, passage, matcher) if len(group) == 2)
        results += (
            result for one, other in pairs for result in _between(claim, one, other, has_direction=False)
        )
    if sign is not None and not any(_has_size(claim, result) for result in results):
        results += _unnamed_changes(claim, matcher)
    opposed = None
    for result in results:
        if _has_size(claim, result):
            if denies(claim, result.operands[0].mention):
                return Finding(
                    "contradicted",
                    f"wrong negation: it is {_describe(result)}",
                    result.operands[0],
                    "derived",
                )
            if not result.has_direction or (sign or 0) * result.value >= 0:
                return Finding("supported", _describe(result), result.operands[0], "derived")
            opposed = result
    if opposed:
        reason = f"wrong direction: {_describe(opposed)} goes the other way"
        return Finding("contradicted", reason, opposed.operands[0], "derived", "direction")
    known = [r for r in changes if r.has_direction and claim.moves and is_same_thing(claim, r.operands[0])]
    if known and not claim.hedge and not known[0].operands[0].mention.likely_scales:
        nearest = min(known, key=lambda result: abs(abs(result.value) - claim.figure.value))
        near = is_near_miss(claim, nearest.value)
        reason = f"{'near miss' if near else 'wrong value'}: {_describe(nearest)} is {nearest.value:,.2f}"
        return Finding("contradicted", reason, nearest.operands[0], "derived", near_miss=near)
    return None


def changes_of(claim: Mention, row: Row, matcher: Matcher) -> Iterator[tuple[Entry, Entry]]:
    """Yield the later and the earlier figure of each change along a row that the claim may be about."""
    for new in current_ones(claim, row.entries, matcher):
        for old in earlier_ones(new, row.entries, claim):
            yield new, old


def current_ones(claim: Mention, entries: Sequence[Entry], matcher: Matcher) -> list[Entry]:
    """Return the levels in a row that are of the claim's company and time."""
    levels = [
        entry
        for entry in entries
        if not entry.mention.moves
        and not time_fault(claim, entry)
        and not matcher.companies.fault(claim, entry, matcher.index)
    ]
    months = {entry: month_count(entry) for entry in levels}
    known = {month for month in months.values() if month is not None}
    if len(known) <= _FEW_PERIODS and not (levels and levels[0].item.fact):
        return levels
    if len(values_of(claim.period, "year")) > 1:
        return levels
    latest = {
        (only(entry.mention.period, "span"), entry.mention.figure.unit): entry
        for entry in sorted(levels, key=lambda entry: months[entry] or 0)
    }
    return list(latest.values())


def _sign_of_change(claim: Mention, passage: Passage) -> int | None:
    """Return the direction in which the figure is a change, 0 if that is open, or None if it is no change."""
    if claim.moves:
        return 0 if claim.cue in BETTER_OR_WORSE else claim.direction
    if claim.trend_word or claim.baseline:
        return None
    signs = {sign for word in passage.words if (sign := DIRECTIONS.get(word, (0, None))[0]) and _moves(word)}
    if not signs and _CHANGES.isdisjoint(passage.words) and not claim.figure.sign:
        return 0 if only(claim.period, "versus") else None
    return claim.figure.sign or (signs.pop() if len(signs) == 1 and len(passage.mentions) == 1 else 0)


def _moves(word: str) -> bool:
    return DIRECTIONS[word][1] is not Kind.RESULT


def _changes(claim: Mention, row: Row, matcher: Matcher) -> Iterator[_Result]:
    for new, old in changes_of(claim, row, matcher):
        yield from _between(claim, new, old, has_direction=True)
    if any(month_count(entry) for entry in row.entries):
        return
    undated = [entry for entry in row.entries if entry.mention.tabular and not entry.mention.moves]
    for new, old in pairwise(undated[:_FEW_PERIODS]):
        if (new.mention.figure.unit == PERCENT) != (old.mention.figure.unit == PERCENT):
            continue
        yield from _between(claim, new, old, has_direction=False)
        if claim.figure.unit == PERCENT:  # the columns may run either way
            yield from _between(claim, old, new, has_direction=False)


def _unnamed_changes(claim: Mention, matcher: Matcher) -> list[_Result]:
    """Return the changes along a small table's other rows, for a claim that calls its row by an unknown name.

    The figure has to be too precise to equal one of them by chance.
    """
    index = matcher.index
    low, high = interval(claim)
    if len(index.rows) > _SMALL_TABLE or (high - low) * len(index.rows) > _SELDOM * claim.figure.value:
        return []
    rows = [row for row in index.rows if row.entries[0].mention.tabular]
    results = [result for row in rows for result in _changes(claim, row, matcher) if _has_size(claim, result)]
    return [result for result in results if not naming_fault(claim, result.operands[0], index)]


def _between(claim: Mention, new: Entry, old: Entry, *, has_direction: bool) -> Iterator[_Result]:
    unit = POINTS if claim.noun in POINT_WORDS else claim.figure.unit
    later, earlier = new.value, old.value
    by_size = is_said_by_size(claim, new) or (new.mention.sign < 0 and not claim.moves)
    if later <= 0 and earlier <= 0 and by_size:
        later, earlier = -later, -earlier
    elif min(later, earlier) < 0 and (by_size or "profit" not in claim.terms or "other" in claim.words):
        has_direction = False
    rounding = (new.mention.figure.step + old.mention.figure.step) / 2
    if new.mention.figure.unit == PERCENT:
        if unit in (PERCENT, POINTS):
            yield _Result("change", later - earlier, (new, old), has_direction)
    elif unit == PERCENT and earlier:
        slack = min(100 * rounding / abs(earlier), claim.figure.step / 2)
        yield _Result("change", 100 * (later - earlier) / abs(earlier), (new, old), has_direction, slack)
    elif unit == MULTIPLE and earlier:
        yield _Result("ratio", later / earlier, (new, old))
    elif unit_fault(claim, new) is None:
        yield _Result("change", later - earlier, (new, old), has_direction)


def _price_gaps(claim: Mention, matcher: Matcher) -> Iterator[_Result]:
    """Yield how far the price is from a level that the claim names, as in "6% below its 50-day average"."""
    if price := last_price(claim, matcher):
        for level in levels_named(claim.words, claim.period | claim.against, matcher.index):
            if claim.figure.unit == PERCENT and level.value and price.value:
                if claim.words.isdisjoint({"upside", "downside"}):
                    yield _Result("gap", 100 * (price.value / level.value - 1), (price, level), True)
                else:
                    yield _Result("gap", 100 * (level.value / price.value - 1), (level, price), True)
            elif claim.figure.unit in MONEY:
                yield _Result("gap", price.value - level.value, (price, level))


def _ratios(claim: Mention, sentence: str, matcher: Matcher) -> Iterator[_Result]:
    named = _ratio_named(claim, sentence)
    if named is None:
        return
    above, below = (
        replace(claim, terms=terms, context=terms, moves=False, before=(), listed=False) for terms in named
    )
    factor = 1 if claim.figure.unit in (MULTIPLE, "") and claim.noun not in POINT_WORDS else 100
    for row in best_rows(_as_amount(above), matcher.index)[:2]:
        wholes = _wholes(_as_amount(below), matcher) if below.terms else _totals_below(row, matcher)
        for whole in wholes:
            shares = {part: share for part in row.entries if (share := _share(part, whole, factor))}
            for part in current_ones(above, list(shares), matcher):
                if not claim.moves:
                    yield shares[part]
                    continue
                for old in earlier_ones(part, list(shares), claim):
                    yield _Result(
                        "change in the ratio", shares[part].value - shares[old].value, (part, old), True
                    )


def _wholes(denominator: Mention, matcher: Matcher) -> list[Row]:
    """Return the rows that are the denominator itself, and not one of its parts."""
    rows = best_rows(denominator, matcher.index)
    exact = [row for row in rows if row.terms - UNDERSTOOD <= denominator.terms]
    return (exact or rows[:1])[:3]


def _as_amount(claim: Mention) -> Mention:
    return replace(claim, figure=replace(claim.figure, unit=""))


def _ratio_named(claim: Mention, sentence: str) -> tuple[Terms, Terms] | None:
    """Return the terms of the numerator and of the denominator. Those of a plain "total" are empty."""
    for name, numerator, denominator in _RATIOS:
        if name <= claim.terms and "statutory" not in claim.words:
            return numerator, denominator
    if claim.figure.unit not in (PERCENT, POINTS) and claim.noun not in POINT_WORDS:
        return None
    for part_of in _PART_OF.finditer(sentence, 0, claim.figure.end + 70):
        if part_of.start() < claim.figure.end or part_of[0][0].isalpha():
            whole = terms_in(" ".join(part_of[1].split()[:4]))
            whole = whole & _REVENUE or whole
            if (whole or "total" in part_of[1].lower()) and (whole <= claim.terms or not whole):
                return claim.terms - whole or claim.terms, whole
    if "margin" in claim.subjects:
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
    return [other for other, _ in zip(totals, range(2), strict=False)]


def _share(part: Entry, whole: Row, factor: int) -> _Result | None:
    if part.mention.moves or part.mention.figure.unit == PERCENT or part in whole.entries:
        return None
    for other in whole.entries:
        if other.value and other.is_labelled == part.is_labelled and _same_time(part, other):
            return _Result("ratio", factor * part.value / other.value, (part, other))
    return None


def _same_time(one: Entry, other: Entry) -> bool:
    periods = [only(entry.mention.period, "year", "month", "quarter", "span") for entry in (one, other)]
    alike = (one.mention.figure.unit == PERCENT) == (other.mention.figure.unit == PERCENT)
    alike = alike and (one.mention.baseline, one.mention.moves) == (
        other.mention.baseline,
        other.mention.moves,
    )
    return alike and one.item.company == other.item.company and not conflict(*periods)


def _totals(claim: Mention, passage: Passage, rows: list[Row], matcher: Matcher) -> Iterator[_Result]:
    """Yield sums and means: along one named row, across rows that are each named, or of one sentence's figures."""
    times = frozenset().union(*(span.period | span.base for span in passage.times))
    groups: list[list[Entry]] = []
    for row in rows:
        groups.append(
            [e for e in row.entries if not e.mention.moves and not other_time(times, e.mention.period)]
        )
    groups += _named_together(claim, passage, matcher)
    for _, item, sentence in matcher.index.sentences_about(
        passage.terms & _names_in(passage) or passage.terms
    )[:2]:
        groups.append([entry for entry in item.entries_of(sentence) if not entry.mention.moves])
    for group in groups:
        amounts = tuple(entry for entry in group if unit_fault(claim, entry) is None)
        if len(amounts) > 1:
            total = sum(entry.value for entry in amounts)
            if not _MEANS.isdisjoint(passage.words):
                yield _Result("mean", total / len(amounts), amounts)
            if not _TOTALS.isdisjoint(passage.words):
                yield _Result("sum", total, amounts)


def _named_together(claim: Mention, passage: Passage, matcher: Matcher) -> Iterator[list[Entry]]:
    """Yield the figures, for one time, of each two or three rows that the sentence names in full."""
    rows = matcher.index.rows_about(passage.terms)
    named = [row for row in rows if row.terms - UNDERSTOOD <= passage.terms and row.entries[0].is_labelled][
        :4
    ]
    for size in (2, 3):
        for together in combinations(named, size):
            for first in current_ones(claim, together[0].entries, matcher):
                others = [
                    next((e for e in row.entries if _same_time(first, e)), None) for row in together[1:]
                ]
                if all(others):
                    yield [first, *filter(None, others)]


def _names_in(passage: Passage) -> Terms:
    return frozenset[str]().union(*(owner.terms for owner in passage.owners))


def _has_size(claim: Mention, result: _Result) -> bool:
    low, high = interval(claim)
    source = result.operands[0].mention
    scales: tuple[float, ...] = (1.0,)
    if claim.figure.unit not in (PERCENT, POINTS, MULTIPLE) and result.name != "ratio":
        scales += source.likely_scales
        if (
            claim.figure.scale == 1
            and source.tabular
            and claim.figure.step >= source.figure.step / source.figure.scale
        ):
            scales += (1 / source.figure.scale,)  # as the table prints its amounts
    return any(low - result.slack <= abs(result.value) * scale <= high + result.slack for scale in scales)


def _describe(result: _Result) -> str:
    first, *others = result.operands
    if result.name.startswith("change"):
        return f"the {result.name} from {others[0].shown} to {first.shown} in {first.item.id}"
    return f"the {result.name} of {' and '.join(entry.shown for entry in result.operands[:4])} in {first.item.id}"
