from datetime import date, timedelta

import polars as pl
import pytest

from citedesk.flows.earlier_note import earlier_note
from citedesk.runtime.context import Runtime
from tests.present.market_notes import CUTOFF, evidence_of
from tests.support.markets import DAY, load, prices

TODAY = evidence_of()


@pytest.fixture
def runtime(empty):
    load(empty, {"prices": pl.concat([prices(ticker, [100] * 60) for ticker in ("ACME", "BOLT")])})
    return Runtime(empty.home, {})


def record(runtime, name, hours, model="rules", outcome="published", ticker="ACME", result=None):
    """Journal a run whose cutoff is this many hours after today's."""
    cutoff = CUTOFF + timedelta(hours=hours)
    evidence = TODAY.model_copy(update={"cutoff": cutoff, "as_of": cutoff.date()}).model_dump(mode="json")
    about = {"model": model, "ticker": ticker, "as_of": cutoff.date()}
    runtime.journal.start(name, "analyze", settings={}, documents={"evidence": evidence}, **about)
    runtime.journal.finish(name, outcome, None, result or {"model": model, "decision": {"rating": 1}})


def found(runtime, model="rules"):
    note = earlier_note(runtime, TODAY, model)
    return note and note.run_id


def test_only_a_published_note_on_the_stock_with_an_earlier_cutoff_counts(runtime):
    record(runtime, "equal", 0)
    record(runtime, "later that day", 1)
    record(runtime, "later", 72)
    record(runtime, "another stock", -24, ticker="BOLT")
    for outcome in ("awaiting_review", "rejected", "capped"):
        record(runtime, outcome, -24, outcome=outcome)
    assert found(runtime) is None
    record(runtime, "earlier", -48)
    assert found(runtime) == "earlier"


def test_the_latest_cutoff_wins_whenever_its_run_was_made(runtime):
    record(runtime, "yesterday's close", -24)
    record(runtime, "yesterday morning", -30)
    record(runtime, "last week", -168)
    for number in range(12):
        record(runtime, f"equal {number}", 0)
    assert found(runtime) == "yesterday's close"
    record(runtime, "this morning", -6)
    assert found(runtime) == "this morning"


def test_the_same_kind_of_writer_is_preferred(runtime):
    record(runtime, "by a model", -72, model="some-model")
    assert found(runtime, "rules") == "by a model"
    record(runtime, "by the rule", -24)
    assert (found(runtime, "another-model"), found(runtime, "rules")) == ("by a model", "by the rule")


def test_a_damaged_run_is_passed_over(runtime):
    record(runtime, "sound", -72)
    record(runtime, "damaged", -24, result={"decision": "?"})
    assert found(runtime) == "sound"


def test_a_run_keeps_its_earlier_note_so_that_it_verifies_and_replays(workspace):
    first = workspace.analyze("ACME", "2024-04-15")
    second = workspace.analyze("ACME", DAY)
    assert "since_last_note" not in [section.id for section in first.note.sections]
    assert (second.earlier.run_id, second.earlier.as_of) == (first.run_id, date(2024, 4, 15))
    assert [one.formula for one in second.earlier.conditions] == [
        one.formula for one in first.note.conditions
    ]
    assert "The last note, of 15 April 2024" in second.report
    workspace.analyze("ACME", "2024-05-15")
    assert workspace.runs.replay(second.run_id).identical
    assert workspace.runs.verify(second.run_id).problems == []
