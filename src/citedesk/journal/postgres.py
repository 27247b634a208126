"""This module keeps the journal in PostgreSQL, for work that is shared between machines."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from citedesk.errors import CitedeskError, missing_extra
from citedesk.journal.database import Database

try:
    import psycopg
    from psycopg.rows import dict_row
except ImportError as missing:
    raise missing_extra("The `database` setting", "postgres") from missing


class Postgres(Database):
    """This database takes the same schema and SQL as SQLite, and reconnects if its connection is lost."""

    def __init__(self, url: str) -> None:
        self._url, self._lock, self._depth = url, threading.RLock(), 0
        self._connection = self._connect()
        with self.transaction():
            self.run("CREATE TABLE IF NOT EXISTS journal_versions (version INTEGER PRIMARY KEY)")
            version = self.run("SELECT COALESCE(MAX(version), 0) AS version FROM journal_versions")[0][
                "version"
            ]
            self._migrate(version, "INSERT INTO journal_versions VALUES ({})")

    def run(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        storable = [
            value.replace("\x00", "\ufffd") if isinstance(value, str) else value for value in parameters
        ]
        with self._session():
            cursor = self._connection.execute(sql.replace("?", "%s"), storable)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._session():
            self._depth += 1
            try:
                with self._connection.transaction():
                    if self._depth == 1:  # one writer at a time, so that two cannot both fit under a cap
                        self.run("SELECT pg_advisory_xact_lock(hashtext('citedesk ' || current_schema()))")
                    yield
            finally:
                self._depth -= 1

    @contextmanager
    def hold(self, name: str) -> Iterator[bool]:
        held = self.run("SELECT pg_try_advisory_lock(hashtextextended(?, 0)) AS held", name)[0]["held"]
        try:
            yield held
        finally:
            if held:
                self.run("SELECT pg_advisory_unlock(hashtextextended(?, 0))", name)

    @contextmanager
    def _session(self) -> Iterator[None]:
        with self._lock:
            if self._connection.closed and not self._depth:
                self._connection = self._connect()
            try:
                yield
            except (psycopg.OperationalError, psycopg.errors.InsufficientPrivilege) as error:
                raise _unusable(error) from None

    def _connect(self) -> "psycopg.Connection[dict[str, Any]]":
        try:
            connection = psycopg.connect(self._url, autocommit=True, row_factory=dict_row, connect_timeout=10)
        except psycopg.OperationalError as error:
            raise _unusable(error) from None
        except psycopg.Error:  # its message would quote the address, password and all
            raise _unusable("its address is malformed") from None
        weakref.finalize(self, connection.close)
        return connection


def _unusable(cause: object) -> CitedeskError:
    fix = "Check the server and the `database` setting."
    return CitedeskError(
        "journal", f"The PostgreSQL journal cannot be used ({str(cause).splitlines()[0]}). {fix}"
    )
