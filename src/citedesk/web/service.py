"""The service does what both the pages and the JSON API need of a workspace."""

import asyncio
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.records.history import Result
from citedesk.records.imports import Coverage
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.lab import Quote
from citedesk.web.requests import Answer, Caps, Message, Work
from citedesk.web.tasks import Task, Tasks
from citedesk.web.work import WORK_KINDS, highest_caps
from citedesk.workspace.api import Workspace

_NAMED_IN_A_TITLE = 4


class Service:
    """The service holds what lasts as long as the server: the workspace, its lines and the tasks under way."""

    def __init__(self, workspace: Workspace, line_files: Sequence[Path] = ()) -> None:
        self.workspace, self.runs = workspace, workspace.runs
        self.runs.count_waiting()  # a journal that cannot be opened stops the server from starting
        self.tasks = Tasks(workspace.redact)
        self.lines = workspace.lines(line_files)
        self._coverage: tuple[str, Coverage] | None = None

    def quote(self, work: Work) -> Quote:
        """Say what the work would take. This also finds whatever is wrong with the request."""
        order = WORK_KINDS[work.kind].read(self.workspace, work)
        return self.workspace.quote_flow(work.kind, order.tickers, work.as_of, **order.settings)

    def start(self, work: Work) -> Task:
        """Start the work in the background."""
        kind = WORK_KINDS[work.kind]
        order = kind.read(self.workspace, work)
        title = ", ".join(order.tickers[:_NAMED_IN_A_TITLE])
        if len(order.tickers) > _NAMED_IN_A_TITLE:
            title += f" +{len(order.tickers) - _NAMED_IN_A_TITLE}"
        return self.tasks.start(work.kind, title, partial(kind.carry_out, self.workspace, order), key=work)[0]

    def resume(self, run: str, asked: Caps) -> Task:
        """Resume a run under the caps given, or else its own. It never goes above the server's or its provider's."""
        summary = self.runs.summary(run)
        lowest = asked.caps.lowered_to(highest_caps(self.workspace, summary.model))
        caps: dict[str, Any] = {name: getattr(lowest, name) for name, cap in asked if cap is not None}

        def carry_on(task: Task) -> None:
            task.runs = [self.runs.resume(summary.run_id, on_progress=task.on_step, **caps).run_id]

        return self.tasks.start(summary.kind, summary.ticker or "", carry_on, key=summary.run_id)[0]

    def say(self, line_id: str, message: Message) -> tuple[Task, threading.Thread]:
        """Start a turn of a conversation in the background."""
        if line_id not in self.lines:
            raise CitedeskError("not_found", f"There is no such line. There are: {', '.join(self.lines)}.")
        if message.run_id and self.runs.summary(message.run_id).line != line_id:
            raise CitedeskError("bad_option", "That run is not a conversation on this line.")

        async def talk(task: Task) -> None:
            line = None if message.run_id else self.lines[line_id].model_dump(by_alias=True)
            opened = self.workspace.conversation(
                line, run=message.run_id, as_of=message.as_of, confirm=partial(self.tasks.ask, task)
            )
            async with opened as agent:
                task.runs = [agent.run_id]
                await agent.send(message.text, on_tool=task.tools.append)

        return self.tasks.start("chat", message.text, lambda task: asyncio.run(talk(task)))

    def review(self, run: str, answer: Answer) -> RunSummary:
        """Approve or reject a run."""
        decide = self.runs.approve if answer.approve else self.runs.reject
        return self.runs.summary(decide(run, by=answer.by, reason=answer.reason).run_id)

    def result_of(self, run: RunRecord) -> Result | None:
        """Return a run's result, or None if it has none."""
        return self.runs.result(run.run_id) if run.documents.get("result") else None

    def coverage(self) -> Coverage:
        """Say what the store holds. That reads every bar, so the answer is kept until the store changes."""
        version = self.workspace.data_version
        if self._coverage is None or self._coverage[0] != version:
            self._coverage = version, self.workspace.coverage()
        return self._coverage[1]
