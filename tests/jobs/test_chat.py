"""A turn that waits for a person holds no worker, and goes on from where it was."""

import json
from datetime import UTC, datetime, timedelta

import httpx
import pytest
import time_machine

from citedesk import CitedeskError, Workspace
from citedesk.stops import JobTakenOver
from tests.jobs.test_research import task_when
from tests.support.markets import DAY
from tests.support.model_server import script
from tests.support.web import running

TOOLS = """
from pathlib import Path
from citedesk import tool

def _did(what):
    with Path(__file__).with_name("done").open("a") as file:
        file.write(what + " ")
    return "ok"

@tool
def ticket() -> str:
    "Open a ticket."
    return _did("ticket")

@tool(confirm=True)
def refund(to: str) -> str:
    "Pay money back."
    return _did("refund")
"""


@pytest.fixture
def done(workspace, server):
    """Give the workspace a line whose model opens a ticket and then asks for a refund. Return what has been done."""
    folder = workspace.home / "lines"
    folder.mkdir()
    (folder / "tools.py").write_text(TOOLS)
    (folder / "done").touch()
    line = {"lineId": "help", "toolModules": ["tools.py"], "tools": ["ticket", "refund"]}
    (folder / "help.json").write_text(json.dumps(line))
    server.behave = script(("ticket", {}), ("refund", {"to": "Ana"}), "All set.")
    return lambda: (folder / "done").read_text().split()


def waiting_turn(**settings):
    jobs = Workspace(**settings).jobs
    jobs.submit("chat", {"line": "help", "text": "Refund me."})
    (job,) = jobs.run()
    assert job.state == "waiting", job.error
    return job.runs[0], jobs.questions()[0]


def entries(run, kind):
    return [event.body for event in Workspace().runs.get(run).events if event.kind == kind]


@pytest.mark.parametrize("runner", ["direct", "anthropic"])
def test_an_allowed_call_goes_on_after_a_restart_with_nothing_done_twice(done, server, runner, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key-for-tests")
    vendor = {"runner": runner, "model": "anthropic:claude-sonnet-4-6", "base_url": server.url}
    run, question = waiting_turn(**server.options if runner == "direct" else vendor)
    assert (question.what, question.details, done()) == ("refund", {"to": "Ana"}, ["ticket"])
    restarted = Workspace()
    with pytest.raises(CitedeskError, match="still answering"):
        restarted.chat("Hello?", run=run)
    restarted.jobs.answer(question.question_id, allow=True, by="Ben")
    with pytest.raises(CitedeskError, match="answered already"):
        restarted.jobs.answer(question.question_id, allow=False)
    assert [job.state for job in restarted.jobs.run()] == ["done"]
    chat = restarted.runs.result(run)
    assert (chat.answer, chat.turns, len(chat.tool_calls)) == ("All set.", 1, 2)
    assert (done(), len(server.calls)) == (["ticket", "refund"], 3)
    assert [(entry["verdict"], entry["by"]) for entry in entries(run, "permission")] == [("allowed", "Ben")]
    assert (len(entries(run, "message")), len(entries(run, "tool"))) == (1, 2)
    assert restarted.runs.verify(run).problems == []


def test_a_no_is_told_from_no_answer(done, server, workspace):
    denied, question = waiting_turn(**server.options)
    workspace.jobs.answer(question.question_id, allow=False, by="Ben")
    workspace.jobs.run()
    ignored, _ = waiting_turn(**server.options)
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=11)):
        assert workspace.jobs.questions() == []
        workspace.jobs.run()
    assert entries(denied, "tool")[-1]["result"] == "A person said no."
    assert "nobody answered" in entries(ignored, "tool")[-1]["result"]
    assert "refund" not in done()


def test_a_stopped_turn_ends_and_the_conversation_goes_on(done, server, workspace):
    run, _ = waiting_turn(**server.options)
    assert workspace.jobs.stop("last").state == "stopped"
    assert (workspace.runs.summary(run).outcome, workspace.jobs.questions()) == ("stopped", [])
    assert (done(), len(server.calls)) == (["ticket"], 2)
    server.behave = script("Hello.")
    assert workspace.chat("Hello?", run=run).answer == "Hello."
    assert "Refund me." in server.calls[-1].text


def test_a_tool_that_was_running_at_a_kill_is_not_run_again(done, server, workspace, monkeypatch):
    def die(*_):
        raise JobTakenOver  # after which, as after a kill, the try writes nothing

    Workspace(**server.options).jobs.submit("chat", {"line": "help", "text": "Refund me."})
    with monkeypatch.context() as patch:
        patch.setattr("citedesk.tools.gate.Gate._audit", die)
        assert [job.state for job in workspace.jobs.run("last")] == ["running"]
    (job,) = workspace.jobs.run()
    assert done() == ["ticket"]
    assert "may have taken effect" in entries(job.runs[0], "tool")[0]["result"]


def test_a_tool_taken_off_the_line_meanwhile_does_not_run(done, server, workspace):
    run, question = waiting_turn(**server.options)
    line = workspace.home / "lines" / "help.json"
    line.write_text(line.read_text().replace(', "refund"', ""))
    workspace.jobs.answer(question.question_id, allow=True)
    workspace.jobs.run()
    assert (done(), entries(run, "tool")[-1]["status"]) == (["ticket"], "denied")


def test_four_unanswered_calls_do_not_block_a_decision(done, server):
    runs = [waiting_turn(**server.options)[0] for _ in range(4)]
    with running(Workspace(**server.options)) as url, httpx.Client(base_url=url, timeout=60) as web:
        task = web.post("/api/v1/tasks", json={"tickers": ["ACME"], "as_of": DAY, "model": "rules"}).json()
        task_when(url, task["task_id"], lambda task: task["state"] == "done")
        first, *others = web.get("/api/v1/review").json()["tool_calls"]
        assert len(others) == 3
        assert first["question_id"] in web.get(f"/runs/{runs[0]}").text
        again = web.post("/api/v1/lines/help/messages", json={"text": "Well?", "run_id": runs[0]})
        assert again.status_code == 409
        web.post(f"/api/v1/tool-calls/{first['question_id']}/review", json={"approve": True, "by": "Ben"})
        task_when(url, first["task_id"], lambda task: task["state"] == "done")
        assert "allowed by Ben" in web.get("/audit").text
