"""The results of putting a run, or the store, to the test."""

from datetime import date, datetime
from typing import Literal

from pydantic import computed_field

from citedesk.records.base import Record
from citedesk.records.runs import Decision, Outcome, Usage


class Verification(Record):
    run_id: str
    problems: list[str]
    claims: int
    """Figures and citations that were checked again."""
    entries: int
    seal: str
    """The last audit entry's hash. Keep it elsewhere: it is what exposes a record forged from end to end."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.problems


class Replay(Record):
    run_id: str
    ticker: str
    as_of: date
    outcome: Outcome
    decision: Decision | None
    report: str | None
    identical: bool
    """Its notes and its report are the recorded ones, to the byte."""
    changed_prompts: list[str]
    """Steps whose prompt would now be worded otherwise."""
    usage: Usage = Usage()
    """A replay makes no call."""


class LeakTest(Record):
    ticker: str
    as_of: date
    cutoff: datetime
    prompts: int
    altered: dict[str, int]
    """How many rows after the cutoff were changed or made up, by table."""
    leaks: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.leaks


class StarterFile(Record):
    """This says where a workspace's settings file is, and whether it was just written."""

    file: str
    written: bool


class Finding(Record):
    topic: str
    status: Literal["ok", "note", "problem"]
    message: str


class Checkup(Record):
    home: str
    findings: list[Finding]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(finding.status != "problem" for finding in self.findings)
