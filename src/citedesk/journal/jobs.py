"""This module keeps jobs. Whether one is being worked on is told by a lock, and never by a row."""

import json
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.journal.database import Database, encode, now, timestamp
from citedesk.journal.spending import Spending
from citedesk.records.jobs import ENDED, Job, JobProgress, JobSpend, JobState
from citedesk.records.runs import STOPPED_SHORT, Failure
from citedesk.settings.models import Caps
from citedesk.text.formatting import one_line

_UNDER_WAY = "state IN ('queued', 'running', 'waiting', 'stopping')"
_DUE = "(state IN ('queued', 'running', 'stopping') OR (state = 'waiting' AND wake_at <= ?))"


class JobTable:
    """This part of the journal keeps the jobs, and which runs each has made."""

    def __init__(self, database: Database, spending: Spending) -> None:
        self._db, self._spending = database, spending

    def add(
        self,
        kind: str,
        arguments: Mapping[str, Any],
        *,
        title: str,
        key: str | None,
        reuse_key: bool,
        caps: Caps,
    ) -> Job:
        """Queue a job with a budget of its own, or return the one that has the key.

        With `reuse_key`, a job that has ended gives up its key.
        """
        with self._db.transaction():
            if key is not None and (twin := self.with_key(key)):
                if not (reuse_key and twin.over):
                    return twin
                self._db.update("jobs", twin.job_id, key=None)
            job_id = secrets.token_hex(8)
            self._db.insert(
                "jobs",
                id=job_id,
                kind=kind,
                title=title,
                key=key,
                arguments=json.dumps(arguments),
                state="queued",
                budget_id=self._spending.open_budget(caps),
                created_at=now(),
            )
            return self.get(job_id)

    def get(self, reference: str) -> Job:
        """Return a job, given its id, any unambiguous start of it, or `last`."""
        reference = one_line(reference)
        if reference == "last":
            found = self.listed(1)
        else:
            found = self._select("j.id = ?", reference) or self._select(
                "substr(j.id, 1, length(?)) = ?", reference, reference, limit=2
            )
        if len(found) != 1 or not reference:
            cause = "More than one job starts with" if found else "There is no job"
            raise CitedeskError("unknown_job", f"{cause} {reference[:40]!r}. See `citedesk jobs list`.")
        return found[0]

    def with_key(self, key: str) -> Job | None:
        """Return the job that has a key, if there is one."""
        return next(iter(self._select("key = ?", key)), None)

    def listed(
        self,
        limit: int,
        *,
        state: str | None = None,
        kind: str | None = None,
        under_way: bool = False,
        skip: int = 0,
    ) -> list[Job]:
        """List jobs, newest first."""
        wanted = {f"{name} = ?": value for name, value in (("state", state), ("kind", kind)) if value}
        where = " AND ".join([_UNDER_WAY if under_way else "1 = 1", *wanted])
        return self._select(where, *wanted.values(), limit=limit, skip=skip)

    def that_made(self, run_id: str) -> Job | None:
        """Return the job that began a run, if a job did."""
        linked = "j.id IN (SELECT job_id FROM job_runs WHERE run_id = ?)"
        return next(iter(self._select(f"j.kind != 'resume' AND {linked}", run_id)), None)

    def working_on(self, run_id: str) -> Job | None:
        """Return the job that has a run in hand, if it has not ended."""
        linked = "j.id IN (SELECT job_id FROM job_runs WHERE run_id = ?)"
        return next(iter(self._select(f"{_UNDER_WAY} AND {linked}", run_id)), None)

    def latest_on(self, run_id: str) -> Job | None:
        """Return the last job that had a run in hand, whether or not it has ended."""
        return next(
            iter(self._select("j.id IN (SELECT job_id FROM job_runs WHERE run_id = ?)", run_id)), None
        )

    def due(self, kinds: Sequence[str]) -> list[tuple[str, int]]:
        """Return the id and the tries of each job that needs a worker, unless it has one, oldest first."""
        rows = self._db.run(f"SELECT id, kind, tries FROM jobs WHERE {_DUE} ORDER BY created_at", now())
        return [(row["id"], row["tries"]) for row in rows if row["kind"] in kinds]

    def begin_try(self, job_id: str) -> str | None:
        """Count a try at a job whose lock is held, and return a token for it. Return None if the job is not due.

        The count starts again if the job has got any further since its last try began.
        """
        with self._db.transaction():
            rows = self._db.run(f"SELECT * FROM jobs WHERE id = ? AND {_DUE}", job_id, now())
            if not rows:
                return None
            row, token = rows[0], secrets.token_hex(8)
            mark = self._mark(row)
            self._db.update(
                "jobs",
                job_id,
                state="stopping" if row["state"] == "stopping" else "running",
                tries=row["tries"] + 1 if mark == row["mark"] else 1,
                mark=mark,
                token=token,
                wake_at=None,
            )
            return token

    def forgive_try(self, job_id: str) -> None:
        """Take back a try that was cut short on purpose, as when its server is shut down. It may write no more."""
        self._db.run("UPDATE jobs SET tries = tries - 1, token = NULL WHERE id = ? AND tries > 0", job_id)

    def standing(self, job_id: str) -> tuple[JobState, str | None]:
        """Return a job's state, and the token of its latest try."""
        (row,) = self._db.run("SELECT state, token FROM jobs WHERE id = ?", job_id)
        return row["state"], row["token"]

    def set_state(
        self, job_id: str, state: JobState, *, error: Failure | None = None, wake_at: datetime | None = None
    ) -> None:
        """Move a job to a state. Its process did not die, so its tries count no more."""
        self._db.update(
            "jobs",
            job_id,
            state=state,
            error=error and error.model_dump_json(),
            wake_at=wake_at and timestamp(wake_at),
            finished_at=now() if state in ENDED else None,
            tries=0,
        )

    def wake(self, job_id: str) -> None:
        """Put a job back in the queue, if it is waiting."""
        self._db.run(
            "UPDATE jobs SET state = 'queued', wake_at = NULL WHERE id = ? AND state = 'waiting'", job_id
        )

    def save(self, job_id: str, saved: Mapping[str, Any]) -> None:
        """Replace what a job's handler keeps."""
        self._db.update("jobs", job_id, saved=json.dumps(saved))

    def report(self, job_id: str, progress: JobProgress) -> None:
        """Replace a job's progress."""
        self._db.update("jobs", job_id, progress=encode(progress.model_dump(mode="json")))

    def link(self, job_id: str, run_id: str, part: str) -> None:
        """Note that a part of a job has made a run, or taken one up."""
        self._db.run("INSERT INTO job_runs VALUES (?, ?, ?) ON CONFLICT DO NOTHING", job_id, run_id, part)

    def runs_of(self, job_id: str) -> list[dict[str, Any]]:
        """Return the `id`, `part`, `kind`, `ticker` and `outcome` of each of a job's runs, oldest first."""
        return self._db.run(
            "SELECT id, part, kind, ticker, outcome FROM job_runs JOIN runs ON id = run_id "
            "WHERE job_id = ? ORDER BY started_at, id",
            job_id,
        )

    def budget_of(self, job_id: str) -> str:
        """Return the id of the budget that a job's runs share."""
        return str(self._db.run("SELECT budget_id FROM jobs WHERE id = ?", job_id)[0]["budget_id"])

    def charge_to(self, job_id: str, budget_id: str) -> None:
        """Give a job the budget of an earlier run that it goes on with."""
        self._db.update("jobs", job_id, budget_id=budget_id)

    def _mark(self, row: dict[str, Any]) -> int:
        """Return a number that grows whenever the job finishes a call, a run or a part."""
        made = "SELECT run_id FROM job_runs WHERE job_id = ?"
        answered = f"SELECT COUNT(*) AS n FROM calls WHERE status = 'answered' AND run_id IN ({made})"
        finished = [run for run in self.runs_of(row["id"]) if run["outcome"]]
        return int(self._db.run(answered, row["id"])[0]["n"]) + len(finished) + len(json.loads(row["saved"]))

    def _select(self, where: str, *parameters: object, limit: int = 1, skip: int = 0) -> list[Job]:
        rows = self._db.run(
            "SELECT j.*, b.calls, b.cost, b.max_calls, b.max_cost FROM jobs j "
            f"JOIN budgets b ON b.id = j.budget_id WHERE {where} ORDER BY created_at DESC LIMIT ? OFFSET ?",
            *parameters,
            limit,
            skip,
        )
        return [self._job(row) for row in rows]

    def _job(self, row: dict[str, Any]) -> Job:
        fields = {
            name: json.loads(row[name] or "null") for name in ("arguments", "progress", "saved", "error")
        }
        spend = JobSpend.model_validate(row | {"cost_usd": max(0.0, round(row["cost"], 8))})
        made = self.runs_of(row["id"])
        runs = [run["id"] for run in made]
        fields["stopped_short"] = Counter(
            run["outcome"] for run in made if run["outcome"] in STOPPED_SHORT and run["kind"] != "proposal"
        )
        return Job.model_validate(row | fields | {"job_id": row["id"], "spend": spend, "runs": runs})
