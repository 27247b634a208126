"""This module finds the stories that bear on what the user asked the desk to attend to."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from citedesk.documents.ranking import Ranking
from citedesk.documents.search_names import own_names
from citedesk.documents.search_query import Query, read_query
from citedesk.documents.stored import as_passage, story_table
from citedesk.evidence.moves import EVENTS_FOR
from citedesk.evidence.texts import names_of
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.documents import Passage
from citedesk.records.evidence import Story

MOST_QUOTED, MOST_RAISED = 2, 4
FOCUS_GAIN = 4.0
"""A story on the focus gains this much importance, which puts a minor one level with results."""
_MOST_SEARCHED = 3_000


class StoriesOnFocus(NamedTuple):
    """This is what a focus changes in the news."""

    passages: list[Passage]
    """These are the parts of the last 90 days' stories that answer it best."""
    week: list[Story]
    """These are the week's stories, in which those that answer it best have more importance."""


def stories_on(focus: str, view: AsOf, company: Company, week: Sequence[Story]) -> StoriesOnFocus:
    """Search the stories whose headlines name the company. Others mostly mention it in passing."""
    rows = view.rows(NEWS, [company.id], after=view.cutoff - EVENTS_FOR).filter(pl.col("copy_of").is_null())
    rows = rows.tail(_MOST_SEARCHED)
    names = names_of(view, company, rows)
    named = rows.filter(pl.Series(map(names.may_be_in, rows["headline"]), dtype=pl.Boolean))
    rows = rows if named.is_empty() else named
    query = read_query(focus, own_names(view, company))
    of_the_week = rows.filter(pl.col("id").is_in([story.id for story in week if not story.retells]))
    best_of_the_week = {(one.known_at, one.heading or "") for one in _best(of_the_week, query, MOST_RAISED)}
    raised = {
        key
        for key, known_at, headline in of_the_week.select("id", "known_at", "headline").iter_rows()
        if any(known_at == moment and headline.startswith(start) for moment, start in best_of_the_week)
    }
    return StoriesOnFocus(
        passages=_best(rows, query, MOST_QUOTED),
        week=[_raised(story) if story.id in raised else story for story in week],
    )


def _best(stories: pl.DataFrame, query: Query, limit: int) -> list[Passage]:
    return [as_passage(row | {"topic": "focus"}) for row in Ranking(story_table(stories)).best(query, limit)]


def _raised(story: Story) -> Story:
    return story.model_copy(update={"importance": round((story.importance or 0) + FOCUS_GAIN, 3)})
