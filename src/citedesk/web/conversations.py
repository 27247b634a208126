"""This module hands a person's messages to the server's lines."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from citedesk.errors import CitedeskError
from citedesk.web.requests import Request
from citedesk.web.tasks import Task, Tasks
from citedesk.workspace.api import Workspace

_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.5


class Message(Request):
    """This is a person's message to a line."""

    text: str = Field(min_length=1, max_length=50_000)
    run_id: str | None = Field(None, max_length=40, description="Give this to go on with a conversation.")
    as_of: str | None = Field(None, max_length=40, description="This locks a new conversation's clock.")


class Conversations:
    """This holds the lines that the server offers, and starts each turn as a task."""

    def __init__(self, workspace: Workspace, tasks: Tasks, line_files: Sequence[Path] = ()) -> None:
        self.workspace, self.runs, self.tasks = workspace, workspace.runs, tasks
        self._line_files = [str(Path(file).absolute()) for file in line_files]
        self.lines = workspace.lines(line_files)

    def say(self, line_id: str, message: Message) -> Task:
        """Start a turn of a conversation in the background."""
        if line_id not in self.lines:
            raise CitedeskError("not_found", f"There is no such line. There are: {', '.join(self.lines)}.")
        run = self.runs.summary(message.run_id) if message.run_id else None
        if run and run.line != line_id:
            raise CitedeskError("bad_option", "That run is not a conversation on this line.")
        if run and self.workspace.jobs.working_on(run.run_id):
            raise CitedeskError(
                "run_busy", "This conversation is still answering a message. Wait for it, or stop it."
            )
        arguments = {
            "line": line_id,
            "line_files": self._line_files,
            "text": message.text,
            "run": run and run.run_id,
            "as_of": message.as_of,
        }
        return self.tasks.start("chat", message.text, arguments)

    async def ended(self, task: Task) -> Task:
        """Wait until a task has ended, holding no thread meanwhile."""
        pause = _FIRST_PAUSE
        while not task.over:
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, _LONGEST_PAUSE)
            task = await asyncio.to_thread(self.tasks.get, task.task_id)
        return task
