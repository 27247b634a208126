"""These routes list runs, and give each one with its files."""

import urllib.parse
from typing import Literal

from fastapi import Response

from citedesk.errors import CitedeskError
from citedesk.records.digest import Digest
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.portfolio import Proposal
from citedesk.records.proofs import Verification
from citedesk.records.runs import Research
from citedesk.web.api.routing import Limit, Name, api_router
from citedesk.web.context import Before, ServiceDependency

router = api_router()
ReportFormat = Literal["html", "md", "pdf", "xlsx", "csv"]
_MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "pdf": "application/pdf",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}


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
    name = {"Content-Disposition": f'attachment; filename="{record.run_id}.{format}"'}
    return Response(
        service.runs.exported(record.run_id, format),
        200,
        name,
        "text/csv" if format == "csv" else "application/json",
    )


@router.get(
    "/runs/{run_id}/report",
    tags=["runs"],
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
def report(run_id: str, service: ServiceDependency, format: ReportFormat = "html") -> Response:
    """Download a decision's or a brief's report or tables, with its review status, or a digest as `html` or `md`."""
    record = service.runs.get(run_id, calls=False)
    result = service.result_of(record)
    if not isinstance(result, Research | Digest):
        raise CitedeskError("not_found", f"Run {record.run_id} is not a finished decision, brief or digest.")
    subject = result.ticker.lstrip("^") if isinstance(result, Research) else "digest"
    name = urllib.parse.quote(f"{subject}-{result.as_of}-{record.run_id}.{format}", safe="")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(service.runs.exported(record.run_id, format), 200, headers, _MEDIA_TYPES[format])
