"""These pages add data to the store by a fetch or the sample, list the imports, and take one back."""

from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present import imports as words
from citedesk.present.fetches import outcomes_of
from citedesk.records.import_log import ImportEntry
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.pages.numbered_pages import PageNumber, paged
from citedesk.web.services import adding_data
from citedesk.web.services.adding_data import FetchOrder, in_short, past_imports, sample_import
from citedesk.web.services.service import Service
from citedesk.web.services.stored_data import counts_on, next_steps

router = APIRouter()
_ROWS = 25


@router.get("/imports")
def imports(
    service: ServiceDependency,
    page: PageDependency,
    number: PageNumber = 1,
    tickers: str = "",
    undone: int | None = None,
) -> Response:
    """Show the ways to add data, the uploads that wait, and the imports so far."""
    entries, kept = past_imports(service), service.workspace.imports.uploads()
    return page(
        "data/imports.html",
        shown=paged(entries, number, _ROWS),
        unfinished=[upload for upload in kept if upload.state in ("queued", "asking")],
        upload_of={upload.import_id: upload.upload_id for upload in kept},
        going=[task for task in service.tasks.going() if task.kind in ("fetch", "sample")],
        fetches=service.workspace.jobs.list(limit=3, kind="fetch", state="done"),
        sample=sample_import(service),
        has_prices=any("prices" in entry.tables for entry in entries),
        was_undone=undone is not None and all(entry.id != undone for entry in entries),
        tickers_to_fetch=tickers,
        in_short=in_short,
        words=words,
    )


@router.post("/imports/sample")
def add_sample(service: ServiceDependency, _: FormFields) -> Response:
    """Import the sample market, and watch that."""
    return RedirectResponse(f"/tasks/{adding_data.start_sample(service).task_id}", 303)


@router.get("/imports/sample")
def sample(service: ServiceDependency, page: PageDependency) -> Response:
    """Say what the sample is, and offer notes on those of its companies that have filings."""
    entry = sample_import(service)
    if entry is None:
        return RedirectResponse("/imports", 303)
    with_filings = [
        ticker for ticker, held in counts_on(service, None).tickers.items() if "documents" in held
    ]
    steps = next_steps(service, with_filings, page.as_of.until)
    return page("data/sample.html", sample=entry, steps=steps, words=words)


@router.get("/imports/fetch")
def fetch_form(service: ServiceDependency, page: PageDependency, tickers: str = "") -> Response:
    """Show the form of a fetch, which asks for the SEC's contact if there is none."""
    return _fetch_form(service, page, {"tickers": tickers})


@router.post("/imports/fetch")
def fetch(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Start a fetch, unless the reader has yet to be asked for the SEC's contact."""
    goes_without = fields.pop("without_sec", None) is not None
    try:
        order = FetchOrder.model_validate(fields | {"contact": ""} if goes_without else fields)
        if service.workspace.check_fetch(order.tickers) and not (order.contact or goes_without):
            return RedirectResponse(_fetch_address(" ".join(order.tickers)), 303)
        task = adding_data.start_fetch(service, order)
    except (CitedeskError, ValidationError) as error:
        return _fetch_form(service, page, fields, page.problem(error))
    return RedirectResponse(f"/tasks/{task.task_id}", 303)


@router.get("/imports/fetches/{task_id}")
def fetched(task_id: str, service: ServiceDependency, page: PageDependency) -> Response:
    """Say which source gave what, and what is missing and why."""
    report = adding_data.fetch_report(service, task_id)
    return page(
        "data/fetched.html",
        report=report,
        outcomes=outcomes_of(report),
        steps=next_steps(service, report.tickers, page.as_of.until),
        in_short=in_short,
        words=words,
    )


@router.get("/imports/{import_id}/undo")
def confirm_undo(import_id: int, service: ServiceDependency, page: PageDependency) -> Response:
    """Say what undoing an import would take out."""
    return page("data/undo.html", entry=_entry(service, import_id), in_short=in_short, words=words)


@router.post("/imports/{import_id}/undo")
def undo(import_id: int, service: ServiceDependency, _: FormFields) -> Response:
    """Take an import back."""
    service.workspace.imports.undo(_entry(service, import_id).id)
    return RedirectResponse(f"/imports?undone={import_id}", 303)


def _entry(service: Service, import_id: int) -> ImportEntry:
    for entry in past_imports(service):
        if entry.id == import_id:
            return entry
    raise CitedeskError("not_found", Phrase("There is no such import, or it has been undone."))


def _fetch_address(tickers: str) -> str:
    return "/imports/fetch?" + urlencode({"tickers": tickers})


def _fetch_form(service: Service, page: Page, fields: dict[str, str], problem: str | None = None) -> Response:
    return page(
        "data/fetch.html",
        400 if problem else 200,
        here=_fetch_address(fields.get("tickers", "")),
        fields=fields,
        problem=problem,
        asks_contact=not service.workspace.sec_contact,
        sample=sample_import(service),
    )
