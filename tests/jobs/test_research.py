"""Decisions and briefs that are made as a job can be stopped, killed and capped, and still all get done."""

import re
import time
from collections import Counter

import httpx
import pytest

from citedesk import Workspace
from citedesk.journal import Journal
from citedesk.stops import JobTakenOver
from tests.support.markets import DAY, TICKERS
from tests.support.web import running

FIVE = list(TICKERS[:5])


def task_when(url, task_id, is_reached):
    while not is_reached(task := httpx.get(f"{url}/api/v1/tasks/{task_id}").json()):
        assert task["state"] in ("queued", "running"), task
        time.sleep(0.1)
    return task


def test_five_stocks_outlive_a_stop_and_a_kill(workspace, server, spawn, cli):
    serving = spawn("serve", "--port", 0, "--concurrency", 1, *server.flags)
    url = re.search(r"http://\S+", serving.stderr.readline().decode())[0]
    work = {"tickers": FIVE, "as_of": DAY, "max_calls": 70, "rounds": 0}
    with server.holding(after=2) as wait_until_held:
        task_id = httpx.post(f"{url}/api/v1/tasks", json=work, timeout=60).json()["task_id"]
        wait_until_held(serving)
        (run,) = workspace.jobs.get(task_id).runs
        assert "/resume" not in httpx.get(f"{url}/runs/{run}", timeout=60).text
        assert cli("jobs", "stop", task_id, "--json").json["state"] == "stopping"
    stopped = task_when(url, task_id, lambda task: task["job_state"] == "stopped")
    assert (len(server.calls), stopped["runs"], stopped["done"]) == (3, [run], 0)
    assert workspace.runs.summary(run).outcome == "stopped"
    assert workspace.runs.resumable(run)

    with server.holding(after=18) as wait_until_held:
        httpx.post(f"{url}/api/v1/tasks/{task_id}/resume")
        wait_until_held(serving)
        page = httpx.get(f"{url}/tasks/{task_id}").text
        serving.kill()
        serving.wait()
    assert "2 of 5" in page
    assert "22 of 70" in page
    assert f"/tasks/{task_id}/stop" in page

    with running(Workspace()) as url:  # it is not told the model: the job has kept that
        done = task_when(url, task_id, lambda task: task["state"] == "done")
        assert "5 of 5" in httpx.get(f"{url}/tasks/{task_id}").text
    made = [workspace.runs.get(run_id) for run_id in done["runs"]]
    assert [(run.ticker, run.outcome) for run in made] == [(ticker, "published") for ticker in FIVE]
    assert len(workspace.runs.list()) == 5
    assert Counter(Counter(server.prompts()).values())[2] == 1  # the call that was in flight
    assert done["spend"]["calls"] == len(server.calls) == len(set(server.prompts())) + 1
    assert all(workspace.runs.verify(run.run_id).problems == [] for run in made)


@pytest.fixture
def cut_short(monkeypatch):
    """Have a job's process seem to die as it is about to record its result for a second run."""

    def cut(jobs):
        finish, finished = Journal.finish, []

        def die_at_the_second(*arguments, **keywords):
            if finished:
                raise JobTakenOver  # after which, as after a kill, the try writes nothing
            finished.append(finish(*arguments, **keywords))

        with monkeypatch.context() as patch:
            patch.setattr(Journal, "finish", die_at_the_second)
            assert [job.state for job in jobs.run("last")] == ["running"]

    return cut


def test_one_cap_holds_across_a_restart_and_can_be_raised_for_all(workspace, server, cut_short, cli):
    jobs = Workspace(**server.options, concurrency=1).jobs
    jobs.submit("brief", {"tickers": FIVE, "as_of": DAY}, max_calls=3)
    cut_short(jobs)
    assert cli("jobs", "run").code == 1
    assert len(server.calls) == 3
    assert Counter(run.outcome for run in workspace.runs.list()) == {"published": 3, "capped": 2}
    assert "citedesk jobs resume" in cli("jobs", "show", "last").out
    assert cli("jobs", "resume", "last", "--max-calls", 5).code == 0
    assert len(server.calls) == 5
    assert [run.outcome for run in workspace.runs.list()] == ["published"] * 5


def test_stopping_a_job_whose_process_died_ends_its_open_run(workspace, server, cut_short):
    jobs = Workspace(**server.options, concurrency=1).jobs
    jobs.submit("brief", {"tickers": FIVE, "as_of": DAY})
    cut_short(jobs)
    stopped = workspace.jobs.stop("last")
    assert (stopped.state, len(stopped.runs), len(server.calls)) == ("stopped", 2, 2)
    assert all(run.outcome for run in workspace.runs.list())


def test_a_proposal_is_made_once_and_at_one_depth_from_both_tries(workspace, cut_short, monkeypatch):
    workspace.jobs.submit("proposal", {"tickers": FIVE[:3], "as_of": DAY, "settings": {"depth": "quick"}})
    cut_short(workspace.jobs)
    monkeypatch.delattr("citedesk.flows.analyze.choose_depth")
    assert [job.state for job in workspace.jobs.run()] == ["done"]
    assert Counter(run.kind for run in workspace.runs.list()) == {"analyze": 3, "proposal": 1}
