"""These records are what the journal holds."""

from datetime import date, datetime
from typing import Any, Literal

from citedesk.records.base import Record
from citedesk.records.evidence import Action
from citedesk.records.runs import Outcome, Usage

AnyOutcome = Outcome | Literal["success", "handoff"]
CallStatus = Literal["sent", "answered", "failed", "throttled"]
"""A call left at `sent` was in flight when its process died, or is in a batch. A `throttled` one was not served."""


class DecisionSummary(Record):
    """This is what a list of decisions shows of each."""

    rating: int | None = None
    agreement: float | None = None
    rule_action: Action | None = None
    rule_verdict: float | None = None


class RunSummary(DecisionSummary):
    """This is what a list of runs shows of each."""

    run_id: str
    kind: str
    ticker: str | None
    as_of: date | None
    model: str
    line: str | None = None
    outcome: AnyOutcome | None
    """It is None while the run goes on, and if it was killed."""
    reason: str | None
    reviewed: bool = False
    started_at: datetime
    finished_at: datetime | None
    usage: Usage
    calls_in_batches: int = 0
    """So many of its calls are with a provider, and count at their ceiling until the run is resumed."""


class Total(Record):
    """This is what the runs of one line, model and day spent."""

    day: date
    line: str
    """This is a conversation's line or, for any other run, its kind."""
    model: str
    runs: int
    usage: Usage


class Call(Record):
    """This is one request to a model, with its reply and its usage."""

    id: str | None = None
    """It is None in a file that release 0.1.0 exported."""
    step: str
    key: str
    """The key is a digest of everything that decides the reply."""
    model: str
    status: CallStatus
    request: dict[str, Any]
    reply: str | None
    finish: str | None
    error: str | None
    usage: Usage
    started_at: datetime
    finished_at: datetime | None = None


class Event(Record):
    """This is an audit entry. Its hash covers its content and the entry before it."""

    number: int
    at: str
    kind: str
    step: str
    body: dict[str, Any]
    hash: str


class Entry(Event):
    """This is an audit entry with the id of its run, for a list that spans runs."""

    run_id: str


class RunRecord(RunSummary):
    """This is a whole run, with its settings, documents, model calls and audit entries."""

    version: str
    """This is the version of citedesk that started the run."""
    budget_id: str | None = None
    """Its calls are charged to this budget, which the runs of one command share."""
    settings: dict[str, Any]
    documents: dict[str, Any]
    """These are what the run stored by name, such as its `evidence` and its `result`."""
    calls: list[Call]
    events: list[Event]


class RunWithoutCalls(RunRecord):
    """This run was loaded without its calls, so an empty `calls` does not mean that it made none."""
