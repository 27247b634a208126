"""A task is a job as the app shows it. It goes on whether or not a page is open, and after a restart."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.jobs import Job, JobQuestion, JobSpend, JobState
from citedesk.records.lines import ToolUse
from citedesk.records.runs import Failure, Progress
from citedesk.settings.models import Caps
from citedesk.stops import STOPPED, TASK_STOPPED
from citedesk.text.paths import without_folders
from citedesk.web.services.caps import CapInForce, caps_in_force
from citedesk.workspace.api import Workspace

MOST_WAITING = 50
TaskState = Literal["queued", "running", "done", "failed"]
_TASK_STATES: dict[JobState, TaskState] = {
    "queued": "queued",
    "running": "running",
    "waiting": "running",
    "stopping": "running",
    "done": "done",
    "failed": "failed",
    "stopped": "failed",
}
_STOPPED = Failure(code=STOPPED, message=TASK_STOPPED)
Cause = Literal["error", "capped", "stopped"]
_CAUSES: tuple[Cause, ...] = ("error", "capped", "stopped")
"""An error comes first, because raising a cap would not mend it."""
_NO_CAPS = Caps()


class QueuePlace(BaseModel):
    """This says what a queued task waits for."""

    running: int
    """So many tasks have the workers."""
    ahead: int
    """So many queued tasks will be taken up before it."""


class Task(BaseModel):
    """A task is one request's work, from the queue to its runs."""

    task_id: str
    kind: str
    title: str
    state: TaskState = "queued"
    job_state: JobState = "queued"
    """This says more than `state`, in which a task that waits is `running` and one that was stopped has `failed`."""
    cut_short: Cause | None = None
    """A task that is `done` has this if some of its runs did not get to their end."""
    runs_cut_short: int = 0
    doing: str = ""
    share: float | None = None
    done: int | None = None
    total: int | None = None
    """With `done`, this counts its stocks."""
    spend: JobSpend = JobSpend()
    caps: list[CapInForce] = []
    """These say who set the caps of `spend`."""
    queue: QueuePlace | None = None
    wake_at: datetime | None = None
    """A task that waits goes on at this time, if not before."""
    created_at: datetime | None = None
    steps: list[Progress] = []
    """The steps give the latest state of each role."""
    tools: list[ToolUse] = []
    runs: list[str] = []
    """These are the ids of the runs that it has made."""
    refused: list[str] = []
    error: Failure | None = None
    result_page: str | None = None
    """Once it is done, its page leads on to this one of the app's."""

    @classmethod
    def of(cls, job: Job) -> "Task":
        """Return the task that a job is."""
        progress, details = job.progress, job.progress.details
        causes = [cause for cause in _CAUSES if cause in job.stopped_short]
        return cls(
            task_id=job.job_id,
            kind=job.arguments.get("run_kind", job.kind),
            title=job.title,
            state=_TASK_STATES[job.state],
            job_state=job.state,
            cut_short=causes[0] if causes and job.state == "done" else None,
            runs_cut_short=sum(job.stopped_short.values()),
            doing=progress.doing,
            share=progress.share,
            # The count ends at a Stop, yet the calls in flight can still finish all of the work.
            done=progress.total if job.state == "done" else progress.done,
            total=progress.total,
            spend=job.spend,
            wake_at=job.wake_at if job.state == "waiting" else None,
            created_at=job.created_at,
            steps=details.get("steps", []),
            tools=details.get("tools", []),
            runs=details.get("results", job.runs),
            refused=details.get("refused", []),
            error=_STOPPED if job.state == "stopped" else job.error,
            result_page=details.get("result_page") or job.arguments.get("result_page"),
        )

    @property
    def over(self) -> bool:
        """Say whether it has ended, well or badly."""
        return self.state in ("done", "failed")


class Question(BaseModel):
    """A question is a tool call that needs a person's yes."""

    question_id: str
    task_id: str
    what: str
    details: dict[str, Any]
    expires_at: datetime
    """If nobody has answered by then, the call is not made."""

    @classmethod
    def of(cls, asked: JobQuestion) -> "Question":
        """Return a job's question as the app shows it."""
        return cls.model_validate(dict(asked) | {"task_id": asked.job_id})


