"""External servers' tools as they were when they were accepted."""

import json

from citedesk.journal.database import Database, encode


class Pins:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, server: str) -> dict[str, str]:
        """A digest for each tool."""
        rows = self._db.run("SELECT tools FROM pins WHERE server = ?", server)
        return dict(json.loads(rows[0]["tools"])) if rows else {}

    def set(self, server: str, tools: dict[str, str]) -> None:
        upsert = "INSERT INTO pins VALUES (?, ?) ON CONFLICT (server) DO UPDATE SET tools = excluded.tools"
        self._db.run(upsert, server, encode(tools))
