"""This module keeps a backtest's finished decisions, so that a rerun does not pay for them again."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from citedesk.journal.database import Database


class CachedDecision(NamedTuple):
    """This is one decision's rating and what it took to make."""

    rating: int | None
    """It is None if the decision was abandoned."""
    cost_usd: float | None
    """This is the decision's share of what the calls cost when they were made."""
    tokens: dict[str, dict[str, float]]
    """This is its share of their tokens, by tier and kind."""
    fault: str | None = None
    """This says how the provider failed the decision or one of its roles. Such a decision is never kept."""


class DecisionCache:
    """Decisions are kept by a digest of all that went into each, in the table `judgements`."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, keys: Sequence[str], *, abandoned: bool) -> dict[str, CachedDecision]:
        """Return the decisions kept under these keys. Abandoned ones are included only with `abandoned`."""
        rows = self._db.run(f"SELECT * FROM judgements WHERE key IN ({', '.join('?' * len(keys))})", *keys)
        return {
            row["key"]: CachedDecision(row["rating"], row["cost_usd"], json.loads(row["tokens"]))
            for row in rows
            if abandoned or row["rating"] is not None
        }

    def keep(self, decisions: Mapping[str, CachedDecision]) -> None:
        """Store the decisions by key. One that is already there is replaced only if it was abandoned."""
        with self._db.transaction():
            for key, (rating, cost, tokens, _) in decisions.items():
                self._db.run("DELETE FROM judgements WHERE key = ? AND rating IS NULL", key)
                self._db.run(
                    "INSERT INTO judgements VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    key,
                    rating,
                    cost,
                    json.dumps(tokens),
                )
