"""A scope ties every run that is made through a runtime to one try at one job."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from citedesk.journal import Journal
from citedesk.stops import JobStopped, JobTakenOver, person_stop


@dataclass
class JobScope:
    """Within a scope, runs share the job's budget, are listed as the job's, and stop when it is stopped."""

    journal: Journal
    job_id: str
    token: str
    """This names the try. A later try has another."""
    part: str = ""
    """This names the part of the job that is being worked on."""
    on_count: Callable[[int, int], None] | None = None
    """This is told how many of a flow's items are done, and how many there are."""
    _earlier: list[dict[str, Any]] = field(init=False)

    def __post_init__(self) -> None:
        self._earlier = self.journal.jobs.runs_of(self.job_id)

    @property
    def budget_id(self) -> str:
        """Return the budget that the job's runs share."""
        return self.journal.jobs.budget_of(self.job_id)

    def stop_asked(self) -> bool:
        """Say whether a person has asked for the job to stop.

        Raise `JobTakenOver` if its worker has closed, or if a PostgreSQL lock was lost and another try has begun.
        """
        state, token = self.journal.jobs.standing(self.job_id)
        if token != self.token:
            raise JobTakenOver
        return state == "stopping"

    def before_work(self) -> None:
        """Raise `JobStopped` if no new work may begin."""
        if self.stop_asked():
            raise JobStopped

    def before_call(self) -> None:
        """Raise `RunStopped` if no model may be called."""
        if self.stop_asked():
            raise person_stop()

    def adopt(self, run_id: str) -> None:
        """List a run as the job's."""
        self.journal.jobs.link(self.job_id, run_id, self.part)

    def earlier_run(self, kind: str, ticker: str | None = None) -> str | None:
        """Return the run that an earlier try made at this point, if it made one. Each is given out once."""
        for run in self.earlier_runs(kind):
            if run["ticker"] == ticker:
                self._earlier.remove(run)
                return str(run["id"])
        return None

    def earlier_runs(self, kind: str) -> list[dict[str, Any]]:
        """Return the `id` and `ticker` of the runs that earlier tries made in this part, and that are not given out."""
        return [run for run in self._earlier if (run["part"], run["kind"]) == (self.part, kind)]
