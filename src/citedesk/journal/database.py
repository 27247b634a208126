"""This module says what the journal needs of a database, and provides the default one, a SQLite file."""

import hashlib
import json
import sqlite3
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from citedesk.errors import CitedeskError
from citedesk.journal.migrations import MIGRATIONS


def now() -> str:
    """Return the present time as the journal writes it."""
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    """Return the time as the journal writes it: in UTC, and in a form that sorts as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def encode(value: object) -> str:
    """Return the value as JSON in one fixed spelling, so that equal values have equal digests."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def digest(value: object) -> str:
    """Return the SHA-256 hash of the value's JSON."""
    return hashlib.sha256(encode(value).encode()).hexdigest()


class Database(ABC):
    """A database is safe to share among threads and processes. Its transactions take turns."""

    @abstractmethod
    def run(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        """Run one statement, with a `?` for each parameter, and return its rows."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """Return a context that commits or rolls back as one. A transaction within another joins it."""

    def hold(self, name: str) -> AbstractContextManager[bool]:
        """Try to lock a name against other machines. The context gives whether this one got it."""
        return nullcontext(True)

    def insert(self, table: str, **values: object) -> None:
        """Add a row to the table."""
        marks = ", ".join("?" * len(values))
        self.run(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", *values.values())

    def update(self, table: str, row_id: str, **values: object) -> None:
        """Change columns of the row that has this id."""
        changes = ", ".join(f"{name} = ?" for name in values)
        self.run(f"UPDATE {table} SET {changes} WHERE id = ?", *values.values(), row_id)

    def _migrate(self, version: int, set_version: str) -> None:
        if version > len(MIGRATIONS):
            raise CitedeskError(
                "journal_version", "The journal was written by a newer citedesk. Upgrade to open it."
            )
        for number, statements in enumerate(MIGRATIONS[version:], version + 1):
            with self.transaction():
                for statement in (*statements, set_version.format(number)):
                    self.run(statement)


class Sqlite(Database):
    """This database is one file, which is created and migrated when it is opened."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        with self._explained((sqlite3.DatabaseError, OSError)):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            weakref.finalize(self, self._connection.close)
            self._connection.row_factory = sqlite3.Row
            self._connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
            if self._version() != len(MIGRATIONS):
                with FileLock(f"{path}.lock"):  # switching to WAL does not wait its turn
                    if not self._version():
                        self.run("PRAGMA journal_mode = WAL")
                    self._migrate(self._version(), "PRAGMA user_version = {}")

    def run(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        with self._lock, self._explained():
            return [dict(row) for row in self._connection.execute(sql, parameters)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def _version(self) -> int:
        return int(self.run("PRAGMA user_version")[0]["user_version"])

    @contextmanager
    def _explained(self, faults: tuple[type[Exception], ...] = (sqlite3.DatabaseError,)) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except faults as error:
            fix = "Check the disk and its permissions, or restore the file from a backup."
            raise CitedeskError(
                "journal", f"The journal {self._path} cannot be used ({error}). {fix}"
            ) from error
