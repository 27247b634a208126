"""This module reads conversations from the journal: their finished turns, and those that jobs have in hand."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import count
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase, recognize_phrase
from citedesk.journal import Journal
from citedesk.journal.jobs import JobTable
from citedesk.records.answers import CheckedAnswer
from citedesk.records.conversations import ChatExchange, ChatToolCall, ConversationState, ConversationSummary
from citedesk.records.jobs import Job, JobSpend
from citedesk.records.journal import Event, RunSummary
from citedesk.stops import CALLS_CAP_REACHED, COST_CAP_REACHED
from citedesk.text.formatting import one_line

_KIND = "chat"
_JOB_ID = re.compile(r"[0-9a-f]{16}")
_MOST_UNDER_WAY, _LONGEST_TITLE = 500, 160
_NOT_A_CONVERSATION = Phrase("There is no such conversation.")


def conversation_of(jobs: JobTable, job: Job) -> str:
    """Return the id of a turn's conversation: its run's or, until that has begun, its first job's."""
    if run_id := job.arguments.get("run"):
        return str(run_id)
    first = jobs.get(job.arguments["follows"]) if job.arguments.get("follows") else job
    return first.runs[0] if first.runs else first.job_id


def turns_under_way(jobs: JobTable, conversation: str) -> list[Job]:
    """List the jobs that have a conversation's unanswered messages, oldest first."""
    going = jobs.listed(_MOST_UNDER_WAY, kind=_KIND, under_way=True)
    return [
        job
        for job in reversed(going)
        if conversation in (job.job_id, job.arguments.get("follows"), conversation_of(jobs, job))
    ]


def list_conversations(
    journal: Journal, limit: int, before: datetime | None, until: date | None
) -> list[ConversationSummary]:
    """List conversations, newest first."""
    return [_summary(journal, run) for run in journal.runs(limit, before=before, until=until, kind=_KIND)]


def conversation_state(journal: Journal, reference: str) -> ConversationState:
    """Return a conversation, given the id of its run or of one of its jobs."""
    if not _JOB_ID.fullmatch(reference):
        return _begun(journal, journal.summary(reference))
    try:
        job = journal.jobs.get(reference)
    except CitedeskError as error:
        if error.code != "unknown_job":
            raise
        raise CitedeskError("not_found", _NOT_A_CONVERSATION) from None
    if job.kind != _KIND:
        raise CitedeskError("not_found", _NOT_A_CONVERSATION)
    conversation = conversation_of(journal.jobs, job)
    if _JOB_ID.fullmatch(conversation):
        return _not_begun(journal, journal.jobs.get(conversation))
    return _begun(journal, journal.summary(conversation))


def _summary(journal: Journal, run: RunSummary) -> ConversationSummary:
    transcript = journal.document(run.run_id, "transcript") or {}
    said = transcript.get("said") or [  # the transcript is written when a turn ends
        event.body["text"] for event in journal.audit.events(run.run_id) if event.kind == "message"
    ]
    job = None if run.outcome else journal.jobs.working_on(run.run_id)
    return ConversationSummary(
        run_id=run.run_id,
        line_id=run.line or "",
        first_message=one_line(said[0], _LONGEST_TITLE) if said else "",
        messages=len(said),
        started_at=run.started_at,
        cutoff=transcript.get("cutoff"),
        about=transcript.get("about"),
        outcome=run.outcome,
        job_state=job.state if job else None,
    )


def _not_begun(journal: Journal, first: Job) -> ConversationState:
    later = [job for job in turns_under_way(journal.jobs, first.job_id) if job.job_id != first.job_id]
    turns = _with_jobs(journal, [], [first, *later])
    return ConversationState(
        conversation_id=first.job_id,
        run_id=None,
        line_id=first.arguments["line"],
        about=first.arguments.get("about"),
        spend=first.spend,
        under_way=not first.over,
        turns=turns,
    )


def _begun(journal: Journal, run: RunSummary) -> ConversationState:
    if run.kind != _KIND:
        raise CitedeskError("not_found", _NOT_A_CONVERSATION)
    # The jobs are read before the entries, so that a turn which ends in between is not taken for a dead one.
    jobs = turns_under_way(journal.jobs, run.run_id)
    last = journal.jobs.latest_on(run.run_id)
    if not jobs and last and last.state == "failed":
        jobs = [last]
    turns = _with_jobs(journal, _recorded_turns(journal.audit.events(run.run_id), run.model), jobs)
    if turns and turns[-1].state == "error" and not turns[-1].error:  # only the last turn's is kept
        error = (journal.document(run.run_id, "result") or {}).get("error")
        turns[-1] = ChatExchange.model_validate(dict(turns[-1]) | {"error": error})
    transcript = journal.document(run.run_id, "transcript") or {}
    usage, caps = journal.spending.usage(run.run_id), journal.spending.caps_of(run.run_id)
    spend = JobSpend(calls=usage.calls, cost_usd=usage.cost_usd or 0.0, **caps._asdict())
    if last:  # its budget counts the reports that a flow made, too
        spend = max(spend, last.spend, key=lambda spent: spent.calls)
    return ConversationState(
        conversation_id=run.run_id,
        run_id=run.run_id,
        line_id=run.line or "",
        as_of=run.as_of,
        cutoff=transcript.get("cutoff"),
        about=transcript.get("about"),
        spend=spend,
        cost_is_known=usage.cost_usd is not None,
        under_way=any(not job.over for job in jobs),
        turns=turns,
    )


