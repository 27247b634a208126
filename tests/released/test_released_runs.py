"""Runs that a release stored still show, verify, replay, resume and can be approved.

`tests/support/stored_runs.py` made each archive. Never edit one: add another.
"""

import json
import zipfile
from pathlib import Path

import httpx
import pytest

from citedesk import Workspace
from tests.support.model_server import script, varied
from tests.support.stored_runs import BACKTEST, PRICES
from tests.support.web import running

ARCHIVES = sorted(Path(__file__).parent.glob("runs-*.zip"))
WITH_A_REPORT = ["published", "held", "spanish", "repeated", "rules", "rules_spanish", "brief", "rejected"]


@pytest.fixture(params=ARCHIVES, ids=[path.stem for path in ARCHIVES])
def expected(request, empty):
    """Unpack an archive, and return each run's id, outcome and number of calls, by name."""
    zipfile.ZipFile(request.param).extractall(empty.home)
    return json.loads((empty.home / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def ids(expected):
    return {name: run["run_id"] for name, run in expected.items()}


@pytest.fixture
def runs(expected):
    return Workspace().runs


def test_every_run_shows_in_the_terminal_and_the_app(expected, cli):
    with running(Workspace()) as url, httpx.Client(base_url=url) as client:
        for name, run in expected.items():
            shown = cli("runs", "show", run["run_id"], "--prompts")
            assert shown.code == 0, name
            assert (
                run["outcome"] or ("waiting" if name == "batch" else "unfinished")
            ) in shown.out.splitlines()[0]
            assert cli("runs", "show", run["run_id"], "--json").json["usage"]["calls"] == run["calls"]
            assert client.get(f"/runs/{run['run_id']}").status_code == 200, name
            assert client.get(f"/runs/{run['run_id']}/trace").status_code == 200, name


def test_every_run_verifies(runs, ids):
    problems = {run.run_id: runs.verify(run.run_id).problems for run in runs.list(limit=100)}
    assert problems == {run_id: [] for run_id in problems}
    assert set(ids.values()) <= problems.keys()
    assert runs.verify(ids["published"]).claims >= 5


def test_decisions_and_briefs_replay_to_the_byte(runs, ids):
    for name in WITH_A_REPORT:
        replay = runs.replay(ids[name])
        stored = runs.get(ids[name]).documents["result"]
        assert replay.report == (stored["report"] or stored["draft"]), name
        assert replay.identical, name
    for name, outcome in {"abandoned": "abandoned", "capped": "capped", "failed": "error"}.items():
        assert runs.replay(ids[name]).outcome == outcome


def test_an_exported_run_verifies_and_replays(runs, empty):
    assert runs.verify(empty.home / "exported.json").problems == []
    assert runs.replay(empty.home / "exported.json").identical


@pytest.mark.parametrize(
    ("name", "calls_left"), [("capped", 7), ("failed", 5), ("killed", 5), ("capped_brief", 1)]
)
def test_a_stopped_run_resumes_and_repeats_no_finished_call(runs, ids, server, name, calls_left):
    result = runs.resume(ids[name], max_calls=30, base_url=server.options["base_url"])
    assert result.outcome == "published"
    assert result.run_id == ids[name]
    assert len(server.calls) == calls_left
    assert runs.verify(ids[name]).problems == []


def test_a_capped_backtest_resumes_and_repeats_no_finished_call(runs, ids, expected, server):
    server.behave = varied
    result = runs.resume(ids["capped_backtest"], max_calls=500, base_url=server.options["base_url"])
    assert result.outcome == "published"
    assert len(server.calls) == expected["backtest"]["calls"] - expected["capped_backtest"]["calls"]
    assert runs.verify(result.run_id).problems == []


def test_a_finished_backtest_is_not_paid_for_again(runs, ids, server):
    again = Workspace().backtest(**BACKTEST, max_calls=500, prices=PRICES, **server.options)
    assert server.calls == []
    stored = runs.get(ids["backtest"]).documents["result"]
    then, now = stored["model"]["strategies"], again.to_json()["model"]["strategies"]
    assert {name: {key: now[name][key] for key in then[name]} for name in now} == then


def test_what_waits_for_a_person_can_be_approved(runs, ids):
    draft = runs.get(ids["held"]).documents["result"]["draft"]
    approved = runs.approve(ids["held"], by="Ana")
    published = Path(approved.files["markdown"]).read_text(encoding="utf-8")
    if runs.get(ids["held"]).version != "0.1.0":  # a later release's report opens by saying who approved it
        approval, published = published.split("\n\n", 1)
        assert "Approved by Ana" in approval
    assert published == draft
    assert runs.approve(ids["proposal"], by="Ana").outcome == "published"
    assert "ACME" in runs.export(ids["proposal"]).read_text(encoding="utf-8-sig")
    assert runs.approve(ids["handoff"], by="Ana").outcome == "handoff"
    for name in ("held", "proposal", "handoff"):
        assert runs.verify(ids[name]).problems == []


def test_a_conversation_goes_on(ids, server):
    server.behave = script("Still calm.")
    chat = Workspace().chat("And now?", run=ids["chat"], base_url=server.options["base_url"])
    assert chat.turns == 2
    assert "How is ACME?" in server.calls[0].text
