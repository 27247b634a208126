"""These pages start work and watch it."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from citedesk.errors import CitedeskError
from citedesk.present.tables import quote_table
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.requests import Caps, Work, WorkKindName
from citedesk.web.service import Service
from citedesk.web.work import WORK_KINDS, offered_models

router = APIRouter()
_SUGGESTED = 2_000


@router.get("/new")
def new(
    service: ServiceDependency,
    page: PageDependency,
    kind: WorkKindName = "analyze",
    tickers: str = "",
) -> Response:
    """Show the form that starts work."""
    return _form(service, page, {"kind": kind, "tickers": tickers})


@router.post("/quote")
def quote(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Show what the work would take, before it starts."""
    work = Work.model_validate(fields)
    if work.accept_quote:  # back from the quote, to change something
        return _form(service, page, fields)
    try:
        offer = service.quote(work)
    except CitedeskError as error:
        return _form(service, page, fields, error.message)
    return page(
        "quote.html", work=work, fields=fields, quote=offer, table=quote_table(offer)._replace(title="")
    )


@router.post("/tasks")
def start(service: ServiceDependency, fields: FormFields) -> Response:
    """Start the work, and watch it."""
    return RedirectResponse(f"/tasks/{service.start(Work.model_validate(fields)).task_id}", 303)


@router.get("/tasks/{task_id}")
def watch(task_id: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Show a task's progress. Once it has made one run, go to that."""
    task = service.tasks.get(task_id)
    if task.state == "done" and task.result_page and not task.refused:
        return RedirectResponse(task.result_page, 303)
    if task.state == "done" and len(task.runs) == 1 and not task.refused:
        return RedirectResponse(f"/runs/{task.runs[0]}", 303)
    made = [service.runs.summary(run_id) for run_id in task.runs[:200]]
    return page(
        "task.html",
        task=task,
        runs=made,
        resumable=task.over and task.kind != "chat" and service.workspace.jobs.resumable(task.task_id),
        questions=[q for q in service.tasks.questions() if q.task_id == task.task_id],
    )


@router.post("/tasks/{task_id}/stop")
def stop(task_id: str, service: ServiceDependency, _: FormFields) -> Response:
    """Stop a task before its next model call."""
    return RedirectResponse(f"/tasks/{service.tasks.stop(task_id).task_id}", 303)


@router.post("/tasks/{task_id}/resume")
def resume(task_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    """Finish what a task left undone, and watch it."""
    task = service.resume_task(task_id, Caps.model_validate(fields))
    return RedirectResponse(f"/tasks/{task.task_id}", 303)


@router.post("/runs/{run_id}/resume")
def resume_run(run_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    """Resume a run, and watch it."""
    return RedirectResponse(f"/tasks/{service.resume(run_id, Caps.model_validate(fields)).task_id}", 303)


def _form(service: Service, page: Page, fields: dict[str, str], problem: str | None = None) -> Response:
    """It offers the last day that the store has prices for, since today may have none."""
    stocks = list(service.workspace.stocks().values())[:_SUGGESTED]
    return page(
        "new.html",
        400 if problem else 200,
        fields={
            "kind": Work.model_fields["kind"].default,
            "as_of": str(page.as_of.when or ""),
        }
        | fields,
        problem=problem,
        stocks=stocks,
        models=offered_models(service.workspace),
        work_kinds=list(WORK_KINDS),
        going=service.tasks.going(),
        runs=service.runs.list(limit=8),
    )
