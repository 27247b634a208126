"""This module picks the moves that are large for a stock, and says each with its cause."""

import math
import re
from typing import NamedTuple

from citedesk.evidence.attention.causes import is_against, stands_out_on_a_wild_day
from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.returns import Move, Returns
from citedesk.evidence.attention.stock_news import StockNews
from citedesk.evidence.attention.urgency import URGENCY, make_reason
from citedesk.i18n import Phrase
from citedesk.records.digest import Reason
from citedesk.records.events import CompanyEvent


class _Size(NamedTuple):
    """A move has this size if it is so many points from the market's, and so many times the stock's usual."""

    points: float
    times_usual: float

    def is_reached_by(self, points: float, usual: float) -> bool:
        """Say whether a move of so many points has this size."""
        return points >= self.points and points >= self.times_usual * usual


_RARE, _GREAT, _OVER_DAYS = _Size(3.5, 4.0), _Size(5.5, 2.0), _Size(7.0, 3.0)
_PER_POINT_OF_MARKET = 0.5
_LONGEST_GAP = 2
"""A move over more sessions than this is a drift."""
_MOST_GAINED, _POINTS_FOR_MOST_OF_IT = 55.0, 12.0
"""A move's urgency rises with its size, by ever less."""
_WILD_MARKET = 2.5
"""When the market moves this many points, and a third as far as the stock, everyday news explains nothing."""
_WORTH_ADDING = 5.0
"""The whole period's change is given too if it is this many points from the day's."""
_OF_A_SPLIT = re.compile(r"\bsplit|spin-?off|desdoblamiento", re.I)


