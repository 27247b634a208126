"""This module picks the moves that are large for a stock, and says each with its cause."""

import math
import re

from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.returns import Move, Returns
from citedesk.evidence.attention.stock_news import StockNews
from citedesk.evidence.attention.urgency import URGENCY, make_reason
from citedesk.i18n import Phrase
from citedesk.records.digest import Reason, ReasonSource
from citedesk.records.events import CompanyEvent

_LARGE_IN_A_DAY = ((3.5, 4.0), (5.0, 2.5))
"""A day's move is large if it reaches both parts of a pair: points against the market, and times the usual move."""
_LARGE_OVER_DAYS = ((7.0, 3.0),)
_MOST_GAINED, _POINTS_FOR_MOST_OF_IT = 55.0, 12.0
"""A move's urgency rises with its size, by ever less."""
_PLAINLY_UNUSUAL = 4.0
_WORTH_ADDING = 3.0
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
        return self._news.cause_of(day(first + move.start + 1), day(first + move.end), move.excess)

    def _reason(self, move: Move, cause: CompanyEvent | None, whole: Move | None = None) -> Reason:
        calendar, first = self._period.calendar, self._returns.grid.first
        day = calendar.day(first + move.end)
        figures = {"return": move.change, "usual_move": move.usual, "times_usual": move.times_usual}
        if move.market is not None:
            figures |= {"market_return": move.market, "excess_return": move.excess}
        weight, what = _weight(move), self._in_words(move)
        if whole and abs(whole.change - move.change) >= _WORTH_ADDING:
            what = Phrase("{move}, and {change:+.1f}% over the period", move=what, change=whole.change)
            figures["period_return"] = whole.change
            weight = max(weight, _weight(whole))
        sources = [self._prices(move)]
        if cause:
            line = Phrase("{move}: {cause}", move=what, cause=self._news.tell(cause))
            sources = [*self._news.sources_of(cause), *sources]
        elif self._news.has_stories_from(calendar.day(first + move.start + 1)):
            line = Phrase("{move}. No story explains it.", move=what)
        else:
            line = Phrase("{move}. No story explains it: the store has none from those days.", move=what)
        urgency = URGENCY["large_move"] + _MOST_GAINED * (1 - math.exp(-weight / _POINTS_FOR_MOST_OF_IT))
        return make_reason("large_move", line, day=day, figures=figures, sources=sources, urgency=urgency)

    def _in_words(self, move: Move) -> Phrase:
        first, say, day = self._returns.grid.first, self._period.say, self._period.calendar.day
        if move.end - move.start == 1:
            when = Phrase("on {day}", day=say(day(first + move.end)))
        else:
            start, end = say(day(first + move.start)), say(day(first + move.end))
            when = Phrase("between {start} and {end}", start=start, end=end)
        if move.has_dividend:
            when = Phrase("{when}, counting its dividend", when=when)
        size = Phrase("{times:.0f} times its usual move", times=move.times_usual)
        if move.market is not None:
            size = Phrase("market {market:+z.1f}%; {size}", market=move.market, size=size)
        values = {"change": abs(move.change), "when": when, "size": size}
        if move.change * move.excess > 0 and abs(move.change) >= abs(move.excess) / 2:
            if move.change > 0:
                return Phrase("Rose {change:.1f}% {when} ({size})", **values)
            return Phrase("Fell {change:.1f}% {when} ({size})", **values)
        values |= {"change": move.change, "market": move.market}
        if move.excess > 0:
            return Phrase("Beat the market {when}, with {change:+z.1f}% against {market:+z.1f}%", **values)
        return Phrase("Lagged the market {when}, with {change:+z.1f}% against {market:+z.1f}%", **values)

    def _prices(self, move: Move) -> ReasonSource:
        calendar, first = self._period.calendar, self._returns.grid.first
        start, end = calendar.day(first + move.start), calendar.day(first + move.end)
        return ReasonSource(kind="prices", title=f"{start} – {end}", known_at=calendar.close_on(end))


def _is_large(move: Move) -> bool:
    bars = _LARGE_IN_A_DAY if move.end - move.start == 1 else _LARGE_OVER_DAYS
    return any(abs(move.excess) >= points and move.times_usual >= times for points, times in bars)


def _weight(move: Move) -> float:
    """Return a move's size in points, raised a little if it is rare for the stock, and lowered if it took days."""
    rarity: float = (move.times_usual / _PLAINLY_UNUSUAL) ** 0.2
    return abs(move.excess) * rarity / math.sqrt(move.end - move.start)
