"""The week, backtests, the track record, spend, the audit log and the data."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response

from citedesk.errors import CitedeskError
from citedesk.present.comparison import compare
from citedesk.present.proposal import track_tables
from citedesk.present.trace import event_summary
from citedesk.records.lab import Backtest
from citedesk.web.context import Before, Day, FormFields, PageDependency, ServiceDependency

router = APIRouter()
_ROWS = 100


@router.get("/week")
def week(service: ServiceDependency, page: PageDependency, day: Day = None) -> Response:
    monday, runs = service.week(day)
    earlier, later = (
        service.journal.decision_day(before=monday),
        service.journal.decision_day(after=monday + timedelta(6)),
    )
    market = service.home.present()
    names = {run.ticker: market.owner(run.ticker or "").name for run in runs}
    return page("week.html", monday=monday, runs=runs, names=names, earlier=earlier, later=later)


@router.get("/backtests")
def backtests(service: ServiceDependency, page: PageDependency) -> Response:
    runs = service.journal.runs(30, kind="backtest")
    results = {run.run_id: service.journal.document(run.run_id, "result") for run in runs}
    return page("backtests.html", runs=runs, results=results)


@router.get("/backtests/compare")
def comparison(service: ServiceDependency, page: PageDependency, request: Request) -> Response:
    records = [service.journal.record(run, calls=False) for run in request.query_params.getlist("run")[:3]]
    if len(records) != 2 or not all("curves" in record.documents for record in records):
        raise CitedeskError("bad_option", "Tick two finished backtests to compare.")
    one, other = ((Backtest.model_validate(r.documents["result"]), r.documents["curves"]) for r in records)
    return page("comparison.html", results=(one[0], other[0]), **compare(one, other))


@router.get("/record")
def track_record(service: ServiceDependency, page: PageDependency) -> Response:
    record = service.track_record()
    return page("record.html", record=record, tables=track_tables(record))


@router.post("/record")
def score(service: ServiceDependency, page: PageDependency, _: FormFields) -> Response:
    record = service.workspace.runs.score()
    return page("record.html", record=record, tables=track_tables(record))


@router.get("/spend")
def spend(service: ServiceDependency, page: PageDependency) -> Response:
    totals = service.workspace.runs.totals()
    by_model = {
        name: [total.usage for total in totals if total.model == name]
        for name in sorted({t.model for t in totals})
    }
    return page("spend.html", totals=totals[: 3 * _ROWS], by_model=by_model)


@router.get("/audit")
def audit(service: ServiceDependency, page: PageDependency, before: Before = None) -> Response:
    entries = service.journal.audit.latest(_ROWS, before)
    older = entries[-1].at if len(entries) == _ROWS else None
    return page("audit.html", events=[(entry, event_summary(entry)) for entry in entries], older=older)


@router.get("/data")
def data(service: ServiceDependency, page: PageDependency) -> Response:
    return page("data.html", coverage=service.coverage(), most=3 * _ROWS)


@router.get("/api")
def reference(page: PageDependency, request: Request) -> Response:
    return page("api.html", spec=request.app.openapi())
