"""`auto` writes the research note unless the cap or the model cannot hold it, and then says why."""

import re
import threading

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.errors import UnusedSettingWarning
from citedesk.i18n import Phrase, translate
from citedesk.models.capacity import Capacity
from tests.support.filings import annual_report, load_document
from tests.support.long_answers import is_long
from tests.support.markets import DAY, TICKERS
from tests.support.model_server import Raw

pytestmark = pytest.mark.usefixtures("default_depth")
PRICES = {"prices": {"compat:mock": {"input": 3, "output": 15}}}


@pytest.fixture
def priced(server):
    """Return the options of a mock that is paid by the length of its prompts and answers."""
    server.characters_per_token = 3
    return server.options | PRICES


@pytest.fixture
def quote(workspace, priced):
    def of(tickers=("ACME",), flow="analyze", **settings):
        return workspace.quote_flow(flow, tickers, DAY, **priced | settings)

    return of


def why(result):
    assert result.depth == "quick"
    return Phrase.from_stored(result.why_quick)


def test_half_a_dollar_finishes_a_note_whose_reservations_together_would_pass_it(workspace, server, priced):
    result = workspace.analyze("ACME", DAY, max_cost=0.5, max_tokens=8_000, **priced)
    assert sum(call.body["max_tokens"] for call in server.calls[:4]) * 15e-6 > 0.45
    assert (result.outcome, result.depth, result.why_quick) == ("published", "full", None)
    assert len(server.calls) == 12
    assert all(map(is_long, server.calls))
    assert len(result.note.scenarios) == len(result.note.conditions) == 3
    assert workspace.runs.replay(result.run_id).identical


def test_a_call_waits_for_the_reservations_before_it_to_settle(workspace, server, priced):
    alone = threading.Lock()

    def behave(call):
        if not alone.acquire(blocking=False):
            return Raw("two calls at once", status=401)
        threading.Event().wait(0.02)
        alone.release()
        return None

    server.behave = behave
    result = workspace.analyze("ACME", DAY, max_cost=0.55, max_tokens=20_000, depth="full", **priced)
    assert result.outcome == "published"
    assert result.usage.calls == 12


def test_the_cap_that_the_reason_names_is_just_enough(workspace, server, priced, quote):
    tight = workspace.analyze("ACME", DAY, max_cost=0.2, **priced)
    assert (tight.outcome, tight.note) == ("published", None)
    assert not any(map(is_long, server.calls))
    assert "The cap leaves $0.20" in why(tight)
    assert "deja 0,20 USD" in translate(why(tight), "es")
    assert workspace.runs.replay(tight.run_id).identical

    needed = tight.why_quick.values["needed"]
    assert quote(max_cost=needed - 0.01).depth == "quick"
    assert workspace.analyze("ACME", DAY, max_cost=needed, **priced).note


def test_the_quote_is_near_what_the_note_takes(workspace, priced, quote):
    offer, used = quote(), workspace.analyze("ACME", DAY, **priced).usage
    assert (offer.depth, offer.expected.calls) == ("full", used.calls)
    assert offer.expected.input_tokens == pytest.approx(used.input_tokens, rel=0.15)
    assert quote(depth="quick").expected.cost_usd < offer.expected.cost_usd < offer.ceiling.cost_usd


@pytest.mark.parametrize(
    "more",
    [
        {"tickers": ["ACME", "BOLT"]},
        {"repeat": 2},
        {"rounds": 3},
        {"reasoning_effort": "high"},
        {"verifier": "compat:mock"},
    ],
    ids=str,
)
def test_all_that_shares_the_cap_counts(quote, more):
    enough = quote(max_cost=0).why_quick.values["needed"]
    assert quote(max_cost=enough).depth == "full"
    assert "--max-cost" in why(quote(max_cost=enough, **more))


def test_what_a_conversation_has_spent_counts(workspace, priced, quote):
    enough, line = (
        quote(max_cost=0).why_quick.values["needed"],
        {"lineId": "l", "mode": "aiflow", "flow": "analyze"},
    )
    chat = workspace.chat("$ACME", line, as_of=DAY, max_cost=enough + 0.05, **priced)
    workspace.chat("$ACME", run=chat.run_id)
    made = [workspace.runs.result(run.run_id) for run in workspace.runs.list() if run.kind == "analyze"]
    assert sorted((one.depth, one.outcome) for one in made) == [("full", "published"), ("quick", "published")]


