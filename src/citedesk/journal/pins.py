"""This module remembers external servers' tools as they were when they were accepted."""

import json

from citedesk.journal.database import Database, encode


class Pins:
    """A pin is a digest of a tool's description and arguments, by which a later change is noticed."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, server: str) -> dict[str, str]:
        """Return the pin of each of the server's accepted tools, by name."""
        rows = self._db.run("SELECT tools FROM pins WHERE server = ?", server)
        return dict(json.loads(rows[0]["tools"])) if rows else {}

    def set(self, server: str, tools: dict[str, str]) -> None:
        """Replace all of the server's pins."""
        upsert = "INSERT INTO pins VALUES (?, ?) ON CONFLICT (server) DO UPDATE SET tools = excluded.tools"
        self._db.run(upsert, server, encode(tools))
