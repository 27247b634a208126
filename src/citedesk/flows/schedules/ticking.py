"""This module turns the times that have come into jobs, and runs them.

A time is queued in the same transaction that moves the schedule on, so any number of processes queue it once.
"""

import secrets
from datetime import UTC, datetime
from itertools import takewhile

from citedesk.errors import CitedeskError
from citedesk.flows.jobs import queue
from citedesk.flows.schedules.ending import end_early
from citedesk.flows.schedules.managing import current, stored
from citedesk.flows.schedules.timing import timing_of
from citedesk.journal.schedules import StoredSchedule
from citedesk.records.schedules import ScheduledRun
from citedesk.runtime.context import Runtime
from citedesk.stops import person_stop

JOB_KIND = "schedule"


def queue_due(runtime: Runtime, name: str | None = None) -> list[ScheduledRun]:
    """Queue a job for each schedule whose time has come, and return all the runs that have work left."""
    book = runtime.journal.schedules
    open_runs = []
    for schedule in book.all() if name is None else [stored(runtime, name)]:
        for run in book.open_runs(schedule.id):
            _settle_if_its_job_ended(runtime, run.id)
        if not schedule.paused and schedule.next_at <= datetime.now(UTC):
            _queue_latest(runtime, schedule)
        open_runs += book.open_runs(schedule.id)
    return open_runs


def run_due(runtime: Runtime, name: str | None = None) -> list[ScheduledRun]:
    """Do what is due and finish what was interrupted. Return the runs that this process worked on."""
    worked: dict[str, None] = {}
    while this_round := [run.id for run in queue_due(runtime, name) if queue.run_job(runtime, run.job_id)]:
        worked |= dict.fromkeys(this_round)
    return [current(runtime, runtime.journal.schedules.run(run_id)) for run_id in worked]


def queue_now(runtime: Runtime, name: str | None) -> ScheduledRun:
    """Queue a run whatever the calendar says. If one is unfinished, return that one instead."""
    if name is None:
        raise CitedeskError(
            "usage", "Name the schedule to run now, as in `citedesk schedule run weekly --now`."
        )
    schedule = stored(runtime, name)
    for run in runtime.journal.schedules.open_runs(schedule.id):
        _settle_if_its_job_ended(runtime, run.id)
    with runtime.journal.together():
        key = f"schedule:{schedule.id}:now:{secrets.token_hex(4)}"
        return _unfinished(runtime, schedule) or _queue(runtime, schedule, key, datetime.now(UTC), missed=0)


def run_now(runtime: Runtime, name: str | None) -> ScheduledRun:
    """Run a schedule here and now."""
    run = queue_now(runtime, name)
    if queue.run_job(runtime, run.job_id) is None:
        raise CitedeskError(
            "run_busy", f"The schedule {name!r} is running elsewhere. See `citedesk jobs show {run.job_id}`."
        )
    _settle_if_its_job_ended(runtime, run.id)
    queue.run_job(runtime, run.job_id)  # a job that failed has its message still to send
    return current(runtime, runtime.journal.schedules.run(run.id))


def _queue_latest(runtime: Runtime, schedule: StoredSchedule) -> None:
    """However many times have passed, only the latest is queued."""
    if _unfinished(runtime, schedule):
        return
    now, timing, book = datetime.now(UTC), timing_of(schedule.plan), runtime.journal.schedules
    passed = [schedule.next_at, *takewhile(lambda due: due <= now, timing.after(schedule.next_at))]
    (next_at,) = timing.upcoming(now, 1)
    key = f"schedule:{schedule.id}:{passed[-1]:%Y-%m-%dT%H:%MZ}"
    with runtime.journal.together():
        if book.named(schedule.name) != schedule or _unfinished(runtime, schedule):
            return  # another process came first
        book.put_off(schedule.id, next_at)
        if runtime.journal.jobs.with_key(key) is None:
            _queue(runtime, schedule, key, passed[-1], missed=len(passed) - 1)


def _queue(
    runtime: Runtime, schedule: StoredSchedule, key: str, due_at: datetime, *, missed: int
) -> ScheduledRun:
    job = queue.submit(runtime, JOB_KIND, {"run": key}, key=key, title=f"Schedule {schedule.name}")
    run = ScheduledRun(id=key, job_id=job.job_id, schedule=schedule.name, due_at=due_at, missed=missed)
    runtime.journal.schedules.add_run(schedule, run, runtime.journal.jobs.budget_of(job.job_id))
    return run


def _unfinished(runtime: Runtime, schedule: StoredSchedule) -> ScheduledRun | None:
    return next(
        (run for run in runtime.journal.schedules.open_runs(schedule.id) if not run.finished_at), None
    )


def _settle_if_its_job_ended(runtime: Runtime, run_id: str) -> None:
    """Deal with a run whose job ended before the run did: a person stopped it, or its process kept dying."""
    journal = runtime.journal
    with journal.together():
        run = journal.schedules.run(run_id)
        job = journal.jobs.get(run.job_id)
        if not job.over or (run.finished_at and not run.retry_at):
            return
        cause = job.error or person_stop().failure
        if job.state == "failed" and run.status == "unfinished":
            status = "done" if run.digest else "failed"
            journal.schedules.save_run(
                run.model_copy(update={"status": status, "problems": [*run.problems, cause]})
            )
            queue.resume(runtime, job.job_id)  # it now has only its message to send
            return
        end_early(journal, run_id, cause)
