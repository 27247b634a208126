"""These pages keep, download, send and list digests."""

from typing import Any, Literal

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.present import digest as present
from citedesk.present.digest.links import AppLinks
from citedesk.present.digest.words import kept_title, watchlist_title
from citedesk.present.schedules import delivery_cause
from citedesk.records.digest import Digest
from citedesk.records.journal import RunRecord
from citedesk.settings.models import Caps
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.downloads import download
from citedesk.web.parameters import Before, ListName
from citedesk.web.services import digests
from citedesk.web.services.digests import MOST_NOTES, DigestRequest, NotesQuote, SendRequest
from citedesk.web.services.previews import Wanted
from citedesk.web.services.requests import Work
from citedesk.web.services.service import Service
from citedesk.web.services.watchlists import checked_subject
from citedesk.web.services.work import model_settings, offered_models

router = APIRouter(prefix="/digests")
PAGE_SIZE = 50


@router.get("")
def earlier(service: ServiceDependency, page: PageDependency, before: Before = None) -> Response:
    """List the digests that were kept."""
    kept = service.workspace.kept_digests(limit=PAGE_SIZE + 1, before=before, until=page.as_of.until)
    following = kept[PAGE_SIZE - 1].started_at.isoformat() if len(kept) > PAGE_SIZE else None
    return page("home/digests.html", kept=kept[:PAGE_SIZE], following=following, kept_title=kept_title)


@router.get("/download")
def download_digest(
    service: ServiceDependency,
    page: PageDependency,
    name: ListName = "",
    format: Literal["html", "md"] = "html",
) -> Response:
    """Download the digest that the home page shows, and keep nothing."""
    digest = service.previews.current(Wanted(checked_subject(service, name or None), page.as_of.when)).digest
    write = present.page if format == "html" else present.markdown
    return download(write(digest, page.lang), f"digest-{digest.as_of}", format)


@router.get("/new")
def new(service: ServiceDependency, page: PageDependency) -> Response:
    """Show the form that keeps a digest. Once it has been filled in, this also shows its quote."""
    asked = page.request.query_params
    names = ("watchlist", "analyze", "model", "max_cost", "to")
    fields = {name: asked[name] for name in names if name in asked}
    try:
        request = DigestRequest.model_validate(fields | {"as_of": page.as_of.when, "lang": page.lang})
        checked_subject(service, request.watchlist)
        digests.check_destinations(service, request.to)
        quoted = digests.quote_notes(service, request) if "analyze" in fields else None
    except (CitedeskError, ValidationError) as error:
        return _form(service, page, fields, problem=page.problem(error))
    return _form(service, page, fields, quoted=quoted)


@router.post("")
def keep(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Keep a digest, and watch it being made."""
    try:
        task = digests.keep(service, DigestRequest.model_validate(fields | {"lang": page.lang}))
    except (CitedeskError, ValidationError) as error:
        return _form(service, page, fields, problem=page.problem(error))
    return RedirectResponse(f"/tasks/{task.task_id}", 303)


@router.post("/{run_id}/send")
def send(run_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    """Send a kept digest, and watch it go."""
    task = digests.send(service, run_id, SendRequest.model_validate(fields))
    return RedirectResponse(f"/tasks/{task.task_id}", 303)


def digest_markup(digest: Digest, language: str, links: AppLinks) -> Markup:
    """Return a digest for a page of the app. Its own template has escaped every text in it."""
    return Markup(present.body(digest, language, run_link=lambda run_id: f"/runs/{run_id}", links=links))


def digest_context(service: Service, run: RunRecord, digest: Digest, language: str) -> dict[str, Any]:
    """Return what `digest_run.html` needs to show a kept digest, with the last attempt to send it to each address."""
    attempts = {event.step: event for event in run.events if event.kind == "delivery_ended"}
    receipts = [event.body for event in attempts.values()]
    tried = {receipt["destination"] for receipt in receipts}
    reached = tried - {receipt["destination"] for receipt in receipts if receipt["status"] != "sent"}
    return {
        "digest": digest,
        "markup": digest_markup(digest, language, AppLinks(digest.as_of)),
        "attempts": list(attempts.values()),
        "delivery_cause": delivery_cause,
        "unsent": [one for one in digests.destinations(service) if one.name not in reached],
        "downloads": {"html": "HTML", "md": "Markdown"},
        "under": "/",
    }


def plan_choices(service: Service) -> dict[str, Any]:
    """Return what the fields of `macros/digest_plan.html` offer."""
    return {
        "ceilings": {model: _ceiling(service, model) for model in offered_models(service.workspace)},
        "destinations": digests.destinations(service),
        "most_notes": MOST_NOTES,
    }


def _ceiling(service: Service, model: str) -> float | None:
    return Caps.of(model_settings(service.workspace, Work.model_validate({"model": model}))).max_cost


def _form(
    service: Service,
    page: Page,
    fields: dict[str, str],
    *,
    quoted: NotesQuote | None = None,
    problem: str | None = None,
) -> Response:
    return page(
        "home/digest_new.html",
        400 if problem else 200,
        fields=fields,
        quoted=quoted,
        problem=problem,
        title=watchlist_title(fields.get("watchlist")),
        **plan_choices(service),
    )
