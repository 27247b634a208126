"""These routes give the week, the track record, spend and the audit log."""

from collections.abc import Sequence

from citedesk.records.journal import Entry, RunSummary, Total
from citedesk.records.portfolio import TrackRecord
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import Before, Day, ServiceDependency

router = api_router()


@router.get("/week", tags=["results"])
def week(service: ServiceDependency, day: Day = None) -> list[RunSummary]:
    """Rank each stock's newest decision in that day's week. The default is the latest week that has any."""
    return service.runs.week(day).runs


@router.get("/track-record", tags=["results"])
def track_record(service: ServiceDependency) -> TrackRecord:
    """Get the track record as it was last scored."""
    return service.runs.track_record()


@router.post("/track-record", tags=["results"])
def score(service: ServiceDependency) -> TrackRecord:
    """Score the decisions whose horizon has passed."""
    return service.runs.score()


@router.get("/spend", tags=["results"])
def spend(service: ServiceDependency) -> Sequence[Total]:
    """Total the calls, tokens and cost by day, line and model."""
    return service.runs.totals()


@router.get("/audit", tags=["results"])
def audit(service: ServiceDependency, before: Before = None, limit: Limit = 100) -> list[Entry]:
    """List every run's audit entries, newest first."""
    return service.runs.audit(limit=limit, before=before)
