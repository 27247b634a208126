"""This module records the batches of calls that are sent to a provider.

A batch is three entries in its run's audit log, so it is sealed like the rest. `batch_planned` is written with the
calls' reservations, before the provider is asked. `batch_sent` has the provider's handle. `batch_ended` is written
with the calls' settlement. A batch with only the first may or may not exist at the provider.
"""

import json
import uuid
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from citedesk.journal.audit import Audit
from citedesk.journal.database import Database, timestamp
from citedesk.journal.spending import Reservation

_NOT_ENDED = (
    "p.kind = 'batch_planned' AND NOT EXISTS "
    "(SELECT 1 FROM events e WHERE e.run_id = p.run_id AND e.kind = 'batch_ended' AND e.step = p.step)"
)


@dataclass
class OpenBatch:
    """The calls of this batch are reserved, and not yet settled."""

    run_id: str
    name: str
    model: str
    group: str
    """This is what its requests have in common for the provider. It holds no secret."""
    call_ids: list[str]
    planned_at: datetime
    handle: dict[str, Any] | None = None
    """It is None until the provider is known to have the batch."""


class ReservedCall(NamedTuple):
    """This is a call in an open batch."""

    reservation: Reservation
    key: str
    request: dict[str, Any]


class Batches:
    """This part of the journal knows which batches are out, and what became of earlier ones."""

    def __init__(self, database: Database, audit: Audit) -> None:
        self._db, self._audit = database, audit

    def together(self) -> AbstractContextManager[None]:
        """Return a context in which a batch's entry and its calls are kept or lost as one."""
        return self._db.transaction()

    def plan(self, run_id: str, model: str, group: str, call_ids: Sequence[str]) -> OpenBatch:
        """Record the intent to send these reserved calls."""
        name, message = f"batch_{uuid.uuid4().hex[:8]}", f"{len(call_ids):,} calls to {model}"
        self._audit.add(
            run_id, "batch_planned", name, message=message, model=model, group=group, calls=list(call_ids)
        )
        return next(batch for batch in self.open(run_id) if batch.name == name)

    def sent(self, batch: OpenBatch, handle: dict[str, Any]) -> None:
        """Record that the provider has the batch."""
        self._audit.add(batch.run_id, "batch_sent", batch.name, message=handle["id"], handle=handle)
        batch.handle = handle

    def end(self, batch: OpenBatch, message: str, *, too_large: bool = False) -> None:
        """Record that the batch's calls are settled."""
        self._audit.add(
            batch.run_id,
            "batch_ended",
            batch.name,
            message=message,
            too_large=len(batch.call_ids) if too_large else None,
        )

    def open(self, run_id: str) -> list[OpenBatch]:
        """Return a run's batches that have not ended, oldest first."""
        rows = self._db.run(
            f"SELECT * FROM events p WHERE run_id = ? AND {_NOT_ENDED} ORDER BY number", run_id
        )
        return [self._batch(row) for row in rows]

    def open_elsewhere(self, run_id: str) -> dict[str, str]:
        """Return the key of each call that another run has in an open batch, with that run's id."""
        others = "SELECT id FROM runs WHERE kind = 'backtest' AND id <> ?"
        rows = self._db.run(f"SELECT * FROM events p WHERE run_id IN ({others}) AND {_NOT_ENDED}", run_id)
        return {call.key: row["run_id"] for row in rows for call in self.calls(self._batch(row))}

    def calls(self, batch: OpenBatch) -> list[ReservedCall]:
        """Return the calls of an open batch, with what is needed to settle them."""
        wanted, found = set(batch.call_ids), []
        for row in self._db.run(
            "SELECT c.*, budget_id, COALESCE(line, kind) AS line FROM calls c JOIN runs r ON r.id = c.run_id "
            "WHERE run_id = ? AND status = 'sent'",
            batch.run_id,
        ):
            if row["id"] in wanted:
                account = row["started_at"][:10], row["line"], row["model"]
                reservation = Reservation(row["id"], row["budget_id"], row["cost_usd"], account)
                found.append(ReservedCall(reservation, row["key"], json.loads(row["request"])))
        return found

    def failures(self, run_id: str) -> dict[str, list[str]]:
        """Return each request's errors by its key, oldest first.

        Those from before the run last came to an outcome are left out, so that resuming it tries afresh.
        """
        since = "SELECT COALESCE(MAX(at), '') FROM events WHERE run_id = ? AND kind = 'finished'"
        found: dict[str, list[str]] = {}
        for row in self._db.run(
            "SELECT key, error FROM calls WHERE run_id = ? AND error IS NOT NULL "
            f"AND finished_at > ({since}) ORDER BY finished_at",
            run_id,
            run_id,
        ):
            found.setdefault(row["key"], []).append(row["error"])
        return found

    def smallest_refused(self, run_id: str) -> int | None:
        """Return the number of calls in the smallest batch that was too large for the account, if any was."""
        rows = self._db.run("SELECT body FROM events WHERE run_id = ? AND kind = 'batch_ended'", run_id)
        return min(filter(None, (json.loads(row["body"])["too_large"] for row in rows)), default=None)

    def provider_ids(self, since: datetime) -> set[str]:
        """Return the provider's id of every batch that any run has recorded since then."""
        rows = self._db.run("SELECT body FROM events WHERE at >= ? AND kind = 'batch_sent'", timestamp(since))
        return {json.loads(row["body"])["handle"]["id"] for row in rows}

    def _batch(self, row: dict[str, Any]) -> OpenBatch:
        body = json.loads(row["body"])
        sent = self._db.run(
            "SELECT body FROM events WHERE run_id = ? AND kind = 'batch_sent' AND step = ?",
            row["run_id"],
            row["step"],
        )
        handle = json.loads(sent[0]["body"])["handle"] if sent else None
        planned_at = datetime.fromisoformat(row["at"])
        return OpenBatch(
            row["run_id"], row["step"], body["model"], body["group"], body["calls"], planned_at, handle
        )