class MoveReasons:
    """This writes one stock's lines about its moves. There are at most two."""

    def __init__(self, period: Period, returns: Returns, column: int, news: StockNews) -> None:
        self._period, self._returns, self._column, self._news = period, returns, column, news

    def reasons(self) -> list[Reason]:
        """Return the largest move, and the next one that has a cause of its own."""
        returns = self._returns
        whole = returns.move(self._column, returns.start, returns.end)
        large = sorted(filter(_is_large, returns.moves(self._column)), key=_weight, reverse=True)
        if not large:
            return [self._reason(whole, self._cause(whole))] if whole and _is_large(whole) else []
        found = [self._reason(large[0], self._cause(large[0]), whole)]
        for move in large[1:]:
            cause = self._cause(move)
            if cause and cause.id not in self._news.told:
                return [*found, self._reason(move, cause)]
        return found

    def of_jump(self, row: int) -> Reason | None:
        """Return a jump that looks like an unrecorded split as a move, if weighty news of that day explains it."""
        move = self._returns.move(self._column, row - 1, row, despite_doubts=True)
        cause = self._cause(move) if move else None
        if move is None or cause is None or _OF_A_SPLIT.search(cause.headline):
            return None
        is_weighty = cause.kind in ("distress", "trial", "regulatory", "deal", "legal", "guidance")
        return self._reason(move, cause) if is_weighty or cause.stories > 2 else None

    def _cause(self, move: Move) -> CompanyEvent | None:
        first, day = self._returns.grid.first, self._period.calendar.day
        strict = move.end - move.start > _LONGEST_GAP or not _is_its_own(move)
        cause = self._news.cause_of(
            day(first + move.start + 1), day(first + move.end), move.excess, strict=strict
        )
        if cause and abs(move.market or 0) >= max(_WILD_MARKET, abs(move.change) / 3):
            return cause if stands_out_on_a_wild_day(cause) else None
        return cause

    def _reason(self, move: Move, cause: CompanyEvent | None, whole: Move | None = None) -> Reason:
        calendar, first = self._period.calendar, self._returns.grid.first
        day = calendar.day(first + move.end)
        figures = {"return": move.change, "usual_move": move.usual, "times_usual": move.times_usual}
        if move.market is not None:
            figures |= {"market_return": move.market, "excess_return": move.excess}
        weight = _weight(move)
        if whole:
            weight = max(weight, _weight(whole))
            over_the_period = self._returns.price_change(self._column)
            if over_the_period is not None and abs(over_the_period - move.change) >= _WORTH_ADDING:
                figures["period_return"] = over_the_period
        what = self._in_words(move, figures.get("period_return"))
        sources = [self._period.prices_of(day)]
        if cause:
            if is_against(cause, move.change):
                line = Phrase("{move}, despite {cause}", move=what, cause=self._news.tell(cause))
            else:
                line = Phrase("{move}: {cause}", move=what, cause=self._news.tell(cause))
            sources = [*self._news.sources_of(cause), *sources]
        elif move.end - move.start == 1 and (said := self._news.commentary_on(day, move.change)):
            line = Phrase("{move}: {cause}", move=what, cause=Phrase("“{headline}”", headline=said[0]))
            sources = [said[1], *sources]
        elif self._news.has_stories(calendar.day(first + move.start + 1), day):
            line = Phrase("{move}. No story explains it.", move=what)
        else:
            line = Phrase("{move}. No story explains it: the store has none from those days.", move=what)
        urgency = URGENCY["large_move"] + _MOST_GAINED * (1 - math.exp(-weight / _POINTS_FOR_MOST_OF_IT))
        return make_reason("large_move", line, day=day, figures=figures, sources=sources, urgency=urgency)

    def _in_words(self, move: Move, over_the_period: float | None) -> Phrase:
        first, say, day = self._returns.grid.first, self._period.say, self._period.calendar.day
        if move.end - move.start == 1:
            when = Phrase("on {day}", day=say(day(first + move.end)))
        else:
            start, end = say(day(first + move.start)), say(day(first + move.end))
            when = Phrase("between {start} and {end}", start=start, end=end)
        if move.has_dividend:
            when = Phrase("{when}, counting its dividend", when=when)
        notes = []
        if over_the_period is not None:
            notes.append(Phrase("{change:+z.1f}% over the whole period", change=over_the_period))
        if not _is_its_own(move):
            values = {"change": move.change, "market": move.market, "when": when}
            if move.excess > 0:
                what = Phrase(
                    "Beat the market {when}, with {change:+z.1f}% against {market:+z.1f}%", **values
                )
            else:
                what = Phrase(
                    "Lagged the market {when}, with {change:+z.1f}% against {market:+z.1f}%", **values
                )
        elif move.change > 0:
            what = Phrase("Rose {change:.1f}% {when}", change=move.change, when=when)
        else:
            what = Phrase("Fell {change:.1f}% {when}", change=-move.change, when=when)
        if _is_its_own(move):
            what = Phrase("{move}, {times:.0f} times its usual move", move=what, times=move.times_usual)
            if move.market is not None:
                notes.insert(0, Phrase("market {market:+z.1f}%", market=move.market))
        return Phrase("{line} ({note})", line=what, note=Phrase.joined("; ", notes)) if notes else what


def _is_large(move: Move) -> bool:
    if move.end - move.start > 1:
        return _OVER_DAYS.is_reached_by(move.unexplained, move.usual)
    # A stock that moved by itself counts in full, unless its beta accounts for most of the gap.
    counts_in_full = _is_its_own(move) and move.unexplained > abs(move.excess) / 2
    if _GREAT.is_reached_by(abs(move.excess) if counts_in_full else move.unexplained, move.usual):
        return True
    # When the market moves far, stocks part from it by more than a beta from calm days foretells.
    rare = _RARE._replace(points=_RARE.points + _PER_POINT_OF_MARKET * abs(move.market or 0))
    return rare.is_reached_by(move.unexplained, move.usual)


def _is_its_own(move: Move) -> bool:
    """Say whether the stock itself moved, and did not just stay behind while the market did."""
    return move.change * move.excess > 0 and abs(move.change) >= abs(move.excess) / 2


def _weight(move: Move) -> float:
    """Return a move's size in points, lowered if it took days."""
    return abs(move.excess) / math.sqrt(move.end - move.start)
