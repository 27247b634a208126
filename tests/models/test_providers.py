"""Each provider gets its key and its settings, and reports its usage."""

import os

import pytest

from citedesk import CitedeskError, Workspace
from tests.models.prices import CALL_COST, PRICES
from tests.support.markets import DAY
from tests.support.model_server import Raw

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
    assert result.outcome == "published"
    assert result.usage.cache_read_tokens == 2_400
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
    assert result.outcome == "error"
    assert result.error.code == "model_unusable"
    assert len(server.calls) == 4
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
    assert caught.value.code == code
    assert "secret" not in str(caught.value)
    assert workspace.runs.list() == []


def test_inherited_tracing_uploads_nothing(workspace, server, spawn):
    tracing = {"LANGCHAIN_TRACING_V2": "true", "LANGCHAIN_ENDPOINT": server.url, "LANGCHAIN_API_KEY": KEY}
    seen, handle = [], server.finish_request
    server.finish_request = lambda *request: (seen.append(request), handle(*request))
    process = spawn("analyze", "ACME", "--as-of", DAY, *server.flags, **tracing)
    process.communicate()
    assert process.returncode == 0
    assert len(seen) == 12 + 1  # the calls, and the question whether the server is Ollama
