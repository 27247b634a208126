"""A real SIGKILL during a migration loses nothing. `benchmarks/upgrade.py` tries every step, on real data."""

import shutil
import zipfile
from itertools import count
from pathlib import Path

import pytest

from citedesk.journal import Journal
from citedesk.market.store import Store
from tests.support.stored_contents import (
    differing_tables,
    journal_contents,
    journal_rows_lost,
    rows_lost,
    store_tables,
)
from tests.support.stored_kills import KILLED, opener


@pytest.fixture(scope="module")
def open_workspace():
    with opener() as function:
        yield function


@pytest.fixture
def old(tmp_path):
    zipfile.ZipFile(Path(__file__).parent / "workspace-0.1.0.zip").extractall(tmp_path / "old")
    return tmp_path / "old"


def kill_ever_later(home, open_workspace, part, every):
    """Kill the migration further on each time, until it gets to its end. Yield after each kill."""
    for step in count(every, every):
        if (codes := open_workspace(home, part, step=step)) == [0]:
            return
        assert codes == [KILLED]
        yield


def test_kills_of_the_stores_migration_lose_nothing(old, open_workspace, tmp_path):
    before, undisturbed = store_tables(old), shutil.copytree(old, tmp_path / "undisturbed")
    committed = ["imports" in store_tables(old) for _ in kill_ever_later(old, open_workspace, "store", 14)]
    assert set(committed) == {False, True}, "it has to die both before and after its commit"
    Store(undisturbed / "store").snapshot()
    assert rows_lost(before, store_tables(old)) == 0
    assert differing_tables(store_tables(undisturbed), store_tables(old)) == []


def test_kills_of_the_journals_migration_lose_nothing(old, open_workspace, tmp_path):
    before, undisturbed = journal_contents(old), shutil.copytree(old, tmp_path / "undisturbed")
    committed = ["jobs" in journal_contents(old) for _ in kill_ever_later(old, open_workspace, "journal", 2)]
    assert set(committed) == {False, True}, "it has to die in both of the steps that 0.1.0 lacked"
    Journal(undisturbed)
    assert journal_rows_lost(before, journal_contents(old)) == 0
    assert journal_contents(old) == journal_contents(undisturbed)


def test_processes_can_migrate_one_workspace_at_once(old, open_workspace):
    tables, journal = store_tables(old), journal_contents(old)
    assert open_workspace(old, "journal", "store", processes=3) == [0, 0, 0]
    assert rows_lost(tables, store_tables(old)) == 0
    assert journal_rows_lost(journal, journal_contents(old)) == 0
