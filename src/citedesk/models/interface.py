"""What the rest of citedesk knows of a model."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from citedesk.records.runs import Usage

Finish = Literal["stop", "length", "filtered"]
Trouble = Literal[
    "throttled", "server_error", "garbled", "timeout", "unreachable", "too_long", "rejected", "unusable"
]
"""`unusable` is a wrong key, name or address: no other call to the model will fare better."""


@dataclass(frozen=True)
class Request:
    system: str
    prompt: str
    schema: dict[str, Any]
    """The JSON Schema of the answer."""
    max_tokens: int
    attempt: int = 1
    """Tells a redraft from its forerunner, should their prompts be the same."""


@dataclass(frozen=True)
class Reply:
    text: str
    usage: Usage
    finish: Finish = "stop"


class ModelError(Exception):
    def __init__(self, trouble: Trouble, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.trouble: Trouble = trouble
        self.retry_after = retry_after


class Model(Protocol):
    name: str

    async def complete(self, request: Request) -> Reply:
        """Make exactly one attempt, or raise `ModelError`. Retrying is the caller's business."""

    def cost(self, usage: Usage) -> float | None:
        """In US dollars; None if the price is unknown."""

    async def close(self) -> None: ...
