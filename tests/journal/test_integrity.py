"""Whatever the journal stores about a run is sealed, or follows from what is."""

import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest

from citedesk import CitedeskError
from citedesk.journal import Journal
from citedesk.journal.database import digest
from citedesk.journal.integrity import tampering
from citedesk.journal.migrations import MIGRATIONS
from citedesk.records.journal import DecisionSummary, RunRecord
from citedesk.records.runs import Usage
from citedesk.settings.models import Caps
from tests.journal.edits import edit_journal

RELEASED = Path(__file__).parents[1] / "released" / "runs-0.1.0.zip"
RUN = "run"
VALID_EDITS = {
    "as_of": "2024-06-13",
    "outcome": "rejected",
    "status": "failed",
    "reviewed": 0,
    "gist": '{"rating": 2}',
    **dict.fromkeys(("settings", "request", "body"), '{"edited": true}'),
    **dict.fromkeys(("started_at", "finished_at"), "2024-06-14T20:05:00.000000+00:00"),
}
"""These columns cannot take any value of their SQL type, and a run that cannot be read proves too little."""


def columns_of(*tables):
    """Return each column of the tables, from the schema itself, with its SQL type."""
    with closing(sqlite3.connect(":memory:")) as database:
        for step in MIGRATIONS:
            database.executescript(";".join(step))
        return [
            (table, *column)
            for table in tables
            for column in database.execute("SELECT name, type FROM pragma_table_info(?)", [table])
        ]


def call_model(journal):
    reservation = journal.spending.reserve(
        RUN, "trader", "key", "compat:mock", {"prompt": "Well?"}, 0.5, Caps()
    )
    usage = Usage(calls=1, input_tokens=100, output_tokens=10, cost_usd=0.1)
    journal.spending.settle(reservation, "answered", usage, reply="Hold.", finish="stop")


def review(journal, run_id, outcome="published"):
    record = journal.record(run_id)
    with journal.together():
        journal.audit.add(run_id, "approved", by="Ana", reason=None)
        journal.mark_reviewed(run_id)
        journal.finish(run_id, outcome, record.reason, record.documents["result"])


def fill(journal):
    """Store a run that was capped, resumed, held for review and approved."""
    budget_id = journal.spending.open_budget(Caps())
    heading = {"model": "compat:mock", "ticker": "ACME", "as_of": date(2024, 6, 14), "line": "desk"}
    journal.start(RUN, "analyze", settings={}, documents={"evidence": {}}, budget_id=budget_id, **heading)
    call_model(journal)
    journal.finish(RUN, "capped", "The cap\x00 was reached.", {})
    journal.reopen(RUN, {"max_calls": 9})
    call_model(journal)
    summary = DecisionSummary(rating=1, agreement=2 / 3, rule_action="buy", rule_verdict=0.1)
    journal.finish(RUN, "awaiting_review", "It waits.", {"draft": "Text"}, {"curves": {}}, summary, pdf="1f")
    review(journal, RUN)
    return journal


@pytest.fixture
def journal(empty):
    return fill(Journal(empty.home))


@pytest.fixture
def old_ids(empty):
    """Unpack the runs that release 0.1.0 stored, and return their ids by name."""
    zipfile.ZipFile(RELEASED).extractall(empty.home)
    expected = json.loads((empty.home / "expected.json").read_text(encoding="utf-8"))
    return {name: run["run_id"] for name, run in expected.items()}


def test_an_untouched_run_passes_with_or_without_its_calls_and_as_a_file(journal):
    assert tampering(journal.record(RUN)) == []
    assert tampering(journal.record(RUN, calls=False)) == []
    assert tampering(RunRecord.model_validate(journal.record(RUN).to_json())) == []


def test_an_untouched_run_passes_in_postgres(postgres, tmp_path):
    assert tampering(fill(Journal(tmp_path, postgres)).record(RUN)) == []


@pytest.mark.parametrize(("table", "column", "sql_type"), columns_of("runs", "calls", "documents", "events"))
def test_an_edit_to_any_column_is_seen(empty, journal, table, column, sql_type):
    value = VALID_EDITS.get(column, "edited" if sql_type == "TEXT" else 77)
    edit_journal(empty, f"UPDATE {table} SET {column} = ? WHERE rowid = 1", value)
    assert tampering(journal.record("last"))


@pytest.mark.parametrize(
    ("sql", "problem"),
    [
        ("DELETE FROM documents WHERE name = 'curves'", "The curves is missing"),
        ("INSERT INTO documents VALUES ('run', 'extra', '{}')", "in no audit entry"),
        ("INSERT INTO documents SELECT id, 'settings', settings FROM runs", "in no audit entry"),
        ("UPDATE runs SET ticker = 'BOLT', gist = json_set(gist, '$.ticker', 'ACME')", "ticker"),
    ],
)
def test_these_edits_are_seen_without_loading_the_calls(empty, journal, sql, problem):
    edit_journal(empty, sql)
    assert problem in tampering(journal.record(RUN, calls=False))[0]


