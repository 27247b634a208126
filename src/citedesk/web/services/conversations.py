"""This module hands a person's messages to the server's lines."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.conversations import ConversationState, LineInfo
from citedesk.records.jobs import JobSpend
from citedesk.records.runs import Research
from citedesk.settings.models import Caps
from citedesk.web.services.requests import Request
from citedesk.web.services.tasks import Task, Tasks
from citedesk.workspace.api import Workspace

LONGEST_MESSAGE = 50_000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.5


class Message(Request):
    """This is a person's message to a line."""

    text: str = Field(min_length=1, max_length=LONGEST_MESSAGE)
    run_id: str | None = Field(None, max_length=40, description="Give this to go on with a conversation.")
    as_of: str | None = Field(None, max_length=40, description="This locks a new conversation's clock.")
    about: str | None = Field(
        None, max_length=40, description="A new conversation knows this run's report, and takes its cutoff."
    )
    max_cost: float | None = Field(
        None,
        ge=0,
        le=10**9,
        description="This caps a new conversation, or raises the cap of one that has begun.",
    )
    max_calls: int | None = Field(None, ge=0, le=10**9)


class Conversations:
    """This knows the lines that the server offers, and starts each turn as a task."""

    def __init__(self, workspace: Workspace, tasks: Tasks, line_files: Sequence[Path] = ()) -> None:
        self.workspace, self.runs, self.tasks = workspace, workspace.runs, tasks
        self._line_files = [Path(file).absolute() for file in line_files]
        workspace.lines(line_files)  # a line that cannot be read stops the server from starting

    def lines(self) -> dict[str, LineInfo]:
        """Return the lines as their files now have them."""
        return {line.line_id: line for line in self.workspace.line_statuses(self._line_files)}

    def report(self, run_id: str) -> Research:
        """Return the report that a conversation is to be about."""
        result = self.runs.result(run_id)
        if not isinstance(result, Research) or not (result.report or result.draft):
            raise CitedeskError(
                "no_result",
                Phrase(
                    "That run has no report to ask about. Open a finished note or brief, and ask from there."
                ),
            )
        return result

    def say(self, line_id: str, message: Message, *, may_wait: bool = True, key: str | None = None) -> Task:
        """Start a turn in the background. In a busy conversation it waits for the turns before it, if it may.

        A message with the `key` of one that is under way is that one, so a double click sends nothing twice.
        """
        check_not_blank(message.text)
        line = self._line(line_id)
        caps = Caps(message.max_calls, message.max_cost)
        _check_below_ceiling(caps, line)
        arguments: dict[str, Any] = {
            "line": line_id,
            "line_files": [str(file) for file in self._line_files],
            "text": message.text,
            "as_of": message.as_of,
        }
        if message.run_id:
            conversation = self.workspace.conversation_state(message.run_id)
            _check_can_go_on(conversation, line_id, may_wait)
            _check_not_lowered(caps, conversation.spend)
            arguments["run" if conversation.run_id else "follows"] = conversation.conversation_id
            arguments["caps"] = caps._asdict()
        elif message.about:
            arguments["about"] = self.report(message.about).run_id
        if message.about and (message.run_id or message.as_of):
            raise CitedeskError(
                "bad_option", "`about` begins a conversation and sets its clock. Leave out run_id and as_of."
            )
        return self.tasks.start("chat", message.text, arguments, key, caps)

    async def ended(self, task: Task) -> Task:
        """Wait until a task has ended, holding no thread meanwhile."""
        pause = _FIRST_PAUSE
        while not task.over:
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_PAUSE)
            task = await asyncio.to_thread(self.tasks.get, task.task_id)
        return task

    def _line(self, line_id: str) -> LineInfo:
        lines = self.lines()
        if line_id not in lines:
            message = Phrase("There is no such line. There are: {lines}.", lines=", ".join(lines))
            raise CitedeskError("not_found", message)
        line = lines[line_id]
        if line.problem:
            raise CitedeskError("bad_line", line.problem)
        if not line.can_answer:
            raise CitedeskError(
                "model_needed", Phrase("A conversation needs a model. Settings shows how to add one.")
            )
        return line


def check_not_blank(text: str) -> None:
    """Refuse a message that has only spaces, or is too long."""
    if not text.strip():
        raise CitedeskError("bad_message", Phrase("Write a message first."))
    if len(text) > LONGEST_MESSAGE:
        raise CitedeskError("bad_message", Phrase("That message is too long. Send it in shorter parts."))


def _check_can_go_on(conversation: ConversationState, line_id: str, may_wait: bool) -> None:
    if conversation.line_id != line_id:
        raise CitedeskError("bad_option", "That run is not a conversation on this line.")
    if conversation.under_way and not may_wait:
        raise CitedeskError(
            "run_busy", "This conversation is still answering a message. Wait for it, or stop it."
        )
    if any(turn.state == "handoff" for turn in conversation.turns):
        raise CitedeskError(
            "not_resumable", Phrase("This conversation is with a person now. Start a new one.")
        )


def _check_below_ceiling(asked: Caps, line: LineInfo) -> None:
    if _exceeds(asked.max_cost, line.max_cost):
        message = Phrase("This server lets a conversation spend at most ${cost:g}.", cost=line.max_cost)
        raise CitedeskError("bad_option", message)
    if _exceeds(asked.max_calls, line.max_calls):
        message = Phrase("This server's limit on a conversation's calls is {calls}.", calls=line.max_calls)
        raise CitedeskError("bad_option", message)


def _check_not_lowered(asked: Caps, spend: JobSpend) -> None:
    if _exceeds(spend.max_cost, asked.max_cost) or _exceeds(spend.max_calls, asked.max_calls):
        raise CitedeskError("bad_option", Phrase("That is below this conversation's cap. Give a higher one."))


def _exceeds(amount: float | None, limit: float | None) -> bool:
    return amount is not None and limit is not None and amount > limit
