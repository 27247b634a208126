"""The store loses nothing, whatever happens to a writer."""

import json
import subprocess
import sys
import threading

import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.market.schema import NEWS
from tests.ingest.helpers import files
from tests.support.markets import DAY, load, prices


def test_a_sliver_of_a_big_table_is_what_the_whole_gives(workspace, monkeypatch):
    whole = workspace.evidence("BOLT", DAY)
    monkeypatch.setattr("citedesk.market.store._BIG", 0)
    monkeypatch.setattr("citedesk.market.store._SMALL_FILE_BYTES", 0)
    reopened = Workspace()
    assert [reopened.evidence("BOLT", DAY) for _ in range(5)] == [whole] * 5


def test_a_killed_import_loses_nothing(workspace, tmp_path):
    pl.concat([prices(f"S{n}", range(1, 21)) for n in range(100)]).write_csv(tmp_path / "big.csv")
    store, reader = workspace.home / "store", workspace._runtime.present()
    # The process dies with no clean-up once its new files are written, and before they are committed.
    dying = (
        "import os, pathlib, citedesk.cli; rename = pathlib.Path.replace; "
        "pathlib.Path.replace = lambda a, b: os._exit(9) if b.name == 'manifest.json' else rename(a, b); "
        "citedesk.cli.main()"
    )
    assert subprocess.run([sys.executable, "-c", dying, "import", "big.csv"]).returncode == 9
    assert len(list(store.glob("prices-*"))) == 2
    assert len(Workspace().coverage().tickers) == 12
    workspace.import_data("big.csv")
    assert len(workspace.coverage().tickers) == 112
    assert len(reader.rows(NEWS)) > 0
    assert len(reader.listed) == 12
    assert len(list(store.glob("prices-*"))) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_disk_that_fills_loses_nothing(workspace, tmp_path):
    prices("NEWCO", [1, 2]).write_csv(tmp_path / "new.csv")
    limited = (
        "import resource as r, citedesk.cli; r.setrlimit(r.RLIMIT_FSIZE, (9000, 9000)); citedesk.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", limited, "import", "new.csv"], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "The store is as it was" in done.stderr
    assert len(workspace.coverage().tickers) == 12


def test_a_write_that_fails_midway_leaves_the_store_as_it_was(workspace, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = files(workspace)
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(CitedeskError, match="No space left"):
        load(workspace, {"prices": prices("NEWCO", [1, 2])})
    assert files(workspace) == before


def test_imports_at_once_lose_nothing_and_leave_a_reader_undisturbed(workspace):
    reader = workspace._runtime.present()
    names = ["ONE", "TWO", "THREE", "FOUR"]
    threads = [threading.Thread(target=load, args=(Workspace(), {n: prices(n, [1, 2])})) for n in names]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(reader.listed) == 12
    assert len(workspace._runtime.present().listed) == 16


def test_a_store_from_a_newer_version_is_refused(workspace):
    (workspace.home / "store" / "manifest.json").write_text(json.dumps({"format": 99, "tables": {}}))
    with pytest.raises(CitedeskError, match="newer citedesk"):
        workspace.evidence("ACME", DAY)
