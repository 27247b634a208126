"""These pages list backtests and sweeps, compare two backtests, and keep the rules that were fitted."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.present.backtest.comparison import compare
from citedesk.records.lab import Backtest
from citedesk.web.context import FormFields, Page, PageDependency, ServiceDependency
from citedesk.web.parameters import Before
from citedesk.web.services.rule_requests import RuleChoice, RuleToSave
from citedesk.web.services.service import Service

router = APIRouter()
_ROWS = 20
_RULES = "/backtests/rules"


@router.get("/backtests")
def backtests(service: ServiceDependency, page: PageDependency, before: Before = None) -> Response:
    """List backtests and sweeps, newest first."""
    return page("results/backtests.html", ticked=[], problem=None, **_listed(service, before))


@router.get("/backtests/compare")
def comparison(service: ServiceDependency, page: PageDependency, request: Request) -> Response:
    """Set two backtests side by side."""
    ticked = list(dict.fromkeys(filter(None, request.query_params.getlist("run"))))
    records = [service.runs.get(run, calls=False) for run in ticked[:3]]
    if len(records) != 2 or not all("curves" in record.documents for record in records):
        problem = page.problem(CitedeskError("bad_option", Phrase("Tick two finished backtests to compare.")))
        return page("results/backtests.html", 400, ticked=ticked, problem=problem, **_listed(service, None))
    one, other = ((Backtest.model_validate(r.documents["result"]), r.documents["curves"]) for r in records)
    return page("results/comparison.html", results=(one[0], other[0]), **compare(one, other))


@router.get(_RULES)
def rules(service: ServiceDependency, page: PageDependency, run: str = "") -> Response:
    """Show the saved rules and, given a backtest, the form that saves its own."""
    return _rules_page(service, page, {"run": service.runs.summary(run).run_id} if run else {})


@router.post(_RULES)
def save_rule(service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Save the rule that a backtest fitted."""
    try:
        asked = RuleToSave.model_validate(fields)
        service.workspace.rules.save(asked.run, asked.name, replace=asked.replace)
    except (CitedeskError, ValidationError) as error:
        return _rules_page(service, page, fields, page.problem(error))
    return RedirectResponse(_RULES, 303)


@router.post(f"{_RULES}/use")
def use_rule(service: ServiceDependency, fields: FormFields) -> Response:
    """Choose the rule that stands beside the desk."""
    service.workspace.rules.use(RuleChoice.model_validate(fields).name)
    return RedirectResponse(_RULES, 303)


@router.post(f"{_RULES}/remove")
def remove_rule(service: ServiceDependency, fields: FormFields) -> Response:
    """Delete a saved rule."""
    service.workspace.rules.remove(RuleChoice.model_validate(fields).name)
    return RedirectResponse(_RULES, 303)


def _listed(service: Service, before: Before) -> dict[str, Any]:
    found = [
        run
        for kind in ("backtest", "sweep")
        for run in service.runs.list(limit=_ROWS + 1, kind=kind, before=before)
    ]
    runs = sorted(found, key=lambda run: run.started_at, reverse=True)[:_ROWS]
    older = runs[-1].started_at if len(found) > _ROWS else None
    return {"runs": runs, "overviews": service.runs.overviews(runs), "before": before, "older": older}


def _rules_page(service: Service, page: Page, typed: dict[str, str], problem: str | None = None) -> Response:
    saved = service.workspace.rules.list()
    return page("results/rules.html", 400 if problem else 200, saved=saved, typed=typed, problem=problem)
