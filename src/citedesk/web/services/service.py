"""The service does what both the pages and the JSON API need of a workspace."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from citedesk.records.history import Result
from citedesk.records.journal import RunRecord
from citedesk.records.runs import STOPPED_SHORT
from citedesk.web.services.caps import allowed_caps, caps_in_force, ceilings
from citedesk.web.services.conversations import Conversations
from citedesk.web.services.drafts import Drafts
from citedesk.web.services.previews import Previews
from citedesk.web.services.quotes import WorkQuote, quote_order
from citedesk.web.services.requests import Caps, Work
from citedesk.web.services.screens import Screens
from citedesk.web.services.store_cache import StoreCache
from citedesk.web.services.tasks import Task, Tasks
from citedesk.web.services.work import read_order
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
        self.screens = Screens(workspace, self.cache)
        self.previews = Previews(workspace)
        self.drafts = Drafts(workspace.home)

    def quote(self, work: Work) -> WorkQuote:
        """Say what the work would take, and whether that fits. It refuses whatever `start` would."""
        return quote_order(self.workspace, read_order(self.workspace, work))

    def start(self, work: Work, draft_id: str | None = None, quote: WorkQuote | None = None) -> Task:
        """Start the work in the background.

        The task leads back to the form's draft that it came from. If a cap stops it, it suggests its quote's safe caps.
        """
        order = read_order(self.workspace, work)
        named = order.tickers or order.work.tickers
        title = ", ".join(named[:_NAMED_IN_A_TITLE])
        if len(named) > _NAMED_IN_A_TITLE:
            title += f" +{len(named) - _NAMED_IN_A_TITLE}"
        key = f"app:{hashlib.sha256(work.model_dump_json().encode()).hexdigest()}"
        arguments = order.arguments()
        if draft_id:
            arguments["draft"] = draft_id
        if quote:
            arguments["safe_caps"] = quote.safe_caps
        task = self.tasks.start(work.kind, title, arguments, key, order.caps)
        return self._with_asked_caps(task, work, work.model or self.workspace.settings.model)

    def resume(self, run: str, asked: Caps) -> Task:
        """Resume a run under the caps given, or else its own. A run that a task has in hand goes on in that task."""
        summary = self.runs.summary(run)
        if job := self.workspace.jobs.working_on(summary.run_id):
            return self.tasks.described(job)
        arguments = {
            "run": summary.run_id,
            "run_kind": summary.kind,
            "run_model": summary.model,
            "settings": allowed_caps(self.workspace, summary.model, asked.caps)._asdict(),
        }
        task = self.tasks.start("resume", summary.ticker or "", arguments, f"resume:{summary.run_id}")
        return self._with_asked_caps(task, asked, summary.model)

    def resume_task(self, task_id: str, asked: Caps) -> Task:
        """Finish all that a task left undone, under the caps given or else its own."""
        job = self.tasks.job(task_id)
        if job.kind == "resume" and job.over:
            return self.resume(job.arguments["run"], asked)
        model = self.tasks.model_of(job)
        task = self.tasks.resume(task_id, allowed_caps(self.workspace, model, asked.caps))
        return self._with_asked_caps(task, asked, model)

    def standing(self, run_id: str) -> dict[str, Any]:
        """Return what a run's page needs, to offer Resume or to lead to the task that has the run."""
        jobs, run = self.workspace.jobs, self.runs.summary(run_id)
        maker = jobs.that_made(run.run_id) if run.outcome in STOPPED_SHORT else None
        has_others = maker is not None and (len(maker.runs) > 1 or (maker.progress.total or 0) > 1)
        return {
            "resumable": self.runs.resumable(run.run_id),
            "job": jobs.working_on(run.run_id),
            "shared_job": maker if maker and has_others and jobs.resumable(maker.job_id) else None,
            "ceilings": ceilings(self.workspace, run.model),
        }

    def result_of(self, run: RunRecord) -> Result | None:
        """Return a run's result, or None if it has none."""
        return self.runs.result(run) if run.documents.get("result") else None

    def _with_asked_caps(self, task: Task, asked: Caps, model: str) -> Task:
        """Have the task say so where a cap that was asked for was held to its ceiling."""
        lowered = {cap.name: cap for cap in caps_in_force(self.workspace, model, asked.caps) if cap.asked}
        return task.model_copy(update={"caps": [lowered.get(cap.name, cap) for cap in task.caps]})
