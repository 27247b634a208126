"""What came of having stories read."""

from typing import Any

from citedesk.records.base import Record
from citedesk.records.runs import Failure, Outcome, Usage


class StoriesRead(Record):
    run_id: str
    outcome: Outcome
    reason: str | None
    error: Failure | None
    model: str
    stories: int
    read: int
    """Fewer than `stories` if a cap or the model stopped it. The same command goes on from there."""
    kept: list[dict[str, Any]]
    """The rows stored, each with its story's `symbol`, `id` and `known_at`."""
    discarded: int
    """Answers that were unreadable, or that the story did not bear out."""
    usage: Usage
