"""This module reads the trials that runs have stored, and records which of them are set aside."""

import json
from typing import Any, NamedTuple

from citedesk.journal.audit import Audit
from citedesk.journal.database import Database
from citedesk.journal.integrity import TRIAL_RESTORED, TRIAL_SET_ASIDE
from citedesk.records.scrutiny import SetAside


class StoredTrials(NamedTuple):
    """These are one run's trials, as JSON."""

    run_id: str
    kind: str
    trials: list[dict[str, Any]]


class TrialBook:
    """Setting a run aside, or restoring it, adds an entry to its audit trail. Nothing is ever removed."""

    def __init__(self, database: Database, audit: Audit) -> None:
        self._db, self._audit = database, audit

    def stored(self) -> list[StoredTrials]:
        """Return the trials of every run that has any, newest first."""
        rows = self._db.run(
            "SELECT id, kind, name, body FROM runs JOIN documents ON run_id = id "
            "WHERE name IN ('trial', 'trials') ORDER BY started_at DESC"
        )
        found = []
        for row in rows:
            body = json.loads(row["body"])
            if row["name"] == "trial":  # 0.1.0 stored a backtest's one trial by itself
                trials = [body]
            else:
                trials = [{"tickers": body.get("tickers"), **trial} for trial in body["trials"]]
            found.append(StoredTrials(row["id"], row["kind"], trials))
        return found

    def aside(self) -> dict[str, SetAside]:
        """Return the runs that are set aside now, by id."""
        rows = self._db.run(
            "SELECT run_id, kind, at, body FROM events WHERE kind IN (?, ?) "
            "AND run_id IN (SELECT run_id FROM documents WHERE name IN ('trial', 'trials')) ORDER BY number",
            TRIAL_SET_ASIDE,
            TRIAL_RESTORED,
        )
        latest = {row["run_id"]: row for row in rows}
        return {
            run_id: SetAside(run_id=run_id, reason=json.loads(row["body"])["reason"], at=row["at"])
            for run_id, row in latest.items()
            if row["kind"] == TRIAL_SET_ASIDE
        }

    def set_aside(self, run_id: str, reason: str) -> None:
        """Record that the run's trials no longer count, and why."""
        self._audit.add(run_id, TRIAL_SET_ASIDE, reason=reason)

    def restore(self, run_id: str) -> None:
        """Record that the run's trials count again."""
        self._audit.add(run_id, TRIAL_RESTORED)
