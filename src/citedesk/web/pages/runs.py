"""These pages show a run and its trace."""

from typing import Any

from fastapi import APIRouter, Response

from citedesk.errors import CitedeskError
from citedesk.present.backtest.tearsheet import tear_sheet_context
from citedesk.present.proposal import proposal_context
from citedesk.present.report import html_parts
from citedesk.present.report_links import ReportLinks
from citedesk.present.sweep.page import sweep_context
from citedesk.present.sweep.setting_names import IN_WORDS
from citedesk.present.trace import event_summary
from citedesk.records.digest import Digest
from citedesk.records.lab import Backtest
from citedesk.records.portfolio import Proposal
from citedesk.records.runs import Analysis, Research
from citedesk.records.sweep import Sweep
from citedesk.web.context import PageDependency, ServiceDependency
from citedesk.web.downloads import ReportFormat, report_download
from citedesk.web.pages.chat import conversation_context
from citedesk.web.pages.digests import digest_context
from citedesk.web.parameters import Skip

router = APIRouter()
PAGE_SIZE = 50


@router.get("/runs/{run_id}")
def show(run_id: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Show a run on the page that suits its result."""
    run = service.runs.get(run_id, calls=False)
    result = service.result_of(run)
    template, context = "run/no_report.html", dict[str, Any]()
    if run.line:
        template, context = "chat/conversation.html", conversation_context(service, run)
    elif isinstance(result, Proposal):
        run = run.model_copy(update={"usage": result.usage})  # its calls are those of its decisions
        template, context = "run/proposal.html", proposal_context(result, page.lang)
    elif isinstance(result, Backtest):
        template, context = "tearsheet.html", tear_sheet_context(result, run.documents["curves"])
    elif isinstance(result, Sweep):
        template, context = "sweep.html", sweep_context(result, IN_WORDS)
    elif isinstance(result, Digest):
        run = run.model_copy(update={"usage": result.usage})  # its calls are those of its notes
        template, context = "home/digest_run.html", digest_context(service, run, result, page.lang)
    elif isinstance(result, Research) and (result.report or result.draft):
        template, context = html_parts(result, page.lang, ReportLinks(run.run_id, result.as_of))
        context["downloads"] = {"html": "HTML", "md": "Markdown"}
        if isinstance(result, Analysis) and result.note:
            context["downloads"] |= {"xlsx": "Excel", "csv": "CSV"}
    return page(template, run=run, **service.standing(run.run_id), **context)


@router.get("/runs/{run_id}/report")
def download(
    run_id: str, service: ServiceDependency, page: PageDependency, format: ReportFormat = "html"
) -> Response:
    """Download a report as the API does, except that a refusal is a page."""
    try:
        return report_download(service, run_id, format)
    except CitedeskError as error:
        if format != "pdf" or error.code != "missing_extra":
            raise
        return page("run/no_pdf.html", 400, run_id=service.runs.summary(run_id).run_id)


@router.get("/runs/{run_id}/trace")
def trace(
    run_id: str,
    service: ServiceDependency,
    page: PageDependency,
    skip: Skip = 0,
) -> Response:
    """Show a run's drafts, prompts and costs."""
    run = service.runs.get(run_id, calls=False)
    calls = service.runs.calls(run.run_id, skip=skip, limit=PAGE_SIZE + 1)
    checks = {(e.step, e.body["draft"]): e.body["problems"] for e in run.events if e.kind == "check"}
    result = service.result_of(run) if run.kind == "proposal" else None
    if isinstance(result, Proposal):
        run = run.model_copy(update={"usage": result.usage})
    return page(
        "run/trace.html",
        run=run,
        decisions=result.runs if isinstance(result, Proposal) else {},
        **service.standing(run.run_id),
        calls=[(call, checks.get((call.step, call.request.get("attempt")))) for call in calls[:PAGE_SIZE]],
        following=skip + PAGE_SIZE if len(calls) > PAGE_SIZE else None,
        events=[(event, event_summary(event)) for event in run.events[-500:]],
    )
