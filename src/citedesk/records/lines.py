"""These records hold a line and what a conversation gave.

A line is the direct agent's configuration, in the AIFlows platform's spelling.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator
from pydantic.alias_generators import to_camel

from citedesk.records.answers import AnswerSource
from citedesk.records.base import Record, plain_address
from citedesk.records.claims import Claim
from citedesk.records.runs import Failure, Usage

ChatOutcome = Literal["success", "handoff", "capped", "stopped", "error"]
LineSource = str | Path | Mapping[str, Any] | None
"""A line is given as a file or a dict. None is the built-in line for stock research."""
Confirm = Callable[[str, dict[str, Any]], bool]
"""This shows a person what is asked for and its details, and returns their answer."""


class _Entry(Record):
    """An entry is part of a line's configuration, whose keys are in camel case."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, allow_inf_nan=False)


class Auth(_Entry):
    """This names the environment variable that holds an MCP server's bearer token."""

    type: Literal["bearer"] = "bearer"
    token_ref: str = Field(pattern=r"^env\.[A-Za-z_]\w*$")

    @property
    def variable(self) -> str:
        """Return the name of the environment variable."""
        return self.token_ref.removeprefix("env.")


class ServerEntry(_Entry):
    """This says how to reach an MCP server whose tools a line can use."""

    name: str = Field(pattern=r"^[A-Za-z][\w-]{0,23}$")
    transport: Literal["http", "stdio"] = "http"
    url: str | None = None
    command: str | list[str] | None = None
    args: list[str] = []
    auth: Auth | None = None
    timeout: float = Field(30, gt=0)

    _plain = field_validator("url")(plain_address)

    @model_validator(mode="after")
    def _has_address(self) -> Self:
        needed = "url" if self.transport == "http" else "command"
        if not str(getattr(self, needed) or "").strip():
            raise ValueError(f"a server on {self.transport} needs a {needed}")
        return self


class Line(_Entry):
    """A line configures the direct agent, with its prompt, tools and limits."""

    line_id: str = Field(min_length=1, max_length=100)
    system_prompt: str = ""
    mode: Literal["ia_direct", "aiflow"] = "ia_direct"
    flow: str = "brief"
    provider_config_id: str | None = None
    tools: list[str] = []
    max_tool_calls_per_turn: int = Field(5, ge=0)
    max_turns_per_session: int = Field(30, ge=0)
    mcp_servers: list[ServerEntry] = []
    tool_modules: list[str] = []
    check_answers: bool = False


class ToolUse(Record):
    """This says which tool was called, and how the call ended."""

    tool: str
    status: str


class Chat(Record):
    """This is a conversation as it stands after a turn."""

    run_id: str
    line_id: str
    outcome: ChatOutcome
    answer: str | None
    reason: str | None = None
    error: Failure | None = None
    turns: int
    """This counts the person's messages so far."""
    tool_calls: list[ToolUse]
    """These are the tool calls of this turn alone."""
    usage: Usage
    """The usage covers the whole conversation."""
    cutoff: datetime | None
    """The conversation's clock is locked at this moment."""
    notes: list[str] = []
    claims: list[Claim] = []
    """These are the answer's figures and citations. Their `start` and `end` are places in `answer`."""
    sources: list[AnswerSource] = []
    """These are the sources that the claims name, in the order of their first use."""
    unchecked: list[str] = []
    """These sentences of the answer assert something that nothing checked."""
    figures_checked: bool = False
    """The answer's figures were held to the sources. That does not make the rest of it true."""
    verifier: str | None = None
    """This names the model that gave a second opinion on the answer. It is None if none did."""
