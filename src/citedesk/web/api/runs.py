"""These routes list runs, and give each one with its files."""

from typing import Literal, get_args

from fastapi import Response

from citedesk.errors import CitedeskError
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.portfolio import Proposal
from citedesk.records.proofs import Verification
from citedesk.web.api.routing import Limit, Name, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.downloads import MEDIA_TYPES, ReportFormat, download, report_download
from citedesk.web.parameters import Before

router = api_router()


@router.get("/runs", tags=["runs"])
def runs(
    service: ServiceDependency,
    ticker: Name = None,
    outcome: Name = None,
    kind: Name = None,
    before: Before = None,
    limit: Limit = 50,
) -> list[RunSummary]:
    """List runs, newest first. For the next page, pass the last one's `started_at` as `before`."""
    return service.runs.list(limit=limit, ticker=ticker, outcome=outcome, kind=kind, before=before)


@router.get("/runs/{run_id}", tags=["runs"])
def run(run_id: str, service: ServiceDependency, calls: bool = False) -> RunRecord:
    """Get a run. Its result and evidence are under `documents`. `calls` adds every prompt and reply."""
    return service.runs.get(run_id, calls=calls)


@router.get("/runs/{run_id}/verification", tags=["runs"])
def verify(run_id: str, service: ServiceDependency) -> Verification:
    """Check a run's figures again, and whether anything in it was changed."""
    return service.runs.verify(service.runs.summary(run_id).run_id)


@router.get("/runs/{run_id}/trades", tags=["runs"], responses={200: {"content": {"text/csv": {}}}})
def trades(run_id: str, service: ServiceDependency, format: Literal["csv", "json"] = "json") -> Response:
    """Download an approved proposal's trades."""
    record = service.runs.get(run_id, calls=False)
    if not isinstance(service.result_of(record), Proposal):
        raise CitedeskError("not_found", f"Run {record.run_id} is not a proposal.")
    return download(service.runs.exported(record.run_id, format), record.run_id, format)


@router.get(
    "/runs/{run_id}/report",
    tags=["runs"],
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPES[format]: {} for format in get_args(ReportFormat)}}},
)
def report(run_id: str, service: ServiceDependency, format: ReportFormat = "html") -> Response:
    """Download a decision's or a brief's report or tables, with its review status, or a digest as `html` or `md`."""
    return report_download(service, run_id, format)
