"""This module reads one stock's events in a period, and finds the one that explains a move."""

from datetime import date, datetime, timedelta
from functools import cached_property

from citedesk.evidence.attention.causes import can_explain, commentary_on
from citedesk.evidence.attention.period import Period
from citedesk.evidence.events import MAY_BE_OLD_NEWS, events_after
from citedesk.evidence.texts import LONGEST_HEADLINE
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.digest import ReasonSource
from citedesk.records.events import CompanyEvent
from citedesk.signals.headlines import without_tags
from citedesk.signals.stated_moves import stated_move
from citedesk.text.formatting import one_line

_BEFORE_THE_PERIOD = timedelta(days=7)
"""News from just before the period may be traded on within it."""
_STILL_MOVES_THE_NEXT_DAY = 7.0
"""An event of this importance, such as results, can explain the following session's move too."""
_WEIGHTY = 6.0
"""A lesser event is not taken to explain a drift over days, or a day that the market drove."""
_RECAPS_COME_WITHIN = timedelta(hours=16)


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

    def cause_of(self, first: date, last: date, direction: float, *, strict: bool) -> CompanyEvent | None:
        """Return the event that best explains a move up or down over the sessions from `first` to `last`.

        If `strict`, it has to be a weighty one, or to say that the stock moved.
        """
        fitting = [event for event in self._events if can_explain(event, direction)]
        if strict:
            fitting = [one for one in fitting if _is_weighty(one) or stated_move(one.headline)]
        within = (event for event in fitting if event.session and first <= event.session <= last)
        eve = self._session_before(first)
        lasting = (
            one for one in fitting if one.session == eve and one.importance >= _STILL_MOVES_THE_NEXT_DAY
        )
        return next(within, None) or next(lasting, None)

    def commentary_on(self, day: date, change: float) -> tuple[str, ReasonSource] | None:
        """Return what a story that reports no event gives as the reason for a session's move."""
        view, after = self._stories_about(day, day)
        return commentary_on(view, self._company, after, change)

    def has_stories(self, first: date, last: date) -> bool:
        """Say whether the store has any story on the stock that could be about these sessions."""
        view, after = self._stories_about(first, last)
        return not view.rows(NEWS, [self._company.id], after=after, columns=["day"]).is_empty()

    def _stories_about(self, first: date, last: date) -> tuple[AsOf, datetime]:
        """Return a view that ends with the recaps of these sessions, and the close before them."""
        view, close_on = self._period.view, self._period.calendar.close_on
        end = min(close_on(last) + _RECAPS_COME_WITHIN, view.cutoff)
        return view.at(end), close_on(self._session_before(first))

    def _session_before(self, day: date) -> date:
        calendar = self._period.calendar
        return calendar.day(calendar.session_at(calendar.close_on(day)) - 1)

    def tell(self, event: CompanyEvent) -> Phrase:
        """Return an event's headline as a line gives it, and remember that it has been told."""
        self.told.add(event.id)
        headline = one_line(without_tags(event.headline), LONGEST_HEADLINE)
        if has_headline(event):
            return Phrase("“{headline}”", headline=headline)
        return Phrase("its results were filed on {day}.", day=self._period.say(event.known_at))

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


def has_headline(event: CompanyEvent) -> bool:
    """Say whether a story or a release tells an event, which is otherwise known only as a filing."""
    return bool(event.stories) or event.lead not in ("", MAY_BE_OLD_NEWS)


def _is_weighty(event: CompanyEvent) -> bool:
    return event.kind in ("results", "guidance") or (event.importance >= _WEIGHTY and event.stories > 1)
