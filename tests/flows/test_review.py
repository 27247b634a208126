"""A held run waits for a person, who approves or rejects it once."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from citedesk import CitedeskError, Workspace
from tests.journal.edits import edit_journal
from tests.support.markets import DAY


@pytest.mark.parametrize("command", [["analyze"], ["brief"], ["brief", "--engine", "llamaindex"]])
def test_a_held_run_is_published_from_another_process(workspace, server, cli, spawn, command):
    held = cli(*command, "ACME", "--as-of", DAY, "--review", "--json", *server.flags)
    assert held.code == 0
    assert held.json["outcome"] == "awaiting_review"
    assert held.json["report"] is None
    assert not (workspace.home / "reports").exists()
    assert cli("runs", "resume", "last", "--json").json["outcome"] == "awaiting_review"
    assert "## Sources" in cli("runs", "show", "last").out
    calls = len(server.calls)
    shutil.rmtree(workspace.home / "store")
    done = json.loads(
        spawn(
            "runs", "approve", held.json["run_id"], "--by", "Ana", "--reason", "Fair", "--json"
        ).communicate()[0]
    )
    assert done["outcome"] == "published"
    assert done["report"] == held.json["draft"]
    assert len(server.calls) == calls
    assert done["review"]["by"] == "Ana"
    assert done["review"]["reason"] == "Fair"
    status, _, text = Path(done["files"]["markdown"]).read_text(encoding="utf-8").partition("\n\n")
    assert status.startswith("> **Approved")
    assert text == done["report"]
    assert workspace.runs.verify("last").ok


def test_a_rejection_is_final_and_recorded(workspace, cli):
    workspace.brief("ACME", DAY, review=True)
    assert [run.ticker for run in workspace.runs.list(outcome="awaiting_review")] == ["ACME"]
    done = cli("runs", "reject", "last", "--by", "Ana", "--reason", "Too thin", "--json")
    assert done.code == 0
    assert done.json["outcome"] == "rejected"
    assert done.json["report"] is None
    assert cli("runs", "approve", "last", "--json").json["error"]["code"] == "not_in_review"
    assert "Too thin" in cli("runs", "show", "last").out


def test_of_many_who_approve_at_once_one_does(workspace):
    run_id = workspace.brief("ACME", DAY, review=True).run_id

    def approve(name):
        try:
            return Workspace().runs.approve(run_id, by=name).outcome
        except CitedeskError as error:
            return error.code

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(approve, "abcd")) == ["not_in_review"] * 3 + ["published"]


def test_a_draft_edited_in_the_journal_cannot_be_approved(workspace):
    workspace.brief("ACME", DAY, review=True)
    edit_journal(
        workspace, "UPDATE documents SET body = replace(body, 'Sources', 'Rumours') WHERE name = 'result'"
    )
    with pytest.raises(CitedeskError, match="was altered"):
        workspace.runs.approve("last", by="Ana")
