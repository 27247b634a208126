"""What earlier releases promised. Never edit the archives or `interface.txt`: add to them."""

import json
import zipfile
from pathlib import Path

import pytest

from citedesk import Workspace
from tests.support.interface import PINNED, interface
from tests.support.markets import DAY
from tests.support.model_server import script
from tests.support.web import running

STORED = sorted(PINNED.parent.glob("workspace-*.zip"))


def test_the_released_interface_still_stands_and_nothing_joins_it_unawares():
    pinned, now = set(PINNED.read_text(encoding="utf-8").splitlines()), interface()
    assert not pinned - now, "these were released, and have to keep working"
    assert not now - pinned, "if these are meant to be public for good, run `make interface`"


@pytest.fixture(params=STORED, ids=[path.stem for path in STORED])
def stored(request, empty):
    """With what that release gave for it, in `expected.json`."""
    zipfile.ZipFile(request.param).extractall(empty.home)
    return Workspace(), json.loads(Path(empty.home, "expected.json").read_text(encoding="utf-8"))


def test_a_stored_workspace_opens_whole(stored):
    workspace, expected = stored
    assert {name: span.rows for name, span in workspace.coverage().tables.items()} == expected["rows"]
    facts = workspace.evidence("ACME", "2024-07-19").facts
    assert {key: facts[key].value for key in expected["facts"]} == pytest.approx(expected["facts"])
    assert {run.run_id: run.outcome for run in workspace.runs.list(limit=100)} == expected["outcomes"]
    assert sum(total.usage.calls for total in workspace.runs.totals()) == expected["calls"]
    for run in expected["outcomes"]:
        assert workspace.runs.verify(run).problems == []


def test_its_runs_can_be_read_and_finished(stored, server):
    import httpx

    workspace, expected = stored
    runs, address = expected["runs"], server.options["base_url"]
    with running(workspace) as url:
        assert {
            httpx.get(f"{url}/runs/{run}{part}", timeout=60).status_code
            for run in expected["outcomes"]
            for part in ("", "/trace")
        } == {200}
    assert workspace.runs.replay(runs["published"]).decision.rating == expected["rating"]
    assert workspace.runs.approve(runs["held"], by="Ana").report == expected["draft"]
    assert workspace.runs.resume(runs["capped"], max_calls=30, base_url=address).outcome == "published"
    assert "ACME" in workspace.runs.export(runs["proposal"]).read_text(encoding="utf-8-sig")
    assert workspace.runs.score().hindsight[0].decisions >= 1
    assert workspace.backtest(end=DAY, cost_bp=1).confidence.configurations == 2
    server.behave = script("Still here.")
    assert workspace.chat("And now?", run=runs["chat"], base_url=address).turns == 2
