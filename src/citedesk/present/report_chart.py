"""This module makes the price chart of a brief or a quick report, with dots for its stories."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.charts import Chart, DateAxis, Marker, Series
from citedesk.records.evidence import Evidence, Story

_MOST_UNCITED_STORIES = 20
_NARROWEST_GAP = 0.08
"""Dots that are closer than this share of the chart's width would touch on a phone."""
_CITED, _UNCITED = "c1", "c4"
_NAMES = {_CITED: Phrase("Stories, with one or more cited"), _UNCITED: Phrase("Stories that are not cited")}


class StoryDot(NamedTuple):
    """A dot stands for the stories of one day, or of a few days that are too close to tell apart."""

    day: date
    stories: list[Story]
    is_cited: bool

    @property
    def id(self) -> str:
        """Return the HTML id of the list of its stories."""
        return f"stories-{self.day}"


def story_dots(evidence: Evidence, cited: Sequence[Story]) -> list[StoryDot]:
    """Return the dots, the latest first. Each stands at the last close before its latest story."""
    days = sorted(evidence.closes)
    uncited = [story for story in evidence.news if story not in cited][:_MOST_UNCITED_STORIES]
    narrowest = (days[-1] - days[0]) * _NARROWEST_GAP
    groups: list[tuple[date, list[Story]]] = []
    for story in sorted([*cited, *uncited], key=lambda story: story.known_at, reverse=True):
        day = max((day for day in days if day <= story.known_at.date()), default=days[0])
        if not groups or groups[-1][0] - day > narrowest:
            groups.append((day, []))
        groups[-1][1].append(story)
    return [StoryDot(day, stories, any(story in cited for story in stories)) for day, stories in groups]


def price_chart(evidence: Evidence, dots: Sequence[StoryDot]) -> Chart:
    """Chart the closes. Each dot opens the list of its stories."""
    days = sorted(evidence.closes)
    markers = [_marker(dot, evidence.closes[dot.day]) for dot in dots]
    names = {style: name for style, name in _NAMES.items() if any(one.style == style for one in markers)}
    closes = Series(evidence.ticker, [(day.toordinal(), evidence.closes[day]) for day in days])
    if evidence.price_basis == "traded":
        title = Phrase("Close, up to the cutoff ({currency})", currency=evidence.currency)
    else:
        title = Phrase("Adjusted close, up to the cutoff ({currency})", currency=evidence.currency)
    return Chart(title, [closes], DateAxis(days[0], days[-1]), markers, marker_names=names)


def _marker(dot: StoryDot, close: float) -> Marker:
    count = len(dot.stories)
    title = dot.stories[0].headline if count == 1 else Phrase("{count} stories", count=count)
    style = _CITED if dot.is_cited else _UNCITED
    return Marker(dot.day.toordinal(), close, title, style, f"#{dot.id}", count=count)
