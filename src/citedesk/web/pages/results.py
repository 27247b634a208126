"""These pages show the week, the track record, spend and the audit log."""

from collections import defaultdict

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from citedesk.i18n import Phrase
from citedesk.present.trace import event_in_brief
from citedesk.records.runs import Usage
from citedesk.web.context import FormFields, PageDependency, ServiceDependency
from citedesk.web.parameters import Before, Day, Skip, Words

router = APIRouter()
_ROWS, _RANKED = 100, 50


@router.get("/week")
def week(service: ServiceDependency, page: PageDependency, day: Day = None, skip: Skip = 0) -> Response:
    """Show a week's decisions, ranked date by date. Past its first page, only the date `day` is shown."""
    found = service.runs.week_by_day(day, until=page.as_of.until, skip=skip, limit=_RANKED)
    days = [one for one in found.days if one.runs and (not skip or day in (None, one.day))]
    return page("results/week.html", week=found, days=days, skip=skip, page_size=_RANKED)


@router.get("/record")
def track_record(service: ServiceDependency, page: PageDependency, task: Words = "") -> Response:
    """Show the track record up to the header's date, and how the scoring that `task` names is going."""
    # The job is read first, so that one which has finished is never shown beside the record from before it.
    job = service.tasks.job(task) if task else None
    until = page.as_of.until and page.as_of.when
    record = service.cache.get(("track record", until), lambda: service.runs.track_record(until))
    return page(
        "results/record.html",
        record=record,
        caveats=[Phrase.from_stored(caveat) for caveat in record.caveats],
        scoring=job if job and job.kind == "scoring" else None,
    )


@router.post("/record")
def score(service: ServiceDependency, page: PageDependency, _: FormFields) -> Response:
    """Start scoring the decisions whose horizon has passed."""
    task = service.tasks.start("scoring", "", {"result_page": "/record"}, key="scoring")
    return RedirectResponse(page.as_of.link(f"/record?task={task.task_id}"), 303)


@router.get("/spend")
def spend(service: ServiceDependency, page: PageDependency, skip: Skip = 0) -> Response:
    """Show what each model has cost."""
    totals = service.runs.totals()
    this_month = page.as_of.today.replace(day=1)
    by_model = defaultdict[str, list[Usage]](list)
    for total in totals:
        by_model[total.model].append(total.usage)
    return page(
        "results/spend.html",
        totals=totals[skip : skip + _ROWS],
        today=[total.usage for total in totals if total.day == page.as_of.today],
        month=[total.usage for total in totals if total.day >= this_month],
        ever=[total.usage for total in totals],
        by_model=dict(sorted(by_model.items())),
        skip=skip,
        following=skip + _ROWS if len(totals) > skip + _ROWS else None,
    )


@router.get("/audit")
def audit(service: ServiceDependency, page: PageDependency, before: Before = None) -> Response:
    """Show the newest audit entries."""
    found = service.runs.audit(limit=_ROWS + 1, before=before)
    entries = found[:_ROWS]
    return page(
        "review/audit.html",
        events=[(entry, event_in_brief(entry)) for entry in entries],
        runs={run_id: service.runs.summary(run_id) for run_id in {entry.run_id for entry in entries}},
        before=before,
        older=entries[-1].at if len(found) > _ROWS else None,
    )
