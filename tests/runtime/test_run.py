import sys
from pathlib import Path

import pytest

from citedesk import CitedeskError, Failure, Workspace
from citedesk.journal import Journal
from citedesk.stops import ending_of
from tests.support.markets import DAY

CAP, FAULT = Failure(code="capped", message="No more."), Failure(code="model_timeout", message="Too slow.")


@pytest.mark.parametrize(
    ("stops", "ending"),
    [
        ([], ("published", None, None)),
        ([CAP], ("capped", "No more.", None)),
        ([CAP, FAULT], ("error", "Too slow.", FAULT)),
        ([Failure(code="handoff", message="Help.")], ("handoff", "Help.", None)),
    ],
)
def test_stops_give_the_outcome_and_an_error_comes_before_a_cap(stops, ending):
    assert ending_of(stops) == ending


def test_a_run_holds_its_lock_and_one_that_raises_is_left_unfinished_with_no_file(empty):
    runtime = empty._runtime

    def fail_halfway():
        with runtime.run("analyze") as run:
            run.files.add("markdown", "reports/half.md", b"Half a report")
            with pytest.raises(CitedeskError, match="still being worked on"), runtime.existing_run(run.id):
                pass
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail_halfway()
    assert empty.runs.summary("last").outcome is None
    assert list((empty.home / "reports").iterdir()) == []
    with runtime.existing_run("last") as run:
        run.finish({})
    assert empty.runs.summary("last").outcome == "published"


@pytest.mark.parametrize("failing", ["citedesk.flows.exporting.html", "citedesk.journal.Journal.finish"])
def test_a_failed_approval_publishes_nothing_and_can_be_given_again(workspace, monkeypatch, failing):
    held = workspace.analyze("ACME", DAY, review=True)

    def full_disk(*arguments, **keywords):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(failing, full_disk)
        with pytest.raises(OSError, match="No space"):
            workspace.runs.approve(held.run_id, by="Ana")
    assert list((workspace.home / "reports").iterdir()) == []
    assert [run.run_id for run in workspace.runs.waiting()] == [held.run_id]
    assert workspace.runs.approve(held.run_id, by="Ana").outcome == "published"
    assert len(list((workspace.home / "reports").iterdir())) == 2
    assert workspace.runs.verify(held.run_id).problems == []


def test_a_report_that_a_kill_left_hidden_appears_when_its_run_is_next_read(workspace, monkeypatch):
    held = workspace.analyze("ACME", DAY, review=True)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *_: sys.exit("killed"))
        with pytest.raises(SystemExit):
            workspace.runs.approve(held.run_id, by="Ana")
    result = workspace.runs.resume(held.run_id)
    status, _, text = Path(result.files["markdown"]).read_text(encoding="utf-8").partition("\n\n")
    assert status.startswith("> **Approved")
    assert text == held.draft
    assert sorted(path.suffix for path in (workspace.home / "reports").iterdir()) == [".html", ".md"]


def test_a_database_given_to_one_call_keeps_that_calls_run(workspace, server, postgres):
    result = workspace.analyze("ACME", DAY, max_calls=5, database=postgres, **server.options)
    assert Journal(workspace.home).runs() == []
    assert workspace.runs.resume(result.run_id, max_calls=20, database=postgres).outcome == "published"
    assert Workspace(database=postgres).runs.verify(result.run_id).problems == []
    assert len(server.calls) == 12
