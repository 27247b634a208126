"""These pages set and show schedules."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase, translate
from citedesk.present.digest.words import watchlist_title
from citedesk.present.schedules import (
    EXCHANGES,
    WEEKDAYS,
    calendar_in_words,
    delivery_cause,
    local_time,
    own_problems,
)
from citedesk.records.watchlists import ALL_WATCHLISTS
from citedesk.web.addresses import own_page
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.pages.digests import plan_choices
from citedesk.web.parameters import ListName
from citedesk.web.services import schedules
from citedesk.web.services.schedules import ScheduleRequest, WeeklyPlan, existing
from citedesk.web.services.service import Service
from citedesk.web.services.watchlists import all_watchlists

router = APIRouter(prefix="/schedules")
_RUNS_IN_A_HISTORY = 100


@router.get("")
def show_all(service: ServiceDependency, page: PageDependency, name: ListName = "") -> Response:
    """Show the schedules, and the form that adds one."""
    lists = all_watchlists(service)
    usual_list = lists[0].name if len(lists) == 1 else (ALL_WATCHLISTS if lists else "")
    fields = {"watchlist": name or usual_list, "friday": "true", "fetch": "true", "lang": page.lang}
    if not service.workspace.schedules.list():
        fields["name"] = translate(Phrase.in_context("a schedule's name", "Weekly"), page.lang)
    return _schedules(service, page, fields)


@router.post("")
def add(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Add a schedule, and show it."""
    try:
        added = schedules.add(service, ScheduleRequest.model_validate(_with_days(fields)))
    except (CitedeskError, ValidationError) as error:
        return _schedules(service, page, fields, page.problem(error))
    return RedirectResponse(f"/schedules/{quote(added.name)}", 303)


@router.get("/{name}")
def history(name: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Show one schedule with its runs."""
    schedule = service.workspace.schedules.show(existing(service, name), _RUNS_IN_A_HISTORY)
    return page(
        "home/schedule.html",
        schedule=schedules.shown(service, schedule),
        **schedule_wording(page.lang),
    )


@router.get("/{name}/edit")
def edit_form(name: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Show the form that changes a schedule, filled in with its plan."""
    return _edit_form(service, page, name, schedules.form_fields(service, name))


@router.post("/{name}/edit")
def edit(name: str, service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Change a schedule, and show it."""
    try:
        schedules.edit(service, name, WeeklyPlan.model_validate(_with_days(fields)))
    except (CitedeskError, ValidationError) as error:
        return _edit_form(service, page, name, fields, page.problem(error))
    return RedirectResponse(f"/schedules/{quote(name)}", 303)


@router.post("/{name}/{action}")
def change(
    name: str,
    action: Literal["pause", "resume", "run", "remove"],
    service: ServiceDependency,
    fields: FormFields,
) -> Response:
    """Pause a schedule, resume it, run it now or remove it."""
    kept = service.workspace.schedules
    actions: dict[str, Callable[[str], object]] = {
        "pause": kept.pause,
        "resume": kept.resume,
        "run": partial(schedules.run_now, service),
        "remove": kept.remove,
    }
    actions[action](existing(service, name))
    return RedirectResponse(own_page(fields.get("back", "/schedules")), 303)


def schedule_wording(language: str) -> dict[str, Any]:
    """Return the functions that `macros/schedule.html` words a schedule with."""
    return {
        "calendar_in_words": calendar_in_words,
        "local_time": partial(local_time, language=language),
        "own_problems": own_problems,
        "delivery_cause": delivery_cause,
        "watchlist_title": watchlist_title,
    }


def _with_days(fields: dict[str, str]) -> dict[str, Any]:
    """In the form, each day of the week is a field of its own."""
    others = {name: value for name, value in fields.items() if name not in WEEKDAYS}
    return others | {"days": [day for day in WEEKDAYS if day in fields]}


def _schedules(service: Service, page: Page, fields: dict[str, str], problem: str | None = None) -> Response:
    return page(
        "home/schedules.html",
        400 if problem else 200,
        schedules=schedules.all_schedules(service),
        fields=fields,
        problem=problem,
        **_form_choices(service) | schedule_wording(page.lang),
    )


def _edit_form(
    service: Service, page: Page, name: str, fields: dict[str, str], problem: str | None = None
) -> Response:
    return page(
        "home/schedule_edit.html",
        400 if problem else 200,
        name=name,
        fields=fields,
        problem=problem,
        **_form_choices(service),
    )


def _form_choices(service: Service) -> dict[str, Any]:
    """Return what the fields of `schedule_fields.html` offer."""
    names = [one.name for one in all_watchlists(service)]
    return plan_choices(service) | {
        "subjects": [*names, ALL_WATCHLISTS, ""] if names else [""],
        "lacks_sec_contact": service.workspace.sec_contact is None,
        "weekdays": WEEKDAYS,
        "exchanges": EXCHANGES,
        "watchlist_title": watchlist_title,
    }
