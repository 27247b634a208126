"""These records tie the figures of a chat answer to their sources."""

from pydantic import Field

from citedesk.records.base import Record, is_empty
from citedesk.records.claims import Claim


class AnswerSource(Record):
    """This is a fact, a text, a calculation or a message of the person's that an answer relies on."""

    id: str
    """A claim's `source` is this id."""
    label: str
    """This is a fact's name, a story's headline, a passage's place or a calculation's formula."""
    value: str | None = None
    """A fact or a calculation has its value here, as a report would write it."""
    company: str | None = None
    """This is the symbol of the company that it is about."""
    period: str | None = None
    """The period is an ISO date, or an interval `start/end`. A text has the day on which it became known."""
    tool: str | None = None
    """This tool gave it. A calculation or a message has none."""
    call: int | None = None
    """This is the place of that call among all the conversation's tool calls, counted from 1."""
    passage_id: str | None = None
    origin: str | None = None
    """This is the file or the publisher that the tool had it from."""
    text: str | None = None
    """These are the words of a story, a post, a passage or a message."""
    personal: bool = False
    """The person said it, and nothing confirms it."""
    operands: list[str] = []
    """A calculation uses the sources with these ids."""
    working: str | None = Field(None, exclude_if=is_empty)
    """This is a calculation's formula with its operands' values put in."""
    report: str | None = Field(None, exclude_if=is_empty)
    """It comes from the report that the conversation is about, and this is that report's run."""


class CheckedAnswer(Record):
    """This is an answer as it is shown, with what the check found. `Chat` explains the fields."""

    text: str
    claims: list[Claim] = []
    sources: list[AnswerSource] = []
    unchecked: list[str] = []
    figures_checked: bool = False
    verifier: str | None = None
