"""A quote says what a model's backtest will take before anything is sent."""

import pytest

from citedesk import CitedeskError
from tests.lab.helpers import FLAGS, PRICED, SPAN
from tests.support.markets import TICKERS
from tests.support.model_server import Raw, varied
from tests.support.tokens import MODEL, count_tokens

PACKINGS = pytest.mark.parametrize(
    "settings",
    [
        {"pack": 1, "universe": "ACME,BOLT"},
        {"pack": 3, "universe": TICKERS[:5], "runs": 2},
        {"pack": 20, "screen": True},
    ],
)


@PACKINGS
def test_the_quote_is_exact_in_calls_and_its_ceiling_holds(workspace, server, run, settings):
    quote = workspace.quote(**SPAN | server.options | PRICED | settings)
    assert not server.calls
    result = run(confirm=lambda offer: offer == quote, **PRICED | settings)
    assert len(server.calls) == result.usage.calls == quote.expected.calls
    assert sum(call.characters for call in server.calls) <= quote.ceiling.input_tokens
    assert workspace.quote(**SPAN | server.options | settings).expected.calls == 0


@PACKINGS
@pytest.mark.skipif(not MODEL, reason="set CITEDESK_TEST_MODEL to a model whose tokenizer counts the prompts")
def test_the_quoted_input_against_a_real_tokenizer(workspace, server, run, settings):
    quote = workspace.quote(**SPAN | server.options | settings)
    run(**settings)
    tokens = count_tokens(server.calls)
    assert tokens <= quote.ceiling.input_tokens
    if MODEL == "HuggingFaceTB/SmolLM2-360M-Instruct":
        assert quote.expected.input_tokens / tokens == pytest.approx(1, abs=0.2)


def test_even_when_every_draft_is_redone_the_ceiling_holds(workspace, server, run):
    settings = {"pack": 3, "universe": "ACME,BOLT,CRUX"} | PRICED
    quote = workspace.quote(**SPAN | server.options | settings)

    def cut_off_until_the_last(call):
        if "rejected" in call.text:
            return varied(call)
        return Raw("{", finish="length" if "<s2>" in call.text else "stop")

    server.behave = cut_off_until_the_last
    result = run(confirm=lambda _: True, **settings)
    assert result.outcome == "published"
    assert quote.expected.calls < len(server.calls) <= quote.ceiling.calls
    assert sum(call.characters for call in server.calls) <= quote.ceiling.input_tokens
    assert sum(call.body["max_tokens"] for call in server.calls) <= quote.ceiling.output_tokens


def test_a_paid_run_needs_a_cap_or_a_yes_and_a_quote_needs_no_key(workspace, server, run, cli):
    with pytest.raises(CitedeskError, match="--max-cost"):
        run(**PRICED)
    assert not server.calls
    quote = cli("backtest", *FLAGS, "--model", "anthropic:claude-haiku-4-5", "--quote", "--json").json
    assert 0 < quote["expected"]["cost_usd"] < quote["ceiling"]["cost_usd"]
    assert "--model" in cli("backtest", "--pack", "5").err


@pytest.mark.parametrize(
    "settings", [{"pack": 1}, {"pack": 5}, {"pack": 20, "screen": True, "threshold": 0.5}]
)
def test_a_long_backtest_is_quoted_from_a_sample(workspace, server, monkeypatch, settings):
    settings = SPAN | server.options | settings | {"start": "2024-05-01"}
    exact = workspace.quote(**settings)
    monkeypatch.setattr("citedesk.lab.quote.EXACT_UP_TO", exact.decisions // 3)
    sampled = workspace.quote(**settings)
    assert (exact.sampled, sampled.sampled, sampled.decisions) == (False, True, exact.decisions)
    assert sampled.expected.calls == pytest.approx(exact.expected.calls, rel=0.1)
    assert sampled.expected.input_tokens == pytest.approx(exact.expected.input_tokens, rel=0.1)


def test_what_is_left_of_a_partly_cached_backtest_is_not_judged_from_a_sample(
    workspace, server, run, monkeypatch
):
    settings = {"universe": "ACME,BOLT", "pack": 2}
    run(**settings)
    monkeypatch.setattr("citedesk.lab.quote.EXACT_UP_TO", 2)
    longer = workspace.quote(**SPAN | server.options | settings | {"start": "2024-05-13"})
    assert (longer.sampled, longer.decisions, longer.cached) == (False, 8, 6)


def test_a_quote_counts_a_models_thinking(workspace, server, monkeypatch):
    settings = SPAN | server.options | {"universe": "ACME,BOLT", "pack": 2}
    plain = workspace.quote(**settings)
    monkeypatch.setattr("citedesk.lab.quote.expected_thinking", lambda model: 100)
    monkeypatch.setattr("citedesk.lab.quote.thinking_room", lambda model: 1_000)
    thinking = workspace.quote(**settings)
    assert thinking.expected.output_tokens == plain.expected.output_tokens + 100 * plain.expected.calls
    assert thinking.ceiling.output_tokens == plain.ceiling.output_tokens + 1_000 * plain.ceiling.calls
