"""This record says what came of having stories read."""

from typing import Any

from citedesk.records.base import Record
from citedesk.records.runs import Failure, Outcome, Usage


class StoriesRead(Record):
    """This says what a run of `extract` or `tone` read, kept and discarded."""

    run_id: str
    outcome: Outcome
    reason: str | None
    error: Failure | None
    model: str
    stories: int
    """Each passage of a release that states figures counts as a story."""
    read: int
    """This is less than `stories` if a cap or the model stopped the run. The same command goes on from there."""
    kept: list[dict[str, Any]]
    """These rows were stored, each with its story's or passage's `symbol`, `id` and `known_at`."""
    discarded: int
    """This counts the answers that were unreadable, or that the story did not bear out."""
    usage: Usage
