"""These routes list what waits for a person, and take the answer."""

from pydantic import BaseModel

from citedesk.records.journal import RunSummary
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.reviewing import Answer, decide
from citedesk.web.tasks import Question

router = api_router()


class Queue(BaseModel):
    """The queue holds whatever waits for a person."""

    runs: list[RunSummary]
    """These are reports, proposals and handoffs."""
    tool_calls: list[Question]


@router.get("/review", tags=["review"])
def queue(service: ServiceDependency, limit: Limit = 50) -> Queue:
    """List what waits for a person."""
    return Queue(runs=service.runs.waiting(limit=limit), tool_calls=service.tasks.questions())


@router.post("/runs/{run_id}/review", tags=["review"])
def review(run_id: str, answer: Answer, service: ServiceDependency) -> RunSummary:
    """Approve or reject a run. Of two answers at once, the second gets a 409."""
    return decide(service.workspace, run_id, answer)


@router.post("/tool-calls/{question_id}/review", tags=["review"])
def review_tool_call(question_id: str, answer: Answer, service: ServiceDependency) -> Question:
    """Allow or deny a call that a conversation is waiting on."""
    return service.tasks.answer(question_id, answer.approve, answer.by)
