"""This module opens one workspace's folder and everything in it. Two workspaces share nothing."""

import copy
import io
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, Self

from dotenv import dotenv_values

from citedesk.errors import CitedeskError
from citedesk.evidence.gather import GathererCache
from citedesk.journal import Journal, new_run_id
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from citedesk.models.keys import redactor
from citedesk.runtime.job_scope import JobScope
from citedesk.runtime.models import ModelPool, open_models
from citedesk.runtime.run import Run, RunStart
from citedesk.runtime.settings import load_settings, override
from citedesk.settings.models import Caps
from citedesk.settings.workspace import Settings
from citedesk.text.decoding import decode


class Runtime:
    """A runtime holds a workspace's settings, store and journal, and opens its runs."""

    def __init__(self, path: str | os.PathLike[str] | None, overrides: Mapping[str, Any]) -> None:
        local = variables_in(Path())
        self.path = (
            Path(path or (local | os.environ).get("CITEDESK_HOME") or "~/.citedesk").expanduser().absolute()
        )
        if self.path.exists() and not self.path.is_dir():
            raise CitedeskError("bad_home", f"The workspace {self.path} is a file. Give --home a folder.")
        self.environment: Mapping[str, str] = variables_in(self.path) | local | os.environ
        self.settings = override(load_settings(self.path, self.environment), overrides)
        self.store = Store(self.path / "store")
        self.gatherers = GathererCache()
        self.job: JobScope | None = None
        """This is the job that the runtime works for, if any."""
        self._journals: dict[str | None, Journal] = {}
        self._opening_journal = threading.Lock()

    @classmethod
    def scratch(cls, folder: str) -> Self:
        """Open a workspace that will be thrown away, and so keeps its journal to itself."""
        runtime = cls(folder, {})
        runtime.settings = runtime.settings.model_copy(update={"database": None})
        return runtime

    def with_database(self, database: str | None) -> Self:
        """Return the same workspace with its journal in that database. None leaves it where it is."""
        if database is None:
            return self
        other = copy.copy(self)
        other.settings = override(self.settings, {"database": database})
        return other

    def for_job(self, job: JobScope, caps: Caps) -> Self:
        """Return the same workspace, held to a job's caps, with every new run belonging to the job."""
        other = copy.copy(self)
        other.job = job
        other.settings = override(self.settings, caps.lowered_to(self.settings.caps)._asdict())
        return other

    def earlier_run(self, kind: str, ticker: str | None = None) -> str | None:
        """Within a job, return the run that an earlier try made at this point. The caller goes on with it."""
        return self.job.earlier_run(kind, ticker) if self.job else None

    @property
    def journal(self) -> Journal:
        """Return the journal, which is opened on first use."""
        database = self.settings.database
        with self._opening_journal:
            if database not in self._journals:
                self._journals[database] = Journal(self.path, database)
            return self._journals[database]

    def redactor(self, also: Sequence[str] = ()) -> Callable[[str], str]:
        """Return a function that strikes out every key, and the value of each variable in `also`."""
        return redactor(self.environment, also)

    def present(self) -> AsOf:
        """Return the market as of now. Every other view is narrowed from this one."""
        return AsOf(self.store.snapshot(), datetime.now(UTC).replace(microsecond=0))

    def open_models(
        self, settings: Settings, *, prices_only: bool = False, verifier: bool = True
    ) -> AbstractAsyncContextManager[ModelPool]:
        """Open the models that the settings name. With `prices_only` they need no key, and cannot be called.

        Work that needs no verifier turns `verifier` off. Work that needs only the verifier sets `model` to `rules`.
        """
        if not verifier:
            settings = settings.model_copy(update={"verifier": None})
        return open_models(self.journal, settings, self.environment, prices_only=prices_only, job=self.job)

    def run(
        self,
        kind: str,
        models: ModelPool | None = None,
        *,
        model: str | None = None,
        settings: Mapping[str, Any] | None = None,
        documents: Mapping[str, Any] | None = None,
        ticker: str | None = None,
        as_of: date | None = None,
        line: str | None = None,
    ) -> Run:
        """Make a new run, which starts when it is entered with `with` or `async with`.

        A run that has `models` is charged to their budget, and by default records their model and settings.
        """
        if models:
            model = model or models.settings.model
            settings = settings or models.settings.recorded()
        start = RunStart(kind, model or "none", settings or {}, documents or {}, ticker, as_of, line)
        return Run(new_run_id(), self.journal, self.path, start=start, models=models, job=self.job)

    def existing_run(self, reference: str, *, lock: bool = True) -> Run:
        """Take up a run that is in the journal. Entering it takes its lock, and changes nothing."""
        return Run(self.journal.resolve(reference), self.journal, self.path, lock=lock)


def variables_in(folder: Path) -> dict[str, str]:
    """Read a folder's `.env`. It is never exported: the process's environment belongs to every workspace in it."""
    path = folder / ".env"
    values = dotenv_values(stream=io.StringIO(decode(path.read_bytes(), name=path))) if path.is_file() else {}
    return {name: value for name, value in values.items() if value}
