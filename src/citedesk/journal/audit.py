"""A run's audit entries, each chained to the one before by a hash."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from citedesk.journal.database import Database, digest, encode, now, timestamp
from citedesk.records.journal import Call, Entry, Event


class Audit:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, run_id: str, kind: str, step: str = "", **body: Any) -> None:
        with self._db.transaction():
            last = self._db.run(
                "SELECT number, hash FROM events WHERE run_id = ? ORDER BY number DESC LIMIT 1", run_id
            )
            number, previous = (last[0]["number"] + 1, last[0]["hash"]) if last else (1, run_id)
            entry = {"number": number, "at": now(), "kind": kind, "step": step}
            link = digest([previous, entry | {"body": body}])
            self._db.insert("events", run_id=run_id, body=encode(body), hash=link, **entry)

    def add_once(self, run_id: str, kind: str, step: str, **body: Any) -> None:
        """For a step that a resumed run goes through again."""
        same = "SELECT 1 FROM events WHERE run_id = ? AND kind = ? AND step = ? AND body = ?"
        with self._db.transaction():
            if not self._db.run(same, run_id, kind, step, encode(body)):
                self.add(run_id, kind, step, **body)

    def count(self, run_id: str, kind: str) -> int:
        return int(
            self._db.run("SELECT COUNT(*) AS n FROM events WHERE run_id = ? AND kind = ?", run_id, kind)[0][
                "n"
            ]
        )

    def events(self, run_id: str) -> list[Event]:
        rows = self._db.run("SELECT * FROM events WHERE run_id = ? ORDER BY number", run_id)
        return [Event.model_validate(row | {"body": json.loads(row["body"])}) for row in rows]

    def latest(self, limit: int, before: datetime | None = None) -> list[Entry]:
        """Of every run, newest first."""
        until = timestamp(before) if before else "9"
        rows = self._db.run("SELECT * FROM events WHERE at < ? ORDER BY at DESC LIMIT ?", until, limit)
        return [Entry.model_validate(row | {"body": json.loads(row["body"])}) for row in rows]


def calls_digest(calls: Iterable[Call]) -> str:
    """Of the fields by name, so that a later version's added ones leave old digests standing."""
    sealed = (
        (c.step, c.key, c.model, c.status, c.request, c.reply, c.finish, c.error, c.usage.cost_usd)
        for c in calls
    )
    return digest(sorted(map(digest, sealed)))


def first_broken(run_id: str, events: Sequence[Event]) -> Event | None:
    """The first entry whose hash does not follow from its content and the entry before."""
    previous = run_id
    for event in events:
        if digest([previous, event.model_dump(exclude={"hash"})]) != event.hash:
            return event
        previous = event.hash
    return None
