"""A key that a server echoes reaches neither the journal nor the person, whichever loop is running."""

import asyncio
import json

import pytest

from citedesk import Workspace
from tests.support import model_server, model_streams
from tests.support.markets import DAY
from tests.support.model_server import script

KEY = "sk-made-up-0123456789abcdef"
TAIL = KEY[3:]
"""This part is the same in the plain and the escaped spelling."""


@pytest.fixture(autouse=True)
def _awkward_server(monkeypatch):
    """Make the server escape the key in tool arguments, and stream three characters at a time."""
    envelope, message_events, chunks = (
        model_server._envelope,
        model_streams._message_events,
        model_streams._chunks,
    )

    def threes(text):
        return [text[start : start + 3] for start in range(0, len(text), 3)]

    def escaped_envelope(call, reply):
        text = json.dumps(envelope(call, reply))
        if reply.tools and "/messages" not in call.path:
            text = text.replace(KEY, "\\\\u0073" + KEY[1:])
        return json.loads(text)

    def split_events(message):
        for event in message_events(message):
            heading, _, data = event.partition("data: ")
            parsed = json.loads(data)
            if parsed["type"] != "content_block_delta":
                yield event
                continue
            field = "text" if "text" in parsed["delta"] else "partial_json"
            for piece in threes(parsed["delta"][field]):
                yield f"{heading}data: {json.dumps(parsed | {'delta': parsed['delta'] | {field: piece}})}\n\n"

    def split_chunks(completion):
        for chunk in chunks(completion):
            if KEY not in chunk:
                yield chunk
                continue
            for piece in threes(f" {KEY}"):
                yield chunk.replace(f" {KEY}", piece)

    monkeypatch.setattr(model_server, "_envelope", escaped_envelope)
    monkeypatch.setattr(model_streams, "_message_events", split_events)
    monkeypatch.setattr(model_streams, "_chunks", split_chunks)


def files_with_the_key(workspace):
    return [
        path.name
        for path in workspace.home.rglob("*")
        if path.is_file() and TAIL.encode() in path.read_bytes()
    ]


def test_every_runner_strikes_it_from_arguments_and_the_answer(workspace, server, through, monkeypatch):
    monkeypatch.setenv("CITEDESK_API_KEY", KEY)
    server.behave = script(("search_companies", {"query": KEY}), f"It is {KEY} here.")
    result = through("Hello")
    assert result.answer == "It is [redacted] here."
    (use,) = [event for event in workspace.runs.get("last").events if event.kind == "tool"]
    assert json.loads(use.body["arguments"]) == {"query": "[redacted]"}
    assert TAIL not in json.dumps(server.calls[-1].body)
    assert files_with_the_key(workspace) == []


def test_every_runner_strikes_it_from_a_handoff_and_a_tools_name(workspace, server, through, monkeypatch):
    monkeypatch.setenv("CITEDESK_API_KEY", KEY)
    server.behave = script([(KEY, {"deep": [{KEY: KEY}]}), ("request_human", {"reason": f"{KEY} failed"})])
    result = through("Hello")
    assert result.reason == "The model asked for a person: [redacted] failed"
    assert [use.tool for use in result.tool_calls] == ["[redacted]"]
    assert files_with_the_key(workspace) == []


@pytest.mark.parametrize(("model", "path"), [("compat:mock", "/v1"), ("anthropic:claude-sonnet-4-6", "")])
def test_it_is_struck_from_a_stream_that_splits_it(workspace, server, monkeypatch, model, path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    server.behave = script(f"It is {KEY} here. That is all. Bye.")
    pieces = []

    async def talk():
        options = {"model": model, "base_url": server.url + path}
        async with Workspace().conversation({"lineId": "test"}, as_of=DAY, **options) as agent:
            await agent.send("Hello", on_text=pieces.append)

    asyncio.run(talk())
    assert pieces == ["It is [redacted] here.", " That is all.", " Bye."]
    assert files_with_the_key(workspace) == []


def test_it_is_struck_from_thinking_that_has_to_be_sent_back(workspace, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    envelope = model_server._envelope

    def with_thinking(call, reply):
        message = envelope(call, reply)
        message["content"].insert(0, {"type": "thinking", "thinking": f"I saw {KEY}", "signature": "signed"})
        return message

    monkeypatch.setattr(model_server, "_envelope", with_thinking)
    server.behave = script(("news", {"ticker": "ACME"}), "Done.")
    Workspace().chat("Hello", as_of=DAY, model="anthropic:claude-sonnet-4-6", base_url=server.url)
    assert "I saw [redacted]" in json.dumps(server.calls[-1].body)
    assert files_with_the_key(workspace) == []
