"""This module looks at past runs, finishes them and puts them to the test. Each run's own flow does its part."""

import json
import os
from collections.abc import Iterator, Mapping
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows.base import Flow
from citedesk.flows.registry import FLOWS, load_flow
from citedesk.journal.integrity import as_sealed, sealed_digests, tampering
from citedesk.market.symbols import normalize
from citedesk.records.base import SCHEMA_VERSION
from citedesk.records.journal import Call, RunRecord, RunSummary
from citedesk.records.proofs import Replay, Verification
from citedesk.records.runs import STOPPED_SHORT, OnProgress
from citedesk.runtime.approval import reviewing
from citedesk.runtime.context import Runtime
from citedesk.runtime.files import find_file, finish_publishing, seal_of
from citedesk.text.decoding import decode

RunOrFile = str | os.PathLike[str]
_LARGEST_EXPORT = 200 << 20


class History:
    """The history is a workspace's past runs, each named by its id, the start of it, or `last`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def listed(
        self,
        limit: int,
        ticker: str | None,
        outcome: str | None,
        kind: str | None,
        before: datetime | None,
        until: date | None = None,
    ) -> list[RunSummary]:
        """List runs, newest first."""
        symbol = ticker and (normalize(ticker) or ticker)
        runs = self._runtime.journal.runs(
            limit, before=before, until=until, ticker=symbol, outcome=outcome, kind=kind
        )
        return [self._with_cost(run) for run in runs]

    def summary(self, run: str) -> RunSummary:
        """Return what `listed` shows of one run."""
        return self._with_cost(self._runtime.journal.summary(run))

    def waiting(self, limit: int, before: datetime | None = None) -> list[RunSummary]:
        """List the runs that wait for a person."""
        return [self._with_cost(run) for run in self._runtime.journal.waiting(limit, before)]

    def calls(self, run: str, skip: int, limit: int) -> list[Call]:
        """Return a page of a run's calls, oldest first."""
        journal = self._runtime.journal
        return list(islice(journal.spending.calls(journal.resolve(run)), skip, skip + limit))

    def result(self, run: str | RunRecord) -> Any:
        """Return a finished run's result as its own record."""
        record = run if isinstance(run, RunRecord) else self._runtime.journal.record(run, calls=False)
        self._publish_late(record)
        return self._flow(record).result(record)

    def resumable(self, run: str) -> bool:
        """Say whether a run has stopped short, is of a kind that can go on, and is in nobody's hands."""
        journal = self._runtime.journal
        summary = journal.summary(run)
        if summary.outcome not in (None, *STOPPED_SHORT) or not self._flow(summary).resumable:
            return False
        return not (journal.jobs.working_on(summary.run_id) or journal.is_claimed(summary.run_id))

    def answer(self, run: str, *, approved: bool, by: str | None, reason: str | None) -> Any:
        """Approve or reject a run that waits for a person."""
        with reviewing(self._runtime, run, approved=approved, by=by, reason=reason) as (held, record, review):
            return self._flow(record).conclude_review(held, record, review)

    async def resume(self, run: str, overrides: Mapping[str, Any], on_progress: OnProgress | None) -> Any:
        """Finish a run that stopped short."""
        runtime = self._runtime.with_database(overrides.get("database"))
        async with runtime.existing_run(run) as held:
            record = runtime.journal.record(held.id, calls=False)
            self._publish_late(record)
            return await load_flow(record.kind, runtime, overrides).resume(held, on_progress)

    def exported(self, run: str, format: str) -> bytes:
        """Return the content of a run's export."""
        record = self._runtime.journal.record(run)
        return self._flow(record).export(record, format)

    def export(self, run: str, path: str | os.PathLike[str] | None) -> Path:
        """Write a run's export, in the format that the path's suffix names."""
        summary = self._runtime.journal.summary(run)
        target = Path(path or f"{summary.run_id}.{self._flow(summary).export_format}")
        target.write_bytes(self.exported(summary.run_id, target.suffix.lower().lstrip(".")))
        return target

    def verify(self, run: RunOrFile) -> Verification:
        """Check a run's seals, its figures and, if it is in this workspace, its files."""
        record = self._open(run)
        problems, claims = tampering(record), 0
        if record.kind in FLOWS:  # an edit can have made it anything
            claims, faults = self._flow(record).recheck(record)
            problems += faults
        if not problems and not Path(run).is_file():
            self._publish_late(record)
            problems += self._changed_files(record)
        sealed = as_sealed(record).events
        seal = sealed[-1].hash if sealed else ""
        return Verification(
            run_id=record.run_id, problems=problems, claims=claims, entries=len(record.events), seal=seal
        )

    async def replay(self, run: RunOrFile) -> Replay:
        """Go through a run again from its recorded replies."""
        record = self._open(run)
        return await self._flow(record).replay(record)

    def _flow(self, run: RunSummary) -> Flow:
        return load_flow(run.kind, self._runtime)

    def _with_cost(self, run: RunSummary) -> RunSummary:
        if run.usage.calls or run.kind not in FLOWS:
            return run
        return run.model_copy(update={"usage": self._flow(run).usage_of(run)})

    def _open(self, run: RunOrFile) -> RunRecord:
        return _read_export(Path(run)) if Path(run).is_file() else self._runtime.journal.record(str(run))

    def _files_of(self, record: RunRecord) -> dict[str, Path]:
        result = record.documents.get("result", {})
        recorded = result.get("files", {}) | result.get("tables", {})
        return {label: find_file(self._runtime.path, path) for label, path in recorded.items()}

    def _publish_late(self, record: RunRecord) -> None:
        for path in self._files_of(record).values():
            finish_publishing(path)

    def _changed_files(self, record: RunRecord) -> Iterator[str]:
        """A file that has been tidied away is no fault."""
        sealed = sealed_digests(record)
        for label, path in self._files_of(record).items():
            if path.is_file() and seal_of(path.read_bytes()) != sealed.get(label):
                yield f"The report {path.name} was changed after it was published."


def _read_export(path: Path) -> RunRecord:
    try:
        if path.stat().st_size > _LARGEST_EXPORT:
            raise ValueError(f"it is over {_LARGEST_EXPORT >> 20} MB")
        content = json.loads(decode(path.read_bytes(), name=path))
        if content["schema_version"] > SCHEMA_VERSION:
            raise CitedeskError(
                "export_version", f"{path} was written by a newer citedesk. Upgrade to open it."
            )
        return RunRecord.model_validate(content)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = str(error).splitlines()[0]
        raise CitedeskError(
            "bad_export", f"{path} is not a run from `citedesk runs export` ({cause})."
        ) from None
