"""This module records model calls, and the budgets that they are charged to.

A call is written, at the most that it could cost, in the transaction that checks the cap. The process can
die at any point after that and the journal will not understate what was spent.
"""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from citedesk.journal.database import Database, encode, now
from citedesk.records.journal import Call, CallStatus, Total
from citedesk.records.runs import Usage
from citedesk.settings.models import Caps
from citedesk.stops import CALLS_CAP_REACHED, CAPPED, COST_CAP_REACHED, RunStopped

_PAGE = 100
_TOKENS = [name for name in Usage.model_fields if name.endswith("_tokens")]
_SUMS = "COUNT(*) AS calls, COUNT(cost_usd) AS priced, " + ", ".join(
    f"COALESCE(SUM({name}), 0) AS {name}" for name in (*_TOKENS, "cost_usd")
)

_TOTALLED = ("runs", "calls", "priced", "cost_usd", *_TOKENS)
_ADD_TO_TOTAL = (
    f"INSERT INTO totals (day, line, model, {', '.join(_TOTALLED)}) VALUES (?, ?, ?{', ?' * len(_TOTALLED)}) "
    "ON CONFLICT (day, line, model) DO UPDATE SET "
    + ", ".join(f"{name} = totals.{name} + excluded.{name}" for name in _TOTALLED)
)


@dataclass(frozen=True)
class Reservation:
    """A reserved call is charged at the most that it could cost, until it is settled."""

    call_id: str
    budget_id: str
    cost: float | None
    account: tuple[str, str, str]
    """The call counts in the total for this day, line and model."""


