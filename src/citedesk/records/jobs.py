"""These records describe durable jobs, and the questions that they have for a person."""

from datetime import datetime
from typing import Any, Literal

from citedesk.records.base import Record
from citedesk.records.runs import Failure

JobState = Literal["queued", "running", "waiting", "stopping", "done", "failed", "stopped"]
ENDED: tuple[JobState, ...] = ("done", "failed", "stopped")
Verdict = Literal["allowed", "denied", "expired"]


class JobProgress(Record):
    """This says how far a job has got."""

    doing: str = ""
    done: int | None = None
    total: int | None = None
    """With `done`, this reads as "2 of 5"."""
    share: float | None = None
    details: dict[str, Any] = {}
    """A kind of job can keep more here for a page to show, such as each role's state."""


class JobSpend(Record):
    """This is what all of a job's runs have spent, beside the caps that they share."""

    calls: int = 0
    cost_usd: float = 0.0
    """A call in flight counts at the most that it could cost, and one with no known price counts nothing."""
    max_calls: int | None = None
    max_cost: float | None = None


class JobQuestion(Record):
    """A job has asked a person for a yes or a no, and holds no worker while it waits."""

    question_id: str
    job_id: str
    what: str
    details: dict[str, Any]
    asked_at: datetime
    expires_at: datetime
    verdict: Verdict | None = None
    answered_by: str | None = None


class Job(Record):
    """A job is work that is recorded before it starts, and goes on after a restart."""

    job_id: str
    kind: str
    title: str
    key: str | None
    """No two jobs have one key."""
    arguments: dict[str, Any]
    state: JobState
    """A job whose process has died stays `running` until a worker takes it up."""
    progress: JobProgress
    runs: list[str]
    """These are the ids of the runs that it has made, oldest first."""
    stopped_short: dict[str, int] = {}
    """This counts those that ended as `capped`, `stopped` or `error`. A proposal counts only through its decisions."""
    spend: JobSpend
    saved: dict[str, Any]
    """Its handler keeps this, so that it can go on from where it was."""
    error: Failure | None
    tries: int
    """So many times in a row it was started, and neither ended nor got any further."""
    created_at: datetime
    finished_at: datetime | None
    wake_at: datetime | None
    """A waiting job goes on at this time, if nothing wakes it before."""

    @property
    def over(self) -> bool:
        """Say whether it has ended, well or badly."""
        return self.state in ENDED