class Tasks:
    """This queues the server's tasks as jobs, and has the worker that runs them."""

    def __init__(self, workspace: Workspace, ticks: Sequence[Callable[[], object]] = ()) -> None:
        self._workspace, self._jobs = workspace, workspace.jobs
        self.worker = self._jobs.worker(ticks=ticks)

    def start(
        self,
        kind: str,
        title: str,
        arguments: Mapping[str, Any],
        key: str | None = None,
        caps: Caps = _NO_CAPS,
    ) -> Task:
        """Queue a task. One with the key of a task that is under way is that one, so a second click costs nothing."""
        going = self._jobs.list(limit=MOST_WAITING, under_way=True)
        if len(going) >= MOST_WAITING and not (key and any(job.key == key for job in going)):
            raise CitedeskError(
                "busy", Phrase("{most} tasks are under way. Wait for some to end.", most=MOST_WAITING)
            )
        job = self._jobs.submit(kind, arguments, key=key, reuse_key=True, title=title, **caps._asdict())
        self._wake_worker()
        return self.described(job)

    def get(self, task_id: str) -> Task:
        """Return a task by its id."""
        job = self.job(task_id)
        place = self._place_of(job) if job.state == "queued" else None
        return self.described(job).model_copy(update={"queue": place})

    def described(self, job: Job) -> Task:
        """Return the task that a job is, with who set its caps, and with none of the server's paths."""
        task, home = Task.of(job), self._workspace.home
        own_caps = Caps(job.spend.max_calls, job.spend.max_cost)
        task.caps = caps_in_force(self._workspace, self.model_of(job), own_caps)
        task.refused = [without_folders(message, home) for message in task.refused]
        if task.error:
            task.error = task.error.model_copy(update={"message": without_folders(task.error.message, home)})
        return task

    def model_of(self, job: Job) -> str:
        """Return the model whose ceilings hold for a job."""
        named = job.arguments.get("run_model") or job.arguments.get("settings", {}).get("model")
        return str(named or self._workspace.settings.model)

    def job(self, task_id: str) -> Job:
        """Return the job that a task is."""
        try:
            return self._jobs.get(task_id)
        except CitedeskError as error:
            if error.code != "unknown_job":
                raise
            raise CitedeskError("not_found", Phrase("There is no such task.")) from None

    def latest(self, limit: int, skip: int = 0) -> list[Task]:
        """List tasks, newest first."""
        return [self.described(job) for job in self._jobs.list(limit=limit, skip=skip)]

    def going(self) -> list[Task]:
        """List the tasks that have not ended, oldest first."""
        return [self.described(job) for job in reversed(self._jobs.list(limit=MOST_WAITING, under_way=True))]

    def stop(self, task_id: str) -> Task:
        """Stop a task before its next model call."""
        return self.described(self._jobs.stop(self.job(task_id).job_id))

    def resume(self, task_id: str, caps: Caps) -> Task:
        """Queue a task again, to finish what it left undone."""
        job = self._jobs.resume(self.job(task_id).job_id, **caps._asdict())
        self._wake_worker()
        return self.described(job)

    def questions(self) -> list[Question]:
        """List the tool calls that wait for an answer."""
        return [Question.of(asked) for asked in self._jobs.questions()]

    def answer(self, question_id: str, approve: bool, by: str | None = None) -> Question:
        """Allow or deny a tool call, and let its task go on."""
        answered = self._jobs.answer(question_id, allow=approve, by=by)
        self._wake_worker()
        return Question.of(answered)

    def _place_of(self, job: Job) -> QueuePlace:
        going = self._jobs.list(limit=MOST_WAITING, under_way=True)
        return QueuePlace(
            running=sum(other.state in ("running", "stopping") for other in going),
            ahead=sum(other.state == "queued" and other.created_at < job.created_at for other in going),
        )

    def _wake_worker(self) -> None:
        self.worker.start()
        self.worker.wake()
