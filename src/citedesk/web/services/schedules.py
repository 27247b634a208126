"""This module turns a request into a schedule, and gives schedules as the app shows them."""

from datetime import datetime, time
from typing import Any

from pydantic import BaseModel, Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present.digest.paths import without_folders
from citedesk.present.schedules import Moment, Weekday, calendar_text
from citedesk.records.runs import Failure
from citedesk.records.schedules import Schedule, ScheduledRun
from citedesk.records.watchlists import WatchlistName
from citedesk.web.services.digests import DigestPlan, check_destinations, settings_for
from citedesk.web.services.service import Service
from citedesk.web.services.watchlists import checked_subject


class ScheduleRequest(DigestPlan):
    """This asks for a digest to be made on some days of each week."""

    name: str = Field("", max_length=200)
    days: list[Weekday] = Field([], max_length=7)
    moment: Moment = Field(
        "close", description="It runs after the close, before the open, or at the time `at`."
    )
    at: time = time(7, 30)
    exchange: str | None = Field(
        None,
        pattern=r"^[A-Za-z]{2,10}$",
        description="It keeps this exchange's sessions and clock. The default is that of most of its stocks.",
    )
    fetch: bool = Field(False, description="It first brings the stocks' data up to date from live sources.")
    max_monthly_cost: float | None = Field(None, gt=0, le=10**6)


class ShownSchedule(BaseModel):
    """This is a schedule, with none of the server's folders and addresses."""

    name: str
    when: str
    exchange: str
    zone: str
    watchlist: str | None
    tickers: list[str]
    holdings: str | None
    fetch: bool
    analyze: int
    model: str
    to: list[str]
    max_cost: float | None
    max_monthly_cost: float | None
    month_cost_usd: float
    paused: bool
    next_at: datetime | None
    runs: list[ScheduledRun]
    """These are its latest runs, newest first."""

    @property
    def is_running(self) -> bool:
        """Say whether one of its runs is under way."""
        return any(run.finished_at is None for run in self.runs)


def shown(service: Service, schedule: Schedule) -> ShownSchedule:
    """Return a schedule as the app shows it."""
    plan = schedule.plan
    files = {
        name: without_folders(path) for name in ("watchlist", "holdings") if (path := getattr(plan, name))
    }
    model = plan.settings.get("model") or service.workspace.settings.model
    runs = [shown_run(run) for run in schedule.runs]
    fields = dict(plan) | dict(schedule) | files
    return ShownSchedule.model_validate(fields | {"model": without_folders(model), "runs": runs})


def shown_run(run: ScheduledRun) -> ScheduledRun:
    """Return a run with no folder in it."""
    changes: dict[str, Any] = {"report_path": None}
    for name in ("problems", "remarks", "delivery_problems"):
        changes[name] = [_without_folders(failure) for failure in getattr(run, name)]
    return run.model_copy(update=changes)


def _without_folders(failure: Failure) -> Failure:
    """A failure that names a folder loses its phrase, which would name it too."""
    message = without_folders(failure.message)
    return failure if message == failure.message else Failure(code=failure.code, message=message)


def all_schedules(service: Service) -> list[ShownSchedule]:
    """List the schedules."""
    return [shown(service, schedule) for schedule in service.workspace.schedules.list()]


def existing(service: Service, name: str) -> str:
    """Return a name, if it is a schedule's."""
    try:
        return service.workspace.schedules.show(name, runs=0).name
    except CitedeskError as error:
        if error.code != "unknown_schedule":
            raise
        raise CitedeskError(
            "not_found", Phrase("There is no such schedule. It may have been removed.")
        ) from None


def add(service: Service, request: ScheduleRequest) -> ShownSchedule:
    """Check a schedule and keep it."""
    if not request.days:
        raise CitedeskError("bad_calendar", Phrase("Pick at least one day."))
    watchlist = checked_subject(service, request.watchlist)
    check_destinations(service, request.to)
    settings = settings_for(service, request)
    monthly = request.max_monthly_cost if request.analyze else None
    if monthly and settings.get("max_cost", 0) > monthly:
        if request.max_cost and request.max_cost > monthly:
            raise CitedeskError(
                "bad_option", Phrase("The cap for each run cannot be above the cap for each month.")
            )
        settings["max_cost"] = monthly
    try:
        added = service.workspace.schedules.add(
            request.name.strip(),
            calendar_text(request.days, request.moment, request.at),
            watchlist=WatchlistName(watchlist) if watchlist else None,
            exchange=request.exchange,
            fetch=request.fetch,
            analyze=request.analyze,
            to=request.to,
            send=bool(request.to),
            max_monthly_cost=monthly,
            **settings,
        )
    except CitedeskError as error:
        raise CitedeskError(error.code, error.in_app) from None  # JSON has no flags either
    return shown(service, added.schedule)


def run_now(service: Service, name: str) -> ScheduledRun:
    """Queue a run of a schedule at once. If one is under way, that one is returned."""
    (run,) = service.workspace.schedules.queue(existing(service, name), now=True)
    service.tasks.worker.start()
    service.tasks.worker.wake()
    return shown_run(run)
