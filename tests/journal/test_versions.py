"""A journal says which version of its layout it has."""

import sqlite3
from contextlib import closing

import pytest

from citedesk import CitedeskError


def test_a_journal_from_a_newer_version_is_refused(workspace):
    with closing(sqlite3.connect(workspace.home / "journal.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CitedeskError, match="newer citedesk"):
        workspace.runs.list()
