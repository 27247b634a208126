import re
import sys
from pathlib import Path

import pytest

from citedesk import CitedeskError, flows
from citedesk.flows.registry import FLOWS, load_flow
from tests.support.markets import DAY
from tests.support.model_server import Raw


def test_each_flow_is_listed_under_its_own_kind(empty):
    assert [load_flow(kind, empty._runtime).kind for kind in FLOWS] == list(FLOWS)
    with pytest.raises(CitedeskError, match="They are: analyze"):
        empty.run_flow("analyse")


@pytest.fixture
def _documented_flow(monkeypatch, tmp_path):
    """Add the one file and the one line that CONTRIBUTING.md shows."""
    guide = (
        (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8").partition("### A flow")[2]
    )
    code, line = re.findall(r"```\w+\n(.*?)```", guide, re.S)[:2]
    (tmp_path / "headline.py").write_text(code, encoding="utf-8")
    monkeypatch.setattr(flows, "__path__", [*flows.__path__, str(tmp_path)])
    monkeypatch.setitem(FLOWS, *re.findall(r'"(.+?)"', line))
    yield
    sys.modules.pop("citedesk.flows.headline", None)


@pytest.mark.usefixtures("_documented_flow")
def test_a_new_flow_is_one_file_and_one_line(workspace, server, cli):
    server.behave = lambda call: Raw("n2")
    result = workspace.run_flow("headline", "ACME", DAY, **server.options)
    assert result.text == workspace.evidence("ACME", DAY).news[1].headline
    assert workspace.runs.result("last") == result
    assert workspace.runs.verify(workspace.runs.export("last")).problems == []
    assert [
        run["usage"]["calls"] for run in cli("runs", "list", "--kind", "headline", "--json").json["runs"]
    ] == [1]
    assert "headline ACME" in cli("runs", "show", "last").out

    capped = workspace.run_flow("headline", "ACME", DAY, max_calls=0, **server.options)
    assert capped.outcome == "capped"
    assert workspace.runs.summary("last").reason == "The cap of 0 calls was reached."
    assert "Give the command again" in cli("runs", "resume", "last").err
