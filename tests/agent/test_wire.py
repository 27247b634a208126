"""The relay reads the words that each API is sent, and the usage that it reports."""

import json

import pytest

from citedesk.agent.runners.wire import CHAT_COMPLETIONS, MESSAGES, RESPONSES, read_reply, read_request
from citedesk.models.keys import redactor
from citedesk.records.runs import Usage

BODY = {"model": "unheard-of", "content": [], "output": [], "choices": [{"message": {"content": "Hello."}}]}


@pytest.mark.parametrize(
    ("path", "reported", "expected"),
    [
        (
            MESSAGES,
            {
                "input_tokens": 5,
                "cache_read_input_tokens": 20,
                "cache_creation_input_tokens": 100,
                "output_tokens": 7,
            },
            {"input_tokens": 125, "cache_read_tokens": 20, "cache_write_tokens": 100, "output_tokens": 7},
        ),
        (
            RESPONSES,
            {"input_tokens": 9, "output_tokens": 7, "output_tokens_details": {"reasoning_tokens": 3}},
            {"input_tokens": 9, "output_tokens": 7, "reasoning_tokens": 3},
        ),
        (
            CHAT_COMPLETIONS,
            {"prompt_tokens": 9, "completion_tokens": 7, "prompt_tokens_details": None},
            {"input_tokens": 9, "output_tokens": 7},
        ),
        (CHAT_COMPLETIONS, None, {}),
    ],
)
def test_usage(path, reported, expected):
    reply, _ = read_reply(path, json.dumps(BODY | {"usage": reported}), redactor({}), streamed=False)
    assert reply.usage == Usage(calls=1, **expected)


TOOL = {"name": "news", "description": "Get stories."}


@pytest.mark.parametrize(
    "body",
    [
        {
            "system": [{"type": "text", "text": "Be brief."}],
            "messages": [
                {"role": "user", "content": "Any news?"},
                {"role": "user", "content": [{"type": "tool_result", "content": [{"text": "None."}]}]},
            ],
            "tools": [TOOL],
        },
        {
            "instructions": "Be brief.",
            "input": [{"role": "user", "content": "Any news?"}, {"call_id": "c1", "output": "None."}],
            "tools": [TOOL],
        },
        {
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Any news?"},
                {"role": "tool", "tool_call_id": "c1", "content": "None."},
            ],
            "tools": [{"type": "function", "function": TOOL}],
        },
    ],
    ids=[MESSAGES, RESPONSES, CHAT_COMPLETIONS],
)
def test_what_the_model_is_shown(body):
    shown = read_request(body, 100)
    assert (shown.system, shown.tools) == ("Be brief.", [TOOL])
    assert [message.text for message in shown.messages] == ["Any news?", "None."]
