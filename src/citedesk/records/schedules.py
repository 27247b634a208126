"""These records hold schedules, and what came of their runs. None holds a key or an address."""

from datetime import datetime
from typing import Any, Literal

from pydantic import computed_field

from citedesk.records.base import Record
from citedesk.records.runs import Failure


class SchedulePlan(Record):
    """A plan says when a schedule runs, on which stocks, and what it does."""

    when: str
    """This is the calendar as it was given, in words or as a cron expression."""
    exchange: str
    zone: str
    """This is the exchange's time zone, in which the calendar and the month are read."""
    tickers: list[str] = []
    watchlist: str | None = None
    """This is a watchlist's name or a file's path. It is read again at each run, as `holdings` is."""
    holdings: str | None = None
    """With no tickers, watchlist or holdings, the subject is the universe."""
    fetch: bool = True
    analyze: int = 0
    """The desk writes notes for this many of the most pressing stocks."""
    score: bool = True
    reflect: bool = False
    to: list[str] = []
    """These are the names of the destinations. With none, nothing is sent."""
    max_cost: float | None = None
    """This is the most that one run may spend, in US dollars."""
    max_monthly_cost: float | None = None
    settings: dict[str, Any] = {}
    """These go over the workspace's settings, as they are at each run."""


class ScheduledRun(Record):
    """This is one occurrence of a schedule, as far as it has got."""

    id: str
    """This is also the key of its job."""
    job_id: str
    schedule: str
    due_at: datetime
    missed: int = 0
    """This many earlier times passed with nothing running. This run stands for them too."""
    status: Literal["unfinished", "done", "failed", "stopped"] = "unfinished"
    """It is `done` if it made a digest, even one with problems."""
    cutoff: datetime | None = None
    """This is set once the fetch is over, and never changes."""
    missed_prices: bool = False
    """The fetch of prices failed for most of its stocks, so the next digest covers this one's days again."""
    digest: str | None = None
    """This is the id of the digest's run."""
    report_path: str | None = None
    scored: bool = False
    cost_usd: float = 0.0
    """A call that was in flight at a kill counts at the most that it could have cost."""
    problems: list[Failure] = []
    """These say what went wrong before the delivery."""
    remarks: list[Failure] = []
    """These say what was left out by design, such as notes beyond a cap, and what earlier runs failed to send."""
    delivery: Literal["none", "sent", "retrying", "failed"] = "none"
    """This is what became of the digest or, if there is none, of the message that says so."""
    delivery_tries: int = 0
    delivery_problems: list[Failure] = []
    retry_at: datetime | None = None
    finished_at: datetime | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Say whether it made its digest with nothing going wrong, and sent it if it was to."""
        return self.status == "done" and not self.problems and not self.delivery_problems


class Schedule(Record):
    """A schedule is a named plan, with where it stands."""

    name: str
    plan: SchedulePlan
    paused: bool = False
    created_at: datetime
    next_at: datetime | None = None
    """A time in the past means that it is due. A paused schedule has none."""
    month_cost_usd: float = 0.0
    """This is what it has spent in this calendar month, calls in flight included."""
    runs: list[ScheduledRun] = []
    """These are its latest runs, newest first."""


class NewSchedule(Record):
    """This is a schedule that was just added, with what is needed to set it going."""

    schedule: Schedule
    upcoming: list[datetime]
    """These are its next three times."""
    crontab: str
    """This line has cron run all of the workspace's schedules."""
    env_file: str
    """cron starts with no environment, so keys and addresses belong in this file."""
    warnings: list[str] = []
