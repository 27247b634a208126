"""Providers, back-off, caps and resuming."""

import os
import signal
import socket
import threading
import time
from collections import Counter

import pytest

from citedesk import CitedeskError, Workspace
from tests.support.markets import DAY
from tests.support.model_server import Raw, answer

PRICES = {"compat:mock": {"input": 2, "output": 10, "cache_read": 1}}
CALL_COST = (800 * 2 + 200 * 1 + 100 * 10) / 1e6
KEY = "sk-test-not-a-real-key-1234"


def test_usage_and_cost(workspace, server):
    usage = workspace.analyze("ACME", DAY, prices=PRICES, **server.options).usage
    assert usage.model_dump() == {
        "calls": 12,
        "input_tokens": 12_000,
        "output_tokens": 1_200,
        "reasoning_tokens": 360,
        "cache_read_tokens": 2_400,
        "cache_write_tokens": 0,
        "cost_usd": pytest.approx(12 * CALL_COST),
    }
    assert workspace.analyze("ACME", DAY, **server.options).usage.cost_usd is None


@pytest.mark.parametrize(
    ("model", "path", "sent"),
    [
        ("anthropic:claude-sonnet-4-6", "", ("cache_control", "'effort': 'low'")),
        ("openai:gpt-5.4", "/v1", ("'effort': 'low'",)),
        ("compat:gpt-5.4", "/v1", ("'reasoning_effort': 'low'",)),
    ],
)
def test_each_sdk_gets_its_key_from_dotenv_and_its_settings(workspace, server, model, path, sent):
    names = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CITEDESK_API_KEY")
    (workspace.home / ".env").write_text("".join(f"{name}={KEY}\n" for name in names))
    result = Workspace().analyze("ACME", DAY, model=model, base_url=server.url + path, reasoning_effort="low")
    assert (result.outcome, result.usage.cache_read_tokens) == ("published", 2_400)
    assert model.startswith("compat") or result.usage.cost_usd > 0
    assert KEY in str(server.calls[0].headers)
    assert all(part in str(server.calls[0].body) for part in sent)
    assert not set(names) & set(os.environ)


