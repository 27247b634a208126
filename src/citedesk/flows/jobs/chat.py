"""This job is one turn of a conversation. While a tool call waits for a person, the turn holds no worker."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from citedesk.agent.conversation import check_message
from citedesk.errors import CitedeskError
from citedesk.flows.chat import ChatFlow
from citedesk.flows.jobs.running import RunningJob
from citedesk.journal.database import digest
from citedesk.records.jobs import JobQuestion
from citedesk.records.lines import Line, ToolUse

ANSWER_WITHIN = timedelta(minutes=10)
"""A tool call that nobody has answered by then is not made."""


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


async def take_turn(job: RunningJob) -> None:
    """Answer `text` on the line `line`, in the conversation `run` or in a new one that is locked at `as_of`."""
    arguments, memory = job.arguments, _Memory(job)
    check_message(arguments["text"])
    run_id = arguments.get("run") or job.runtime.earlier_run(ChatFlow.kind)
    if run_id and _is_answered(job, run_id):
        return
    uses: list[dict[str, Any]] = []

    def on_tool(use: ToolUse) -> None:
        uses.append(use.model_dump())
        job.report_details(tools=uses)

    def confirm(what: str, details: dict[str, Any]) -> bool:
        return memory.permission(digest([what, details]), what, details).verdict == "allowed"

    flow = ChatFlow(job.runtime)
    line = _line(flow, arguments).model_dump(by_alias=True)
    async with flow.conversation(
        line, run_id=run_id, as_of=arguments.get("as_of"), confirm=confirm, memory=memory
    ) as conversation:
        job.take_up(conversation.run_id)
        job.report_details(results=[conversation.run_id])
        await conversation.send(arguments["text"], on_tool=on_tool)


def _line(flow: ChatFlow, arguments: dict[str, Any]) -> Line:
    """The line is read afresh, so a tool that has been taken off it since does not run."""
    lines = flow.lines([Path(file) for file in arguments.get("line_files", ())])
    if arguments["line"] not in lines:
        raise CitedeskError("not_found", f"There is no such line. There are: {', '.join(lines)}.")
    return lines[arguments["line"]]


def _is_answered(job: RunningJob, run_id: str) -> bool:
    """Say whether an earlier try got to the end of the turn."""
    if "turn" not in job.saved:
        return False
    since = job.runtime.journal.audit.events(run_id)[job.saved["turn"]["first_entry"] :]
    return any(event.kind == "finished" for event in since)
