"""The kinds of run that came after 0.1.0 can still be read, exported and finished.

`tests/support/stored_runs.py` made each archive. Never edit one: add another.
"""

import json
import zipfile
from pathlib import Path

import polars as pl
import pytest

from citedesk import Workspace
from citedesk.models import batch_caller
from tests.support.batch_server import Job
from tests.support.markets import DAY
from tests.support.stored_archive import MOCK_KEY, archives
from tests.support.stored_runs import batch_provider

ARCHIVES = archives("runs", after="0.1.0")


@pytest.fixture(params=ARCHIVES, ids=[path.stem for path in ARCHIVES])
def ids(request, empty):
    zipfile.ZipFile(request.param).extractall(empty.home)
    expected = json.loads((empty.home / "expected.json").read_text(encoding="utf-8"))
    return {name: run["run_id"] for name, run in expected.items()}


@pytest.fixture
def stored(ids):
    return Workspace()


def test_a_note_replays_exports_and_still_leads_to_its_passages(stored, ids):
    note = stored.runs.result(ids["note"])
    assert stored.runs.replay(ids["note"]).report == note.report
    assert note.note.sections[-1].title in stored.runs.exported(ids["note"], "html").decode()
    assert stored.runs.exported(ids["note"], "xlsx").startswith(b"PK")
    assert note.evidence.passages
    for passage in note.evidence.passages:
        assert passage.text in stored.passage(passage.id, DAY).passage.text


def test_an_exported_note_and_digest_verify(stored):
    assert stored.runs.verify(stored.home / "exported-digest.json").problems == []
    note = stored.runs.verify(stored.home / "exported-note.json")
    assert note.problems == []
    assert note.claims > 0


def test_a_capped_note_resumes_and_repeats_no_finished_call(stored, ids, server):
    result = stored.runs.resume(ids["capped_note"], max_calls=30, base_url=server.options["base_url"])
    assert (result.outcome, result.note is not None) == ("published", True)
    assert len(server.calls) == 12 - 5


def test_the_next_digest_begins_where_the_stored_one_ended(stored, ids):
    digest = stored.digest(as_of="2024-06-28", watchlist="Core")
    assert (digest.previous_digest, digest.since) == (ids["digest"], stored.runs.result(ids["digest"]).cutoff)


def test_a_check_keeps_its_verifiers_finding(stored, ids):
    assert "contradicted" in [claim.verdict for claim in stored.runs.result(ids["check"]).claims]
    assert stored.runs.replay(ids["check"]).identical


def test_a_sweep_keeps_its_table_and_stays_set_aside(stored, ids):
    sweep = stored.runs.result(ids["sweep"])
    assert sweep.table()["threshold"].sort().to_list() == [0.5, 0.75]
    for path in sweep.tables.values():
        assert len(pl.read_parquet(stored.home / "tables" / Path(path).name)) > 0
    assert {run.run_id for run in stored.trials.list() if run.set_aside} == {ids["sweep"]}


def test_a_saved_rule_is_still_in_use(stored, ids):
    assert stored.rules.show("learned").backtest.run_id == ids["fitted"]
    assert stored.analyze("ACME", "2024-09-13", depth="quick").saved_rule.name == "learned"
    assert stored.rules.save(ids["fitted"], "again").rule == stored.rules.show("learned").rule


def test_a_batch_in_flight_is_collected_and_not_sent_again(ids, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", MOCK_KEY)
    monkeypatch.setattr(batch_caller, "FIRST_POLL", 0.001)
    stored = Workspace()
    headers = {"x-api-key": MOCK_KEY, "anthropic-version": "2023-06-01", "Content-Type": "application/json"}
    out = json.loads((stored.home / "batches.json").read_text(encoding="utf-8"))
    with batch_provider() as server:
        server.jobs += [Job("anthropic", headers=headers, **batch) for batch in out]
        assert stored.runs.resume(ids["batch"]).outcome == "published"
    answered = {call.id for call in stored.runs.get(ids["batch"]).calls if call.status == "answered"}
    assert answered == set(server.billed())
    assert answered > {name for batch in out for name, _ in batch["lines"]} != set()
    assert len(answered) == 2 * 7, "each of two dates has seven calls"
    assert stored.runs.verify(ids["batch"]).problems == []