def _recorded_turns(events: Sequence[Event], first_model: str) -> list[ChatExchange]:
    """Each message begins a turn, which has the entries up to the next message."""
    grouped: list[list[Event]] = []
    for event in events:
        if event.kind == "message":
            grouped.append([])
        if grouped:
            grouped[-1].append(event)
    call_numbers = count(1)
    return [_turn(number, entries, call_numbers, first_model) for number, entries in enumerate(grouped, 1)]


def _turn(number: int, entries: list[Event], call_numbers: Iterator[int], first_model: str) -> ChatExchange:
    message = entries[0]
    answer = next((entry.body for entry in entries if entry.kind == "answer"), None)
    ending = next((entry.body for entry in entries if entry.kind == "finished"), {})
    reason = ending.get("columns", {}).get("reason")
    return ChatExchange(
        number=number,
        message=message.body["text"],
        sent_at=datetime.fromisoformat(message.at),
        state=ending.get("outcome", "unfinished"),
        model=message.body.get("model", first_model),
        job_id=message.body.get("job"),
        calls=list(_calls(entries, call_numbers)),
        drafts_withdrawn=sum(1 for entry in entries if entry.kind == "check" and entry.body["problems"]),
        answer=CheckedAnswer.model_validate(answer) if answer else None,
        report=next((entry.body["run"] for entry in entries if entry.kind == "flow"), None),
        reason=reason,
        **_cap_in(reason or ""),
    )


def _cap_in(reason: str) -> dict[str, Any]:
    """The journal keeps which cap stopped a turn only as a sentence."""
    if cost := recognize_phrase(reason, COST_CAP_REACHED):
        return {"cap_reached": "max_cost", "next_call_cost": cost.stored.values["next"]}
    return {"cap_reached": "max_calls"} if recognize_phrase(reason, CALLS_CAP_REACHED) else {}


def _calls(entries: list[Event], numbers: Iterator[int]) -> Iterator[ChatToolCall]:
    """A person's verdict goes on record before the call that it is about."""
    verdicts: list[Event] = []
    for entry in entries:
        if entry.kind == "permission":
            verdicts.append(entry)
        elif entry.kind == "tool":
            verdict = _take_verdict(verdicts, entry)
            yield ChatToolCall(
                number=next(numbers),
                tool=entry.step,
                status=entry.body["status"],
                arguments=_parsed(entry.body["arguments"]),
                result=_parsed(entry.body["result"]),
                verdict=verdict.get("verdict"),
                answered_by=verdict.get("by"),
            )


def _take_verdict(verdicts: list[Event], call: Event) -> dict[str, Any]:
    for verdict in verdicts:
        was_refused = verdict.body["verdict"] != "allowed"
        if verdict.step == call.step and was_refused == (call.body["status"] == "denied"):
            verdicts.remove(verdict)
            return verdict.body
    return {}


def _parsed(text: str) -> Any:
    """A failure is a sentence, and long arguments are cut short, so neither is JSON."""
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text


def _with_jobs(journal: Journal, recorded: list[ChatExchange], jobs: Sequence[Job]) -> list[ChatExchange]:
    """Add what only the jobs know: the messages that are not yet on record, and how a turn is getting on."""
    turns = list(recorded)
    for job in jobs:
        turn = next((turn for turn in recorded if turn.job_id == job.job_id), None)
        if turn is None and "turn" in job.saved and recorded:  # an earlier release did not record the job
            turn = recorded[-1]
        if turn is None:
            if job.over and recorded and recorded[-1].sent_at > job.created_at:
                continue
            text = job.arguments["text"]
            turn = ChatExchange(
                number=len(turns) + 1, message=text, sent_at=job.created_at, state="unfinished"
            )
            turns.append(turn)
        if turn.state == "unfinished":
            turns[turn.number - 1] = turn.model_copy(update=_progress(journal, job))
    return turns


def _progress(journal: Journal, job: Job) -> dict[str, Any]:
    if job.over:
        return {"job_id": job.job_id, "state": "error" if job.error else "stopped", "error": job.error}
    questions, details = journal.questions.open(job.job_id), job.progress.details
    is_held_up = job.state == "waiting" and not questions
    return {
        "job_id": job.job_id,
        "state": "queued" if is_held_up else job.state,
        "questions": questions,
        "calling": details.get("calling", []),
        "text_so_far": details.get("text", ""),
    }
