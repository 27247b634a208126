"""The documents, imports, uploads and watchlists that a release after 0.1.0 stored can still be used.

`tests/support/stored_workspace.py` made each archive. Never edit one: add another.
"""

import json
import zipfile
from datetime import datetime

import pytest
import time_machine

from citedesk import Workspace
from citedesk.market.schema import TABLES
from citedesk.records.uploads import ImportAnswer
from tests.support.markets import DAY
from tests.support.stored_archive import archives
from tests.support.stored_contents import store_tables

ARCHIVES = archives("workspace", after="0.1.0")


@pytest.fixture(params=ARCHIVES, ids=[path.stem for path in ARCHIVES])
def expected(request, empty):
    zipfile.ZipFile(request.param).extractall(empty.home)
    return json.loads((empty.home / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def stored(expected):
    return Workspace()


def test_every_stored_table_reads_with_the_same_values(stored):
    tables = {name: rows for name, rows in store_tables(stored.home).items() if " " not in name}
    assert {"documents", "segments", "filings", "feed_spans", "imports"} <= tables.keys()
    snapshot = stored._runtime.store.snapshot()
    for name, rows in tables.items():
        assert snapshot.frame(TABLES[name], rows.columns).equals(rows), name


def test_a_filing_is_found_under_the_same_passage(stored, expected):
    assert expected["passage"] in [hit.id for hit in stored.search("steel mill", "ACME", DAY).results]


def test_an_import_can_be_undone(stored, expected):
    assert {str(entry.id): entry.command for entry in stored.imports.list()} == expected["imports"]
    before = expected["close_before_the_correction"]
    assert stored.evidence("LYNX", DAY).facts["close"].value == pytest.approx(before + 0.5)
    stored.imports.undo(expected["correction"])
    assert stored.evidence("LYNX", DAY).facts["close"].value == before
    assert {name: span.rows for name, span in stored.coverage().tables.items()} == expected["rows"]


def test_an_upload_still_takes_its_answer(stored, expected):
    with time_machine.travel(datetime.fromisoformat(expected["uploaded_at"])):
        upload = stored.imports.get_upload(expected["upload"])
        assert upload.problem.question.option == "date_order"
        stored.imports.answer(upload.upload_id, upload.files, ImportAnswer(option="date_order", value="dmy"))
        stored.imports.read_upload(upload.upload_id)
    assert stored.evidence("MINT", "2024-02-02").facts["close"].value == 11


def test_the_watchlists_hold_the_same_stocks(stored, expected):
    assert {one.name: list(one.tickers) for one in stored.watchlists.list()} == expected["watchlists"]
