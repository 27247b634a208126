"""This module closes what a scheduled run had open when its job was stopped with no process at work on it."""

from contextlib import suppress
from typing import NoReturn

from citedesk.errors import CitedeskError
from citedesk.flows.digest.flow import DigestFlow
from citedesk.flows.history import History
from citedesk.flows.jobs.running import RunningJob
from citedesk.runtime.blocking import wait_for
from citedesk.stops import JobStopped


def wind_up(job: RunningJob) -> NoReturn:
    """End the runs that a killed process left open. The job is stopping, so none of them can call a model."""
    job.scope.part = "digest"
    for run in job.scope.earlier_runs(DigestFlow.kind):
        if run["outcome"] is None:
            # One that cannot be opened, as for want of a key, stays unfinished. The job stops all the same.
            with suppress(CitedeskError):
                wait_for(History(job.runtime).resume(run["id"], {}, None))
    raise JobStopped
