"""This module chooses the count of shares that a market value uses.

A filing's cover counts the shares outstanding on a recent day, while its statements give a period's average. The
cover is the better figure, but it may count other classes of shares, or the shares before a split.
"""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from citedesk.evidence.statements import Statements
from citedesk.evidence.worksheet import Worksheet
from citedesk.signals.filed_figures import split_ratio
from citedesk.signals.financial_history import Line
from citedesk.signals.periods import SAME_END, span_of

_USUAL_LOW, _USUAL_HIGH = 0.9, 1.1
"""Buybacks, options and awards ordinarily keep a cover's count between these multiples of the average."""
_MOST_UNCONFIRMED = 1.5
"""Up to this multiple, a higher count is taken for an issue of shares even if no earlier cover is known."""
_LOWEST, _HIGHEST = 0.6, 8
"""Beyond these multiples, a count is more likely to be one class's, or at the wrong scale."""
_NEAR_A_SPLIT = 0.06
_FIRST_WEEKS = timedelta(days=60)
"""The report on one period counts its shares this far into the next."""
_OLD_COVER, _OLD_AVERAGE = timedelta(days=135), timedelta(days=200)
"""A quarterly filer has given a newer count by these ages."""


def later_count(statements: Statements) -> Line | None:
    """Return the latest count of shares outstanding, unless the latest average is newer."""
    average, count = statements.shares(), statements.shares_outstanding()
    if average and count and count.period_end >= average.period_end - SAME_END:
        return count
    return None


def sound_later_count(statements: Statements, splits: Sequence[tuple[datetime, float]]) -> Line | None:
    """Return the later count, if it is of the same shares as the average."""
    average, count = statements.shares(), later_count(statements)
    if average is None or count is None or average.value <= 0:
        return None
    if any(count.period_end <= moment.date() and moment <= count.known_at for moment, _ in splits):
        return None  # it was filed after a split, but counted before it
    multiple = count.value / average.value
    if _USUAL_LOW <= multiple <= _USUAL_HIGH:
        return count
    if not _LOWEST <= multiple <= _HIGHEST or split_ratio(multiple, _NEAR_A_SPLIT):
        return None
    # An issue or a buyback opens the difference during the period. With other classes, it was there at the start.
    opening = _opening_count(statements, average, count)
    if opening is None:
        return count if 1 < multiple <= _MOST_UNCONFIRMED else None
    if multiple > 1:
        return count if opening.value <= _USUAL_HIGH * average.value else None
    return count if opening.value >= _USUAL_LOW * average.value else None


def _opening_count(statements: Statements, average: Line, later: Line) -> Line | None:
    """Return the last count of shares outstanding from the start of the average's period, or from before it."""
    for count in statements.history.lines("shares_outstanding", "instant"):
        if count.period_end <= average.period_start + _FIRST_WEEKS and count != later:
            return count
    return None


def add_count_gap(sheet: Worksheet, statements: Statements, today: date) -> None:
    """Say so if the market value rests on a count that may be far from today's."""
    if "market_cap" not in sheet.measures:
        return
    _, used = sheet.measures["market_cap"].operands
    is_average = used.id == "shares_diluted"
    if is_average and (unused := later_count(statements)):
        sheet.add_gap("doubtful_count", day=unused.period_end)
    elif is_average and span_of(used.start, used.end) == "year":
        sheet.add_gap("yearly_count", day=used.end)
    elif today - used.end > (_OLD_AVERAGE if is_average else _OLD_COVER):
        sheet.add_gap("old_count", day=used.end)
