"""Decisions are ranked across stocks, and compared across repeats."""

from itertools import cycle

import pytest

from tests.support.markets import DAY, TICKERS
from tests.support.model_server import answer


def test_all_ends_in_one_ranked_table(workspace, cli):
    rows = [
        line.split()
        for line in cli("analyze", "--all", "--as-of", DAY).out.splitlines()
        if line[:4] in TICKERS
    ]
    order = [(int(row[2]), float(row[4])) for row in rows]
    assert len(rows) == 12
    assert order == sorted(order, reverse=True)


@pytest.mark.parametrize(
    ("said", "action", "agreement"), [("sell buy strong_buy", "buy", 2 / 3), ("sell buy hold", None, 1 / 3)]
)
def test_repeats_agree_or_it_abstains(workspace, server, said, action, agreement):
    decisions = cycle(said.split())
    server.behave = lambda call: answer(call, decision=next(decisions)) if call.role == "manager" else None
    result = workspace.analyze("ACME", DAY, repeat=3, **server.options)
    assert (result.decision and result.decision.action) == action
    assert result.stability.agreement == agreement
    assert result.usage.calls == 36
    if action:
        assert "67% of 3 repeats agree" in result.report
    else:
        assert "abstains" in result.reason
    assert workspace.runs.replay("last").identical
