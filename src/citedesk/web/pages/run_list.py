"""This page lists runs."""

from fastapi import APIRouter, Response

from citedesk.web.api.routing import Name
from citedesk.web.context import Before, PageDependency, ServiceDependency

router = APIRouter()
PAGE_SIZE = 50


@router.get("/runs")
def listing(
    service: ServiceDependency,
    page: PageDependency,
    ticker: Name = None,
    outcome: Name = None,
    kind: Name = None,
    before: Before = None,
) -> Response:
    """List runs, newest first."""
    found = service.runs.list(limit=PAGE_SIZE, ticker=ticker, outcome=outcome, kind=kind, before=before)
    filters = {"ticker": ticker or "", "outcome": outcome or "", "kind": kind or ""}
    older = filters | {"before": found[-1].started_at.isoformat()} if len(found) == PAGE_SIZE else None
    return page("runs.html", runs=found, filters=filters, older=older, run_kinds=service.runs.kinds)
