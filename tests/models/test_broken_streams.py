"""A stream can break off, fail half way, or be refused. None of those is an answer, and none is free by mistake."""

import asyncio

import pytest

from citedesk import Workspace
from tests.support.markets import DAY
from tests.support.model_server import Raw, script

ANSWER = "It is fine. It is not at all a company to buy."
OVERLOADED = 'data: {"error": {"message": "Overloaded", "type": "server_error", "code": 500}}\n\n'


@pytest.fixture
def ask(workspace, server, monkeypatch):
    """Return a function that asks once, and gives the conversation, the text left on show and the calls."""
    server.behave = script(ANSWER)
    for provider in ("ANTHROPIC", "OPENAI", "OPENROUTER"):
        monkeypatch.setenv(f"{provider}_API_KEY", "not-a-real-key")

    async def send(model, path, shown, options):
        options |= {"base_url": server.url + path, "prices": {model: {"input": 3, "output": 15}}}
        async with Workspace().conversation(as_of=DAY, model=model, **options) as agent:
            return await agent.send("Hello", on_text=shown.append, on_withdrawn=shown.clear)

    def ask(model="compat:mock", path="/v1", **options):
        shown = []
        chat = asyncio.run(send(model, path, shown, options))
        return chat, "".join(shown), workspace.runs.get(chat.run_id).calls

    return ask


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("compat:mock", "/v1"),
        ("openai:gpt-5.5", "/v1"),
        ("anthropic:claude-sonnet-5-5", ""),
        ("openrouter:openai/gpt-5.5", "/api/v1"),
    ],
)
def test_a_stream_that_breaks_off_is_paid_for_and_asked_for_again(ask, server, model, path):
    server.change_events = lambda events: events[:-3] if len(server.calls) == 2 else events
    ask(model, path)
    chat, shown, calls = ask(model, path)
    assert chat.answer == shown == ANSWER
    assert [call.status for call in calls] == ["failed", "answered"]
    assert calls[0].usage.cost_usd > calls[1].usage.cost_usd
    assert [call.body["stream"] for call in server.calls] == [True] * 3


@pytest.mark.parametrize(("events_sent", "is_charged"), [(0, False), (6, True)])
def test_an_error_is_charged_for_once_the_reply_has_begun(ask, server, events_sent, is_charged):
    server.change_events = lambda events: [*events[:events_sent], OVERLOADED]
    chat, shown, (call,) = ask(retries=0)
    assert (chat.outcome, shown, call.usage.cost_usd > 0) == ("error", "", is_charged)


def test_a_server_that_refuses_to_stream_is_asked_for_the_whole_reply_at_no_charge(ask, server):
    refusal = Raw("Your organization must be verified to stream this model.", status=400)
    server.behave = lambda call: refusal if call.body.get("stream") else Raw(ANSWER)
    chat, shown, calls = ask(retries=0)
    assert (chat.answer, shown, calls[0].usage.cost_usd) == (ANSWER, ANSWER, 0)


def test_a_server_whose_streams_never_say_that_they_end_is_asked_for_whole_replies(ask, server):
    server.change_events = lambda events: events[:-2]
    assert [ask(retries=0)[1] for _ in range(2)] == [ANSWER] * 2
    assert [bool(call.body.get("stream")) for call in server.calls] == [True, False, False]
