"""This job is one turn of a conversation. While a tool call waits for a person, the turn holds no worker."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from citedesk.agent.conversation import check_message
from citedesk.agent.line import RESEARCH, read_line
from citedesk.errors import CitedeskError
from citedesk.flows.chat import ChatFlow
from citedesk.flows.conversations import conversation_of, turns_under_way
from citedesk.flows.jobs.running import RunningJob
from citedesk.flows.lines import line_files
from citedesk.journal.database import digest
from citedesk.records.jobs import JobQuestion
from citedesk.records.lines import Line, ToolUse
from citedesk.settings.models import Caps

ANSWER_WITHIN = timedelta(minutes=10)
"""A tool call that nobody has answered by then is not made."""
_LOOK_AGAIN_AFTER = timedelta(seconds=1)


class _Memory:
    """The turn's memory is the job's saved state."""

    def __init__(self, job: RunningJob) -> None:
        self._job = job

    def recall(self, name: str) -> Any:
        return self._job.saved.get(name)

    def keep(self, name: str, value: Any) -> None:
        self._job.save(**{name: value})

    def permission(self, name: str, what: str, details: dict[str, Any]) -> JobQuestion:
        return self._job.ask(name, what, details, ANSWER_WITHIN)

    def settled_questions(self) -> list[JobQuestion]:
        return self._job.runtime.journal.questions.settled(self._job.id)

    def check_not_stopped(self) -> None:
        self._job.scope.before_call()


class _Progress:
    """This keeps what a page shows of a turn under way: its tool calls, and the sentences that have passed."""

    def __init__(self, job: RunningJob) -> None:
        self._job = job
        self._text = ""
        self._calling: list[str] = []
        self._uses: list[dict[str, Any]] = []
        self._report()  # an earlier try may have died in the middle of a draft

    def add_text(self, piece: str) -> None:
        self._text += piece
        self._report()

    def clear_text(self) -> None:
        self._text = ""
        self._report()

    def begin_call(self, tool: str) -> None:
        self._calling.append(tool)
        self._report()

    def end_call(self, use: ToolUse) -> None:
        if use.tool in self._calling:  # a call that was refused never began
            self._calling.remove(use.tool)
        self._uses.append(use.model_dump())
        self._report()

    def _report(self) -> None:
        self._job.report_details(text=self._text, calling=self._calling, tools=self._uses)


async def take_turn(job: RunningJob) -> None:
    """Answer `text` on the line `line`, once the conversation's earlier messages have been answered.

    The conversation is `run`, or the one that the job `follows` began. A new one is locked at `as_of`, or is `about`
    a report. `caps` replace those of a conversation that has begun.
    """
    arguments, memory = job.arguments, _Memory(job)
    check_message(arguments["text"])
    run_id = _wait_for_turn(job)
    if run_id:
        if _is_answered(job, run_id):
            return
        _take_up(job, run_id)
    progress = _Progress(job)

    def confirm(what: str, details: dict[str, Any]) -> bool:
        return memory.permission(digest([what, details]), what, details).verdict == "allowed"

    flow = ChatFlow(job.runtime)
    line = _line(job.runtime.path, arguments).model_dump(by_alias=True)
    async with flow.conversation(
        line,
        run_id=run_id,
        as_of=arguments.get("as_of"),
        about=arguments.get("about"),
        confirm=confirm,
        memory=memory,
    ) as conversation:
        job.report_details(results=[conversation.run_id])
        try:
            await conversation.send(
                arguments["text"],
                on_text=progress.add_text,
                on_tool=progress.end_call,
                on_tool_start=progress.begin_call,
                on_withdrawn=progress.clear_text,
            )
        finally:
            progress.clear_text()


def _wait_for_turn(job: RunningJob) -> str | None:
    """Give up the worker while an earlier message is being answered. Return the conversation's run, if it has begun."""
    jobs = job.runtime.journal.jobs
    own = jobs.get(job.id)
    conversation = conversation_of(jobs, own)
    if any(other.created_at < own.created_at for other in turns_under_way(jobs, conversation)):
        job.wait_until(datetime.now(UTC) + _LOOK_AGAIN_AFTER)
    conversation = conversation_of(jobs, own)  # the first turn may have begun it just now
    if conversation == job.id:
        return None
    if conversation == job.arguments.get("follows"):
        raise CitedeskError("not_found", "The conversation did not begin. Send the message again.")
    return conversation


def _take_up(job: RunningJob, run_id: str) -> None:
    """Share the conversation's budget, under the caps that came with the message. The workspace's still hold."""
    journal = job.runtime.journal
    with journal.together():
        journal.spending.set_caps(run_id, Caps.of(job.arguments.get("caps", {})))
        job.take_up(run_id)


def _line(workspace: Path, arguments: dict[str, Any]) -> Line:
    """The line is read afresh, so a tool that has been taken off it since does not run."""
    lines = {RESEARCH.line_id: RESEARCH}
    for file in line_files(workspace, [Path(file) for file in arguments.get("line_files", ())]):
        with suppress(CitedeskError):  # a mistake in one file does not stop the other lines
            line, _ = read_line(file)
            lines[line.line_id] = line
    if arguments["line"] not in lines:
        raise CitedeskError("not_found", f"There is no such line. There are: {', '.join(lines)}.")
    return lines[arguments["line"]]


def _is_answered(job: RunningJob, run_id: str) -> bool:
    """Say whether an earlier try got to the end of the turn."""
    if "turn" not in job.saved:
        return False
    since = job.runtime.journal.audit.events(run_id)[job.saved["turn"]["first_entry"] :]
    return any(event.kind == "finished" for event in since)
