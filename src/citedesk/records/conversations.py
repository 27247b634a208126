"""These records show conversations and lines as they stand, for a page or for a program that watches them."""

from datetime import date, datetime
from typing import Any, Literal

from citedesk.records.answers import CheckedAnswer
from citedesk.records.base import Record
from citedesk.records.jobs import JobQuestion, JobSpend, JobState, Verdict
from citedesk.records.journal import AnyOutcome
from citedesk.records.lines import ChatOutcome
from citedesk.records.runs import Failure

TurnState = ChatOutcome | Literal["queued", "running", "waiting", "stopping", "unfinished"]


class LineInfo(Record):
    """This says whether a line can answer now, with which model, and what is wrong with its file."""

    line_id: str
    """A file that cannot be read has its own name here."""
    mode: str = "ia_direct"
    tools: list[str] = []
    model: str | None = None
    """It is None if the line has no model, or cannot be loaded."""
    can_answer: bool = False
    checks_answers: bool = False
    max_calls: int | None = None
    max_cost: float | None = None
    """No conversation on the line can have higher caps than these."""
    missing_tools: dict[str, str | None] = {}
    """The line allows these tools, which do not exist. Each has the nearest name that does, if any is near."""
    unknown_keys: list[str] = []
    problem: str | None = None
    """This keeps the line from loading."""


class ChatToolCall(Record):
    """This is one tool call of a turn, and how it ended."""

    number: int
    """This is its place among all the conversation's tool calls, counted from 1."""
    tool: str
    status: str
    arguments: Any
    result: Any
    """This is the tool's data, or a sentence on what went wrong."""
    verdict: Verdict | None = None
    """The call needed a person's yes, and this is what came of asking."""
    answered_by: str | None = None


class ChatExchange(Record):
    """This is one turn: a person's message, and all that has come of it so far."""

    number: int
    message: str
    sent_at: datetime
    state: TurnState
    """It is `unfinished` if a terminal has the turn in hand, or died with it."""
    model: str | None = None
    job_id: str | None = None
    calls: list[ChatToolCall] = []
    calling: list[str] = []
    """These tools are running now."""
    questions: list[JobQuestion] = []
    """These tool calls wait for a person's yes."""
    drafts_withdrawn: int = 0
    """So many drafts failed the check, and were sent back."""
    text_so_far: str = ""
    """These sentences of the draft being written have passed the check, where the line has one."""
    answer: CheckedAnswer | None = None
    report: str | None = None
    """A line that runs a flow made this run to answer the message."""
    reason: str | None = None
    """This says why there is no answer."""
    error: Failure | None = None
    """The last turn has this, if it ended in an error."""
    cap_reached: Literal["max_calls", "max_cost"] | None = None
    """This cap on spending stopped the turn. A line's own limits are not among these."""
    next_call_cost: float | None = None
    """The call that `max_cost` stopped could have cost this much."""

    @property
    def under_way(self) -> bool:
        """Say whether a job has yet to finish with it."""
        return self.state in ("queued", "running", "waiting", "stopping")


class ConversationState(Record):
    """This is a whole conversation at one moment."""

    conversation_id: str
    """This is the id of its run or, until that has begun, of the job that has its first message."""
    run_id: str | None
    line_id: str
    as_of: date | None = None
    cutoff: datetime | None = None
    """Its clock is locked at this moment. With None, it follows the present."""
    about: str | None = None
    """This is the run whose report it is about."""
    spend: JobSpend
    cost_is_known: bool = True
    under_way: bool
    """One of its messages has yet to be answered."""
    turns: list[ChatExchange]


class ConversationSummary(Record):
    """This is what a list of conversations shows of each."""

    run_id: str
    line_id: str
    first_message: str
    messages: int
    started_at: datetime
    cutoff: datetime | None
    about: str | None
    outcome: AnyOutcome | None
    """This is how its last turn ended. It is None during a turn."""
    job_state: JobState | None = None
    """A job has a turn of it in hand, and stands like this."""
