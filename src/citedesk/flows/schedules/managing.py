"""These functions list schedules, pause them and remove them."""

from datetime import UTC, datetime

from citedesk.errors import CitedeskError
from citedesk.flows.jobs import queue
from citedesk.flows.schedules.caps import month_cost
from citedesk.flows.schedules.timing import timing_of
from citedesk.journal.schedules import StoredSchedule
from citedesk.records.schedules import Schedule, ScheduledRun
from citedesk.runtime.context import Runtime

RUNS_SHOWN = 10


def stored(runtime: Runtime, name: str) -> StoredSchedule:
    """Return the schedule of that name, or raise an error that lists the others."""
    book = runtime.journal.schedules
    for schedule in (schedules := book.all()):
        if schedule.name == name:
            return schedule
    names = ", ".join(schedule.name for schedule in schedules)
    fix = f"They are: {names}." if names else "Add one with `citedesk schedule add`."
    raise CitedeskError("unknown_schedule", f"There is no schedule named {name[:60]!r}. {fix}")


def described(runtime: Runtime, name: str, runs: int = RUNS_SHOWN) -> Schedule:
    """Return a schedule with its spend and its latest runs."""
    return _describe(runtime, stored(runtime, name), runs)


def list_all(runtime: Runtime) -> list[Schedule]:
    """Return every schedule."""
    return [_describe(runtime, schedule, RUNS_SHOWN) for schedule in runtime.journal.schedules.all()]


def current(runtime: Runtime, run: ScheduledRun) -> ScheduledRun:
    """Return a run with what it has spent by now."""
    return run.model_copy(update={"cost_usd": round(runtime.journal.schedules.cost_of(run.id), 8)})


def pause(runtime: Runtime, name: str) -> Schedule:
    """Start no more of a schedule's runs. One that has begun is finished."""
    runtime.journal.schedules.set_paused(stored(runtime, name).id, paused=True)
    return described(runtime, name)


def resume(runtime: Runtime, name: str) -> Schedule:
    """Let a paused schedule go on from its next time. The times that passed are not made up."""
    schedule, book = stored(runtime, name), runtime.journal.schedules
    if schedule.paused:
        (next_at,) = timing_of(schedule.plan).upcoming(datetime.now(UTC), 1)
        with runtime.journal.together():
            book.put_off(schedule.id, next_at)
            book.set_paused(schedule.id, paused=False)
    return described(runtime, name)


def remove(runtime: Runtime, name: str) -> Schedule:
    """Remove a schedule and stop its jobs. Its digests and notes stay."""
    schedule, book = stored(runtime, name), runtime.journal.schedules
    was = _describe(runtime, schedule, RUNS_SHOWN)
    book.remove(schedule.id)
    for run in book.open_runs(schedule.id):
        queue.stop(runtime, run.job_id)
    return was


def _describe(runtime: Runtime, schedule: StoredSchedule, runs: int) -> Schedule:
    return Schedule(
        name=schedule.name,
        plan=schedule.plan,
        paused=schedule.paused,
        created_at=schedule.created_at,
        next_at=None if schedule.paused else schedule.next_at,
        month_cost_usd=month_cost(runtime, schedule),
        runs=[
            current(runtime, run) for run in runtime.journal.schedules.latest_runs(schedule.id, max(runs, 0))
        ],
    )
