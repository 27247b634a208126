"""These pages list tasks, watch one, stop it and resume it."""

from collections.abc import Callable
from functools import partial
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present.work_wording import activity
from citedesk.records.journal import RunSummary
from citedesk.records.runs import Failure
from citedesk.settings import models
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.parameters import Skip
from citedesk.web.services.caps import caps_in_force, higher_caps, raises_any
from citedesk.web.services.requests import Caps
from citedesk.web.services.tasks import Task

router = APIRouter()
_PAGE_SIZE = 50
_RUNS_WHILE_LIVE, _RUNS_ONCE_OVER = 20, 200
"""A task's page lists its newest runs. While the page keeps refreshing, it lists few."""


def to_task(task: Task) -> Response:
    """Lead to a task's page. The address has any cap that was held to its ceiling, so that the page says so."""
    lowered = urlencode([(cap.name, f"{cap.asked:.12g}") for cap in task.caps if cap.asked])
    return RedirectResponse(f"/tasks/{task.task_id}?{lowered}".rstrip("?"), 303)


@router.get("/tasks")
def every_task(service: ServiceDependency, page: PageDependency, skip: Skip = 0) -> Response:
    """List tasks, newest first."""
    listed = service.tasks.latest(_PAGE_SIZE + 1, skip)
    return page(
        "work/tasks.html",
        tasks=listed[:_PAGE_SIZE],
        newer=max(skip - _PAGE_SIZE, 0) if skip else None,
        older=skip + _PAGE_SIZE if len(listed) > _PAGE_SIZE else None,
    )


@router.get("/tasks/{task_id}")
def watch(
    task_id: str,
    service: ServiceDependency,
    page: PageDependency,
    max_calls: Annotated[int | None, Query(ge=0, le=10**9)] = None,
    max_cost: Annotated[float | None, Query(ge=0)] = None,
) -> Response:
    """Show a task's progress. Once it has done all that was asked, go to its result."""
    task = service.tasks.get(task_id)
    if task.kind == "chat":
        return RedirectResponse(f"/chat/{task.task_id}", 303)
    job, workspace = service.tasks.job(task_id), service.workspace
    resumable = task.over and workspace.jobs.resumable(job.job_id)
    result_page = task.result_page or (f"/runs/{task.runs[0]}" if len(task.runs) == 1 else None)
    if task.state == "done" and result_page and not (task.refused or resumable):
        return RedirectResponse(result_page, 303)
    shown = job.runs[-(_RUNS_ONCE_OVER if task.over else _RUNS_WHILE_LIVE) :]
    runs = _without_superseded([service.runs.summary(run_id) for run_id in shown])
    model, details = service.tasks.model_of(job), job.progress.details
    suggested = higher_caps(task.caps, job.arguments.get("safe_caps", {}))
    return page(
        "work/task.html",
        task=task,
        doing=activity(task.doing),
        runs=runs,
        unlisted=len(job.runs) - len(shown),
        resumable=resumable,
        result_page=result_page,
        refusals=[Failure.model_validate(kept) for kept in details.get("refusals", [])] or task.refused,
        lowered=[
            cap for cap in caps_in_force(workspace, model, models.Caps(max_calls, max_cost)) if cap.asked
        ],
        higher_caps={name: f"{value:.12g}" for name, value in suggested.items()},
        draft_id=job.arguments.get("draft"),
        questions=[question for question in service.tasks.questions() if question.task_id == task.task_id],
    )


@router.post("/tasks/{task_id}/stop")
def stop(task_id: str, service: ServiceDependency, _: FormFields) -> Response:
    """Stop a task before its next model call."""
    return to_task(service.tasks.stop(task_id))


@router.post("/tasks/{task_id}/resume")
def resume(task_id: str, service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Finish what a task left undone, and watch it."""
    task = service.tasks.get(task_id)

    def go_on(asked: Caps) -> Task:
        if task.cut_short == "capped" and task.caps and not raises_any(task.caps, asked.caps):
            raise CitedeskError(
                "bad_option", Phrase("It would stop again at once. Give a higher cap than it had.")
            )
        return service.resume_task(task.task_id, asked)

    return _resume(go_on, page, fields)


@router.post("/runs/{run_id}/resume")
def resume_run(run_id: str, service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Resume a run, and watch it."""
    return _resume(partial(service.resume, service.runs.summary(run_id).run_id), page, fields)


def _resume(go_on: Callable[[Caps], Task], page: Page, fields: dict[str, str]) -> Response:
    try:
        return to_task(go_on(Caps.model_validate(fields)))
    except (CitedeskError, ValidationError) as error:
        if isinstance(error, CitedeskError) and error.code == "not_resumable":
            raise
        return page("work/resume.html", 400, fields=fields, problem=error)


def _without_superseded(runs: list[RunSummary]) -> list[RunSummary]:
    """A proposal that was cut short is made anew when its task is resumed, so only the last one counts."""
    return [run for run in runs if run.kind != "proposal" or run is runs[-1]]
