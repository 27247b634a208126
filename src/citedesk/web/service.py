"""The service does what both the pages and the JSON API need of a workspace."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from citedesk.records.history import Result
from citedesk.records.imports import Coverage
from citedesk.records.journal import RunRecord
from citedesk.records.lab import Quote
from citedesk.settings import models
from citedesk.web.conversations import Conversations
from citedesk.web.requests import Caps, Work
from citedesk.web.store_cache import StoreCache
from citedesk.web.tasks import Task, Tasks
from citedesk.web.work import WORK_KINDS, highest_caps
from citedesk.workspace.api import Workspace

_NAMED_IN_A_TITLE = 4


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
        self.conversations = Conversations(workspace, self.tasks, line_files)
        self.cache = StoreCache(workspace)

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

    def result_of(self, run: RunRecord) -> Result | None:
        """Return a run's result, or None if it has none."""
        return self.runs.result(run.run_id) if run.documents.get("result") else None

    def coverage(self) -> Coverage:
        """Say what the store holds. That reads every bar, so the answer is kept until the store changes."""
        return self.cache.get("coverage", self.workspace.coverage)

    def _allowed(self, asked: Caps, model: str) -> models.Caps:
        """Return the caps that were asked for, each no higher than the server's or the model's provider's."""
        lowest = asked.caps.lowered_to(highest_caps(self.workspace, model))
        return models.Caps.of({name: getattr(lowest, name) for name, cap in asked if cap is not None})
