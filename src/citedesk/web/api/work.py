"""These routes quote work, start it, and follow it."""

from typing import Annotated

from fastapi import Query

from citedesk.records.tools import Stock
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.parameters import Skip
from citedesk.web.services.quotes import WorkQuote
from citedesk.web.services.requests import Caps, Work
from citedesk.web.services.stocks import suggestions
from citedesk.web.services.tasks import Task
from citedesk.web.services.work import offered_models

router = api_router()


@router.get("/models", tags=["work"])
def models(service: ServiceDependency) -> list[str]:
    """List the models that a request can name."""
    return offered_models(service.workspace)


@router.get("/tickers", tags=["work"])
def tickers(service: ServiceDependency, q: Annotated[str, Query(max_length=100)] = "") -> list[Stock]:
    """Suggest a few stocks whose ticker, or a word of whose name, starts with `q`."""
    return suggestions(service, q)


@router.post("/quote", tags=["work"])
def quote(work: Work, service: ServiceDependency) -> WorkQuote:
    """Say what the work would take, and whether it fits under its caps. No model is called."""
    return service.quote(work)


@router.post("/tasks", status_code=202, tags=["work"])
def start(work: Work, service: ServiceDependency) -> Task:
    """Start decisions, briefs, a proposal or a backtest."""
    return service.start(work)


@router.get("/tasks/{task_id}", tags=["work"])
def task(task_id: str, service: ServiceDependency) -> Task:
    """Get a task's progress, and once it is done, its runs."""
    return service.tasks.get(task_id)


@router.get("/tasks", tags=["work"])
def tasks(service: ServiceDependency, limit: Limit = 50, skip: Skip = 0) -> list[Task]:
    """List tasks, newest first."""
    return service.tasks.latest(limit, skip)


@router.post("/tasks/{task_id}/stop", status_code=202, tags=["work"])
def stop(task_id: str, service: ServiceDependency) -> Task:
    """Stop a task before its next model call. It can be resumed."""
    return service.tasks.stop(task_id)


@router.post("/tasks/{task_id}/resume", status_code=202, tags=["work"])
def resume_task(task_id: str, service: ServiceDependency, caps: Caps | None = None) -> Task:
    """Finish a task that was stopped, failed or capped. A new cap counts what was already spent."""
    return service.resume_task(task_id, caps or Caps.model_validate({}))


@router.post("/runs/{run_id}/resume", status_code=202, tags=["runs"])
def resume(run_id: str, service: ServiceDependency, caps: Caps | None = None) -> Task:
    """Finish a run that was killed, stopped, failed or capped. A new cap counts what was already spent."""
    return service.resume(run_id, caps or Caps.model_validate({}))
