"""These pages take a form to its quote, and start the work.

A posted form is kept as a draft and then redirected to, so Back and reload never ask to post it again.
"""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.i18n import ENGLISH, Phrase, translate
from citedesk.present.work_wording import rough_duration, with_field_names, with_setting_names
from citedesk.records.holdings_file import LARGEST_HOLDINGS_FILE
from citedesk.records.runs import Failure
from citedesk.settings.models import RULES, SIMULATED
from citedesk.web.context import Page, PageDependency, ServiceDependency
from citedesk.web.pages import tasks
from citedesk.web.pages.work_form import FILE_TOO_LARGE, PostedDraft, model_in, work_of
from citedesk.web.services.caps import ceilings
from citedesk.web.services.drafts import Draft
from citedesk.web.services.quotes import caps_to_offer
from citedesk.web.services.requests import WorkKindName
from citedesk.web.services.service import Service
from citedesk.web.services.stocks import stocks_by_ticker
from citedesk.web.services.work import WORK_KINDS, offered_models
from citedesk.web.wording.field_errors import describe_field_error

router = APIRouter()
_FREE_MODELS = (RULES, SIMULATED)
_LATEST_RUNS = 8
_ABOUT_HOLDINGS = ("bad_holdings", "ambiguous_numbers")
_DRAFT_IS_GONE = Draft(
    problem=Failure.of(CitedeskError("not_found", Phrase("That form is no longer kept. Fill it in again.")))
)


@router.get("/new")
def new(
    service: ServiceDependency,
    page: PageDependency,
    kind: WorkKindName = "analyze",
    tickers: str = "",
    watchlist: str = "",
    draft: str = "",
) -> Response:
    """Show the form that starts work, filled from a draft or from its address."""
    if draft:
        return _form(service, page, service.drafts.find(draft) or _DRAFT_IS_GONE, draft)
    return _form(service, page, Draft(fields={"kind": kind, "tickers": tickers, "watchlist": watchlist}))


@router.post("/quote")
def ask_for_quote(service: ServiceDependency, posted: PostedDraft) -> Response:
    """Keep the form, and go to its quote. Fields that were quoted already go back to the form, to be changed."""
    if posted.fields.get("accept_quote"):
        return _to_form(service.drafts.save(posted))
    return _to_quote(service.drafts.save(posted))


@router.get("/new/quote")
def quote(service: ServiceDependency, page: PageDependency, draft: str = "") -> Response:
    """Show what a draft's work would take. If it could not start, show the form again and say why."""
    filled = service.drafts.find(draft) or _DRAFT_IS_GONE
    if filled.problem:
        return _form(service, page, filled, draft)
    try:
        work = work_of(filled)
        offer = service.quote(work)
    except (CitedeskError, ValidationError) as error:
        return _form(service, page, _with_problem(filled, error), draft)
    return page(
        "work/quote.html",
        work=work,
        fields=filled.fields,
        draft_id=draft,
        quote=offer,
        higher_caps=caps_to_offer(service.workspace, work, offer),
        why_quick=Phrase.from_stored(offer.why_quick) if offer.why_quick else None,
        in_form_terms=lambda text: with_setting_names(
            with_field_names(translate(text, page.lang), page.lang)
        ),
        rough_duration=rough_duration,
    )


@router.post("/new/start")
def start_if_free(service: ServiceDependency, posted: PostedDraft) -> Response:
    """Start work that calls no model. Any other is quoted first."""
    if (model_in(posted.fields) or service.workspace.settings.model) in _FREE_MODELS:
        return _start(service, posted)
    return _to_quote(service.drafts.save(posted))


@router.post("/tasks")
def start(service: ServiceDependency, posted: PostedDraft) -> Response:
    """Start the work of a draft that was quoted, or that of the fields themselves."""
    if "draft" not in posted.fields:
        return _start(service, posted)
    return _start(service, service.drafts.find(posted.fields["draft"]) or _DRAFT_IS_GONE, quoted=True)


def _start(service: Service, draft: Draft, *, quoted: bool = False) -> Response:
    """Lead to the task, or else back to the filled form."""
    if draft.problem is None:
        try:
            work = work_of(draft, accept_quote=quoted)
            # A quote refuses a stock with no prices on that date, and knows what cap would be enough.
            names_stocks = work.tickers and work.kind != "backtest"
            has_own_cap = work.max_cost is not None or work.max_calls is not None
            offer = service.quote(work) if has_own_cap or (names_stocks and not quoted) else None
            task = service.start(work, service.drafts.save(draft), offer)
        except (CitedeskError, ValidationError) as error:
            draft = _with_problem(draft, error)
        else:
            return tasks.to_task(task)
    return _to_form(service.drafts.save(draft))


def _to_form(draft_id: str) -> Response:
    return RedirectResponse(f"/new?draft={draft_id}", 303)


def _to_quote(draft_id: str) -> Response:
    return RedirectResponse(f"/new/quote?draft={draft_id}", 303)


def _with_problem(draft: Draft, error: CitedeskError | ValidationError) -> Draft:
    if isinstance(error, ValidationError):
        error = CitedeskError("bad_option", describe_field_error(error.errors()[0]))
    elif error.code in _ABOUT_HOLDINGS and not isinstance(error.in_app, Phrase):
        error = CitedeskError("bad_holdings", with_field_names(error.message, ENGLISH))
    return draft.model_copy(update={"problem": Failure.of(error)})


def _form(service: Service, page: Page, draft: Draft, draft_id: str = "") -> Response:
    workspace, as_of = service.workspace, page.as_of
    defaults = {
        "as_of": str(as_of.when or ""),
        "end": str(as_of.until or ""),
        "model": workspace.settings.model,
        "backtest_model": model_in(draft.fields) if draft.fields.get("kind") == "backtest" else RULES,
    }
    fields = defaults | draft.fields
    if fields.get("kind") not in WORK_KINDS:
        fields["kind"] = "analyze"
    return page(
        "work/new.html",
        fields=fields,
        draft=draft,
        draft_id=draft_id,
        largest_file=LARGEST_HOLDINGS_FILE,
        file_too_large=FILE_TOO_LARGE,
        has_stocks=bool(stocks_by_ticker(service)),
        models=offered_models(workspace),
        free_models=_FREE_MODELS,
        ceilings={cap.name: cap.value for cap in ceilings(workspace, RULES)},
        watchlists=[watchlist for watchlist in workspace.watchlists.list() if watchlist.tickers],
        saved_rules=[rule.name for rule in workspace.rules.list().rules],
        work_kinds=list(WORK_KINDS),
        going=service.tasks.going(),
        runs=service.runs.list(limit=_LATEST_RUNS, until=as_of.until),
    )
