"""Calls back off, keep to their caps, and are not repeated when a run resumes."""

import os
import signal
import socket
import threading
import time
from collections import Counter

import pytest

from citedesk import CitedeskError
from tests.models.prices import CALL_COST, PRICES
from tests.support.markets import DAY
from tests.support.model_server import Raw, answer


@pytest.fixture
def stall(server):
    """Return a function that leaves a role's first call unanswered for the whole test.

    That function returns an event, which is set when the call arrives.
    """
    reached, test_over = threading.Event(), threading.Event()

    def stall_role(role):
        def behave(call):
            if call.role == role and not reached.is_set():
                reached.set()
                test_over.wait()

        server.behave = behave
        return reached

    yield stall_role
    test_over.set()


def test_five_429s_in_a_row_are_waited_out(workspace, server):
    server.behave = lambda call: (
        Raw("slow down", status=429) if call.role == "trader" and len(server.of("trader")) <= 5 else None
    )
    result = workspace.analyze("ACME", DAY, max_calls=12, **server.options)
    assert result.outcome == "published"
    assert result.usage.calls == 12
    assert len(server.calls) == 17
    assert Counter(call.status for call in workspace.runs.get(result.run_id).calls) == {
        "answered": 12,
        "throttled": 5,
    }


def test_retry_after_is_obeyed(workspace, server):
    server.behave = lambda call: (
        Raw(status=429, headers={"Retry-After": "1"}) if len(server.calls) == 1 else None
    )
    workspace.analyze("ACME", DAY, analysts="news", **server.options)
    assert server.calls[1].started - server.calls[0].ended >= 1


def test_a_call_that_times_out_is_charged_its_ceiling(workspace, server, stall):
    stall("bull")
    result = workspace.analyze("ACME", DAY, timeout=3, retries=0, prices=PRICES, **server.options)
    assert [gap.details for gap in result.gaps if gap.topic == "bull_1"] == [{"cause": "timeout"}]
    assert result.usage.cost_usd > 11 * CALL_COST + 2_000 * 10 / 1e6


def test_a_server_that_is_down_is_an_error_that_can_be_resumed(workspace, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        result = workspace.analyze("ACME", DAY, model="compat:mock", base_url=address)
    assert result.outcome == "error"
    assert result.error.code == "model_unreachable"
    assert result.decision is None
    resumed = workspace.runs.resume(result.run_id, base_url=server.options["base_url"])
    assert resumed.run_id == result.run_id
    assert resumed.outcome == "published"


@pytest.mark.parametrize("body", [b"<html>Bad gateway</html>", b"{}", b'{"choices": []}'])
def test_a_server_that_sends_rubbish_is_an_error(workspace, server, body):
    server.behave = lambda call: Raw(body=body)
    result = workspace.analyze("ACME", DAY, retries=1, prices=PRICES, **server.options)
    assert result.outcome == "error"
    assert result.usage.cost_usd > len(server.calls) * CALL_COST  # each may have been billed


def test_a_server_without_json_schema_gets_it_in_the_prompt(workspace, server):
    def refuse_schemas(call):
        return (
            Raw("response_format json_schema is unsupported", status=400)
            if "json_schema" in str(call.body)
            else None
        )

    server.behave = refuse_schemas
    assert workspace.analyze("ACME", DAY, **server.options).outcome == "published"


def test_concurrency_limit(workspace, server):
    server.behave = lambda call: time.sleep(0.02)
    workspace.analyze("ACME", DAY, concurrency=1, **server.options)
    assert server.sequential_steps() == 12


@pytest.mark.parametrize("cap", [0, 3, 11])
def test_max_calls_holds_and_a_higher_cap_finishes_the_run(workspace, server, cap):
    result = workspace.analyze("ACME", DAY, max_calls=cap, **server.options)
    assert result.outcome == "capped"
    assert result.decision is None
    assert result.usage.calls == cap
    assert len(server.calls) == cap
    assert workspace.runs.resume(result.run_id).outcome == "capped"
    assert workspace.runs.resume(result.run_id, max_calls=12).outcome == "published"
    assert len(set(server.prompts())) == len(server.calls) == 12


def test_max_cost_covers_all_tickers_together(workspace, server):
    results = workspace.analyze_many(
        ["ACME", "BOLT", "CRUX"], DAY, max_cost=0.08, prices=PRICES, **server.options
    )
    assert 0.04 < len(server.calls) * CALL_COST <= 0.08
    assert sum(result.usage.cost_usd for result in results) == pytest.approx(len(server.calls) * CALL_COST)
    assert "capped" in {result.outcome for result in results}


@pytest.mark.parametrize("victim", ["news", "bear", "manager"])
def test_resume_after_kill_repeats_no_finished_call(workspace, server, spawn, stall, victim):
    reached = stall(victim)
    (workspace.home / "citedesk.toml").write_text(
        '[prices."compat:mock"]\ninput = 2\noutput = 10\ncache_read = 1\n'
    )
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags)
    assert reached.wait(60)
    with pytest.raises(CitedeskError, match="worked on elsewhere"):
        workspace.runs.resume("last")
    finished = {"news": 3, "bear": 5, "manager": 11}[victim]
    while sum(call.status == "answered" for call in workspace.runs.get("last").calls) < finished:
        assert process.poll() is None
        time.sleep(0.02)
    assert process.poll() is None
    process.kill()
    process.wait()
    assert workspace.runs.get("last").outcome is None

    result = workspace.runs.resume("last")
    assert result.outcome == "published"
    assert [role for role, count in Counter(call.role for call in server.calls).items() if count > 1] == [
        victim
    ]
    (lost,) = [call for call in workspace.runs.get("last").calls if call.status == "sent"]
    assert result.usage.calls == 13
    assert result.usage.cost_usd == pytest.approx(12 * CALL_COST + lost.usage.cost_usd)
    assert lost.usage.cost_usd > CALL_COST


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_says_how_to_go_on(workspace, server, spawn, stall):
    reached = stall("trader")
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags)
    assert reached.wait(60)
    process.send_signal(signal.SIGINT)
    errors = process.communicate()[1].decode()
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert f"runs resume {workspace.runs.list()[0].run_id}" in errors


@pytest.mark.parametrize("change", [{"model": "compat:other"}, {"analysts": "news"}, {"rounds": 2}])
def test_changed_settings_start_a_new_run(workspace, server, change):
    first = workspace.analyze("ACME", DAY, max_calls=5, **server.options)
    second = workspace.runs.resume(first.run_id, max_calls=20, **change)
    assert second.run_id != first.run_id
    assert second.outcome == "published"
    assert second.usage.calls == len(server.calls) - 5
    assert workspace.runs.get(first.run_id).outcome == "capped"


def test_resuming_a_finished_run_makes_no_call(workspace, server):
    server.behave = lambda call: answer(call, "It closed at {close}.") if call.role == "manager" else None
    first = workspace.analyze("ACME", DAY, **server.options)
    assert workspace.runs.resume(first.run_id) == first
    assert len(server.calls) == 12
