"""This module makes one try at a job: it takes the lock, calls the handler, and records how that ended."""

import inspect
import logging
from collections.abc import Awaitable
from contextlib import AbstractContextManager, suppress

from citedesk.errors import CitedeskError
from citedesk.flows.jobs.registry import OWN_ENDINGS, WIND_UP_WHEN_STOPPED, load_handler
from citedesk.flows.jobs.running import RunningJob
from citedesk.journal import Journal
from citedesk.records.jobs import Job
from citedesk.records.runs import Failure
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.stops import JobStopped, JobTakenOver, JobWaits

MOST_TRIES = 4
"""A job is failed once its process has died so many times in a row with no more of it done."""


def claimed(journal: Journal, job_id: str) -> AbstractContextManager[bool]:
    """Try to take a job's lock, which dies with its process. The context gives whether it was free."""
    return journal.try_claim(f"job-{job_id}")


def try_job(runtime: Runtime, job_id: str) -> bool:
    """Work on a job whose lock is held, until it ends or waits. Return False if it was not due after all."""
    jobs = runtime.journal.jobs
    token = jobs.begin_try(job_id)
    if token is None:
        return False
    job = jobs.get(job_id)
    if job.state == "stopping" and not _needs_winding_up(runtime.journal, job):
        jobs.set_state(job_id, "stopped")
    elif job.tries > MOST_TRIES:
        message = (
            f"Its process died {MOST_TRIES} times in a row with no more of it done, perhaps for lack of memory. "
            f"To try again: citedesk jobs resume {job_id}"
        )
        jobs.set_state(job_id, "failed", error=Failure(code="keeps_dying", message=message))
    else:
        with suppress(JobTakenOver):
            running = RunningJob(runtime, job, token)
            _conclude(running, _handle(running, job.kind))
    return True


def _needs_winding_up(journal: Journal, job: Job) -> bool:
    if job.tries > MOST_TRIES:
        return False
    has_open_run = any(run["outcome"] is None for run in journal.jobs.runs_of(job.job_id))
    return job.kind in OWN_ENDINGS or (has_open_run and job.kind in WIND_UP_WHEN_STOPPED)


def _handle(job: RunningJob, kind: str) -> Failure | JobWaits | JobStopped | None:
    """Call the handler, and return whatever ended it early."""
    redact = job.runtime.redactor()
    try:
        job.restore_settings()
        work = load_handler(kind)(job)
        if inspect.isawaitable(work):
            wait_for(_awaited(work))
    except (JobWaits, JobStopped) as interruption:
        return interruption
    except JobTakenOver:
        raise
    except CitedeskError as error:
        if error.code == "journal":  # the job is not at fault, and goes on when the journal is back
            raise
        return Failure.of(error, redact)
    except KeyboardInterrupt:
        job.runtime.journal.jobs.forgive_try(job.id)
        raise
    except (Exception, SystemExit) as error:  # whoever waits for the job has to be told
        failure = Failure(code="internal", message=redact(f"It failed with {error!r}."))
        logging.getLogger(__name__).error("Job %s: %s", job.id, failure.message)
        return failure
    return None


async def _awaited(work: Awaitable[None]) -> None:
    await work


def _conclude(job: RunningJob, early_end: Failure | JobWaits | JobStopped | None) -> None:
    journal = job.runtime.journal
    with journal.together():
        if job.scope.stop_asked() and (early_end is not None or _has_stopped_run(journal, job.id)):
            journal.questions.withdraw(job.id)
            journal.jobs.set_state(job.id, "stopped")
        elif isinstance(early_end, JobWaits):
            journal.jobs.set_state(job.id, "waiting", wake_at=early_end.until)
            if early_end.for_answer and not journal.questions.open(job.id):  # it was answered just now
                journal.jobs.wake(job.id)
        elif isinstance(early_end, Failure):
            journal.questions.withdraw(job.id)
            journal.jobs.set_state(job.id, "failed", error=early_end)
        else:
            journal.jobs.set_state(job.id, "stopped" if early_end else "done")


def _has_stopped_run(journal: Journal, job_id: str) -> bool:
    return any(run["outcome"] == "stopped" for run in journal.jobs.runs_of(job_id))