def test_a_cap_on_calls_or_an_unknown_price_is_no_reason(workspace, server):
    assert workspace.quote_flow("analyze", ["ACME"], DAY, max_calls=12, **server.options).depth == "full"
    assert workspace.quote_flow("analyze", ["ACME"], DAY, max_cost=0).depth == "full"  # templates are free


def test_the_limits_that_the_reasons_name_are_enough(quote):
    tokens = re.search(r"Raise --max-tokens to (\d+)", why(quote(max_tokens=600)))[1]
    assert quote(max_tokens=int(tokens)).depth == "full"
    short = quote(context_window=8_192)
    assert "compat:mock has 8,192" in why(short)
    assert quote(context_window=short.why_quick.values["needed"]).depth == "full"


def test_a_models_context_comes_from_the_tables_or_from_ollamas_default(workspace, server, monkeypatch):
    def offer(model, **settings):
        return workspace.quote_flow("analyze", ["ACME"], DAY, model=model, base_url=server.url, **settings)

    assert "openai:gpt-4 has 8,192" in why(offer("openai:gpt-4"))
    assert "OLLAMA_CONTEXT_LENGTH" in why(offer("ollama:llama3.3"))
    assert "ollama:small" in why(offer("anthropic:claude-sonnet-4-6", quick_model="ollama:small"))
    assert offer("ollama:llama3.3", context_window=32_768).depth == "full"
    assert offer("anthropic:claude-sonnet-4-6").depth == "full"
    monkeypatch.setattr("citedesk.flows.depth.capacity_of", lambda *_: Capacity(131_072, 1_700_000_000))
    assert "has 1.7 billion parameters" in why(offer("local:small"))
    assert server.calls == []


def test_full_is_obeyed_and_resumes_at_full_depth(workspace, server, priced):
    capped = workspace.analyze("ACME", DAY, depth="full", max_cost=0.12, **priced)
    assert capped.outcome == "capped"
    done = workspace.runs.resume(capped.run_id, max_cost=1, pdf=False, context_window=8_192)
    assert (done.run_id, done.depth, len(server.calls)) == (capped.run_id, "full", 12)


def test_a_resumed_run_keeps_the_depth_that_auto_chose_unless_another_is_named(workspace, server, priced):
    capped = workspace.analyze("ACME", DAY, max_cost=0.2, max_calls=5, **priced)
    done = workspace.runs.resume(capped.run_id, max_cost=5, max_calls=50, depth="quick")
    assert (done.run_id, done.why_quick, len(server.calls)) == (capped.run_id, capped.why_quick, 12)
    again = workspace.runs.resume(capped.run_id, max_cost=5, depth="full")
    assert again.run_id != capped.run_id
    assert again.note


def test_a_proposal_on_many_stocks_is_quick_and_says_so(workspace, quote):
    proposal = workspace.propose(TICKERS[:4], DAY)
    assert {why(analysis) for analysis in proposal.analyses} <= set(proposal.notes)
    assert "--depth full" in why(quote(TICKERS[:4], "proposal"))
    assert quote(TICKERS[:4], "proposal", depth="full").depth == "full"
    assert quote(TICKERS[:3], "proposal").depth == quote(TICKERS[:4]).depth == "full"


def test_the_command_quotes_at_the_depth_of_the_file_or_the_environment(workspace, server, cli, monkeypatch):
    command = ("analyze", "ACME", "--as-of", DAY, *server.flags, "--quote")
    assert "would run at full depth" in cli(*command).out
    assert "--context-window" in cli(*command, "--context-window", 4_096).out
    (workspace.home / "citedesk.toml").write_text('depth = "quick"\n')
    assert cli(*command, "--json").json["depth"] == "quick"
    monkeypatch.setenv("CITEDESK_DEPTH", "full")
    assert cli(*command, "--json").json["depth"] == "full"
    assert server.calls == []
    with pytest.raises(CitedeskError, match="depth"):
        Workspace(depth="deep")


def test_a_focus_is_one_line_and_a_new_one_gathers_the_evidence_again(workspace, cli):
    load_document(workspace, "2023.htm", annual_report(2023), "2024-02-20")
    shown = cli("evidence", "ACME", "--as-of", DAY, "--focus", " steel\n\x1bdeliveries ", "--json").json
    assert shown["focus"] == "steel deliveries"
    assert shown["passages"][0]["topic"] == "focus"
    first = workspace.analyze("ACME", DAY, depth="quick")
    again = workspace.runs.resume(first.run_id, focus="steel deliveries")
    assert again.evidence.to_json() == shown
    with pytest.warns(UnusedSettingWarning, match="focus"):
        workspace.brief("ACME", DAY, focus="steel")
