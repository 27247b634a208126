"""Each hosted service's rules are met, against a mock that holds requests to them."""

import asyncio
import json
from datetime import date

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.models.interface import Request
from citedesk.models.registry import open_model
from citedesk.models.thinking import HeldText, without_thinking
from citedesk.models.training_cutoffs import training_cutoff
from citedesk.settings.models import ModelOptions
from tests.support.markets import DAY
from tests.support.model_server import Raw, script

CLAUDE, GPT, GEMINI = "anthropic:claude-sonnet-5-5", "openai:gpt-5.5", "google:gemini-3.5-flash"
DEEPSEEK, ROUTED = "deepseek:deepseek-v4-pro", "openrouter:anthropic/claude-sonnet-5.5"
PATHS = {"anthropic": "", "google": "", "azure": "", "openrouter": "/api/v1"}


async def talk(options, *questions, on_text=None):
    async with Workspace().conversation(as_of=DAY, **options) as agent:
        for question in questions:
            chat = await agent.send(question, on_text=on_text)
    return chat


@pytest.fixture
def on(workspace, server):
    """Return the options that send a provider's model to the mock. Every provider has a key."""
    providers = ("ANTHROPIC", "OPENAI", "GOOGLE", "DEEPSEEK", "OPENROUTER", "AZURE_OPENAI")
    (workspace.home / ".env").write_text("".join(f"{name}_API_KEY=not-a-real-key\n" for name in providers))

    def options(model):
        if model.startswith("google"):
            pytest.importorskip("google.genai")
        return {"model": model, "base_url": server.url + PATHS.get(model.partition(":")[0], "/v1")}

    return options


@pytest.fixture
def analyze(on):
    return lambda model, **more: Workspace().analyze("ACME", DAY, **on(model) | {"analysts": "news"} | more)


@pytest.mark.parametrize(
    "model", [CLAUDE, GPT, GEMINI, DEEPSEEK, ROUTED, "azure:gpt-5.5", "openrouter:openai/gpt-5.5"]
)
def test_a_thinking_model_of_each_service_is_refused_nothing_and_redrafts_nothing(analyze, server, model):
    result = analyze(model, temperature=0.3)
    assert result.outcome == "published"
    assert server.refusals() == []
    assert len(server.calls) == len(result.notes)
    assert result.usage.output_tokens > 2_500 * len(server.calls)
    assert server.rules.stored == []


@pytest.mark.parametrize("limit", [2_000, 2_200])
def test_a_limit_that_the_user_set_stands(analyze, server, limit):
    analyze(CLAUDE, max_tokens=limit)
    assert [call.limit for call in server.of("news")] == [limit, 2 * limit]


def test_room_to_think_is_reserved_and_outlasts_a_resume(analyze, server):
    server.behave = lambda call: Raw(body=b"{}")
    result = analyze(CLAUDE, retries=0)
    assert result.usage.cost_usd > 18_000 * 10 / 1e6  # a garbled reply is charged its reservation
    server.behave = lambda call: None
    assert Workspace().runs.resume(result.run_id).outcome == "published"
    assert {call.limit for call in server.calls} == {18_000}


def test_a_note_fits_fifty_cents_by_giving_up_room_to_think(on, server, default_depth):
    server.rules.thinking_tokens = 1_500
    prices = {CLAUDE: {"input": 3, "output": 15}}
    result = Workspace().analyze("ACME", DAY, max_cost=0.5, prices=prices, **on(CLAUDE))
    assert (result.outcome, result.depth) == ("published", "full")
    assert result.usage.cost_usd <= 0.5
    assert all(call.sent_schema for call in server.calls)
    assert server.calls[-1].limit < server.calls[0].limit


def test_a_cap_that_thinking_outruns_still_finishes_the_first_stock(on, default_depth):
    results = Workspace().analyze_many(["ACME", "BOLT"], DAY, max_cost=0.5, depth="full", **on(CLAUDE))
    assert [result.outcome for result in results] == ["published", "capped"]


def test_thinking_that_the_cap_cannot_pay_for_ends_capped_and_resumes(analyze, server):
    server.rules.thinking_tokens = 9_000
    result = analyze(CLAUDE, max_cost=0.08)
    assert result.outcome == "capped"
    assert result.usage.cost_usd <= 0.08
    assert Workspace().runs.resume(result.run_id, max_cost=5).outcome == "published"


@pytest.mark.parametrize("model", ["compat:thinks-aloud", "azure:thinks-in-my-deployment"])
def test_a_model_that_no_table_knows_gets_room_once_it_is_cut_off(analyze, server, model):
    server.rules.thinking_tokens = 4_500
    result = analyze(model)
    assert result.outcome == "published"
    assert len(server.calls) == len(result.notes) + 1
    assert Workspace().runs.replay(result.run_id).identical


