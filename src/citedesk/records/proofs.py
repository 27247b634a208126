"""These records are the results of putting a run, or the store, to the test."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Literal

from pydantic import Field, computed_field

from citedesk.i18n import Phrase, StoredPhrase
from citedesk.records.base import Record, is_empty
from citedesk.records.runs import Decision, Outcome, Usage


class Verification(Record):
    """This says what was found when a stored run was checked again."""

    run_id: str
    problems: list[str]
    claims: int
    """This counts the figures and citations that were checked again."""
    entries: int
    seal: str
    """The seal is the last audit entry's hash. Keep it elsewhere: it exposes a record forged from end to end."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether no problem was found."""
        return not self.problems


class Replay(Record):
    """A replay is a run made again from its recorded replies."""

    run_id: str
    ticker: str
    as_of: date
    outcome: Outcome
    decision: Decision | None
    report: str | None
    identical: bool
    """Its notes and its report are the recorded ones, to the byte."""
    changed_prompts: list[str]
    """The prompts of these steps would now be worded otherwise."""
    usage: Usage = Usage()
    """A replay makes no call."""


class LeakTest(Record):
    """A leak test alters the data after a cutoff, and looks for any effect on the prompts."""

    ticker: str
    as_of: date
    cutoff: datetime
    prompts: int
    altered: dict[str, int]
    """This counts, by table, the rows after the cutoff that were changed or made up."""
    leaks: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether nothing leaked."""
        return not self.leaks


class StarterFile(Record):
    """This says where a workspace's settings file is, and whether it was just written."""

    file: str
    written: bool


class Finding(Record):
    """A finding is one thing that `doctor` noticed."""

    topic: str
    status: Literal["ok", "note", "problem"]
    message: str
    phrase: StoredPhrase | None = Field(None, exclude_if=is_empty)
    """Pages translate the message with this."""

    @classmethod
    def of(
        cls,
        topic: str,
        status: Literal["ok", "note", "problem"],
        message: str,
        redact: Callable[[str], str] = str,
    ) -> "Finding":
        """Return a finding with no secret in it. Its phrase is kept only if that held none."""
        safe = redact(message)
        phrase = message.stored if isinstance(message, Phrase) and safe == message else None
        return cls(topic=redact(topic), status=status, message=safe, phrase=phrase)

    @property
    def wording(self) -> str:
        """Return the message, as a phrase if it can be translated."""
        return Phrase.from_stored(self.phrase) if self.phrase else self.message


class LivePlan(Record):
    """This says what a live checkup will ask, and the caps that it runs under."""

    models: list[str]
    most_calls: int
    most_cost_usd: float | None
    """This is None if a model's price is unknown."""
    sources: list[str]
    servers: list[str]


class Checkup(Record):
    """A checkup holds what `doctor` found in a workspace."""

    home: str
    findings: list[Finding]
    plan: LivePlan | None = None
    """Only a live checkup has a plan and a usage."""
    usage: Usage | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether no finding is a problem."""
        return all(finding.status != "problem" for finding in self.findings)
