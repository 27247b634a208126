"""A server that drops what overflows its context never has its reply used."""

import asyncio

import pytest

from citedesk.models.ollama import OllamaApi
from citedesk.settings.models import ModelOptions
from tests.lab.helpers import SPAN
from tests.support.markets import DAY
from tests.support.model_server import script
from tests.support.ollama_server import OllamaServer

SHORT_DESK = {"depth": "quick", "rounds": 0, "risk_rounds": 0}
LINE = {"lineId": "plain", "systemPrompt": "Be brief.", "tools": []}


@pytest.fixture
def ollama():
    with OllamaServer() as running:
        yield running


def names_the_settings(message):
    return all(name in message for name in ("OLLAMA_CONTEXT_LENGTH", "num_ctx", "--context-window"))


def streamed(workspace, message, ollama):
    """Return the turn's result, and the text that was shown."""
    pieces = []

    async def talk():
        async with workspace.conversation(LINE, **ollama.options) as agent:
            return await agent.send(message, on_text=pieces.append)

    return asyncio.run(talk()), "".join(pieces)


def words(count):
    return "word " * count


@pytest.mark.parametrize("model", ["ollama:mock", "compat:mock"])
@pytest.mark.parametrize("work", ["desk", "brief", "chat", "backtest"])
def test_a_prompt_that_cannot_fit_is_not_sent(workspace, ollama, work, model):
    ollama.context, options = 128, ollama.options | {"model": model}
    result = {
        "desk": lambda: workspace.analyze("ACME", DAY, **options),
        "brief": lambda: workspace.brief("ACME", DAY, **options),
        "chat": lambda: workspace.chat("How is ACME?", as_of=DAY, **options),
        "backtest": lambda: workspace.backtest(**SPAN, **options, pack=6, max_calls=1_000),
    }[work]()
    assert (result.outcome, result.error.code) == ("error", "model_overflow")
    assert names_the_settings(result.reason)
    assert ollama.calls == []
    assert ollama.own_requests.count("/api/generate") == 1


def test_the_run_is_resumed_once_the_server_has_room(workspace, ollama):
    ollama.context = 700
    stopped = workspace.analyze("ACME", DAY, **ollama.options, **SHORT_DESK)
    assert (stopped.outcome, stopped.report) == ("error", None)
    ollama.context = 16_384
    assert workspace.runs.resume(stopped.run_id).outcome == "published"


def test_the_setting_is_kept_to_on_any_server_and_cannot_raise_ollamas_context(workspace, server, ollama):
    ollama.context = 512
    for options in (server.options | {"context_window": 512}, ollama.options | {"context_window": 99_000}):
        result = workspace.chat(words(600), LINE, **options)
        assert "was not sent, as the context is 512" in result.reason
    assert server.calls == ollama.calls == []


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize(
    ("model", "own_api", "context", "message"),
    [
        ("ollama:mock", True, 2_048, "123456 " * 400),  # it has more tokens than could be told beforehand
        ("ollama:mock", False, 4_096, words(4_300)),
        ("compat:mock", False, 2_048, words(2_300)),
        ("compat:mock", False, 3_000, words(9_000)),
    ],
    ids=["asked", "default", "round", "far fewer"],
)
def test_a_cut_is_seen_in_the_usage(workspace, ollama, model, own_api, context, message, half):
    ollama.context, ollama.has_own_api, ollama.cuts_to_half = context, own_api, half
    ollama.behave = script("Half an answer.")
    prices = {model: {"input": 1, "output": 1}}
    result = workspace.chat(message, LINE, prices=prices, **ollama.options | {"model": model})
    assert result.usage.cost_usd > 0.001  # the reply that is discarded was still paid for
    assert (result.outcome, ollama.overflows) == ("error", 1)
    assert names_the_settings(result.reason)
    assert "Half an answer" not in str(workspace.runs.get(result.run_id).to_json())


def test_a_reply_that_outgrows_the_context_is_neither_used_nor_streamed(workspace, ollama):
    ollama.context, ollama.behave = 1_050, script("One. Two. Three.")
    result, shown = streamed(workspace, words(900), ollama)
    assert "overflowed the server's context of 1,050" in result.reason
    assert "One" not in shown


def test_a_conversation_that_loses_its_first_message_is_stopped(workspace, ollama):
    ollama.context, ollama.behave = 2_000, script("Noted.")
    first = workspace.chat("123456 " * 100, LINE, **ollama.options)
    assert first.answer == "Noted."
    second = workspace.chat(words(1_500), run=first.run_id)
    assert ollama.overflows == 1
    assert "dropped earlier messages" in second.reason


def test_a_vendors_loop_is_guarded_too(workspace, ollama):
    pytest.importorskip("agents")
    ollama.context, ollama.behave = 2_000, script("Noted.")
    options = ollama.options | {"model": "compat:mock", "runner": "openai"}
    assert "was not sent" in workspace.chat(words(2_100), LINE, **options).reason
    assert ollama.calls == []
    first = workspace.chat("123456 " * 100, LINE, **options)
    assert first.answer == "Noted."
    second = workspace.chat(words(1_500), run=first.run_id)
    assert (ollama.overflows, second.error.code, second.answer) == (1, "model_overflow", None)


def test_a_count_that_the_prompt_cache_has_lowered_is_no_cut(workspace, ollama):
    ollama.context, ollama.counts_cached, ollama.behave = 32_768, False, script("Yes. It is.")
    result, shown = streamed(workspace, words(9_000), ollama)
    assert result.answer == shown == "Yes. It is."
    assert result.usage.input_tokens < 1_000
    assert ollama.calls[0].body["stream"]


def test_auto_depth_goes_by_what_ollama_reports(workspace, ollama):
    def chosen(**settings):
        return workspace.analyze("ACME", DAY, max_calls=0, **ollama.options, **settings)

    ollama.context = 65_536
    assert chosen().depth == "full"
    assert chosen(context_window=2_048).why_quick.values["context"] == 2_048
    ollama.context = 5_000
    assert chosen(context_window=65_536).why_quick.values["context"] == 5_000
    ollama.context, ollama.parameters = 65_536, 1_500_000_000
    assert chosen().why_quick.values["size"] == 1.5


def test_a_quote_loads_no_model(workspace, ollama):
    ollama.context = 65_536
    assert workspace.quote_flow("analyze", ["ACME"], DAY, **ollama.options).depth == "quick"
    assert not ollama.loaded
    ollama.loaded.add("mock")
    assert workspace.quote_flow("analyze", ["ACME"], DAY, **ollama.options).depth == "full"


def test_ollama_is_not_looked_for_at_another_models_server():
    options = ModelOptions(model="compat:big", quick_model="ollama:small", base_url="http://127.0.0.1:1/v1")
    environment = {"OLLAMA_BASE_URL": "http://127.0.0.1:2/v1", "OLLAMA_API_KEY": "for-ollama-alone"}
    roots = [
        OllamaApi.beside(name, options, environment, may_load=False).address
        for name in (options.model, options.quick_model)
    ]
    assert roots == ["http://127.0.0.1:1", "http://127.0.0.1:2"]
