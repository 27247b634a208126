"""`Workspace.jobs` queues durable work, runs it, watches it and stops it."""

import builtins
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from citedesk.flows.jobs import queue
from citedesk.flows.jobs.worker import AT_ONCE, Worker
from citedesk.records.jobs import Job, JobQuestion, JobState
from citedesk.runtime.context import Runtime
from citedesk.settings.models import Caps


class Jobs:
    """A job is recorded before it starts, and goes on after a restart.

    Name one by its id, the start of it, or `last`.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __repr__(self) -> str:
        return f"Jobs({str(self._runtime.path)!r})"

    def submit(
        self,
        kind: str,
        arguments: Mapping[str, Any],
        *,
        key: str | None = None,
        reuse_key: bool = False,
        title: str = "",
        max_calls: int | None = None,
        max_cost: float | None = None,
    ) -> Job:
        """Queue a job. It keeps this workspace's settings, whichever process runs it.

        Args:
            kind: `analyze`, `brief`, `proposal`, `backtest`, `resume` or `chat`.
            arguments: What that kind takes, as JSON.
            key: If a job has this key already, that one is returned and nothing is queued.
            reuse_key: Whether a job that has ended gives up its key.
            title: What lists show of it.
            max_calls: A cap that all its runs share. It can lower the workspace's.
            max_cost: The same, in US dollars.

        Example:
            job = workspace.jobs.submit("analyze", {"tickers": ["AAPL"], "as_of": "2025-05-09"}, key="friday")
            print(job.state)
        """
        pinned = queue.with_settings(self._runtime, arguments)
        caps = Caps(max_calls, max_cost)
        return queue.submit(self._runtime, kind, pinned, key=key, reuse_key=reuse_key, title=title, caps=caps)

    def list(
        self,
        *,
        limit: int = 20,
        state: JobState | None = None,
        kind: str | None = None,
        under_way: bool = False,
        skip: int = 0,
    ) -> builtins.list[Job]:
        """List jobs, newest first.

        Args:
            limit: The most to list.
            state: Only those in this state.
            kind: Only those of this kind.
            under_way: Whether to leave out those that have ended.
            skip: How many of the newest to leave out.

        Example:
            for job in workspace.jobs.list():
                print(job.job_id, job.state, job.progress.done, job.progress.total)
        """
        return self._runtime.journal.jobs.listed(
            limit, state=state, kind=kind, under_way=under_way, skip=skip
        )

    def get(self, job: str) -> Job:
        """Return a job as it stands now.

        Args:
            job: The job.

        Example:
            job = workspace.jobs.submit("brief", {"tickers": ["AAPL"]})
            print(workspace.jobs.get(job.job_id).spend)
        """
        return self._runtime.journal.jobs.get(job)

    def working_on(self, run: str) -> Job | None:
        """Return the job that has a run in hand, unless it has ended.

        Args:
            run: The run.

        Example:
            for run in workspace.runs.list():
                print(workspace.jobs.working_on(run.run_id))
        """
        journal = self._runtime.journal
        return journal.jobs.working_on(journal.resolve(run))

    def that_made(self, run: str) -> Job | None:
        """Return the job that began a run, if a job did.

        Args:
            run: The run.

        Example:
            for run in workspace.runs.list():
                print(workspace.jobs.that_made(run.run_id))
        """
        journal = self._runtime.journal
        return journal.jobs.that_made(journal.resolve(run))

    def stop(self, job: str) -> Job:
        """Stop a job before its next model call, whichever process has it. It is `stopping` until then.

        Args:
            job: The job.

        Example:
            job = workspace.jobs.submit("brief", {"tickers": ["AAPL"]})
            print(workspace.jobs.stop(job.job_id).state)
        """
        return queue.stop(self._runtime, job)

    def resumable(self, job: str) -> bool:
        """Say whether a job has ended with work left that `resume` can finish.

        Args:
            job: The job.

        Example:
            job = workspace.jobs.submit("brief", {"tickers": ["AAPL"]})
            print(workspace.jobs.resumable(job.job_id))
        """
        return queue.resumable(self._runtime, self.get(job))

    def resume(self, job: str, *, max_calls: int | None = None, max_cost: float | None = None) -> Job:
        """Put a job that was stopped, failed or capped back in the queue. No finished call is repeated.

        Args:
            job: The job.
            max_calls: A new cap, which counts the calls so far. The workspace's own cap still holds.
            max_cost: The same, in US dollars.

        Example:
            job = workspace.jobs.stop(workspace.jobs.submit("brief", {"tickers": ["AAPL"]}).job_id)
            print(workspace.jobs.resume(job.job_id).state)
        """
        return queue.resume(self._runtime, job, Caps(max_calls, max_cost))

    def run(self, job: str | None = None) -> builtins.list[Job]:
        """Work on the jobs that are due until each ends or waits, and return them. Another process's are left alone.

        Args:
            job: Only this job.

        Example:
            for job in workspace.jobs.run():
                print(job.state, job.runs)
        """
        if job is None:
            return queue.drain(self._runtime)
        worked_on = queue.run_job(self._runtime, self.get(job).job_id)
        return [worked_on] if worked_on else []

    def worker(self, *, at_once: int = AT_ONCE, ticks: Sequence[Callable[[], object]] = ()) -> Worker:
        """Return a worker, which runs jobs in threads for the length of a `with` block.

        Args:
            at_once: The most jobs that it runs at a time.
            ticks: Are called at the start and every twenty seconds, to queue whatever has fallen due.

        Example:
            with workspace.jobs.worker():
                print(workspace.jobs.list(under_way=True))
        """
        return Worker(self._runtime, at_once=at_once, ticks=ticks)

    def questions(self, job: str | None = None) -> builtins.list[JobQuestion]:
        """List the questions that wait for a person's yes or no, oldest first.

        Args:
            job: Only this job's.

        Example:
            for question in workspace.jobs.questions():
                print(question.what, question.details)
        """
        return self._runtime.journal.questions.open(job and self.get(job).job_id)

    def answer(self, question: str, *, allow: bool, by: str | None = None) -> JobQuestion:
        """Answer a question, and put its job back in the queue.

        Args:
            question: The question's id.
            allow: Whether the answer is yes.
            by: Who answers, for the audit. The default is this account.

        Example:
            for question in workspace.jobs.questions():
                workspace.jobs.answer(question.question_id, allow=False, by="Ana")
        """
        return queue.answer(self._runtime, question, allowed=allow, by=by)
