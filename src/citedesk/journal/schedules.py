"""This module keeps schedules and their runs, and adds up what they spend.

Runs are filed under the schedule's name as well as its id, so that removing a schedule and adding it again
does not give its month a new start.
"""

import secrets
from datetime import datetime
from typing import Any, NamedTuple

from citedesk.journal.database import Database, now, timestamp
from citedesk.records.schedules import ScheduledRun, SchedulePlan

_OF_SCHEDULE = "occurrences o JOIN runs r ON r.budget_id = o.budget_id"


class StoredSchedule(NamedTuple):
    """This is a schedule as the journal has it."""

    id: str
    name: str
    plan: SchedulePlan
    created_at: datetime
    paused: bool
    next_at: datetime


class ScheduleBook:
    """This part of the journal keeps the schedules and their runs."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, name: str, plan: SchedulePlan, next_at: datetime) -> None:
        """Keep a schedule. One of the same name gets the new plan, and keeps its runs."""
        self._db.run(
            "INSERT INTO schedules (id, name, plan, created_at, next_at) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (name) DO UPDATE SET plan = excluded.plan, next_at = excluded.next_at",
            secrets.token_hex(5),
            name,
            plan.model_dump_json(),
            now(),
            timestamp(next_at),
        )

    def all(self) -> list[StoredSchedule]:
        """Return every schedule, by name."""
        return [_schedule(row) for row in self._db.run("SELECT * FROM schedules ORDER BY name")]

    def named(self, name: str) -> StoredSchedule | None:
        """Return the schedule of that name, if there is one."""
        rows = self._db.run("SELECT * FROM schedules WHERE name = ?", name)
        return _schedule(rows[0]) if rows else None

    def remove(self, schedule_id: str) -> None:
        """Forget a schedule. Its runs stay."""
        self._db.run("DELETE FROM schedules WHERE id = ?", schedule_id)

    def set_paused(self, schedule_id: str, *, paused: bool) -> None:
        """Pause a schedule, or let it go on."""
        self._db.update("schedules", schedule_id, paused=int(paused))

    def put_off(self, schedule_id: str, next_at: datetime) -> None:
        """Move a schedule's next time later. An earlier time changes nothing."""
        later = timestamp(next_at)
        self._db.run(
            "UPDATE schedules SET next_at = ? WHERE id = ? AND next_at < ?", later, schedule_id, later
        )

    def add_run(self, schedule: StoredSchedule, run: ScheduledRun, budget_id: str) -> None:
        """Record a run before any of its work is done. All that it spends is charged to the budget."""
        self._db.insert(
            "occurrences",
            id=run.id,
            schedule_id=schedule.id,
            schedule_name=schedule.name,
            due_at=timestamp(run.due_at),
            budget_id=budget_id,
            state=run.model_dump_json(),
        )

    def save_run(self, run: ScheduledRun) -> None:
        """Record how far a run has got."""
        self._db.update(
            "occurrences",
            run.id,
            state=run.model_dump_json(),
            finished_at=run.finished_at and timestamp(run.finished_at),
            retry_at=run.retry_at and timestamp(run.retry_at),
        )

    def run(self, run_id: str) -> ScheduledRun:
        """Return a run by its id."""
        return self._runs("id = ?", run_id)[0]

    def schedule_of(self, run_id: str) -> StoredSchedule | None:
        """Return a run's schedule, unless it has been removed."""
        joined = "SELECT s.* FROM schedules s JOIN occurrences o ON o.schedule_id = s.id WHERE o.id = ?"
        rows = self._db.run(joined, run_id)
        return _schedule(rows[0]) if rows else None

    def latest_runs(self, schedule_id: str, limit: int) -> list[ScheduledRun]:
        """Return a schedule's runs, newest first."""
        return self._runs("schedule_id = ? ORDER BY due_at DESC LIMIT ?", schedule_id, limit)

    def open_runs(self, schedule_id: str) -> list[ScheduledRun]:
        """Return the runs that are unfinished, or whose message is to be tried again, oldest first."""
        is_open = "(finished_at IS NULL OR retry_at IS NOT NULL)"
        return self._runs(f"schedule_id = ? AND {is_open} ORDER BY due_at", schedule_id)

    def budget_of(self, run_id: str) -> str:
        """Return the budget that a scheduled run is charged to."""
        return str(self._db.run("SELECT budget_id FROM occurrences WHERE id = ?", run_id)[0]["budget_id"])

    def cost_of(self, run_id: str) -> float:
        """Return what a scheduled run has spent or reserved."""
        (budget,) = self._db.run("SELECT cost FROM budgets WHERE id = ?", self.budget_of(run_id))
        return max(float(budget["cost"]), 0.0)

    def close_budget(self, run_id: str) -> None:
        """Let a scheduled run spend no more, so that resuming one of its notes cannot pass the month's cap."""
        self._db.run(
            "UPDATE budgets SET max_cost = cost WHERE id = ? AND max_cost IS NOT NULL", self.budget_of(run_id)
        )

    def cost_since(self, name: str, start: datetime) -> float:
        """Return what a schedule's calls since that moment cost. One in flight counts at its reservation."""
        (row,) = self._db.run(
            f"SELECT COALESCE(SUM(c.cost_usd), 0) AS cost FROM {_OF_SCHEDULE} JOIN calls c ON c.run_id = r.id "
            "WHERE o.schedule_name = ? AND c.started_at >= ? AND c.status != 'throttled'",
            name,
            timestamp(start),
        )
        return float(row["cost"])

    def last_note_cost(self, schedule_id: str) -> float:
        """Return what the schedule's latest finished note cost, or 0 if it has written none."""
        latest = (
            f"SELECT r.id FROM {_OF_SCHEDULE} WHERE o.schedule_id = ? AND r.kind = 'analyze' "
            "AND r.outcome IN ('published', 'awaiting_review') ORDER BY r.started_at DESC LIMIT 1"
        )
        answered = f"status = 'answered' AND run_id IN ({latest})"
        (row,) = self._db.run(
            f"SELECT COALESCE(SUM(cost_usd), 0) AS cost FROM calls WHERE {answered}", schedule_id
        )
        return float(row["cost"])

    def _runs(self, where: str, *parameters: object) -> list[ScheduledRun]:
        rows = self._db.run(f"SELECT state FROM occurrences WHERE {where}", *parameters)
        return [ScheduledRun.model_validate_json(row["state"]) for row in rows]


def _schedule(row: dict[str, Any]) -> StoredSchedule:
    return StoredSchedule(
        row["id"],
        row["name"],
        SchedulePlan.model_validate_json(row["plan"]),
        datetime.fromisoformat(row["created_at"]),
        bool(row["paused"]),
        datetime.fromisoformat(row["next_at"]),
    )