@pytest.mark.parametrize("change", ["outcome = 'grand'", "settings = '{'", "gist = '[]'"])
def test_a_run_that_cannot_be_read_is_called_altered(empty, journal, change):
    edit_journal(empty, f"UPDATE runs SET {change}")
    with pytest.raises(CitedeskError, match="was altered"):
        journal.record(RUN)


@pytest.mark.parametrize("change", [{"calls": []}, {"usage": {"calls": 2}}, {"rating": -2}, {"line": None}])
def test_an_edit_to_an_exported_file_is_seen(journal, change):
    assert tampering(RunRecord.model_validate(journal.record(RUN).to_json() | change))


@pytest.mark.parametrize("how", ["resumed", "reviewed"])
@pytest.mark.parametrize(
    "sql", ["UPDATE calls SET reply = 'Buy.'", "UPDATE documents SET body = '[1]' WHERE name = 'curves'"]
)
def test_a_later_seal_does_not_hide_an_edit(empty, journal, sql, how):
    edit_journal(empty, sql)
    if how == "resumed":
        journal.reopen(RUN)
    else:
        journal.mark_reviewed(RUN)
    journal.finish(RUN, "published", None, {}, {"curves": [1]})
    (problem,) = tampering(journal.record(RUN))
    assert "altered before it was taken up again" in problem


def test_a_run_cannot_pass_as_an_old_one_by_losing_its_seal(journal):
    exported = journal.record(RUN).to_json() | {"reason": "Edited."}
    *_, before, last = exported["events"]
    del last["body"]["columns"]
    assert "was changed" in tampering(RunRecord.model_validate(exported))[0]
    last["hash"] = digest([before["hash"], {name: value for name, value in last.items() if name != "hash"}])
    assert "lost its seal" in tampering(RunRecord.model_validate(exported))[0]


@pytest.mark.parametrize(
    ("name", "sql", "problem"),
    [
        ("published", "UPDATE runs SET gist = json_set(gist, '$.rating', -2) WHERE id = ?", "rating"),
        ("repeated", "UPDATE runs SET gist = json_set(gist, '$.agreement', 0.01) WHERE id = ?", "agreement"),
        ("killed", "UPDATE runs SET gist = json_set(gist, '$.rule_verdict', 9) WHERE id = ?", "rule_verdict"),
        ("published", "UPDATE runs SET reason = 'x' WHERE id = ?", "reason"),
        ("capped_backtest", "UPDATE runs SET reason = NULL WHERE id = ?", "reason"),
        ("published", "UPDATE runs SET line = 'x' WHERE id = ?", "line"),
        ("chat", "UPDATE runs SET line = 'x' WHERE id = ?", "line"),
        ("held", "UPDATE runs SET reviewed = 1 WHERE id = ?", "reviewed"),
        ("published", "UPDATE calls SET output_tokens = 1 WHERE run_id = ?", "usage"),
        ("brief", "UPDATE calls SET started_at = '2024-06-14T20:05:00+00:00' WHERE run_id = ?", "timing"),
        ("backtest", "DELETE FROM documents WHERE run_id = ? AND name = 'trial'", "trial is missing"),
        ("proposal", "DELETE FROM documents WHERE run_id = ? AND name = 'holdings'", "holdings is missing"),
    ],
)
def test_an_old_run_is_held_to_what_its_entries_allow(empty, old_ids, name, sql, problem):
    journal = Journal(empty.home)
    assert tampering(journal.record(old_ids[name])) == []
    edit_journal(empty, sql, old_ids[name])
    assert problem in tampering(journal.record(old_ids[name]))[0]


@pytest.mark.parametrize("column", ["started_at", "finished_at"])
@pytest.mark.parametrize("minutes", [-1, 1])
def test_an_old_runs_times_are_held_to_its_entries(empty, old_ids, column, minutes):
    journal, run_id = Journal(empty.home), old_ids["published"]
    moved = getattr(journal.record(run_id), column) + timedelta(minutes=minutes)
    edit_journal(empty, f"UPDATE runs SET {column} = ? WHERE id = ?", moved.isoformat(), run_id)
    assert column in tampering(journal.record(run_id))[0]


def test_an_old_run_passes_when_it_is_taken_up_and_then_has_the_new_seal(empty, old_ids):
    journal = Journal(empty.home)
    review(journal, old_ids["handoff"], "handoff")
    journal.reopen(old_ids["chat"])
    assert tampering(journal.record(old_ids["chat"])) == []
    assert tampering(journal.record(old_ids["handoff"])) == []
    edit_journal(empty, "UPDATE calls SET id = 'x' WHERE run_id = ?", old_ids["handoff"])
    assert "The calls" in tampering(journal.record(old_ids["handoff"]))[0]
