"""This module finds the session that a story belongs to. A recap belongs to the move that it describes."""

import re
from datetime import datetime

import numpy as np

from citedesk.evidence.moves import Moves, traded_more_than
from citedesk.market.asof import AsOf
from citedesk.market.calendar import stamp
from citedesk.market.identity import Company
from citedesk.signals.stated_moves import StatedMove, stated_move

_LOOKED_BACK = 4
"""A recap is of one of this many sessions before it."""
_CLEAR_MOVE = 3.0
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday")
_WEEKDAY = re.compile(rf"(?<!next )(?<!good )(?<!black )(?<!cyber )\b({'|'.join(_WEEKDAYS)})\b", re.I)
_TO_COME = re.compile(r"\b(?:will|ahead of|due|scheduled|set to|expected to)\b", re.I)
_OUT_OF_HOURS = re.compile(r"after[- ]hours|pre-?market|extended trading|late trading", re.I)


class EventDays:
    """This dates one company's stories, by the prices and volumes that were known at the cutoff."""

    def __init__(self, view: AsOf, company: Company, stock: Moves) -> None:
        self._view, self._company, self._stock = view, company, stock
        self._calendar = view.calendar(company.exchange)

    def first_after(self, moment: datetime) -> int:
        """Return the first session to close after a moment. News stamped with the close came too late for it."""
        return int(np.searchsorted(self._calendar.closes, stamp(moment), side="right"))

    def of_story(self, known_at: datetime, headline: str, lead: str, *, of_results: bool = False) -> int:
        """Return the first session to close after a story, unless the story looks back on an earlier one."""
        session = self.first_after(known_at)
        if _OUT_OF_HOURS.search(f"{headline} {lead}"):
            return session
        stated = stated_move(headline)
        if stated and (described := self._with_move(stated, session)) is not None:
            return described
        earlier = self._named_in(f"{headline} {lead}", known_at, session)
        is_day_off = self._calendar.local_day(known_at) not in map(self._calendar.day, (session - 1, session))
        if earlier is None and is_day_off and of_results:  # few companies report while the exchange is shut
            earlier = session - 1
        return earlier if earlier is not None and self.was_busier(earlier, session) else session

    def was_busier(self, session: int, other: int) -> bool:
        """Say whether more shares were traded in a session than in another. News brings heavy trading."""
        return traded_more_than(self._view, self._company, session, other)

    def _with_move(self, stated: StatedMove, session: int) -> int | None:
        """Return the latest session, up to this one, that had the move. One with no size may only be the last."""
        if session in self._stock and stated.agrees_with(self._stock[session]):
            return session
        for earlier in range(session - 1, session - 1 - (_LOOKED_BACK if stated.size else 1), -1):
            change = self._stock.get(earlier, 0.0)
            if stated.agrees_with(change) and (stated.size or abs(change) >= _CLEAR_MOVE):
                return earlier
        return None

    def _named_in(self, text: str, known_at: datetime, session: int) -> int | None:
        """Return the recent session whose weekday the text names, if that is before the story's own day."""
        named = _WEEKDAY.search(text)
        if named is None or _TO_COME.search(text):
            return None
        today = self._calendar.local_day(known_at)
        for earlier in range(session - 1, session - 1 - _LOOKED_BACK, -1):
            day = self._calendar.day(earlier)
            if day.weekday() == _WEEKDAYS.index(named[1].lower()) != today.weekday():
                return earlier
        return None
