"""These records are the results of putting a run, or the store, to the test."""

from datetime import date, datetime
from typing import Literal

from pydantic import computed_field

from citedesk.records.base import Record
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
