"""A result says the same whichever way it was reached."""

import shutil
from pathlib import Path

import httpx
import pytest

from citedesk import Backtest, CitedeskError, Workspace
from tests.support.markets import DAY, load
from tests.support.model_server import Raw
from tests.support.web import running


def test_a_flow_that_a_conversation_runs_gets_the_same_evidence(workspace):
    line = {"lineId": "desk", "mode": "aiflow", "flow": "analyze"}
    workspace.chat("How is $ACME?", line, as_of=DAY, horizon=60)
    through_chat = workspace.runs.result(workspace.runs.list(kind="analyze")[0].run_id)
    assert [note.plan.horizon_sessions for note in through_chat.notes if note.plan] == [60]
    assert through_chat.evidence == workspace.evidence("ACME", DAY, horizon=60)


def test_a_backtest_from_the_journal_has_its_tables_even_after_a_move(workspace, tmp_path):
    made = workspace.backtest(runs=2)
    assert (
        Backtest.model_validate(workspace.runs.get("last").documents["result"])
        .returns()
        .equals(made.returns())
    )
    moved = Workspace(shutil.move(workspace.home, tmp_path / "moved [1]"))
    stored = moved.runs.result(made.run_id)
    assert stored.returns().equals(made.returns())
    assert stored.weights().equals(made.weights())
    assert moved.runs.verify(made.run_id).problems == []

    made.returns().head(3).write_parquet(stored.tables["returns"])
    assert "was changed" in moved.runs.verify(made.run_id).problems[0]
    Path(stored.tables["returns"]).unlink()
    with pytest.raises(CitedeskError, match="Run the backtest again"):
        stored.returns()


def test_a_backtest_that_a_model_stops_has_the_error(workspace, server):
    server.behave = lambda call: Raw("no", status=401)
    result = workspace.backtest(start="2024-05-28", end=DAY, universe="ACME,BOLT", **server.options)
    assert result.outcome == "error"
    assert result.to_json()["error"] == {"code": "model_unusable", "message": result.reason}


def test_a_proposal_shows_what_its_decisions_cost(workspace, server, cli):
    prices = {"compat:mock": {"input": 1, "output": 10}}
    proposal = workspace.propose(["ACME", "BOLT"], DAY, prices=prices, **server.options)
    assert proposal.usage.calls == len(server.calls) == 24
    assert proposal.usage.cost_usd == pytest.approx(24 * (1_000 * 1 + 100 * 10) / 1e6)
    assert "24 calls" in cli("runs", "show", proposal.run_id).out.splitlines()[1]
    assert workspace.runs.list(kind="proposal")[0].usage == proposal.usage
    assert workspace.runs.approve(proposal.run_id, by="Ana").usage == proposal.usage
    assert sum(total.usage.calls for total in workspace.runs.totals()) == 24
    with running(workspace) as url:
        assert "Calls: 24" in httpx.get(f"{url}/runs/{proposal.run_id}").text


def test_no_command_lets_a_users_text_control_the_terminal(workspace, cli, tmp_path):
    nasty = "\x1b]0;title\x07\x1b[31m\u202e\x9b"
    load(
        workspace,
        {f"n{nasty}": f"ticker,published_at,headline,source\nACME,2024-06-13,Acme{nasty} wins,W{nasty}\n"},
    )
    (tmp_path / f"junk{nasty}.csv").write_text(f"a{nasty},b\n1,2\n")
    (tmp_path / "note.md").write_text(f"It rose 5%{nasty}.")
    commands = [
        ("import", workspace.home / "incoming", "--dry-run"),
        ("import", f"junk{nasty}.csv"),
        ("evidence", "ACME", "--as-of", DAY),
        ("evidence", f"AC{nasty}"),
        ("check", "note.md", "--source", f"junk{nasty}.csv"),
        ("brief", "ACME", "--as-of", DAY, "--review"),
        ("runs", "reject", "last", "--by", f"Ana{nasty}", "--reason", f"No{nasty}"),
        ("runs", "show", "last"),
        ("runs", "export", "last", "-o", f"run{nasty}.json"),
    ]
    for command in commands:
        done = cli(*command)
        assert done.out or done.err, command
        assert set("\x1b\x07\u202e\x9b") & set(done.out + done.err) == set(), command
