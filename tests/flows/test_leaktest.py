"""The leak test passes on a sound view, and fails on one that shows the future."""

import pytest

from citedesk.market.asof import AsOf
from tests.support.markets import DAY


@pytest.mark.parametrize("day", [DAY, "2024-09-13", "2024-06-15"])
def test_the_leak_test_passes_and_fails_on_a_planted_leak(workspace, cli, day):
    done = cli("leaktest", "ACME", "--as-of", day, "--json")
    assert done.code == 0
    assert done.json["ok"]
    assert done.json["prompts"] >= 20
    assert min(done.json["altered"].values()) > 0
    planted = cli("leaktest", "ACME", "--as-of", day, "--plant-leak")
    assert planted.code == 1
    assert "the prompt of" in planted.out
    assert workspace.runs.list() == []


@pytest.mark.parametrize("table", ["statements", "news", "posts", "actions"])
def test_the_leak_test_finds_a_view_that_lets_one_table_through(workspace, monkeypatch, table):
    honest = AsOf.rows

    def leaky(view, wanted, *arguments, **options):
        seen = AsOf(view._snapshot, view.cutoff.replace(year=2030)) if wanted.name == table else view
        return honest(seen, wanted, *arguments, **options)

    monkeypatch.setattr(AsOf, "rows", leaky)
    assert not workspace.leaktest("ACME", DAY).ok
