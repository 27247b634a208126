"""These pages set and show schedules."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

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
from citedesk.web.pages.digests import ListName, plan_choices
from citedesk.web.services import schedules
from citedesk.web.services.schedules import ScheduleRequest, existing
from citedesk.web.services.service import Service
from citedesk.web.services.watchlists import all_watchlists

router = APIRouter(prefix="/schedules")
_RUNS_IN_A_HISTORY = 100


@router.get("")
def show_all(service: ServiceDependency, page: PageDependency, name: ListName = "") -> Response:
    """Show the schedules, and the form that adds one."""
    lists = all_watchlists(service)
    usual_list = lists[0].name if len(lists) == 1 else (ALL_WATCHLISTS if lists else "")
    fields = {"watchlist": name or usual_list, "friday": "true", "fetch": "true"}
    if not service.workspace.schedules.list():
        fields["name"] = translate(Phrase.in_context("a schedule's name", "Weekly"), page.lang)
    return _schedules(service, page, fields)


@router.post("")
def add(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Add a schedule. Each day of the week is a field of its own."""
    others = {name: value for name, value in fields.items() if name not in WEEKDAYS}
    days = [day for day in WEEKDAYS if day in fields]
    try:
        schedules.add(service, ScheduleRequest.model_validate(others | {"days": days, "lang": page.lang}))
    except (CitedeskError, ValidationError) as error:
        return _schedules(service, page, fields, page.problem(error))
    return RedirectResponse("/schedules", 303)


@router.get("/{name}")
def history(name: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Show one schedule with its runs."""
    schedule = service.workspace.schedules.show(existing(service, name), _RUNS_IN_A_HISTORY)
    return page(
        "home/schedule.html",
        schedule=schedules.shown(service, schedule),
        watchlist_title=watchlist_title,
        **schedule_wording(page.lang),
    )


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
    }


def _schedules(service: Service, page: Page, fields: dict[str, str], problem: str | None = None) -> Response:
    return page(
        "home/schedules.html",
        400 if problem else 200,
        schedules=schedules.all_schedules(service),
        fields=fields,
        problem=problem,
        lists=all_watchlists(service),
        lacks_sec_contact=service.workspace.sec_contact is None,
        weekdays=WEEKDAYS,
        exchanges=EXCHANGES,
        watchlist_title=watchlist_title,
        **plan_choices(service),
        **schedule_wording(page.lang),
    )
