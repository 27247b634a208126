"""The JSON API. `/openapi.json` describes it."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from citedesk.errors import CitedeskError
from citedesk.records.claims import CheckResult
from citedesk.records.evidence import Evidence
from citedesk.records.imports import Coverage
from citedesk.records.journal import Entry, RunRecord, RunSummary, Total
from citedesk.records.lab import Quote
from citedesk.records.lines import Chat
from citedesk.records.portfolio import TrackRecord
from citedesk.records.proofs import Verification
from citedesk.records.runs import Failure
from citedesk.web.context import Before, Day, ServiceDependency
from citedesk.web.requests import Answer, Caps, Message, Request, Ticker, Work
from citedesk.web.tasks import Question, Task
from citedesk.workspace.proposals import exported


class Refused(BaseModel):
    schema_version: int
    error: Failure


class LineInfo(BaseModel):
    line_id: str
    mode: str
    tools: list[str]


class Queue(BaseModel):
    runs: list[RunSummary]
    """Reports, proposals and handoffs."""
    tool_calls: list[Question]


class Text(Request):
    text: str
    source: str | None = None
    ticker: Ticker | None = None
    as_of: str | None = None


router = APIRouter(
    prefix="/api/v1", responses={"4XX": {"model": Refused, "description": "The cause and the fix."}}
)
Limit = Annotated[int, Query(ge=1, le=500)]
Name = Annotated[str | None, Query(pattern=r"^[ -~]{0,40}$")]


@router.get("/models", tags=["work"])
def models(service: ServiceDependency) -> list[str]:
    """The models that a request can name."""
    return service.models()


@router.post("/quote", tags=["work"])
def quote(work: Work, service: ServiceDependency) -> Quote:
    """What the work would take. No model is called."""
    return service.quote(work)


@router.post("/tasks", status_code=202, tags=["work"])
def start(work: Work, service: ServiceDependency) -> Task:
    """Start decisions, briefs, a proposal or a backtest."""
    return service.start(work)


@router.get("/tasks/{task_id}", tags=["work"])
def task(task_id: str, service: ServiceDependency) -> Task:
    """Its progress, and once it is done, its runs."""
    return service.tasks.get(task_id)


@router.get("/runs", tags=["runs"])
def runs(
    service: ServiceDependency,
    ticker: Name = None,
    outcome: Name = None,
    kind: Name = None,
    before: Before = None,
    limit: Limit = 50,
) -> list[RunSummary]:
    """Newest first. For the next page, pass the last one's `started_at` as `before`."""
    return service.workspace.runs.list(limit=limit, ticker=ticker, outcome=outcome, kind=kind, before=before)


@router.get("/runs/{run_id}", tags=["runs"])
def run(run_id: str, service: ServiceDependency, calls: bool = False) -> RunRecord:
    """Its result and evidence are under `documents`. `calls` adds every prompt and reply."""
    return service.journal.record(run_id, calls=calls)


@router.get("/runs/{run_id}/verification", tags=["runs"])
def verify(run_id: str, service: ServiceDependency) -> Verification:
    """Its figures checked again, and whether anything in it was changed."""
    return service.workspace.runs.verify(service.journal.resolve(run_id))


@router.get("/runs/{run_id}/trades", tags=["runs"], responses={200: {"content": {"text/csv": {}}}})
def trades(run_id: str, service: ServiceDependency, format: Literal["csv", "json"] = "json") -> Response:
    """An approved proposal's."""
    record = service.journal.record(run_id, calls=False)
    if record.kind != "proposal":
        raise CitedeskError("not_found", f"Run {record.run_id} is not a proposal.")
    name = {"Content-Disposition": f'attachment; filename="{record.run_id}.{format}"'}
    return Response(
        exported(record, format), 200, name, "text/csv" if format == "csv" else "application/json"
    )


@router.post("/runs/{run_id}/resume", status_code=202, tags=["runs"])
def resume(run_id: str, service: ServiceDependency, caps: Caps | None = None) -> Task:
    """Finish a run that was killed, failed or capped. A new cap counts what was already spent."""
    return service.resume(run_id, caps or Caps.model_validate({}))


@router.get("/review", tags=["review"])
def queue(service: ServiceDependency, limit: Limit = 50) -> Queue:
    """What waits for a person."""
    return Queue(runs=service.journal.waiting(limit), tool_calls=service.tasks.questions())


@router.post("/runs/{run_id}/review", tags=["review"])
def review(run_id: str, answer: Answer, service: ServiceDependency) -> RunSummary:
    """Approve or reject it. Of two answers at once, the second gets a 409."""
    return service.review(run_id, answer)


@router.post("/tool-calls/{question_id}/review", tags=["review"])
def review_tool_call(question_id: str, answer: Answer, service: ServiceDependency) -> Question:
    """Allow or deny a call that a conversation is waiting on."""
    return service.tasks.answer(question_id, answer.approve)


@router.get("/lines", tags=["lines"])
def lines(service: ServiceDependency) -> list[LineInfo]:
    """The agents that can be talked to."""
    return [
        LineInfo(line_id=line.line_id, mode=line.mode, tools=line.tools) for line in service.lines.values()
    ]


@router.post("/lines/{line_id}/messages", tags=["lines"])
def say(line_id: str, message: Message, service: ServiceDependency) -> Chat:
    """It answers when the turn ends, which can wait on a person's yes to a tool call."""
    turn, thread = service.say(line_id, message)
    thread.join()
    if turn.error:
        raise CitedeskError(turn.error.code, turn.error.message)
    return Chat.model_validate(service.journal.document(turn.runs[0], "result"))


@router.get("/week", tags=["results"])
def week(service: ServiceDependency, day: Day = None) -> list[RunSummary]:
    """Each stock's newest decision as of that day's week, ranked. By default, the latest week that has any."""
    return service.week(day)[1]


@router.get("/track-record", tags=["results"])
def track_record(service: ServiceDependency) -> TrackRecord:
    """As it was last scored."""
    return service.track_record()


@router.post("/track-record", tags=["results"])
def score(service: ServiceDependency) -> TrackRecord:
    """Score the decisions whose horizon has passed."""
    return service.workspace.runs.score()


@router.get("/spend", tags=["results"])
def spend(service: ServiceDependency) -> Sequence[Total]:
    """By day, line and model."""
    return service.workspace.runs.totals()


@router.get("/audit", tags=["results"])
def audit(service: ServiceDependency, before: Before = None, limit: Limit = 100) -> list[Entry]:
    """Every run's entries, newest first."""
    return service.journal.audit.latest(limit, before)


@router.get("/data", tags=["data"])
def data(service: ServiceDependency) -> Coverage:
    """What the store holds, and its flaws."""
    return service.coverage()


@router.get("/evidence/{ticker}", tags=["data"])
def evidence(ticker: Ticker, service: ServiceDependency, as_of: Name = None) -> Evidence:
    """What a model would see."""
    return service.workspace.evidence(ticker, as_of)


@router.post("/check", tags=["data"])
def check(text: Text, service: ServiceDependency) -> CheckResult:
    """Audit a text's figures, against a source text or a stock's data."""
    return service.workspace.check(text.text, text.source, ticker=text.ticker, as_of=text.as_of)
