"""This page lists runs."""

from fastapi import APIRouter, Response

from citedesk.web.context import PageDependency, ServiceDependency
from citedesk.web.parameters import Before, Words

router = APIRouter()
PAGE_SIZE = 50


@router.get("/runs")
def listing(
    service: ServiceDependency,
    page: PageDependency,
    ticker: Words = "",
    outcome: Words = "",
    kind: Words = "",
    before: Before = None,
) -> Response:
    """List the runs up to the header's date, newest first."""
    filters, until = {"ticker": ticker, "outcome": outcome, "kind": kind}, page.as_of.until
    found = service.runs.list(limit=PAGE_SIZE + 1, before=before, until=until, **filters)
    runs = found[:PAGE_SIZE]
    return page(
        "run/runs.html",
        runs=runs,
        overviews=service.runs.overviews([run for run in runs if not run.ticker]),
        filters=filters,
        run_kinds=service.runs.kinds,
        hides_later=until is not None and service.runs.any_after(until),
        before=before,
        older=runs[-1].started_at if len(found) > PAGE_SIZE else None,
    )
