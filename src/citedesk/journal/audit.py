"""This module keeps each run's audit entries, each chained to the one before by a hash."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from citedesk.journal.database import Database, digest, encode, now, timestamp
from citedesk.records.journal import Call, Entry, Event

TOKEN_COUNTS = (
    "input_tokens",
    "output_tokens",
    "reasoning_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
)
_IS_AN_ANSWER = "kind IN ('approved', 'rejected', 'permission')"
"""The index `answers_by_time` serves only a query that spells its condition this way."""


class Audit:
    """The audit log only grows: an entry is never changed or removed."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, run_id: str, kind: str, step: str = "", **body: Any) -> None:
        """Append an entry to the run's chain."""
        with self._db.transaction():
            last = self._db.run(
                "SELECT number, hash FROM events WHERE run_id = ? ORDER BY number DESC LIMIT 1", run_id
            )
            number, previous = (last[0]["number"] + 1, last[0]["hash"]) if last else (1, run_id)
            entry = {"number": number, "at": now(), "kind": kind, "step": step}
            link = digest([previous, entry | {"body": body}])
            self._db.insert("events", run_id=run_id, body=encode(body), hash=link, **entry)

    def add_once(self, run_id: str, kind: str, step: str, **body: Any) -> None:
        """Append an entry unless the run has it already, as when a resumed run goes through a step again."""
        same = "SELECT 1 FROM events WHERE run_id = ? AND kind = ? AND step = ? AND body = ?"
        with self._db.transaction():
            if not self._db.run(same, run_id, kind, step, encode(body)):
                self.add(run_id, kind, step, **body)

    def count(self, run_id: str, kind: str) -> int:
        """Return how many entries of that kind the run has."""
        rows = self._db.run("SELECT COUNT(*) AS n FROM events WHERE run_id = ? AND kind = ?", run_id, kind)
        return int(rows[0]["n"])

    def events(self, run_id: str) -> list[Event]:
        """Return the run's entries, oldest first."""
        rows = self._db.run("SELECT * FROM events WHERE run_id = ? ORDER BY number", run_id)
        return [Event.model_validate(row | {"body": json.loads(row["body"])}) for row in rows]

    def latest(self, limit: int, before: datetime | None = None) -> list[Entry]:
        """Return the latest entries of all runs, newest first."""
        return self._latest("1 = 1", limit, before)

    def latest_answers(self, limit: int, before: datetime | None = None) -> list[Entry]:
        """Return the latest entries that record a person's answer, or that none came, newest first."""
        return self._latest(_IS_AN_ANSWER, limit, before)

    def first(self, run_id: str, *kinds: str) -> Entry | None:
        """Return the run's first entry of one of these kinds, if it has any."""
        marks = ", ".join("?" for _ in kinds)
        found = self._entries(f"run_id = ? AND kind IN ({marks}) ORDER BY number LIMIT 1", run_id, *kinds)
        return found[0] if found else None

    def _latest(self, condition: str, limit: int, before: datetime | None) -> list[Entry]:
        until = timestamp(before or datetime.max.replace(tzinfo=UTC))
        return self._entries(f"{condition} AND at < ? ORDER BY at DESC LIMIT ?", until, limit)

    def _entries(self, where: str, *parameters: object) -> list[Entry]:
        rows = self._db.run(f"SELECT * FROM events WHERE {where}", *parameters)
        return [Entry.model_validate(row | {"body": json.loads(row["body"])}) for row in rows]


def call_digests(calls: Iterable[Call]) -> dict[str, str]:
    """Return the two digests that seal a run's calls.

    `calls` covers what was said and what it cost, and is the one that release 0.1.0 knows. `call_rows` covers
    every column, and the calls' order. Each names its fields, so that adding a field breaks no stored digest.
    """
    exchanges, rows = [], []
    for call in calls:
        sent = (call.step, call.key, call.model, call.status, call.request)
        exchange = digest([*sent, call.reply, call.finish, call.error, call.usage.cost_usd])
        times = [moment and moment.isoformat() for moment in (call.started_at, call.finished_at)]
        counts = [getattr(call.usage, name) for name in ("calls", *TOKEN_COUNTS)]
        exchanges.append(exchange)
        rows.append(digest([exchange, call.id, times, counts]))
    return {"calls": digest(sorted(exchanges)), "call_rows": digest(rows)}


def first_broken(run_id: str, events: Sequence[Event]) -> Event | None:
    """Return the first entry whose hash does not follow from its content and the entry before."""
    previous = run_id
    for event in events:
        if digest([previous, event.model_dump(exclude={"hash"})]) != event.hash:
            return event
        previous = event.hash
    return None
