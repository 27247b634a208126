"""This module defines a run. This is the only place where one is started, reopened or finished."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self

from citedesk.checker.second_opinion import Verifier
from citedesk.journal import Journal
from citedesk.models.interface import Reply, Request
from citedesk.models.judge import ModelJudge
from citedesk.models.traits import enumerates_ids
from citedesk.records.journal import DecisionSummary
from citedesk.records.runs import Failure, Usage
from citedesk.runtime.files import PendingFiles
from citedesk.runtime.job_scope import JobScope
from citedesk.runtime.models import ModelPool
from citedesk.settings.models import Caps
from citedesk.stops import Ending, RunStopped, ending_of


class RunStart(NamedTuple):
    """The journal is told this much about a run before any work is done."""

    kind: str
    model: str
    settings: Mapping[str, Any]
    documents: Mapping[str, Any]
    ticker: str | None
    as_of: date | None
    line: str | None


class Run:
    """A run owns its id, its lock, its budget, its stops, its files and its outcome.

    `Runtime.run` makes one. Enter it, do the work, and call `finish`. If the work raises, the run is left
    unfinished with none of its files, just as if the process had been killed, and can be resumed.
    """

    def __init__(
        self,
        run_id: str,
        journal: Journal,
        home: Path,
        *,
        start: RunStart | None = None,
        models: ModelPool | None = None,
        lock: bool = True,
        job: JobScope | None = None,
    ) -> None:
        self.id = run_id
        self.stops: list[Failure] = []
        self.files = PendingFiles(home)
        self.journal, self._start, self._models, self._lock = journal, start, models, lock
        self._job = job
        self._held = ExitStack()
        self._in_transaction = False

    def __enter__(self) -> Self:
        with ExitStack() as held:
            if self._lock:
                held.enter_context(self.journal.claim(self.id))
            held.callback(self.files.discard)
            if self._start:
                self._begin(self._start)
            self._held = held.pop_all()
        return self

    def _begin(self, start: RunStart) -> None:
        if self._job:
            self._job.before_work()
        budget_id = self._models.budget_id() if self._models else None
        with self.journal.together():
            self.journal.start(self.id, budget_id=budget_id, **start._asdict())
            if self._job:
                self._job.adopt(self.id)

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, *exception: object) -> None:
        self.__exit__(*exception)

    @property
    def models(self) -> ModelPool:
        """Return the models that the run was given."""
        assert self._models is not None, "this run was opened without models"
        return self._models

    @property
    def verifier(self) -> Verifier | None:
        """Return the verifier that the run's settings name, if any.

        Its calls are this run's, so they count against the caps, and a resumed run does not repeat them.
        It needs no writing model. For a replay, use `models.judge.recorded_verifier`.
        """
        models = self.models
        model, name = models.verifier, models.settings.verifier
        if model is None or name is None:
            return None

        async def ask(request: Request, step: str) -> Reply:
            return await models.caller.ask(model, request, self.id, step)

        judge = ModelJudge(
            model.name, ask, models.settings.max_tokens, fixed_schema=not enumerates_ids(model)
        )
        return Verifier(name, judge)

    @property
    def usage(self) -> Usage:
        """Return what the run has spent so far."""
        return self.journal.spending.usage(self.id)

    @property
    def ending(self) -> Ending:
        """Return the outcome that its stops so far would give."""
        return ending_of(self.stops)

    async def ask(self, request: Request, step: str, *, tier: str = "deep", reuse: bool = False) -> Reply:
        """Call a model within the caps, or raise `RunStopped`. With `reuse`, another run's reply will do."""
        return await self.models.caller.ask(self.models.tiers[tier], request, self.id, step, reuse=reuse)

    @contextmanager
    def collecting_stops(self) -> Iterator[None]:
        """If the work within is stopped, note why and go on after it."""
        try:
            yield
        except RunStopped as stop:
            self.stops.append(stop.failure)

    def take_up(self, models: ModelPool, new_caps: Caps) -> None:
        """Give an earlier run its models. Caps that the user has just asked for replace its recorded ones."""
        self._models = models
        self.journal.spending.set_caps(self.id, new_caps)

    def reopen(self, settings: Mapping[str, Any] | None = None) -> None:
        """Mark the run as unfinished again, and record the settings that it goes on with."""
        self.journal.reopen(self.id, settings)

    def finish(
        self,
        result: Mapping[str, Any],
        ending: Ending | None = None,
        *,
        documents: Mapping[str, Any] | None = None,
        summary: DecisionSummary | None = None,
    ) -> None:
        """Record the result and publish the files. Without an `ending`, the stops decide the outcome."""
        outcome, reason, _ = ending or self.ending
        with self.transaction():
            self.journal.finish(self.id, outcome, reason, result, documents, summary, **self.files.seals)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep or lose as one whatever is journalled within. The files appear only once it is kept."""
        if self._in_transaction:
            yield
            return
        self._in_transaction = True
        try:
            with self.journal.together():
                yield
        finally:
            self._in_transaction = False
        self.files.publish()
