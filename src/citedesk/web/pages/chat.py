"""These pages let a person talk to a line."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from citedesk.present.answers import linked_pieces
from citedesk.records.answers import Answer
from citedesk.records.journal import RunRecord
from citedesk.settings.models import RULES, SIMULATED
from citedesk.web.context import FormFields, PageDependency, ServiceDependency
from citedesk.web.conversations import Message
from citedesk.web.service import Service

router = APIRouter()
_SHOWN = ("message", "tool", "answer", "finished")


@router.get("/chat")
def lines(service: ServiceDependency, page: PageDependency) -> Response:
    """Offer the lines that can answer, and the latest conversations."""
    has_model = service.workspace.settings.model not in (RULES, SIMULATED)
    usable = [
        line
        for line in service.conversations.lines.values()
        if has_model or line.provider_config_id or line.mode == "aiflow"
    ]
    return page("chat.html", lines=usable, runs=service.runs.list(limit=10, kind="chat"))


@router.post("/chat")
def say(service: ServiceDependency, fields: FormFields) -> Response:
    """Send a message, and watch the turn."""
    task = service.conversations.say(fields.pop("line", ""), Message.model_validate(fields))
    return RedirectResponse(f"/tasks/{task.task_id}", 303)


def conversation_context(service: Service, run: RunRecord) -> dict[str, Any]:
    """Return what the page of a conversation shows."""
    events = [event for event in run.events if event.kind in _SHOWN]
    calls = [event.number for event in events if event.kind == "tool"]
    job = service.workspace.jobs.working_on(run.run_id)
    return {
        "events": events,
        "answers": {
            event.number: Answer.model_validate(event.body) for event in events if event.kind == "answer"
        },
        "call_numbers": {entry: call for call, entry in enumerate(calls, 1)},
        "linked_pieces": linked_pieces,
        "questions": [q for q in service.tasks.questions() if job and q.task_id == job.job_id],
        "is_open": not job and run.line in service.conversations.lines and run.outcome != "handoff",
    }
