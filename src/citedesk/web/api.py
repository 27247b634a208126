"""This module holds the JSON API. `/openapi.json` describes it."""

import asyncio
import urllib.parse
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from citedesk.errors import CitedeskError
from citedesk.records.checks import TextCheck
from citedesk.records.evidence import Evidence
from citedesk.records.imports import Coverage
from citedesk.records.journal import Entry, RunRecord, RunSummary, Total
from citedesk.records.lab import Quote
from citedesk.records.lines import Chat
from citedesk.records.portfolio import Proposal, TrackRecord
from citedesk.records.proofs import Verification
from citedesk.records.runs import Failure, Research
from citedesk.web.context import Before, Day, ServiceDependency
from citedesk.web.requests import Answer, Caps, Message, Request, Ticker, Work
from citedesk.web.tasks import Question, Task
from citedesk.web.work import offered_models


class Refused(BaseModel):
    """A refused request gets the cause and the fix."""

    schema_version: int
    error: Failure


class LineInfo(BaseModel):
    """A line is an agent that can be talked to."""

    line_id: str
    mode: str
    tools: list[str]


class Queue(BaseModel):
    """The queue holds whatever waits for a person."""

    runs: list[RunSummary]
    """These are reports, proposals and handoffs."""
    tool_calls: list[Question]


class Text(Request):
    """This is a text to check, with its source, a ticker, or both."""

    text: str
    source: str | None = None
    ticker: Ticker | None = None
    as_of: str | None = None


ReportFormat = Literal["html", "md", "pdf", "xlsx", "csv"]
_MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "pdf": "application/pdf",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}

router = APIRouter(
    prefix="/api/v1",
    responses={
        "4XX": {
            "model": Refused,
            "description": "The request was refused. The message gives the cause and the fix.",
        }
    },
)
Limit = Annotated[int, Query(ge=1, le=500)]
Name = Annotated[str | None, Query(pattern=r"^[ -~]{0,40}$")]


@router.get("/models", tags=["work"])
def models(service: ServiceDependency) -> list[str]:
    """List the models that a request can name."""
    return offered_models(service.workspace)


@router.post("/quote", tags=["work"])
def quote(work: Work, service: ServiceDependency) -> Quote:
    """Say what the work would take. No model is called."""
    return service.quote(work)


@router.post("/tasks", status_code=202, tags=["work"])
def start(work: Work, service: ServiceDependency) -> Task:
    """Start decisions, briefs, a proposal or a backtest."""
    return service.start(work)


@router.get("/tasks/{task_id}", tags=["work"])
def task(task_id: str, service: ServiceDependency) -> Task:
    """Get a task's progress, and once it is done, its runs."""
    return service.tasks.get(task_id)


@router.get("/tasks", tags=["work"])
def tasks(service: ServiceDependency, limit: Limit = 50) -> list[Task]:
    """List tasks, newest first."""
    return service.tasks.latest(limit)


@router.post("/tasks/{task_id}/stop", status_code=202, tags=["work"])
def stop(task_id: str, service: ServiceDependency) -> Task:
    """Stop a task before its next model call. It can be resumed."""
    return service.tasks.stop(task_id)


@router.post("/tasks/{task_id}/resume", status_code=202, tags=["work"])
def resume_task(task_id: str, service: ServiceDependency, caps: Caps | None = None) -> Task:
    """Finish a task that was stopped, failed or capped. A new cap counts what was already spent."""
    return service.resume_task(task_id, caps or Caps.model_validate({}))


@router.get("/runs", tags=["runs"])
def runs(
    service: ServiceDependency,
    ticker: Name = None,
    outcome: Name = None,
    kind: Name = None,
    before: Before = None,
    limit: Limit = 50,
) -> list[RunSummary]:
    """List runs, newest first. For the next page, pass the last one's `started_at` as `before`."""
    return service.runs.list(limit=limit, ticker=ticker, outcome=outcome, kind=kind, before=before)


@router.get("/runs/{run_id}", tags=["runs"])
def run(run_id: str, service: ServiceDependency, calls: bool = False) -> RunRecord:
    """Get a run. Its result and evidence are under `documents`. `calls` adds every prompt and reply."""
    return service.runs.get(run_id, calls=calls)


@router.get("/runs/{run_id}/verification", tags=["runs"])
def verify(run_id: str, service: ServiceDependency) -> Verification:
    """Check a run's figures again, and whether anything in it was changed."""
    return service.runs.verify(service.runs.summary(run_id).run_id)


