"""A decision that the provider failed is not an abstention."""

import pytest

from citedesk.desk.roles import CALLS
from tests.lab.helpers import DECISIONS, FLAGS
from tests.support.model_server import Raw, varied


def failing(role, *words, reply=None):
    def behave(call):
        if call.role == role and all(word in call.text for word in words):
            return reply or Raw("Overloaded.", status=503)
        return varied(call)

    return behave


def test_many_lost_decisions_are_an_error_that_resuming_mends(workspace, server, cli):
    server.behave = failing("manager")
    failed = cli("backtest", *FLAGS, *server.flags, "--universe", "ACME,BOLT", "--pack", 2, "--retries", 0)
    result = workspace.runs.result("last")
    assert (failed.code, result.outcome, result.error.code) == (1, "error", "decisions_lost")
    assert "6 of 6 decisions" in result.reason
    assert "Overloaded." in result.reason
    assert (result.model.rows[0].lost, result.model.rows[0].abandoned, result.model.periods) == (6, 0, 0)
    assert "model" not in result.strategies
    server.behave = varied
    server.calls.clear()
    resumed = workspace.runs.resume("last")
    assert (resumed.outcome, resumed.model.rows[0].lost) == ("published", 0)
    assert {call.role for call in server.calls} == {"manager"}


@pytest.mark.parametrize(
    ("reply", "cause"), [(None, "server_error"), (Raw('{"poi', finish="length"), "--max-tokens")]
)
def test_dropped_roles_count_too(run, server, reply, cause):
    server.behave = failing("bull", reply=reply)
    result = run(universe="ACME,BOLT", retries=0, pack=1)
    assert (result.outcome, result.model.rows[0].short_of_a_role) == ("error", 6)
    assert cause in result.reason


def test_one_lost_decision_is_reported_and_leaves_the_position_as_it_was(run, server):
    def behave(call):
        if call.role != "manager":
            return varied(call)
        if "Stock: ACME" in call.text and len(days_seen(call)) == 2:
            return Raw(status=503)
        reply = varied(call)
        for answer in reply.values() if "s1" in reply else [reply]:
            answer.update({name: "buy" for name, value in answer.items() if value in CALLS})
        return reply

    def days_seen(call):
        headings.add(next(line for line in call.text.splitlines() if "Stock: ACME" in line))
        return headings

    headings, server.behave = set(), behave
    result = run(retries=0, concurrency=1)
    desk = result.model.rows[0]
    assert (result.outcome, desk.lost, desk.abandoned, desk.buys) == ("published", 1, 0, DECISIONS - 1)
    assert any("1 of 36 decisions were lost" in warning for warning in result.verdict.warnings)
    assert result.weights().filter(strategy="model", ticker="ACME").height == 3
    server.behave = varied
    assert run().model.rows[0].lost == 0
    assert server.calls


def test_an_outage_stops_the_backtest_early(run, server):
    server.behave = lambda call: Raw(status=503)
    result = run(start="2024-04-15", pack=12, retries=0, concurrency=1, analysts="technical")
    assert result.outcome == "error"
    assert result.model.rows[0].lost == 60
    assert result.model.rows[0].not_reached > 0
