"""These pages show the week, backtests, the track record, spend and the audit log."""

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
    """Show a week's decisions, ranked."""
    found = service.runs.week(day)
    tickers = [run.ticker or "" for run in found.runs]
    stocks = service.workspace.stocks(tickers)
    names = {ticker: stocks[ticker].name if ticker in stocks else None for ticker in tickers}
    return page("week.html", names=names, **dict(found))


@router.get("/backtests")
def backtests(service: ServiceDependency, page: PageDependency) -> Response:
    """List the latest backtests."""
    runs = service.runs.list(limit=30, kind="backtest")
    results = {run.run_id: service.runs.result(run.run_id) if run.outcome else None for run in runs}
    return page("backtests.html", runs=runs, results=results)


@router.get("/backtests/compare")
def comparison(service: ServiceDependency, page: PageDependency, request: Request) -> Response:
    """Set two backtests side by side."""
    records = [service.runs.get(run, calls=False) for run in request.query_params.getlist("run")[:3]]
    if len(records) != 2 or not all("curves" in record.documents for record in records):
        raise CitedeskError("bad_option", "Tick two finished backtests to compare.")
    one, other = ((Backtest.model_validate(r.documents["result"]), r.documents["curves"]) for r in records)
    return page("comparison.html", results=(one[0], other[0]), **compare(one, other))


@router.get("/record")
def track_record(service: ServiceDependency, page: PageDependency) -> Response:
    """Show the track record as it was last scored."""
    record = service.runs.track_record()
    return page("record.html", record=record, tables=track_tables(record))


@router.post("/record")
def score(service: ServiceDependency, page: PageDependency, _: FormFields) -> Response:
    """Score the decisions whose horizon has passed."""
    record = service.runs.score()
    return page("record.html", record=record, tables=track_tables(record))


@router.get("/spend")
def spend(service: ServiceDependency, page: PageDependency) -> Response:
    """Show what each model has cost."""
    totals = service.runs.totals()
    by_model = {
        name: [total.usage for total in totals if total.model == name]
        for name in sorted({t.model for t in totals})
    }
    return page("spend.html", totals=totals[: 3 * _ROWS], by_model=by_model)


@router.get("/audit")
def audit(service: ServiceDependency, page: PageDependency, before: Before = None) -> Response:
    """Show the newest audit entries."""
    entries = service.runs.audit(limit=_ROWS, before=before)
    older = entries[-1].at if len(entries) == _ROWS else None
    return page("audit.html", events=[(entry, event_summary(entry)) for entry in entries], older=older)
