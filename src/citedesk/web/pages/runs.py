"""A run's page and its trace, the list of runs, and the review queue."""

from itertools import islice
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import RedirectResponse

from citedesk.present.proposal import proposal_tables
from citedesk.present.report import html_parts
from citedesk.present.tearsheet import tear_sheet_context
from citedesk.present.trace import event_summary
from citedesk.records.lab import Backtest
from citedesk.records.portfolio import Proposal
from citedesk.web.api import Name
from citedesk.web.context import Before, FormFields, PageDependency, ServiceDependency
from citedesk.web.pages.chat import conversation_page
from citedesk.web.requests import Answer, Caps
from citedesk.workspace.publishing import KINDS, stored_result

router = APIRouter()
A_PAGE = 50


@router.get("/runs")
def listing(
    service: ServiceDependency,
    page: PageDependency,
    ticker: Name = None,
    outcome: Name = None,
    kind: Name = None,
    before: Before = None,
) -> Response:
    found = service.workspace.runs.list(
        limit=A_PAGE, ticker=ticker, outcome=outcome, kind=kind, before=before
    )
    filters = {"ticker": ticker or "", "outcome": outcome or "", "kind": kind or ""}
    older = filters | {"before": found[-1].started_at.isoformat()} if len(found) == A_PAGE else None
    return page("runs.html", runs=found, filters=filters, older=older)


@router.get("/runs/{run_id}")
def show(run_id: str, service: ServiceDependency, page: PageDependency) -> Response:
    run = service.journal.record(run_id, calls=False)
    result = run.documents.get("result")
    if run.kind == "chat":
        return conversation_page(service, page, run)
    if result and run.kind == "proposal":
        proposal = Proposal.model_validate(result)
        return page("proposal.html", run=run, proposal=proposal, tables=proposal_tables(proposal))
    if result and run.kind == "backtest":
        return page(
            "tearsheet.html",
            run=run,
            **tear_sheet_context(Backtest.model_validate(result), run.documents["curves"]),
        )
    if result and run.kind in KINDS and (result["report"] or result["draft"]):
        template, context = html_parts(stored_result(run), page.lang)
        return page(template, run=run, **context)
    return page("no_report.html", run=run)


@router.get("/runs/{run_id}/trace")
def trace(
    run_id: str,
    service: ServiceDependency,
    page: PageDependency,
    skip: Annotated[int, Query(ge=0, le=10**7)] = 0,
) -> Response:
    run = service.journal.record(run_id, calls=False)
    calls = list(islice(service.journal.spending.calls(run.run_id), skip, skip + A_PAGE + 1))
    checks = {(e.step, e.body["draft"]): e.body["problems"] for e in run.events if e.kind == "check"}
    return page(
        "trace.html",
        run=run,
        calls=[(call, checks.get((call.step, call.request.get("attempt")))) for call in calls[:A_PAGE]],
        following=skip + A_PAGE if len(calls) > A_PAGE else None,
        events=[(event, event_summary(event)) for event in run.events[-500:]],
    )


@router.post("/runs/{run_id}/review")
def review(run_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    answer = Answer.model_validate(fields)
    response = RedirectResponse(f"/runs/{service.review(run_id, answer).run_id}", 303)
    if answer.by:
        response.set_cookie("reviewer", quote(answer.by), max_age=10**8, samesite="strict")
    return response


@router.post("/runs/{run_id}/resume")
def resume(run_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    return RedirectResponse(f"/tasks/{service.resume(run_id, Caps.model_validate(fields)).task_id}", 303)


@router.get("/review")
def queue(service: ServiceDependency, page: PageDependency) -> Response:
    return page("review.html", runs=service.journal.waiting(A_PAGE), questions=service.tasks.questions())


@router.post("/tool-calls/{question_id}/review")
def review_tool_call(question_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    question = service.tasks.answer(question_id, Answer.model_validate(fields).approve)
    return RedirectResponse(f"/tasks/{question.task_id}", 303)
