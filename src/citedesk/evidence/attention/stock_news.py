"""This module reads one stock's events in a period, and finds the one that explains a move."""

import re
from datetime import date, timedelta
from functools import cached_property

from citedesk.evidence.attention.period import Period
from citedesk.evidence.events import events_after
from citedesk.evidence.texts import LONGEST_HEADLINE
from citedesk.i18n import Phrase
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.digest import ReasonSource
from citedesk.records.events import CompanyEvent
from citedesk.signals.stated_moves import stated_move
from citedesk.text.formatting import one_line

_BEFORE_THE_PERIOD = timedelta(days=7)
"""News from just before the period may be traded on within it."""
_STILL_MOVES_THE_NEXT_DAY = 7.0
"""An event of this importance, such as results, can explain the following session's move too."""
_ONLY_ASKS = re.compile(
    r"^why\b|\bhere'?’?s (?:why|what)|what'?’?s (?:going on|happening|behind)|what (?:happened|you need to know)"
    r"|^por qué|^¿|\?$",
    re.I,
)
_GIVES_A_REASON = re.compile(r"\b(?:on|as|after|amid|following|over|tras|por)\b (?!\w+day\b)|[:;,] \w", re.I)
_GOOD_FOR_THE_STOCK = re.compile(r"\bupgrade|\b(?:raise|lift|boost)\w* .*target|target raised", re.I)
_BAD_FOR_THE_STOCK = re.compile(r"\bdowngrade|\b(?:cut|lower|trim)\w* .*target|target (?:cut|lowered)", re.I)


class StockNews:
    """This holds a stock's events, which are found when first asked for, and knows which a reason has told."""

    def __init__(self, period: Period, company: Company) -> None:
        self._period, self._company = period, company
        self.told: set[str] = set()
        """These are the ids of the events that some reason already gives."""

    @cached_property
    def _events(self) -> list[CompanyEvent]:
        view, after = self._period.view, self._period.since - _BEFORE_THE_PERIOD
        events = events_after(view, self._company, {}, after, if_any_within=view.cutoff - after)
        return sorted(events, key=lambda event: (event.kind == "price_move", -event.importance))

    def new_events(self, kind: str | None = None) -> list[CompanyEvent]:
        """Return the events of the period, or those of one kind, the most important first."""
        new = (event for event in self._events if event.known_at > self._period.since)
        return [event for event in new if kind in (None, event.kind)]

    def cause_of(self, first: date, last: date, direction: float) -> CompanyEvent | None:
        """Return the event that best explains a move up or down over the sessions from `first` to `last`."""
        fitting = [event for event in self._events if event.session and _can_explain(event, direction)]
        within = (event for event in fitting if event.session and first <= event.session <= last)
        calendar = self._period.calendar
        eve = calendar.day(calendar.session_at(calendar.close_on(first)) - 1)
        lasting = (
            one for one in fitting if one.session == eve and one.importance >= _STILL_MOVES_THE_NEXT_DAY
        )
        return next(within, None) or next(lasting, None)

    def has_stories_from(self, day: date) -> bool:
        """Say whether the store has any story on the stock from the eve of a day on."""
        after = self._period.calendar.close_on(day - timedelta(days=1))
        return not self._period.view.rows(NEWS, [self._company.id], after=after, columns=["day"]).is_empty()

    def tell(self, event: CompanyEvent) -> Phrase:
        """Return an event's headline as a line gives it, and remember that it has been told."""
        self.told.add(event.id)
        headline = one_line(event.headline, LONGEST_HEADLINE)
        if event.stories or event.lead:
            return Phrase("“{headline}”", headline=headline)
        return Phrase("its results were filed on {day}", day=self._period.say(event.known_at))

    def sources_of(self, event: CompanyEvent) -> list[ReasonSource]:
        """Return the story that tells an event, and the documents that belong to it."""
        files = [ReasonSource(kind="document", title=name) for name in event.documents]
        if not event.stories:
            return files or [ReasonSource(kind="statement", title=event.headline, known_at=event.known_at)]
        after = event.known_at - timedelta(microseconds=1)
        rows = self._period.view.rows(NEWS, [self._company.id], after=after, columns=["id", "headline"])
        stored = rows.select("id", "headline", "known_at").iter_rows()
        same = ((key, at) for key, text, at in stored if one_line(text, LONGEST_HEADLINE) == event.headline)
        story_id, known_at = next(same, (None, event.known_at))
        story = ReasonSource(
            kind="story",
            title=event.headline,
            publisher=event.publisher,
            url=event.url,
            known_at=known_at,
            id=story_id,
        )
        return [story, *files]


def _can_explain(event: CompanyEvent, direction: float) -> bool:
    """Say whether an event's headline gives a cause, and not one for a move the other way."""
    stated = stated_move(event.headline)
    if stated and stated.sign * direction < 0:
        return False
    if event.kind == "price_move":
        return bool(_GIVES_A_REASON.search(event.headline)) and not _ONLY_ASKS.search(event.headline)
    if event.kind in ("rating", "analyst_view"):
        return not (_GOOD_FOR_THE_STOCK if direction < 0 else _BAD_FOR_THE_STOCK).search(event.headline)
    return True