def test_the_limit_on_new_schemas_is_waited_out(analyze, server, monkeypatch):
    monkeypatch.setattr("citedesk.models.failures.SCHEMA_WAIT", 0.1)
    server.rules.schemas_a_minute, server.rules.minute = 1, 0.2
    result = analyze(CLAUDE, retries=20)
    assert result.outcome == "published"
    assert "rate limit" in server.refusals()[0]
    assert result.usage.calls == len(result.notes)
    assert all(call.sent_schema for call in server.calls)


def test_a_schema_that_was_slow_to_compile_is_sent_again(analyze, server):
    slow = Raw("Grammar compilation timed out. Try a simpler schema.", status=400)
    server.behave = lambda call: slow if len(server.calls) == 1 else None
    assert analyze(CLAUDE).outcome == "published"
    assert server.calls[1].body == server.calls[0].body


def test_a_server_with_no_response_format_needs_no_retries(analyze, server):
    result = analyze("compat:no-format", retries=0, analysts="news,technical")
    assert result.outcome == "published"
    assert result.usage.calls == len(result.notes)
    assert "response_format" not in server.calls[-1].body


def test_a_schema_that_gemini_refuses_goes_in_the_prompt(analyze, server):
    server.rules.most_gemini_depth = 1
    assert analyze(GEMINI).outcome == "published"
    assert server.refusals() == ["Request contains an invalid argument."]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("openrouter:anthropic/claude-sonet-5.5", "spelling of --model"),
        ("deepseek:deepseek-v4-por", "spelling of --model"),
        ("anthropic:claude-sonet-5-5", "spelling of --model"),
        ("openai:gpt-5.5-pro", "no access to openai:gpt-5.5-pro"),
    ],
)
def test_a_model_that_cannot_be_used_ends_the_run_with_the_cause(analyze, server, model, cause):
    result = analyze(model)
    assert (result.outcome, result.error.code, len(server.calls)) == ("error", "model_unusable", 1)
    assert cause in result.reason


@pytest.mark.parametrize(
    ("model", "said", "cause"),
    [
        (GEMINI, "API key not valid. Please pass a valid API key.", "Check GOOGLE_API_KEY"),
        (CLAUDE, "Your credit balance is too low to access the Anthropic API.", "out of credit"),
    ],
)
def test_a_400_about_the_account_is_not_blamed_on_the_request(analyze, server, model, said, cause):
    server.behave = lambda call: Raw(said, status=400)
    assert cause in analyze(model).reason
    assert len(server.calls) == 1


@pytest.mark.parametrize("model", [CLAUDE, GPT, "anthropic:claude-haiku-4-5", "azure:my-gpt-5.5"])
def test_the_user_is_told_once_that_the_temperature_is_left_out(analyze, server, caplog, model):
    server.rules.thinking_tokens = 100
    assert analyze(model, temperature=0.3).outcome == "published"
    assert caplog.messages == [f"{model} does not take --temperature, so it is left out."]
    assert "temperature" not in server.calls[-1].body


def test_ollama_is_sent_the_effort_until_it_refuses_it(analyze, server, caplog):
    refusal = Raw('"small" does not support thinking', status=400)
    server.behave = lambda call: refusal if "reasoning_effort" in call.body else None
    assert analyze("ollama:small", reasoning_effort="max", context_window=32_000).outcome == "published"
    assert [call.body.get("reasoning_effort") for call in server.calls[:2]] == ["high", None]
    assert "does not take --reasoning-effort" in caplog.text


@pytest.mark.parametrize(
    ("version", "path"),
    [("", "/openai/v1/chat/completions"), ("2025-04-01", "/openai/deployments/gpt-5.5/chat/completions?api")],
)
def test_azures_endpoint_is_read_from_dotenv(workspace, on, server, version, path):
    with pytest.raises(CitedeskError, match="AZURE_OPENAI_ENDPOINT"):
        Workspace().analyze("ACME", DAY, model="azure:gpt-5.5")
    with (workspace.home / ".env").open("a") as file:
        file.write(f"AZURE_OPENAI_ENDPOINT={server.url}/\nOPENAI_API_VERSION={version}\n")
    assert Workspace().analyze("ACME", DAY, model="azure:gpt-5.5", analysts="news").outcome == "published"
    assert server.calls[0].path.startswith(path)


@pytest.mark.parametrize("model", [GPT, "compat:thinks-aloud"])
def test_chat_shows_neither_commentary_nor_thinking(on, server, model):
    server.behave, pieces = script("It is a fine company. Ask me more."), []
    chat = asyncio.run(talk(on(model), "How is ACME?", on_text=pieces.append))
    assert chat.answer == "".join(pieces) == "It is a fine company. Ask me more."


