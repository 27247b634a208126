"""These pages show what waits for a person, take the answer, and list who decided what."""

from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.web.context import FormFields, PageDependency, ServiceDependency
from citedesk.web.parameters import Before, Words
from citedesk.web.services.reviewing import Answer, decide_once, tool_calls

router = APIRouter()
_CARDS, _ROWS = 20, 50


@router.get("/review")
def queue(
    service: ServiceDependency, page: PageDependency, before: Before = None, answered: Words = ""
) -> Response:
    """List what waits for a person, under the run just `answered`. Tool calls come first, since they expire."""
    just_answered = service.runs.summary(answered) if answered else None
    found = service.runs.waiting(limit=_CARDS + 1, before=before)
    runs = sorted(found, key=lambda run: run.started_at, reverse=True)[:_CARDS]
    return page(
        "review/review.html",
        runs=runs,
        overviews=service.runs.overviews([*runs, just_answered] if just_answered else runs),
        just_answered=just_answered,
        questions=[] if before else tool_calls(service),
        before=before,
        older=runs[-1].started_at if len(found) > _CARDS else None,
    )


@router.get("/review/decided")
def decided(service: ServiceDependency, page: PageDependency, before: Before = None) -> Response:
    """List who decided what, when and why."""
    found = service.runs.decided(limit=_ROWS + 1, before=before)
    rulings = found[:_ROWS]
    return page(
        "review/decided.html",
        rulings=rulings,
        overviews=service.runs.overviews([ruling.run for ruling in rulings if not ruling.run.ticker]),
        before=before,
        older=rulings[-1].at if len(found) > _ROWS else None,
    )


@router.post("/runs/{run_id}/review")
def review(run_id: str, service: ServiceDependency, page: PageDependency, fields: FormFields) -> Response:
    """Approve or reject a run. A refused answer comes back as it was typed."""
    from_queue = fields.pop("back", "") == "/review"
    run_id = service.runs.summary(run_id).run_id
    try:
        answer = Answer.model_validate(fields)
        decide_once(service.workspace, run_id, answer)
    except (CitedeskError, ValidationError) as error:
        run = service.runs.summary(run_id)
        return page(
            "review/review_again.html",
            409 if run.reviewed else 400,
            under="/review",
            item=run,
            overview=service.runs.overviews([run])[run_id],
            typed=fields,
            problem=page.problem(error),
            back="/review" if from_queue else "",
        )
    address = f"/review?answered={run_id}" if from_queue else f"/runs/{run_id}"
    return _remembering(answer, RedirectResponse(address, 303))


@router.post("/tool-calls/{question_id}/review")
def review_tool_call(
    question_id: str, service: ServiceDependency, page: PageDependency, fields: FormFields
) -> Response:
    """Allow or deny a tool call. If the answer is refused and the call still waits, its card comes back."""
    try:
        answer = Answer.model_validate(fields)
        question = service.tasks.answer(question_id, answer.approve, answer.by)
    except (CitedeskError, ValidationError) as error:
        call = next((call for call in tool_calls(service) if call.question_id == question_id), None)
        if call is None:
            raise
        return page(
            "review/tool_call_again.html", 400, under="/review", call=call, problem=page.problem(error)
        )
    return _remembering(answer, RedirectResponse(f"/chat/{question.task_id}", 303))


def _remembering(answer: Answer, response: Response) -> Response:
    """The next form offers the same name."""
    if answer.by:
        response.set_cookie("reviewer", quote(answer.by), max_age=10**8, samesite="strict")
    return response
