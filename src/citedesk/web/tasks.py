"""A task goes on in the server whether or not a page is open, and can have questions for a person."""

import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel

from citedesk.errors import CitedeskError
from citedesk.records.lines import ToolUse
from citedesk.records.runs import Failure, Progress

AT_ONCE, MOST_WAITING, _KEPT = 4, 50, 500
ANSWER_WITHIN = 600.0
"""A tool call that nobody has answered within this many seconds is denied."""


class Task(BaseModel):
    """A task is one request's work, from the queue to its runs."""

    task_id: str
    kind: str
    title: str
    state: Literal["queued", "running", "done", "failed"] = "queued"
    doing: str = ""
    share: float | None = None
    steps: list[Progress] = []
    """The steps give the latest state of each role."""
    tools: list[ToolUse] = []
    runs: list[str] = []
    """These are the ids of the runs that it has made."""
    refused: list[str] = []
    error: Failure | None = None

    @property
    def over(self) -> bool:
        """Say whether it has ended, well or badly."""
        return self.state in ("done", "failed")

    def on_step(self, step: Progress) -> None:
        """Note a role's new state."""
        latest = {(s.run_id, s.step): s for s in (*self.steps, step)}
        self.steps = list(latest.values())[-60:]

    def on_share(self, doing: str, share: float) -> None:
        """Note how far the work has got."""
        self.doing, self.share = doing, share


class Question(BaseModel):
    """A question is a tool call that needs a person's yes."""

    question_id: str
    task_id: str
    what: str
    details: dict[str, Any]


class Tasks:
    """This runs the server's tasks, a few at a time, each in its own thread."""

    def __init__(self, redact: Callable[[str], str]) -> None:
        self._tasks: dict[str, Task] = {}
        self._keyed: list[tuple[object, Task, threading.Thread]] = []
        self._questions: dict[str, tuple[Question, threading.Event, list[bool]]] = {}
        self._places, self._lock, self._redact = threading.Semaphore(AT_ONCE), threading.Lock(), redact

    def start(
        self, kind: str, title: str, work: Callable[[Task], None], key: object = None
    ) -> tuple[Task, threading.Thread]:
        """Start a task. Its thread dies with the server, but its runs are in the journal and can be resumed.

        A task with the key of one that is under way is that one, so a second click costs nothing.
        """
        with self._lock:
            self._keyed = [entry for entry in self._keyed if not entry[1].over]
            if twin := next(
                (entry[1:] for entry in self._keyed if key is not None and entry[0] == key), None
            ):
                return twin
            if len(self.going()) >= MOST_WAITING:
                raise CitedeskError("busy", f"{MOST_WAITING} tasks are under way. Wait for some to end.")
            for old in [key for key, task in self._tasks.items() if task.over][:-_KEPT]:
                del self._tasks[old]
            task = Task(task_id=secrets.token_hex(8), kind=kind, title=title)
            self._tasks[task.task_id] = task
            thread = threading.Thread(target=self._run, args=(task, work), daemon=True)
            self._keyed.append((key, task, thread))
            thread.start()
        return task, thread

    def get(self, task_id: str) -> Task:
        """Return a task by its id."""
        if task_id not in self._tasks:
            raise CitedeskError(
                "not_found", "There is no such task. If the server was restarted, see its runs."
            )
        return self._tasks[task_id]

    def going(self) -> list[Task]:
        """List the tasks that have not ended."""
        return [task for task in list(self._tasks.values()) if not task.over]

    def ask(self, task: Task, what: str, details: dict[str, Any]) -> bool:
        """Wait for a person's answer."""
        question = Question(
            question_id=secrets.token_hex(8), task_id=task.task_id, what=what, details=details
        )
        _, answered, answers = self._questions[question.question_id] = (
            question,
            threading.Event(),
            list[bool](),
        )
        answered.wait(ANSWER_WITHIN)
        with self._lock:
            self._questions.pop(question.question_id, None)
            return any(answers)

    def questions(self) -> list[Question]:
        """List the tool calls that wait for an answer."""
        return [question for question, _, _ in list(self._questions.values())]

    def answer(self, question_id: str, approve: bool) -> Question:
        """Allow or deny a tool call, and let its task go on."""
        with self._lock:
            if question_id not in self._questions:
                raise CitedeskError("not_in_review", "That call was answered already, or waited too long.")
            question, answered, answers = self._questions.pop(question_id)
            answers.append(approve)
        answered.set()
        return question

    def _run(self, task: Task, work: Callable[[Task], None]) -> None:
        with self._places:
            task.state = "running"
            try:
                work(task)
            except CitedeskError as error:
                task.error = Failure(code=error.code, message=error.message)
            except Exception as error:  # a page that waits has to be told
                task.error = Failure(code="internal", message=self._redact(f"It failed with {error!r}."))
                logging.getLogger(__name__).error("Task %s: %s", task.task_id, task.error.message)
            task.state = "failed" if task.error else "done"
