"""This module takes a person's answer to whatever waits for one."""

from pydantic import Field

from citedesk.errors import CitedeskError
from citedesk.records.journal import RunSummary
from citedesk.text.formatting import one_line
from citedesk.web.services.requests import Request
from citedesk.web.services.service import Service
from citedesk.web.services.tasks import Question
from citedesk.workspace.api import Workspace


class Answer(Request):
    """This is a person's answer to something that waits for one."""

    approve: bool
    by: str | None = Field(None, max_length=200, description="The default is the server's account.")
    reason: str | None = Field(None, max_length=2_000)


class ToolCall(Question):
    """This is a tool call that waits, with the turn of the conversation that led to it."""

    line: str | None = None
    message: str | None = None
    """The person wrote this."""
    run_id: str | None = None


def tool_calls(service: Service) -> list[ToolCall]:
    """List the tool calls that wait for an answer, the first to expire first."""
    calls = []
    for question in service.tasks.questions():
        job = service.tasks.job(question.task_id)
        turn = {
            "line": job.arguments.get("line"),
            "message": job.arguments.get("text"),
            "run_id": job.runs[0] if job.runs else None,
        }
        calls.append(ToolCall.model_validate(dict(question) | turn))
    return calls


def decide(workspace: Workspace, run: str, answer: Answer) -> RunSummary:
    """Approve or reject a run."""
    settle = workspace.runs.approve if answer.approve else workspace.runs.reject
    return workspace.runs.summary(settle(run, by=answer.by, reason=answer.reason).run_id)


def decide_once(workspace: Workspace, run: str, answer: Answer) -> None:
    """Do what `decide` does, except that the recorded answer is not refused if it comes again, as on a double click."""
    try:
        decide(workspace, run, answer)
    except CitedeskError:
        summary = workspace.runs.summary(run)
        review = workspace.runs.overviews([summary])[summary.run_id].review
        given = answer.approve, one_line(answer.by or ""), one_line(answer.reason or "")
        if review is None or given != (review.approved, one_line(review.by), one_line(review.reason or "")):
            raise
