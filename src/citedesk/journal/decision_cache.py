"""A backtest's finished decisions, by a digest of all that went into each. A rerun finds them here."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from citedesk.journal.database import Database


class CachedDecision(NamedTuple):
    rating: int | None
    """None if it was abandoned."""
    cost_usd: float | None
    """Its share of what the calls cost when they were made."""
    tokens: dict[str, dict[str, float]]
    """Its share of their tokens, by tier and kind."""


class DecisionCache:
    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, keys: Sequence[str], *, abandoned: bool) -> dict[str, CachedDecision]:
        rows = self._db.run(f"SELECT * FROM judgements WHERE key IN ({', '.join('?' * len(keys))})", *keys)
        return {
            row["key"]: CachedDecision(row["rating"], row["cost_usd"], json.loads(row["tokens"]))
            for row in rows
            if abandoned or row["rating"] is not None
        }

    def keep(self, judgements: Mapping[str, CachedDecision]) -> None:
        """Only an abandoned one is ever replaced."""
        with self._db.transaction():
            for key, (rating, cost, tokens) in judgements.items():
                self._db.run("DELETE FROM judgements WHERE key = ? AND rating IS NULL", key)
                self._db.run(
                    "INSERT INTO judgements VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    key,
                    rating,
                    cost,
                    json.dumps(tokens),
                )