@router.get("/runs/{run_id}/trades", tags=["runs"], responses={200: {"content": {"text/csv": {}}}})
def trades(run_id: str, service: ServiceDependency, format: Literal["csv", "json"] = "json") -> Response:
    """Download an approved proposal's trades."""
    record = service.runs.get(run_id, calls=False)
    if not isinstance(service.result_of(record), Proposal):
        raise CitedeskError("not_found", f"Run {record.run_id} is not a proposal.")
    name = {"Content-Disposition": f'attachment; filename="{record.run_id}.{format}"'}
    return Response(
        service.runs.exported(record.run_id, format),
        200,
        name,
        "text/csv" if format == "csv" else "application/json",
    )


@router.get(
    "/runs/{run_id}/report",
    tags=["runs"],
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
)
def report(run_id: str, service: ServiceDependency, format: ReportFormat = "html") -> Response:
    """Download a decision's or a brief's report, or its tables, with its review status."""
    record = service.runs.get(run_id, calls=False)
    result = service.result_of(record)
    if not isinstance(result, Research):
        raise CitedeskError("not_found", f"Run {record.run_id} is not a finished decision or brief.")
    name = urllib.parse.quote(f"{result.ticker.lstrip('^')}-{result.as_of}-{record.run_id}.{format}", safe="")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(service.runs.exported(record.run_id, format), 200, headers, _MEDIA_TYPES[format])


@router.post("/runs/{run_id}/resume", status_code=202, tags=["runs"])
def resume(run_id: str, service: ServiceDependency, caps: Caps | None = None) -> Task:
    """Finish a run that was killed, stopped, failed or capped. A new cap counts what was already spent."""
    return service.resume(run_id, caps or Caps.model_validate({}))


@router.get("/review", tags=["review"])
def queue(service: ServiceDependency, limit: Limit = 50) -> Queue:
    """List what waits for a person."""
    return Queue(runs=service.runs.waiting(limit=limit), tool_calls=service.tasks.questions())


@router.post("/runs/{run_id}/review", tags=["review"])
def review(run_id: str, answer: Answer, service: ServiceDependency) -> RunSummary:
    """Approve or reject a run. Of two answers at once, the second gets a 409."""
    return service.review(run_id, answer)


@router.post("/tool-calls/{question_id}/review", tags=["review"])
def review_tool_call(question_id: str, answer: Answer, service: ServiceDependency) -> Question:
    """Allow or deny a call that a conversation is waiting on."""
    return service.tasks.answer(question_id, answer.approve, answer.by)


@router.get("/lines", tags=["lines"])
def lines(service: ServiceDependency) -> list[LineInfo]:
    """List the agents that can be talked to."""
    return [
        LineInfo(line_id=line.line_id, mode=line.mode, tools=line.tools) for line in service.lines.values()
    ]


@router.post("/lines/{line_id}/messages", tags=["lines"])
async def say(line_id: str, message: Message, service: ServiceDependency) -> Chat:
    """Send a line a message. It answers when the turn ends, which can wait on a person's yes to a tool call."""
    turn = await service.ended(await asyncio.to_thread(service.say, line_id, message))
    if turn.error and not (turn.job_state == "stopped" and turn.runs):
        raise CitedeskError(turn.error.code, turn.error.message)
    return Chat.model_validate(await asyncio.to_thread(service.runs.result, turn.runs[0]))


@router.get("/week", tags=["results"])
def week(service: ServiceDependency, day: Day = None) -> list[RunSummary]:
    """Rank each stock's newest decision in that day's week. The default is the latest week that has any."""
    return service.runs.week(day).runs


@router.get("/track-record", tags=["results"])
def track_record(service: ServiceDependency) -> TrackRecord:
    """Get the track record as it was last scored."""
    return service.runs.track_record()


@router.post("/track-record", tags=["results"])
def score(service: ServiceDependency) -> TrackRecord:
    """Score the decisions whose horizon has passed."""
    return service.runs.score()


@router.get("/spend", tags=["results"])
def spend(service: ServiceDependency) -> Sequence[Total]:
    """Total the calls, tokens and cost by day, line and model."""
    return service.runs.totals()


@router.get("/audit", tags=["results"])
def audit(service: ServiceDependency, before: Before = None, limit: Limit = 100) -> list[Entry]:
    """List every run's audit entries, newest first."""
    return service.runs.audit(limit=limit, before=before)


@router.get("/data", tags=["data"])
def data(service: ServiceDependency) -> Coverage:
    """Say what the store holds, and its flaws."""
    return service.coverage()


@router.get("/evidence/{ticker}", tags=["data"])
def evidence(ticker: Ticker, service: ServiceDependency, as_of: Name = None) -> Evidence:
    """Get what a model would see of a stock."""
    return service.workspace.evidence(ticker, as_of)


@router.post("/check", tags=["data"])
def check(text: Text, service: ServiceDependency) -> TextCheck:
    """Audit a text's figures, against a source text or a stock's data."""
    return service.workspace.check(text.text, text.source, ticker=text.ticker, as_of=text.as_of)