def test_a_vendors_loop_gets_room_to_think_and_stores_nothing(on, server):
    pytest.importorskip("agents")
    server.behave = script("It is a fine company.")
    chat = Workspace().chat("How is ACME?", as_of=DAY, runner="openai", **on(GPT))
    assert chat.answer == "It is a fine company."
    assert server.rules.stored == []


def test_deepseek_gets_its_reasoning_back_on_later_turns(on, server):
    replies = iter(
        [Raw(tools=(("request_nothing", {}),)), Raw("Fine."), Raw(finish="content_filter"), Raw("Yes.")]
    )
    server.behave = lambda call: next(replies)
    chat = asyncio.run(talk(on(DEEPSEEK), "How is ACME?", "And now?", "Sure?"))
    assert chat.answer == "Yes."
    answers = [message for message in server.calls[-1].body["messages"] if message["role"] == "assistant"]
    thoughts = [message["reasoning_content"].strip() for message in answers]
    assert thoughts == ["Thinking over 2 messages.", "Thinking over 4 messages.", ""]


def test_a_tag_that_an_answer_quotes_ends_nothing():
    quoting = json.dumps({"text": "The post says </think> buy."})
    assert without_thinking(quoting) == without_thinking(f"Hm.</think>\n{quoting}") == quoting


def test_a_tag_that_comes_in_pieces_is_found():
    shown = []
    held = HeldText(shown.append)
    for character in "Hm.</think>\n\nIt rose.":
        held.feed(character)
    assert "".join(shown) == "It rose."


@pytest.mark.parametrize(
    ("model", "day"),
    [
        (CLAUDE, "2026-06-30"),
        (ROUTED, "2026-06-30"),
        ("openrouter:anthropic/claude-haiku-4.5", "2025-07-31"),
        ("anthropic:claude-sonnet-5-20260201", "2026-01-31"),
        ("openrouter:openai/gpt-5.5", "2025-12-31"),
        ("openai:gpt-5-mini", "2024-09-30"),
        ("openai:gpt-4o-2024-08-06", "2023-10-31"),
        (GEMINI, "2025-01-31"),
        ("ollama:llama3.1:8b", "2023-12-31"),
        ("local:HuggingFaceTB/SmolLM2-1.7B-Instruct", "2024-11-01"),
        ("local:Qwen/Qwen2.5-0.5B-Instruct", "2024-09-19"),
        ("anthropic:claude-sonnet-5-7", None),
        ("openai:gpt-5.9", None),
    ],
)
def test_training_cutoffs(model, day):
    assert training_cutoff(ModelOptions(model=model)) == (day and date.fromisoformat(day))


def test_long_instructions_are_cached_and_priced_as_anthropic_does(on, server):
    options = ModelOptions(**on(CLAUDE), prices={CLAUDE: {"input": 2, "output": 10, "cache_read": 0.1}})
    schema = {"type": "object", "properties": {"view": {"type": "string"}}}

    async def ask_twice(options):
        model = open_model(CLAUDE, options, {"ANTHROPIC_API_KEY": "not-a-real-key"})
        requests = [Request("Rules. " * 1_200, stock, schema, 4_000) for stock in ("ACME", "BOLT")]
        used = [(await model.complete(request)).usage for request in requests]
        await model.close()
        return model, used

    model, (first, second) = asyncio.run(ask_twice(options))
    assert (first.cache_write_tokens, second.cache_read_tokens) == (2_100, 2_100)
    uncached = 800 * 2 + 2_600 * 10
    assert model.cost(first) == pytest.approx((uncached + 2_100 * 2.5) / 1e6)
    assert model.cost(second) == pytest.approx((uncached + 2_100 * 0.1) / 1e6)


def test_the_first_call_does_not_wait_for_langgraph_or_another_providers_sdk(on, server, spawn):
    flags = ["--model", GPT, "--base-url", on(GPT)["base_url"], "--analysts", "news"]
    process = spawn("analyze", "ACME", "--as-of", DAY, *flags, PYTHONPROFILEIMPORTTIME="1")
    imports, imported_by_then = [], []
    server.behave = lambda call: imported_by_then.append("".join(imports))
    for line in process.stderr:
        imports.append(line.decode())
    process.communicate()
    assert process.returncode == 0
    assert " pydantic_ai\n" in imported_by_then[0]
    assert "langgraph" not in imported_by_then[0]
    assert "langgraph" in imported_by_then[-1]
    assert " anthropic\n" not in imported_by_then[-1]
