"""This module gives a company's events and latest stories, each with the text that it opens."""

from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from citedesk.documents.stored import passage_id, story_table
from citedesk.evidence.events import gather_events
from citedesk.evidence.moves import EVENTS_FOR
from citedesk.evidence.texts import LONGEST_HEADLINE, WEEK, ranked_stories
from citedesk.flows.company.market import StockMarket
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.company import ReadableEvent, ReadableStory
from citedesk.records.documents import DocumentSummary
from citedesk.records.events import CompanyEvent
from citedesk.settings.signals import SignalOptions
from citedesk.text.formatting import one_line

_STORIES_SHOWN, _MOST_RANKED = 8, 300
_FORESEEN_WITHIN = timedelta(days=7)
"""An event is dated by its release, and the story that tells it best may have come this long before."""


def readable_events(
    view: AsOf, company: Company, market: StockMarket, documents: Sequence[DocumentSummary]
) -> list[ReadableEvent]:
    """Return the events that a research note would have."""
    events = gather_events(view, company, market.daily_moves())
    stories = _originals(view.rows(NEWS, [company.id], after=view.cutoff - EVENTS_FOR - _FORESEEN_WITHIN))
    day_of = view.calendar(company.exchange).local_day
    return [
        ReadableEvent(
            **dict(event),
            day=event.session or day_of(event.known_at),
            passage_id=_passage_telling(event, stories),
            document_ids=[
                document.id
                for document in documents
                if one_line(document.file_name) in event.documents and document.known_at >= event.known_at
            ],
        )
        for event in events
    ]


def latest_stories(view: AsOf, company: Company, options: SignalOptions) -> list[ReadableStory]:
    """Return the stories that matter most in the week up to the latest, with no event told twice.

    A quiet week is made up with the stories before it.
    """
    rows = _originals(view.rows(NEWS, [company.id])).tail(_MOST_RANKED).reverse()
    if rows.is_empty():
        return []
    in_the_week = len(rows.filter(pl.col("known_at") > pl.max("known_at") - WEEK))
    stories = ranked_stories(view, company, rows.head(max(in_the_week, _STORIES_SHOWN)), options)
    places = [place for place, story in enumerate(stories) if story.retells is None]
    places.sort(key=lambda place: -(stories[place].importance or 0))
    day_of = view.calendar(company.exchange).local_day
    return [
        ReadableStory(
            **dict(stories[place]),
            day=day_of(stories[place].known_at),
            passage_id=_first_passage(rows[place]),
        )
        for place in sorted(places[:_STORIES_SHOWN])
    ]


def _originals(stories: pl.DataFrame) -> pl.DataFrame:
    return stories.filter(pl.col("copy_of").is_null())


def _passage_telling(event: CompanyEvent, stories: pl.DataFrame) -> str | None:
    """Find the story whose headline the event has. One that only a filing tells of has none."""
    since = stories.filter(pl.col("known_at") >= event.known_at - _FORESEEN_WITHIN)
    # A story from before the event is tried last, since a headline can recur.
    since = since.sort(pl.col("known_at") < event.known_at, maintain_order=True)
    for place, headline in enumerate(since["headline"]):
        if one_line(headline, LONGEST_HEADLINE) == event.headline:
            return _first_passage(since[place])
    return None


def _first_passage(story: pl.DataFrame) -> str:
    return passage_id(story_table(story)["whole"][0], 1)
