"""These queries recall earlier notes and digests, for any number of stocks at once."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from citedesk.journal.database import Database

_IDS_A_QUERY = 100
_MOST_DIGESTS, _MOST_SYMBOLS = 500, 900


class NoteRow(NamedTuple):
    """This is what is known of a published decision without opening its result."""

    run_id: str
    ticker: str
    as_of: date
    model: str
    rating: int
    is_full: bool
    """It is a research note, which has conditions, and not a quick report."""
    published_at: str
    """This is a time as the journal writes it, which sorts as text."""


class Recall:
    """This part of the journal only reads."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def last_published_at(self) -> str:
        """Return when the latest decision was published, or an empty text if none has been."""
        latest = "SELECT MAX(finished_at) AS at FROM runs WHERE kind = 'analyze' AND outcome = 'published'"
        return str(self._db.run(latest)[0]["at"] or "")

    def count_published(self) -> int:
        """Count the published runs. It reads one index, so it is a quick way to tell that there is a new one."""
        return int(self._db.run("SELECT COUNT(*) AS runs FROM runs WHERE outcome = 'published'")[0]["runs"])

    def notes(
        self,
        symbols: Collection[str],
        recent: date,
        until: date,
        published_by: str,
        stand_ins: Sequence[str],
        older_days: int,
    ) -> list[NoteRow]:
        """Return these stocks' published decisions as of the days from `recent` to `until`, and some before.

        Those before are of the last `older_days` days on which a model decided on the stock, and of as many on
        which one of the `stand_ins` did. With very many symbols, other stocks' decisions come too.
        """
        marks = ", ".join("?" for _ in stand_ins)
        named = list(symbols) if len(symbols) <= _MOST_SYMBOLS else []
        of_stocks = f" AND ticker IN ({', '.join('?' for _ in named)})" if named else ""
        placed = (
            "SELECT id, ticker, as_of, model, gist, finished_at, DENSE_RANK() OVER "
            f"(PARTITION BY ticker, model IN ({marks}), as_of >= ? ORDER BY as_of DESC) AS place FROM runs "
            "WHERE kind = 'analyze' AND outcome = 'published' AND as_of <= ? AND finished_at <= ?"
            f"{of_stocks}"
        )
        rows = self._db.run(
            f"SELECT placed.*, body AS depth FROM ({placed}) AS placed "
            "LEFT JOIN documents ON run_id = id AND name = 'depth' WHERE as_of >= ? OR place <= ?",
            *stand_ins,
            str(recent),
            str(until),
            published_by,
            *named,
            str(recent),
            older_days,
        )
        return list(_readable_notes(rows))

    def bodies(self, run_ids: Sequence[str], name: str, length: int = 10**9) -> Iterator[tuple[str, str]]:
        """Yield each run's id with the JSON text of one of its documents, or the first `length` characters of it."""
        for start in range(0, len(run_ids), _IDS_A_QUERY):
            some = run_ids[start : start + _IDS_A_QUERY]
            marks = ", ".join("?" for _ in some)
            wanted = f"SELECT run_id, substr(body, 1, {length:d}) AS body FROM documents"
            for row in self._db.run(f"{wanted} WHERE name = ? AND run_id IN ({marks})", name, *some):
                yield row["run_id"], row["body"]

    def digests(self, subject_key: str, until: date) -> list[tuple[str, str]]:
        """Return the id and the `period` document of a subject's latest finished digests, in the order they ran."""
        rows = self._db.run(
            "SELECT id, started_at, body FROM runs JOIN documents ON run_id = id AND name = 'period' "
            "WHERE kind = 'digest' AND as_of <= ? AND body LIKE ? "
            "AND EXISTS (SELECT 1 FROM documents AS done WHERE done.run_id = runs.id AND done.name = 'result') "
            "ORDER BY as_of DESC, started_at LIMIT ?",
            str(until),
            f'%"{subject_key}"%',
            _MOST_DIGESTS,
        )
        return [(row["id"], row["body"]) for row in sorted(rows, key=lambda row: row["started_at"])]

    def notes_for_digest(self, digest_id: str, as_of: date) -> dict[str, str]:
        """Return the id of each decision that a digest has started, by ticker."""
        rows = self._db.run(
            "SELECT id, ticker FROM runs JOIN documents ON run_id = id AND name = 'for_digest' "
            "WHERE kind = 'analyze' AND as_of BETWEEN ? AND ? AND body LIKE ?",
            str(as_of - timedelta(days=1)),  # another exchange's day can differ by one
            str(as_of + timedelta(days=1)),
            f'%"{digest_id}"%',
        )
        return {row["ticker"]: row["id"] for row in rows}


def _readable_notes(rows: list[dict[str, Any]]) -> Iterator[NoteRow]:
    """Yield the rows that have a decision. A damaged one is passed over."""
    for row in rows:
        with suppress(KeyError, TypeError, ValueError):
            yield NoteRow(
                run_id=row["id"],
                ticker=row["ticker"],
                as_of=date.fromisoformat(row["as_of"]),
                model=row["model"],
                rating=int(json.loads(row["gist"])["rating"]),
                is_full=bool(row["depth"]) and json.loads(row["depth"])["depth"] == "full",
                published_at=row["finished_at"],
            )
