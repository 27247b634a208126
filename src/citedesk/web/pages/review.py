"""These pages show what waits for a person, and take the answer."""

from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from citedesk.web.context import FormFields, PageDependency, ServiceDependency
from citedesk.web.reviewing import Answer, decide

router = APIRouter()
PAGE_SIZE = 50


@router.post("/runs/{run_id}/review")
def review(run_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    """Approve or reject a run, and remember who did."""
    answer = Answer.model_validate(fields)
    return _remembering(
        answer, RedirectResponse(f"/runs/{decide(service.workspace, run_id, answer).run_id}", 303)
    )


@router.get("/review")
def queue(service: ServiceDependency, page: PageDependency) -> Response:
    """List what waits for a person."""
    return page(
        "review.html", runs=service.runs.waiting(limit=PAGE_SIZE), questions=service.tasks.questions()
    )


@router.post("/tool-calls/{question_id}/review")
def review_tool_call(question_id: str, service: ServiceDependency, fields: FormFields) -> Response:
    """Allow or deny a tool call."""
    answer = Answer.model_validate(fields)
    question = service.tasks.answer(question_id, answer.approve, answer.by)
    return _remembering(answer, RedirectResponse(f"/tasks/{question.task_id}", 303))


def _remembering(answer: Answer, response: Response) -> Response:
    """The next form offers the same name."""
    if answer.by:
        response.set_cookie("reviewer", quote(answer.by), max_age=10**8, samesite="strict")
    return response
