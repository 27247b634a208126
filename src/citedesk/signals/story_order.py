"""This module says in which order the desk reads a week's stories."""

from collections.abc import Sequence

from citedesk.records.evidence import Story
from citedesk.signals.story_ranking import MATTERS


def are_ranked(stories: Sequence[Story]) -> bool:
    """Say whether the stories have an importance. Those that release 0.1.0 stored or serves have none."""
    return any(story.importance is not None for story in stories)


def leads_an_event(story: Story) -> bool:
    """Say whether the story is the best telling of an event that matters."""
    return story.retells is None and (story.importance or 0) >= MATTERS


def by_importance(stories: Sequence[Story]) -> list[Story]:
    """Return the best telling of each event that matters, and then the rest, each part by importance."""
    return sorted(stories, key=lambda story: (not leads_an_event(story), -(story.importance or 0)))


def most_important(stories: Sequence[Story], count: int) -> list[Story]:
    """Return the few stories that matter most, in the order given. Of unranked stories, return the first few."""
    chosen = {story.ref for story in by_importance(stories)[:count]}
    return [story for story in stories if story.ref in chosen]
