"""What the rest of citedesk knows of a model."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

from citedesk.records.runs import Usage

Finish = Literal["stop", "length", "filtered"]
FailureKind = Literal[
    "throttled", "server_error", "garbled", "timeout", "unreachable", "too_long", "rejected", "unusable"
]
"""`unusable` is a wrong key, name or address: no other call to the model will fare better."""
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
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    """Those that the assistant makes, or the one that a tool answers."""
    native: str | None = None
    """The provider's own form, where it has to get back more than this says."""


@dataclass(frozen=True)
class Request:
    """Either a `prompt` with the JSON Schema of its answer, or `messages` with the `tools` on offer."""

    system: str
    prompt: str
    schema: dict[str, Any] | None
    max_tokens: int
    attempt: int = 1
    """Tells a redraft from its forerunner, should their prompts be the same."""
    repetition: int = 0
    """Tells apart the runs of one backtest, each of which has to be answered afresh."""
    messages: list[Message] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    """Each with a `name`, a `description` and a `schema`."""


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    finish: Finish = "stop"
    tool_calls: tuple[ToolCall, ...] = ()
    native: str | None = None


def arguments_of(written: object) -> dict[str, Any]:
    """What is not a JSON object becomes an argument that no tool has, so the gate tells the model."""
    try:
        parsed = json.loads(written or "{}") if isinstance(written, str) else written or {}
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, dict) else {"invalid JSON": str(written)[:200]}


def failure_kind_of(status: int) -> FailureKind:
    return _STATUSES.get(status) or ("server_error" if status >= 500 else "rejected")


class ModelError(Exception):
    def __init__(self, kind: FailureKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind: FailureKind = kind
        self.retry_after = retry_after


class Model(Protocol):
    name: str

    async def complete(self, request: Request) -> Reply:
        """Make exactly one attempt, or raise `ModelError`. Retrying is the caller's business."""

    def cost(self, usage: Usage) -> float | None:
        """In US dollars; None if the price is unknown."""

    async def close(self) -> None: ...


@runtime_checkable
class Streaming(Protocol):
    def streaming(self, on_start: Callable[[], None], on_text: Callable[[str], None]) -> Model:
        """The same model, telling of each attempt's start and of its text as it comes."""
