"""This interface is all that the rest of citedesk knows of a model."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

from citedesk.records.runs import Usage

Finish = Literal["stop", "length", "filtered"]
FailureKind = Literal[
    "throttled",
    "server_error",
    "garbled",
    "timeout",
    "unreachable",
    "too_long",
    "overflow",
    "rejected",
    "unusable",
]
"""`unusable` is a wrong key, name or address: no other call to the model will fare better.

`overflow` is a prompt that the server would cut, or has cut, without an error.
"""
_STATUSES: dict[int, FailureKind] = {
    401: "unusable",
    403: "unusable",
    404: "unusable",
    408: "timeout",
    413: "too_long",
    429: "throttled",
}


@dataclass(frozen=True)
class ToolCall:
    """A model asks with this for a tool to be run."""

    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Message:
    """This is one message of a conversation."""

    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    """These are the calls that the assistant makes, or the one that a tool answers."""
    native: str | None = None
    """This is the provider's own form of the message, kept if it has to be sent back unchanged."""


@dataclass(frozen=True)
class Request:
    """A request has either a `prompt` with its answer's JSON Schema, or `messages` with the `tools` on offer."""

    system: str
    prompt: str
    schema: dict[str, Any] | None
    max_tokens: int
    attempt: int = 1
    """It tells a redraft from the draft before, should their prompts be the same."""
    repetition: int = 0
    """It tells apart the runs of one backtest, each of which has to be answered afresh."""
    messages: list[Message] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    """Each has a `name`, a `description` and a `schema`."""


@dataclass(frozen=True)
class Reply:
    """This is a model's answer to one request."""

    text: str
    usage: Usage
    finish: Finish = "stop"
    tool_calls: tuple[ToolCall, ...] = ()
    native: str | None = None


def arguments_of(written: object) -> dict[str, Any]:
    """Return a tool call's arguments as a dictionary.

    What is not a JSON object becomes an argument that no tool has, so that the gate tells the model.
    """
    try:
        parsed = json.loads(written or "{}") if isinstance(written, str) else written or {}
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, dict) else {"invalid JSON": str(written)[:200]}


def failure_kind_of(status: int) -> FailureKind:
    """Return the kind of failure that an HTTP status stands for."""
    return _STATUSES.get(status) or ("server_error" if status >= 500 else "rejected")


class ModelError(Exception):
    """A call to a model failed. Its `kind` decides whether it is tried again."""

    def __init__(
        self,
        kind: FailureKind,
        message: str,
        retry_after: float | None = None,
        usage: Usage | None = None,
        *,
        mended: bool = False,
    ) -> None:
        super().__init__(message)
        self.kind: FailureKind = kind
        self.retry_after = retry_after
        self.usage = usage
        """If a reply came and had to be discarded, this is what it used."""
        self.mended = mended
        """The model will put the request in another way next time, so asking again is not a retry."""
        self.maybe_billed = kind in ("timeout", "garbled")
        """The model may have written some of its reply, so the call is charged the most that it could cost."""


class Model(Protocol):
    """A model answers requests, and knows its own prices."""

    name: str

    async def complete(self, request: Request) -> Reply:
        """Make exactly one attempt, or raise `ModelError`. Retrying is the caller's business."""

    def cost(self, usage: Usage) -> float | None:
        """Return what the usage costs in US dollars, or None if the price is unknown."""

    async def close(self) -> None:
        """Release the model's connections."""


@runtime_checkable
class Streaming(Protocol):
    """A model of this kind can pass on its text as it is written."""

    def streaming(self, on_start: Callable[[], None], on_text: Callable[[str], None]) -> Model:
        """Return a copy of the model that reports each attempt's start, and its text as it comes."""
