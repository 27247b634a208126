"""The relay reads the usage that each API reports."""

import json

import pytest

from citedesk.agent.runners.wire import CHAT_COMPLETIONS, MESSAGES, RESPONSES, read_reply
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
