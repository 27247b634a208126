"""This module places a company's events, filings and calls on the chart of its price."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.charts import Chart, DateAxis, Series
from citedesk.present.company.words import document_name, event_headline
from citedesk.present.labels import label
from citedesk.records.company import CompanyOverview

RangeName = Literal["1m", "3m", "6m", "1y", "5y"]
RANGES: dict[RangeName, tuple[Phrase, int]] = {
    "1m": (Phrase("1 month"), 31),
    "3m": (Phrase("3 months"), 92),
    "6m": (Phrase("6 months"), 183),
    "1y": (Phrase("1 year"), 365),
    "5y": (Phrase("5 years"), 1_827),
}
"""Each range has a name, and a length in days."""
_ROOM_FOR_A_MARK = {"wide": 0.04, "narrow": 0.09}
"""Marks that are closer than this share of the chart's width would cover each other, so they become one."""


class Mark(NamedTuple):
    """A mark stands for one or more entries of the page, which it opens."""

    day: date
    kind: str
    """This is `results`, `event` or `filing`, or a call's action. Unlike calls together are `mixed`."""
    titles: list[str]
    targets: list[str]
    """These are the entries' ids on the page."""


class PriceChart:
    """This is the chart of one range. It needs two closes or more."""

    def __init__(self, company: CompanyOverview, range_name: RangeName, lang: str) -> None:
        self._closes = company.closes
        every_day = sorted(company.closes)
        start = min(every_day[-1] - timedelta(days=RANGES[range_name][1]), every_day[-2])
        self._days = [day for day in every_day if day >= start]
        self.first, self.last = self._days[0], self._days[-1]
        self.change = 100 * (self._closes[self.last] / self._closes[self.first] - 1)
        self.low = min(self._closes[day] for day in self._days)
        self.high = max(self._closes[day] for day in self._days)
        points = [(day.toordinal(), self._closes[day]) for day in self._days]
        title = Phrase("Closing price")
        self.chart = Chart(title, [Series(title, points)], DateAxis(self.first, self.last), height=280)
        self._news = self._within(_news_marks(company, lang))
        self._calls = self._within(_call_marks(company, lang))
        self.kinds = {mark.kind for mark in (*self._news, *self._calls)}

    def news_marks(self) -> dict[str, list[Mark]]:
        """Return the marks of events and filings, for a wide chart and for a narrow one."""
        return {width: self._merged(self._news, room) for width, room in _ROOM_FOR_A_MARK.items()}

    def call_marks(self) -> dict[str, list[Mark]]:
        """Return the marks of calls, for a wide chart and for a narrow one. There are none if it has no call."""
        if not self._calls:
            return {}
        return {width: self._merged(self._calls, room) for width, room in _ROOM_FOR_A_MARK.items()}

    def across(self, mark: Mark) -> str:
        """Return a mark's horizontal place as a share of the width."""
        return self.chart.across(mark.day.toordinal())

    def down(self, mark: Mark) -> float:
        """Return the height of the price line at a mark."""
        return self.chart.y(self._closes[self._days[bisect_right(self._days, mark.day) - 1]])

    def _within(self, marks: Iterable[Mark]) -> list[Mark]:
        """Keep the marks of the range, oldest first. One from after the last close stands at that close."""
        kept = (mark._replace(day=min(mark.day, self.last)) for mark in marks if mark.day >= self.first)
        return sorted(kept, key=lambda mark: mark.day)

    def _merged(self, marks: list[Mark], room: float) -> list[Mark]:
        days_needed = room * (self.last - self.first).days
        merged: list[Mark] = []
        for mark in marks:
            if not merged or (mark.day - merged[-1].day).days >= days_needed:
                merged.append(mark)
                continue
            before = merged[-1]
            kind = _joint_kind(before.kind, mark.kind)
            merged[-1] = Mark(before.day, kind, mark.titles + before.titles, mark.targets + before.targets)
        return merged


def _joint_kind(one: str, other: str) -> str:
    if one == other:
        return one
    return next((kind for kind in ("results", "event") if kind in (one, other)), "mixed")


def _news_marks(company: CompanyOverview, lang: str) -> Iterator[Mark]:
    """Yield a mark for each event, and for each document that belongs to none."""
    for event in company.events:
        kind = "results" if event.kind == "results" else "event"
        yield Mark(event.day, kind, [event_headline(event, lang)], [f"event-{event.id}"])
    in_events = {key for event in company.events for key in event.document_ids}
    for document in company.documents:
        if document.id not in in_events:
            yield Mark(document.filed, "filing", [document_name(document, lang)], [f"filing-{document.id}"])


def _call_marks(company: CompanyOverview, lang: str) -> Iterator[Mark]:
    """Only a published call is marked, since a draft or a rejected one was never the desk's."""
    for call in reversed(company.calls):
        if call.action and call.outcome == "published":
            title = f"{label(call.action, lang)}, {call.as_of}"
            yield Mark(call.as_of, call.action, [title], [f"call-{call.run_id}"])
