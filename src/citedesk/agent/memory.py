"""A turn that is given a memory can be cut short, and gone through again with nothing done twice."""

from dataclasses import asdict
from typing import Any, Protocol

from citedesk.models.interface import Reply, ToolCall
from citedesk.records.jobs import JobQuestion
from citedesk.records.runs import Usage


class TurnMemory(Protocol):
    """This keeps what a turn has done so far, and its questions for a person, beyond the life of a process."""

    def recall(self, name: str) -> Any:
        """Return what was kept under a name, or None."""

    def keep(self, name: str, value: Any) -> None:
        """Keep a JSON value, within the journal's transaction if one is open."""

    def permission(self, name: str, what: str, details: dict[str, Any]) -> JobQuestion:
        """Return a question with its verdict. If it has none yet, raise, so that the turn is cut short."""

    def settled_questions(self) -> list[JobQuestion]:
        """Return the questions that have a verdict. Some are asked before the conversation is open."""

    def check_not_stopped(self) -> None:
        """Raise `RunStopped` if a person has stopped the turn."""


def reply_as_json(reply: Reply) -> dict[str, Any]:
    """Return what it takes to act on a finished reply again."""
    return {"text": reply.text, "calls": [asdict(call) for call in reply.tool_calls], "native": reply.native}


def reply_from_json(kept: dict[str, Any]) -> Reply:
    """Return a reply that was kept. It costs nothing the second time."""
    calls = tuple(ToolCall(**call) for call in kept["calls"])
    return Reply(kept["text"], Usage(), "stop", calls, kept["native"])