class Spending:
    """This part of the journal keeps the calls, the budgets and the totals."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def open_budget(self, caps: Caps) -> str:
        """Open a budget that any number of runs can share, and return its id."""
        budget_id = uuid.uuid4().hex
        self._db.insert("budgets", id=budget_id, **caps._asdict())
        return budget_id

    def set_caps(self, run_id: str, caps: Caps) -> None:
        """Replace the caps of a run's budget. A cap of None is left as it is."""
        self.replace_caps(self.budget_of(run_id), caps)

    def replace_caps(self, budget_id: str, caps: Caps) -> None:
        """Replace a budget's caps. A cap of None is left as it is."""
        changes = "max_calls = COALESCE(?, max_calls), max_cost = COALESCE(?, max_cost)"
        self._db.run(f"UPDATE budgets SET {changes} WHERE id = ?", *caps, budget_id)

    def lower_caps(self, budget_id: str, caps: Caps) -> None:
        """Hold a budget to these caps as well as its own."""
        with self._db.transaction():
            (budget,) = self._db.run("SELECT * FROM budgets WHERE id = ?", budget_id)
            self.replace_caps(budget_id, caps.lowered_to(Caps.of(budget)))

    def reserve(
        self,
        run_id: str,
        step: str,
        key: str,
        model: str,
        request: dict[str, Any],
        ceiling: float | None,
        caps: Caps,
    ) -> Reservation:
        """Record a call that is about to be sent, or raise `RunStopped` if it could pass a cap.

        Both the budget's own caps and `caps`, which are those of the command now running, have to hold.
        """
        with self._db.transaction():
            budget = self._budget(run_id)
            _check_caps(budget, caps.lowered_to(Caps.of(budget)), ceiling)
            started = now()
            reservation = Reservation(
                uuid.uuid4().hex, budget["id"], ceiling, (started[:10], budget["line"], model)
            )
            earlier = "SELECT 1 FROM calls WHERE run_id = ? AND started_at >= ? AND model = ? LIMIT 1"
            self._charge(
                reservation,
                runs=0 if self._db.run(earlier, run_id, started[:10], model) else 1,
                calls=1,
                priced=0 if ceiling is None else 1,
                cost_usd=ceiling or 0,
            )
            self._db.insert(
                "calls",
                id=reservation.call_id,
                run_id=run_id,
                step=step,
                key=key,
                model=model,
                status="sent",
                request=encode(request),
                cost_usd=ceiling,
                started_at=started,
            )
        return reservation

    def settle(
        self, reservation: Reservation, status: CallStatus, usage: Usage, **outcome: str | None
    ) -> None:
        """Replace the reservation by what the call used. A throttled call was never served, and counts for nothing."""
        used = usage.model_dump(exclude={"calls"})
        was_priced = 0 if reservation.cost is None else 1
        is_priced = 0 if status == "throttled" or usage.cost_usd is None else 1
        with self._db.transaction():
            self._charge(
                reservation,
                calls=-1 if status == "throttled" else 0,
                priced=is_priced - was_priced,
                **used | {"cost_usd": (usage.cost_usd or 0) - (reservation.cost or 0)},
            )
            self._db.update("calls", reservation.call_id, status=status, finished_at=now(), **used, **outcome)

    def answer(self, key: str, run_id: str | None) -> Call | None:
        """Find the reply to a request that was made before in this run, or with None in any run."""
        answered = "key = ? AND status = 'answered' AND run_id = COALESCE(?, run_id)"
        rows = self._db.run(f"SELECT * FROM calls WHERE {answered} LIMIT 1", key, run_id)
        return _call(rows[0]) if rows else None

    def calls(self, run_id: str) -> Iterator[Call]:
        """Yield a run's calls, oldest first. They are read a page at a time: a backtest can have half a million."""
        after = "run_id = ? AND (started_at, id) > (?, ?)"
        page = f"SELECT * FROM calls WHERE {after} ORDER BY started_at, id LIMIT {_PAGE}"
        rows = self._db.run(page, run_id, "", "")
        yield from map(_call, rows)
        while len(rows) == _PAGE:
            rows = self._db.run(page, run_id, rows[-1]["started_at"], rows[-1]["id"])
            yield from map(_call, rows)

    def seconds_per_token(self, model: str) -> float | None:
        """Return how fast the model has written lately, waiting included, or None if it has not been used."""
        unbatched = "NOT EXISTS (SELECT 1 FROM events WHERE run_id = runs.id AND kind = 'batch_planned')"
        recent = f"SELECT id FROM runs WHERE model = ? AND {unbatched} ORDER BY started_at DESC LIMIT 5"
        rows = self._db.run(
            f"SELECT started_at, finished_at, output_tokens FROM calls WHERE run_id IN ({recent}) "
            "AND output_tokens > 0 LIMIT 200",
            model,
        )
        if not rows:
            return None
        spans = (
            datetime.fromisoformat(r["finished_at"]) - datetime.fromisoformat(r["started_at"]) for r in rows
        )
        return float(sum(span.total_seconds() for span in spans) / sum(r["output_tokens"] for r in rows))

    def usage(self, run_id: str) -> Usage:
        """Add up a run's own calls."""
        return _usage(
            self._db.run(f"SELECT {_SUMS} FROM calls c WHERE run_id = ? AND status != 'throttled'", run_id)[0]
        )

    def totals(self) -> list[Total]:
        """Return the totals by the day of each call, in UTC, newest first."""
        rows = self._db.run("SELECT * FROM totals WHERE calls > 0 ORDER BY day DESC, line, model")
        return [Total(**row, usage=_usage(row)) for row in rows]

    def budget_of(self, run_id: str) -> str:
        """Return the id of the budget that a run is charged to."""
        return str(self._budget(run_id)["id"])

    def caps_of(self, run_id: str) -> Caps:
        """Return the caps of the budget that a run is charged to."""
        return Caps.of(self._budget(run_id))

    def left_in(self, budget_id: str, max_cost: float | None) -> float | None:
        """Return what a budget can still spend under its own cap and this one, or None if there is neither."""
        (budget,) = self._db.run("SELECT * FROM budgets WHERE id = ?", budget_id)
        cap = Caps(max_cost=max_cost).lowered_to(Caps.of(budget)).max_cost
        return None if cap is None else max(cap - float(budget["cost"]), 0.0)

    def _budget(self, run_id: str) -> dict[str, Any]:
        return self._db.run(
            "SELECT b.*, COALESCE(line, kind) AS line FROM budgets b JOIN runs r ON r.budget_id = b.id WHERE r.id = ?",
            run_id,
        )[0]

    def _charge(self, reservation: Reservation, **amounts: float) -> None:
        spent = "UPDATE budgets SET calls = calls + ?, cost = cost + ? WHERE id = ?"
        self._db.run(spent, amounts["calls"], amounts["cost_usd"], reservation.budget_id)
        self._db.run(_ADD_TO_TOTAL, *reservation.account, *(amounts.get(name, 0) for name in _TOTALLED))


def _check_caps(budget: dict[str, Any], caps: Caps, ceiling: float | None) -> None:
    if caps.max_calls is not None and budget["calls"] >= caps.max_calls:
        raise RunStopped(CAPPED, CALLS_CAP_REACHED.format(calls=caps.max_calls))
    if caps.max_cost is not None and (ceiling is None or budget["cost"] + ceiling > caps.max_cost):
        reason = COST_CAP_REACHED.format(cap=caps.max_cost, spent=budget["cost"], next=ceiling or 0)
        raise RunStopped(CAPPED, reason)


def _usage(sums: dict[str, Any]) -> Usage:
    return Usage(
        **sums | {"cost_usd": round(sums["cost_usd"], 8) if sums["priced"] == sums["calls"] else None}
    )


def _call(row: dict[str, Any]) -> Call:
    usage = Usage(
        calls=0 if row["status"] == "throttled" else 1,
        cost_usd=row["cost_usd"],
        **{name: row[name] for name in _TOKENS},
    )
    return Call.model_validate(row | {"request": json.loads(row["request"]), "usage": usage})
