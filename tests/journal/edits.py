"""This helper edits a journal behind citedesk's back."""

import sqlite3
from contextlib import closing


def edit_journal(workspace, sql, *parameters):
    with closing(sqlite3.connect(workspace.home / "journal.sqlite")) as database, database:
        assert database.execute(sql, parameters).rowcount
