"""This module chooses the events and stories of a brief, and what is left for its writer to say."""

from collections.abc import Sequence
from dataclasses import replace

from citedesk.desk.agenda import Turn
from citedesk.desk.roles import WRITER
from citedesk.evidence.events import uncapped_importance
from citedesk.evidence.texts import WEEK
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Story
from citedesk.signals.story_order import most_important

EVENTS, STORIES = 3, 5
_STORIES_WEIGHED = 10
"""This is one page of an MCP server's, so that a brief is the same from there as from the store."""
_AFTER_EVENTS = (
    "You write the weekly brief. Code opens it with a line for each event and its day's move, so do not list "
    "those again. First say what the events mean for the company, the one that matters most first and each in one "
    "point at most. Then give the return against the market's. Describe; do not advise."
)


def with_the_week(evidence: Evidence, stories: Sequence[Story], events: Sequence[CompanyEvent]) -> Evidence:
    """Return the evidence with the week's main events, the weightiest first, and its main stories."""
    of_the_week = [event for event in events if event.known_at > evidence.cutoff - WEEK]
    weights = uncapped_importance(of_the_week)
    main_events = sorted(of_the_week, key=lambda event: -weights[event.ref])[:EVENTS]
    weighed = most_important(stories, _STORIES_WEIGHED)
    refs = {story.ref for story in weighed}
    told_once = [story for story in weighed if story.retells not in refs]
    return evidence.model_copy(update={"news": most_important(told_once, STORIES), "events": main_events})


def writers_turn(evidence: Evidence) -> Turn:
    """Each event's line takes the place of one of the writer's points, so that a brief keeps its size."""
    if not evidence.events:
        return Turn(WRITER)
    return Turn(replace(WRITER, instructions=_AFTER_EVENTS, points=WRITER.points - len(evidence.events)))
