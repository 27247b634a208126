"""These routes set and show schedules."""

from citedesk.records.schedules import ScheduledRun
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.services import schedules
from citedesk.web.services.schedules import ScheduleRequest, ShownSchedule, WeeklyPlan, existing, shown

router = api_router()


@router.get("/schedules", tags=["schedules"])
def list_schedules(service: ServiceDependency) -> list[ShownSchedule]:
    """List the schedules, each with its next time and its latest runs."""
    return schedules.all_schedules(service)


@router.post("/schedules", status_code=201, tags=["schedules"])
def add_schedule(request: ScheduleRequest, service: ServiceDependency) -> ShownSchedule:
    """Add a schedule. It runs for as long as the server does, or from cron."""
    return schedules.add(service, request)


@router.get("/schedules/{name}", tags=["schedules"])
def get_schedule(name: str, service: ServiceDependency, runs: Limit = 10) -> ShownSchedule:
    """Get a schedule with its latest runs."""
    return shown(service, service.workspace.schedules.show(existing(service, name), runs))


@router.put("/schedules/{name}", tags=["schedules"])
def edit_schedule(name: str, request: WeeklyPlan, service: ServiceDependency) -> ShownSchedule:
    """Give an `editable` schedule a whole new plan. Its runs and its spend stay, and so does a pause."""
    return schedules.edit(service, name, request)


@router.post("/schedules/{name}/pause", tags=["schedules"])
def pause_schedule(name: str, service: ServiceDependency) -> ShownSchedule:
    """Start no more of a schedule's runs. One that has begun is finished."""
    return shown(service, service.workspace.schedules.pause(existing(service, name)))


@router.post("/schedules/{name}/resume", tags=["schedules"])
def resume_schedule(name: str, service: ServiceDependency) -> ShownSchedule:
    """Let a paused schedule go on from its next time."""
    return shown(service, service.workspace.schedules.resume(existing(service, name)))


@router.post("/schedules/{name}/run", status_code=202, tags=["schedules"])
def run_schedule(name: str, service: ServiceDependency) -> ScheduledRun:
    """Run a schedule at once, in earnest: it spends and it sends. Its `job_id` is a task's id."""
    return schedules.run_now(service, name)


@router.delete("/schedules/{name}", tags=["schedules"])
def remove_schedule(name: str, service: ServiceDependency) -> ShownSchedule:
    """Remove a schedule and stop its tasks. Its digests and notes stay."""
    return shown(service, service.workspace.schedules.remove(existing(service, name)))
