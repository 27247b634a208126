"""A backtest's finished decisions, by a digest of all that went into each. A rerun finds them here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from citedesk.journal.database import Database


class Judgement(NamedTuple):
    rating: int | None
    """None if it was abandoned."""
    cost_usd: float | None
    """Its share of what the calls cost when they were made."""


class Judgements:
    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, keys: Sequence[str]) -> dict[str, Judgement]:
        rows = self._db.run(f"SELECT * FROM judgements WHERE key IN ({', '.join('?' * len(keys))})", *keys)
        return {row["key"]: Judgement(row["rating"], row["cost_usd"]) for row in rows}

    def keep(self, judgements: Mapping[str, Judgement]) -> None:
        with self._db.transaction():
            for key, judgement in judgements.items():
                self._db.run(
                    "INSERT INTO judgements VALUES (?, ?, ?) ON CONFLICT DO NOTHING", key, *judgement
                )
