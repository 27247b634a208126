"""The service does what both the pages and the JSON API need of a workspace."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.records.history import Result
from citedesk.records.imports import Coverage
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.lab import Quote
from citedesk.settings import models
from citedesk.web.requests import Answer, Caps, Message, Work
from citedesk.web.tasks import Task, Tasks
from citedesk.web.work import WORK_KINDS, highest_caps
from citedesk.workspace.api import Workspace

_NAMED_IN_A_TITLE = 4
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.5


class Service:
    """The service holds what lasts as long as the server: the workspace, its lines and the tasks under way."""

    def __init__(
        self,
        workspace: Workspace,
        line_files: Sequence[Path] = (),
        ticks: Sequence[Callable[[], object]] = (),
    ) -> None:
        self.workspace, self.runs = workspace, workspace.runs
        self.runs.count_waiting()  # a journal that cannot be opened stops the server from starting
        self.tasks = Tasks(workspace, ticks)
        self._line_files = [str(Path(file).absolute()) for file in line_files]
        self.lines = workspace.lines(line_files)
        self._coverage: tuple[str, Coverage] | None = None

    def quote(self, work: Work) -> Quote:
        """Say what the work would take. This also finds whatever is wrong with the request."""
        order = WORK_KINDS[work.kind](self.workspace, work)
        return self.workspace.quote_flow(work.kind, order.tickers, work.as_of, **order.settings)

    def start(self, work: Work) -> Task:
        """Start the work in the background."""
        order = WORK_KINDS[work.kind](self.workspace, work)
        title = ", ".join(order.tickers[:_NAMED_IN_A_TITLE])
        if len(order.tickers) > _NAMED_IN_A_TITLE:
            title += f" +{len(order.tickers) - _NAMED_IN_A_TITLE}"
        key = f"app:{hashlib.sha256(repr(work).encode()).hexdigest()}"
        return self.tasks.start(work.kind, title, order.arguments(), key, order.caps)

    def resume(self, run: str, asked: Caps) -> Task:
        """Resume a run under the caps given, or else its own. A run that a task has in hand goes on in that task."""
        summary = self.runs.summary(run)
        if job := self.workspace.jobs.working_on(summary.run_id):
            return Task.of(job)
        caps = self._allowed(asked, summary.model)._asdict()
        arguments = {"run": summary.run_id, "run_kind": summary.kind, "settings": caps}
        return self.tasks.start("resume", summary.ticker or "", arguments, f"resume:{summary.run_id}")

    def resume_task(self, task_id: str, asked: Caps) -> Task:
        """Finish all that a task left undone, under the caps given or else its own."""
        job = self.tasks.job(task_id)
        if job.kind == "resume" and job.over:
            return self.resume(job.arguments["run"], asked)
        named = job.arguments.get("settings", {}).get("model")
        return self.tasks.resume(task_id, self._allowed(asked, named or self.workspace.settings.model))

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

    def _allowed(self, asked: Caps, model: str) -> models.Caps:
        """Return the caps that were asked for, each no higher than the server's or the model's provider's."""
        lowest = asked.caps.lowered_to(highest_caps(self.workspace, model))
        return models.Caps.of({name: getattr(lowest, name) for name, cap in asked if cap is not None})
