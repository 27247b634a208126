"""This module holds what a job's handler is given to work with."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, NoReturn

from citedesk.flows.jobs.pinning import PINNED_SETTINGS, with_pinned
from citedesk.records.jobs import Job, JobProgress, JobQuestion
from citedesk.runtime.context import Runtime
from citedesk.runtime.job_scope import JobScope
from citedesk.settings.models import Caps
from citedesk.stops import JobWaits


class RunningJob:
    """This is one try at a job.

    Flows that are given its `runtime` charge their calls to the job's budget, stop when it is stopped, and go on
    with the decisions and briefs that an earlier try began.
    """

    def __init__(self, runtime: Runtime, job: Job, token: str) -> None:
        self.id, self.arguments, self.created_at = job.job_id, job.arguments, job.created_at
        self.saved = dict(job.saved)
        """This is all that `save` has kept, in this try and the earlier ones."""
        self.progress = job.progress
        self._journal = runtime.journal
        self.scope = JobScope(self._journal, job.job_id, token, on_count=self._count)
        self.runtime = runtime.for_job(self.scope, Caps(job.spend.max_calls, job.spend.max_cost))

    def restore_settings(self) -> None:
        """Go by the settings of the workspace that submitted the job, if it kept them."""
        if PINNED_SETTINGS in self.arguments:
            self.runtime.settings = with_pinned(self.runtime.settings, self.arguments[PINNED_SETTINGS])

    def take_up(self, run_id: str) -> None:
        """List an earlier run as the job's, and share its budget."""
        with self._journal.together():
            self.scope.adopt(run_id)
            if budget_id := self._journal.record(run_id, calls=False).budget_id:
                self._journal.jobs.charge_to(self.id, budget_id)

    def save(self, **values: Any) -> None:
        """Keep JSON values for later tries. Within `journal.together()`, they are kept or lost with the rest."""
        with self._journal.together():
            self.scope.stop_asked()
            self._journal.jobs.save(self.id, self.saved | values)
        self.saved |= values

    def report(self, doing: str | None = None, done: int | None = None, total: int | None = None) -> None:
        """Say what the job is doing and, if it can be counted, how much of it is done."""
        share = done / total if done is not None and total else None
        doing = self.progress.doing if doing is None else doing
        self._report(doing=doing, done=done, total=total, share=share)

    def report_share(self, doing: str, share: float) -> None:
        """Say what the job is doing, and the share that is done. A change of under 1% is not written."""
        if doing != self.progress.doing or abs(share - (self.progress.share or 0)) >= 0.01:
            self._report(doing=doing, done=None, total=None, share=share)

    def report_details(self, **details: Any) -> None:
        """Keep JSON values for a page to show."""
        self._report(details=self.progress.details | details)

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Begin a named part of the job, unless the job has been stopped.

        A later try looks for earlier runs only within the part of the same name, so parts can be skipped.
        """
        self.scope.before_work()
        self.report(name)
        outer, self.scope.part = self.scope.part, name
        try:
            yield
        finally:
            self.scope.part = outer

    def wait_until(self, moment: datetime) -> NoReturn:
        """Give up the worker. The handler is called again at that time."""
        raise JobWaits(moment)

    def ask(self, name: str, what: str, details: Mapping[str, Any], within: timedelta) -> JobQuestion:
        """Return the question of that name, once it has its verdict. Until then the job waits, with no worker."""
        question = self._journal.questions.put(self.id, name, what, details, datetime.now(UTC) + within)
        if question.verdict is None:
            raise JobWaits(question.expires_at, for_answer=True)
        return question

    def _count(self, done: int, total: int) -> None:
        self.report(None, done, total)

    def _report(self, **changes: Any) -> None:
        self.progress = JobProgress.model_validate(dict(self.progress) | changes)
        self._journal.jobs.report(self.id, self.progress)
