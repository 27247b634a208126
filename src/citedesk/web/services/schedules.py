"""This module turns a request into a schedule, and gives schedules as the app shows them."""

from datetime import datetime, time
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present.schedules import USUAL_TIME, Moment, Weekday, WeeklyCalendar
from citedesk.records.runs import Failure
from citedesk.records.schedules import Schedule, ScheduledRun, SchedulePlan
from citedesk.records.watchlists import WatchlistName
from citedesk.text.paths import without_folders
from citedesk.web.services.digests import DigestPlan, check_destinations, settings_for
from citedesk.web.services.service import Service
from citedesk.web.services.watchlists import checked_subject, watchlist_named
from citedesk.web.services.work import offered_models


class WeeklyPlan(DigestPlan):
    """This asks for a digest to be made on some days of each week."""

    days: list[Weekday] = Field([], max_length=7)
    moment: Moment = Field(
        "close", description="It runs after the close, before the open, or at the time `at`."
    )
    at: time = USUAL_TIME
    exchange: str | None = Field(
        None,
        pattern=r"^[A-Za-z]{2,10}$",
        description="It keeps this exchange's sessions and clock. The default is that of most of its stocks.",
    )
    fetch: bool = Field(False, description="It first brings the stocks' data up to date from live sources.")
    max_monthly_cost: float | None = Field(None, gt=0, le=10**6)


class ScheduleRequest(WeeklyPlan):
    """This asks for a new schedule."""

    name: str = Field("", max_length=200)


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
    editable: bool
    """It is false if the command gave it options that the app lacks, which an edit would lose."""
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
    editable = _is_editable(service, plan)
    return ShownSchedule.model_validate(
        fields | {"model": without_folders(model), "runs": runs, "editable": editable}
    )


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
    """Check a new schedule and keep it."""
    return _keep(service, request.name.strip(), request, replace=False)


def edit(service: Service, name: str, request: WeeklyPlan) -> ShownSchedule:
    """Give a schedule a new plan. Its runs and its spend stay, and so does a pause."""
    _editable_plan(service, name)
    return _keep(service, name, request, replace=True)


def form_fields(service: Service, name: str) -> dict[str, str]:
    """Return a schedule's plan as the fields of its form."""
    plan, calendar = _editable_plan(service, name)
    watchlist = watchlist_named(service, plan.watchlist or "")
    values: dict[str, object] = {
        **{str(day): "true" for day in calendar.days},
        "moment": calendar.moment,
        "at": f"{calendar.at:%H:%M}",
        "exchange": plan.exchange,
        "watchlist": watchlist.name if watchlist else plan.watchlist or "",
        "fetch": "true" if plan.fetch else None,
        "analyze": plan.analyze,
        "model": _offered_model(service, plan) or plan.settings.get("model"),
        "max_cost": plan.max_cost,
        "max_monthly_cost": plan.max_monthly_cost,
        "to": plan.to[0] if plan.to else None,
        "lang": plan.settings.get("lang", service.workspace.settings.lang),
    }
    return {field: str(value) for field, value in values.items() if value is not None}


def _editable_plan(service: Service, name: str) -> tuple[SchedulePlan, WeeklyCalendar]:
    plan = service.workspace.schedules.show(existing(service, name), runs=0).plan
    calendar = WeeklyCalendar.read(plan.when)
    if calendar is None or not _is_editable(service, plan):
        raise CitedeskError(
            "bad_option", Phrase("This schedule has options that the app lacks, so it cannot be edited here.")
        )
    return plan, calendar


def _is_editable(service: Service, plan: SchedulePlan) -> bool:
    """Say whether the app's form can hold all of a plan."""
    known_settings = {"lang", "model"}
    if model := _offered_model(service, plan):
        known_settings |= _settings_of(service, model).keys()
    has_a_file = plan.holdings or Path(plan.watchlist or "").is_absolute()
    return (
        WeeklyCalendar.read(plan.when) is not None
        and not (plan.tickers or has_a_file or plan.reflect)
        and plan.score
        and len(plan.to) <= 1
        and plan.settings.keys() <= known_settings
    )


def _offered_model(service: Service, plan: SchedulePlan) -> str | None:
    """Return the name under which the server offers a plan's model. A provider's differs from its model's."""
    for name in offered_models(service.workspace):
        offered = _settings_of(service, name)
        if all(offered.get(key) == plan.settings.get(key) for key in ("model", "base_url")):
            return name
    return None


def _settings_of(service: Service, model: str) -> dict[str, Any]:
    return settings_for(service, DigestPlan.model_validate({"model": model, "analyze": 1}))


def _keep(service: Service, name: str, request: WeeklyPlan, *, replace: bool) -> ShownSchedule:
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
            name,
            WeeklyCalendar(request.days, request.moment, request.at).text,
            watchlist=WatchlistName(watchlist) if watchlist else None,
            exchange=request.exchange,
            fetch=request.fetch,
            analyze=request.analyze,
            to=request.to,
            send=bool(request.to),
            max_monthly_cost=monthly,
            replace=replace,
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
