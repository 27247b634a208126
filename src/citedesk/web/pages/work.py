"""Starting work, and watching it."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from citedesk.errors import CitedeskError
from citedesk.market.schema import PRICES
from citedesk.present.tables import quote_table
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.requests import Work
from citedesk.web.service import Service

router = APIRouter()
_SUGGESTED = 2_000


@router.get("/")
def home(
    service: ServiceDependency,
    page: PageDependency,
    kind: Literal["analyze", "brief", "proposal", "backtest"] = "analyze",
) -> Response:
    return _form(service, page, {"kind": kind})


@router.post("/quote")
def quote(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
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
    return RedirectResponse(f"/tasks/{service.start(Work.model_validate(fields)).task_id}", 303)


@router.get("/tasks/{task_id}")
def watch(task_id: str, service: ServiceDependency, page: PageDependency) -> Response:
    task = service.tasks.get(task_id)
    if task.state == "done" and len(task.runs) == 1 and not task.refused:
        return RedirectResponse(f"/runs/{task.runs[0]}", 303)
    made = [service.journal.summary(run_id) for run_id in task.runs[:200]] if task.over else []
    return page(
        "task.html",
        task=task,
        runs=made,
        questions=[q for q in service.tasks.questions() if q.task_id == task_id],
    )


def _form(service: Service, page: Page, fields: dict[str, str], problem: str | None = None) -> Response:
    """It offers the last day that the store has prices for, since today may have none."""
    market = service.home.present()
    stocks = list(market.listed.values())[:_SUGGESTED]
    span = market.span(PRICES, [company.id for company in stocks[:20]]) if stocks else None
    return page(
        "home.html",
        400 if problem else 200,
        fields={"kind": "analyze", "as_of": str(span[1].date()) if span else ""} | fields,
        problem=problem,
        stocks=stocks,
        models=service.models(),
        going=service.tasks.going(),
        runs=service.journal.runs(8),
    )
