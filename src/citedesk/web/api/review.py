"""These routes list what waits for a person, and take the answer."""

from pydantic import BaseModel

from citedesk.records.journal import RunSummary
from citedesk.records.overviews import Ruling, RunOverview
from citedesk.web.api.routing import Limit, api_router
from citedesk.web.context import ServiceDependency
from citedesk.web.parameters import Before
from citedesk.web.services.reviewing import Answer, ToolCall, decide, tool_calls
from citedesk.web.services.tasks import Question

router = api_router()


class Queue(BaseModel):
    """The queue holds whatever waits for a person."""

    runs: list[RunSummary]
    """These are reports, proposals and handoffs."""
    tool_calls: list[ToolCall]
    overviews: dict[str, RunOverview]
    """These give, by its id, what tells each of the runs from the others."""


@router.get("/review", tags=["review"])
def queue(service: ServiceDependency, limit: Limit = 50, before: Before = None) -> Queue:
    """List what waits for a person."""
    runs = service.runs.waiting(limit=limit, before=before)
    return Queue(runs=runs, tool_calls=tool_calls(service), overviews=service.runs.overviews(runs))


@router.get("/review/decided", tags=["review"])
def decided(service: ServiceDependency, limit: Limit = 50, before: Before = None) -> list[Ruling]:
    """List who decided what, newest first. A tool call that nobody answered is `expired`."""
    return service.runs.decided(limit=limit, before=before)


@router.post("/runs/{run_id}/review", tags=["review"])
def review(run_id: str, answer: Answer, service: ServiceDependency) -> RunSummary:
    """Approve or reject a run. Of two answers at once, the second gets a 409."""
    return decide(service.workspace, run_id, answer)


@router.post("/tool-calls/{question_id}/review", tags=["review"])
def review_tool_call(question_id: str, answer: Answer, service: ServiceDependency) -> Question:
    """Allow or deny a call that a conversation is waiting on."""
    return service.tasks.answer(question_id, answer.approve, answer.by)
