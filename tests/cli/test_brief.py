"""The command line writes many briefs, and draws the graphs."""

import json

import pytest

from tests.support.markets import DAY, load, prices

ENGINES = pytest.mark.parametrize("engine", ["langgraph", "llamaindex"])


@ENGINES
def test_many_briefs_end_with_counts(workspace, cli, engine):
    load(workspace, {"quiet": prices("QUIET", range(10, 70))})
    done = cli("brief", "--all", "--as-of", DAY, "--model", "simulated", "--engine", engine, "--json")
    assert done.code == 0
    assert len([json.loads(line) for line in done.out.splitlines()]) == 13
    assert "13 published, 12 redrafted, 0 abandoned, 1 with no news." in done.err
    done = cli("brief", "ACME", "NOPE", "--as-of", DAY, "--engine", engine)
    assert done.code == 1
    assert "1 refused" in done.out
    assert "No prices for 'NOPE'" in done.err
    assert cli("brief", "NOPE", "--as-of", DAY, "--engine", engine).code == 2


@pytest.mark.parametrize(
    ("arguments", "edge"),
    [
        (["brief"], "check -.-> write"),
        (["brief", "--engine", "llamaindex"], "check --> Assigned"),
        (["analyze", "--rounds", 2], "bear_1 --> bull_2"),
    ],
)
def test_mermaid(cli, arguments, edge):
    assert edge in cli(*arguments, "--mermaid").out