def test_a_compat_server_gets_the_temperature_and_never_openais_key(workspace, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    Workspace().analyze("ACME", DAY, temperature=0.3, **server.options)
    assert server.calls[0].body["temperature"] == 0.3
    assert KEY not in str(server.calls[0].headers)


def test_a_key_that_a_server_echoes_is_stored_nowhere(workspace, server, monkeypatch):
    monkeypatch.setenv("CITEDESK_API_KEY", KEY)
    server.behave = lambda call: Raw(f"Incorrect key {KEY}", status=401)
    result = Workspace().analyze("ACME", DAY, **server.options)
    assert (result.outcome, result.error.code, len(server.calls)) == ("error", "model_unusable", 4)
    assert "[redacted]" in result.reason
    assert not any(KEY.encode() in path.read_bytes() for path in workspace.home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("options", "code", "fix"),
    [
        ({"model": "anthropic:claude-sonnet-4-6"}, "missing_key", "ANTHROPIC_API_KEY"),
        ({"model": "gpt-5"}, "unknown_model", "PROVIDER:NAME"),
        ({"model": "nobody:model"}, "unknown_model", "anthropic"),
        ({"model": "compat:x"}, "bad_option", "--base-url"),
        (
            {"model": "compat:x", "base_url": "http://me:secret@127.0.0.1/v1"},
            "bad_option",
            "CITEDESK_API_KEY",
        ),
        ({"model": "compat:x", "base_url": "http://127.0.0.1/v1", "max_cost": 1}, "unknown_price", "prices"),
    ],
)
def test_an_unusable_model_is_refused_before_a_run_starts(workspace, options, code, fix):
    with pytest.raises(CitedeskError, match=fix) as caught:
        workspace.analyze("ACME", DAY, **options)
    assert (caught.value.code, "secret" in str(caught.value), workspace.runs.list()) == (code, False, [])


def test_five_429s_in_a_row_are_waited_out(workspace, server):
    server.behave = lambda call: (
        Raw("slow down", status=429) if call.role == "trader" and len(server.of("trader")) <= 5 else None
    )
    result = workspace.analyze("ACME", DAY, max_calls=12, **server.options)
    assert (result.outcome, result.usage.calls, len(server.calls)) == ("published", 12, 17)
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


def test_a_call_that_times_out_is_charged_its_ceiling(workspace, server):
    server.behave = lambda call: time.sleep(6) if call.role == "bull" else None
    result = workspace.analyze("ACME", DAY, timeout=3, retries=0, prices=PRICES, **server.options)
    assert [gap.details for gap in result.gaps if gap.topic == "bull_1"] == [{"cause": "timeout"}]
    assert result.usage.cost_usd > 11 * CALL_COST + 2_000 * 10 / 1e6


def test_a_server_that_is_down_is_an_error_that_can_be_resumed(workspace, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        result = workspace.analyze("ACME", DAY, model="compat:mock", base_url=address)
    assert (result.outcome, result.error.code, result.decision) == ("error", "model_unreachable", None)
    resumed = workspace.runs.resume(result.run_id, base_url=server.options["base_url"])
    assert (resumed.run_id, resumed.outcome) == (result.run_id, "published")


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
    assert (result.outcome, result.decision, result.usage.calls, len(server.calls)) == (
        "capped",
        None,
        cap,
        cap,
    )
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
def test_resume_after_kill_repeats_no_finished_call(workspace, server, spawn, victim):
    reached, release = threading.Event(), threading.Event()

    def hang_once(call):
        if call.role == victim and not reached.is_set():
            reached.set()
            release.wait(60)

    server.behave = hang_once
    (workspace.home / "citedesk.toml").write_text(
        '[prices."compat:mock"]\ninput = 2\noutput = 10\ncache_read = 1\n'
    )
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags)
    assert reached.wait(60)
    with pytest.raises(CitedeskError, match="worked on elsewhere"):
        workspace.runs.resume("last")
    finished = {"news": 3, "bear": 5, "manager": 11}[victim]
    while sum(call.status == "answered" for call in workspace.runs.get("last").calls) < finished:
        time.sleep(0.02)
    process.kill()
    process.wait()
    release.set()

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
def test_ctrl_c_says_how_to_go_on(workspace, server, spawn):
    reached = threading.Event()

    def stall(call):
        if call.role == "trader":
            reached.set()
            time.sleep(5)

    server.behave = stall
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags)
    assert reached.wait(60)
    process.send_signal(signal.SIGINT)
    errors = process.communicate()[1].decode()
    assert (process.returncode, "Traceback" in errors) == (130, False)
    assert f"runs resume {workspace.runs.list()[0].run_id}" in errors


@pytest.mark.parametrize("change", [{"model": "compat:other"}, {"analysts": "news"}, {"rounds": 2}])
def test_changed_settings_start_a_new_run(workspace, server, change):
    first = workspace.analyze("ACME", DAY, max_calls=5, **server.options)
    second = workspace.runs.resume(first.run_id, max_calls=20, **change)
    assert second.run_id != first.run_id
    assert (second.outcome, second.usage.calls) == ("published", len(server.calls) - 5)
    assert workspace.runs.get(first.run_id).outcome == "capped"


def test_resuming_a_finished_run_makes_no_call(workspace, server):
    server.behave = lambda call: answer(call, "It closed at {close}.") if call.role == "manager" else None
    first = workspace.analyze("ACME", DAY, **server.options)
    assert (workspace.runs.resume(first.run_id), len(server.calls)) == (first, 12)


def test_inherited_tracing_uploads_nothing(workspace, server, spawn):
    tracing = {"LANGCHAIN_TRACING_V2": "true", "LANGCHAIN_ENDPOINT": server.url, "LANGCHAIN_API_KEY": KEY}
    seen, handle = [], server.finish_request
    server.finish_request = lambda *request: (seen.append(request), handle(*request))
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags, **tracing)
    process.communicate()
    assert (process.returncode, len(seen)) == (0, 12)
