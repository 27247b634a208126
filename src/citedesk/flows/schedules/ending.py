"""This module ends a scheduled run whose job has been stopped, and says why an ended run cannot be resumed."""

import shlex
from datetime import UTC, datetime

from citedesk.flows.schedules.telling import deliver_command
from citedesk.journal import Journal
from citedesk.records.jobs import Job
from citedesk.records.runs import Failure


def end_early(journal: Journal, run_id: str, cause: Failure) -> None:
    """Record that a run will do and spend no more. One that has already ended is left as it is."""
    with journal.together():
        run = journal.schedules.run(run_id)
        if run.finished_at and not run.retry_at:
            return
        ending: dict[str, object] = {"finished_at": run.finished_at or datetime.now(UTC), "retry_at": None}
        if run.status == "unfinished":
            ending["status"] = "stopped"
        else:
            ending |= {"delivery": "failed", "delivery_problems": [*run.delivery_problems, cause]}
        journal.schedules.save_run(run.model_copy(update=ending))
        journal.schedules.close_budget(run.id)


def why_not_resumable(journal: Journal, job: Job) -> str | None:
    """Say what to do in place of resuming a schedule's job, or return None if its run has not ended."""
    schedule = journal.schedules.schedule_of(job.arguments.get("run", ""))
    if schedule is None:
        return "Its schedule has been removed."
    run = journal.schedules.run(job.arguments["run"])
    if run.retry_at or not run.finished_at:
        return None
    if run.digest and run.delivery_problems:
        return f"This run has ended. To send its digest: {deliver_command(run, schedule.plan)}"
    return f"This run has ended. To start another: citedesk schedule run {shlex.quote(schedule.name)} --now"
