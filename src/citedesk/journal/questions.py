"""This module keeps the questions that jobs have for a person, and the answers."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.journal.database import Database, digest, now, timestamp
from citedesk.records.jobs import JobQuestion

_OPEN = "verdict IS NULL AND expires_at > ?"


class Questions:
    """A question is answered once, or else expires."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def put(
        self, job_id: str, name: str, what: str, details: Mapping[str, Any], expires_at: datetime
    ) -> JobQuestion:
        """Return a job's question of that name as it stands, and record it first if it is new."""
        question_id = digest([job_id, name])[:16]
        with self._db.transaction():
            self._db.run(
                "INSERT INTO job_questions (id, job_id, what, details, asked_at, expires_at) "
                "VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                question_id,
                job_id,
                what,
                json.dumps(details),
                now(),
                timestamp(expires_at),
            )
            self._db.run(
                "UPDATE job_questions SET verdict = 'expired' WHERE id = ? AND verdict IS NULL AND expires_at <= ?",
                question_id,
                now(),
            )
            return self._select("id = ?", question_id)[0]

    def open(self, job_id: str | None = None) -> list[JobQuestion]:
        """List the questions that can still be answered, oldest first."""
        return self._select(f"{_OPEN} AND job_id = COALESCE(?, job_id)", now(), job_id)

    def settled(self, job_id: str) -> list[JobQuestion]:
        """List a job's questions that have a verdict, oldest first."""
        return self._select("verdict IS NOT NULL AND job_id = ?", job_id)

    def details(self, question_id: str) -> dict[str, Any]:
        """Return what a question showed the person, such as a tool's arguments."""
        found = self._select("id = ?", question_id)
        return found[0].details if found else {}

    def answer(self, question_id: str, *, allowed: bool, by: str) -> JobQuestion:
        """Record a person's answer."""
        with self._db.transaction():
            if not self._select(f"{_OPEN} AND id = ?", now(), question_id):
                raise CitedeskError(
                    "not_in_review", Phrase("That call was answered already, or waited too long.")
                )
            verdict = "allowed" if allowed else "denied"
            self._db.update("job_questions", question_id, verdict=verdict, answered_by=by)
            return self._select("id = ?", question_id)[0]

    def withdraw(self, job_id: str) -> None:
        """Let a job's open questions expire now."""
        self._db.run(
            "UPDATE job_questions SET verdict = 'expired' WHERE job_id = ? AND verdict IS NULL", job_id
        )

    def _select(self, where: str, *parameters: object) -> list[JobQuestion]:
        rows = self._db.run(f"SELECT * FROM job_questions WHERE {where} ORDER BY asked_at", *parameters)
        return [
            JobQuestion.model_validate(
                row | {"question_id": row["id"], "details": json.loads(row["details"])}
            )
            for row in rows
        ]
