"""These routes give the week, the track record, spend and the audit log."""

from collections.abc import Sequence

from citedesk.records.history import WeekByDay
from citedesk.records.journal import Entry, RunSummary, Total
from citedesk.records.portfolio import TrackRecord
from citedesk.records.saved_rules import SavedRule, SavedRules
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.parameters import Before, Day, Skip
from citedesk.web.services.rule_requests import RuleChoice, RuleToSave

router = api_router()


@router.get("/week", tags=["results"])
def week(service: ServiceDependency, day: Day = None, as_of: Day = None) -> list[RunSummary]:
    """Rank each stock's newest decision in that day's week. The default is the latest week that has any."""
    return service.runs.week(day, until=as_of).runs


@router.get("/week/days", tags=["results"])
def week_by_day(
    service: ServiceDependency, day: Day = None, as_of: Day = None, skip: Skip = 0, limit: Limit = 50
) -> WeekByDay:
    """Rank that week's decisions date by date. Those after `as_of` are left out."""
    return service.runs.week_by_day(day, until=as_of, skip=skip, limit=limit)


@router.get("/track-record", tags=["results"])
def track_record(service: ServiceDependency, as_of: Day = None) -> TrackRecord:
    """Get the track record as it was last scored, of the horizons that had ended by `as_of`."""
    return service.runs.track_record(as_of)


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


@router.get("/rules", tags=["results"])
def rules(service: ServiceDependency) -> SavedRules:
    """List the rules that were saved from backtests, and say which is in use."""
    return service.workspace.rules.list()


@router.post("/rules", tags=["results"])
def save_rule(asked: RuleToSave, service: ServiceDependency) -> SavedRule:
    """Save the rule that a backtest fitted."""
    return service.workspace.rules.save(asked.run, asked.name, replace=asked.replace)


@router.post("/rules/use", tags=["results"])
def use_rule(choice: RuleChoice, service: ServiceDependency) -> SavedRules:
    """Choose the rule that stands beside the desk: a saved one, `none` or `auto`."""
    return service.workspace.rules.use(choice.name)


@router.post("/rules/remove", tags=["results"])
def remove_rule(choice: RuleChoice, service: ServiceDependency) -> SavedRules:
    """Delete a saved rule. Runs that used it keep its view."""
    return service.workspace.rules.remove(choice.name)
