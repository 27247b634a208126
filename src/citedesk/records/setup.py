"""These records say how a workspace is set up. None holds a key, a part of one, an address or a path."""

from datetime import datetime
from typing import Literal

from citedesk.records.base import Record
from citedesk.records.delivery import Destination
from citedesk.records.proofs import Finding
from citedesk.records.runs import Failure, Usage

CheckSubject = Literal["workspace", "model", "sources"]


class KeyStatus(Record):
    """This says whether a model provider's key is set."""

    provider: str
    variable: str
    """The key is read from this variable."""
    is_set: bool


class ModelPrice(Record):
    """This is a model's price in US dollars per million tokens, or None where that is unknown."""

    model: str
    input_usd: float | None = None
    output_usd: float | None = None


class ModelStatus(Record):
    """This is a model that work can be given to."""

    provider: str | None
    """This is the name of its table under `[providers]`, or None for the workspace's own model."""
    model: str
    prices: list[ModelPrice] = []
    """These are the model's and then its quick model's. The rule and the simulated desk have none."""
    max_calls: int | None = None
    max_cost: float | None = None
    missing_keys: list[str] = []
    """It cannot be called until these variables are set."""
    check_calls: int = 0
    check_cost_usd: float | None = None
    """With `check_calls`, this caps a live check. It is None if a price is unknown."""
    problem: Failure | None = None


class SourceStatus(Record):
    """This is a source of live data."""

    name: str
    gives: list[str]
    variable: str | None
    """It needs a key or a contact in this variable."""
    state: Literal["ready", "needs_key", "needs_contact", "needs_feeds", "needs_extra", "off"]
    """`ready` says only that it has what it needs. A check says whether it answers."""


class SetupStatus(Record):
    """This is what can be told of a workspace's set-up without contacting anyone."""

    version: str
    models: list[ModelStatus]
    keys: list[KeyStatus]
    sources: list[SourceStatus]
    destinations: list[Destination]
    extras: dict[str, bool]
    """Each extra is given with whether it is installed."""
    problems: list[Failure]
    """These kept a part of the set-up from being read."""


class SetupCheck(Record):
    """This is the latest check of one subject that was run as a job."""

    subject: CheckSubject
    provider: str | None
    model: str | None
    """This is the model that was checked, if one was."""
    task_id: str
    finished_at: datetime | None
    """This is None while it is under way."""
    findings: list[Finding]
    usage: Usage | None
    error: Failure | None


def check_key(subject: CheckSubject, provider: str | None = None) -> str:
    """Return the key that the latest job to check a subject has."""
    return f"check:{subject}:{provider or ''}"
