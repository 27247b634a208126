"""The mock refuses what each service refuses, so that passing against it means something."""

import json

import pytest

from tests.support.model_envelopes import COMMENTARY, envelope
from tests.support.model_rules import Rules
from tests.support.model_server import Call, Raw

CHAT, TEXT = "/v1/chat/completions", {"type": "string"}


def closed(fields, required=None):
    required = list(fields) if required is None else required
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}


def claude(schema, **more):
    body = {"model": "claude-sonnet-5-5", "output_config": {"format": {"schema": schema}}}
    return Call("/v1/messages", {}, body | more)


def chat(path, model, schema=None, strict=True, **more):
    asked = {
        "type": "json_schema",
        "json_schema": {"schema": schema or closed({"a": TEXT}), "strict": strict},
    }
    return Call(path, {}, {"model": model, "messages": [], "response_format": asked} | more)


FORGETFUL = {"tools": [{"name": "t"}], "messages": [{"role": "assistant"}], "response_format": None}


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        (claude(closed({"a": TEXT | {"maxLength": 5}})), 400, "'maxLength' is not supported"),
        (claude(closed({"a": {"type": "array", "items": TEXT, "minItems": 2}})), 400, "'minItems'"),
        (claude({"type": "object"}), 400, "additionalProperties"),
        (claude(closed({f"f{n}": TEXT for n in range(25)}, [])), 400, "optional parameters"),
        (claude(closed({f"f{n}": {"anyOf": [TEXT]} for n in range(17)})), 400, "union types"),
        (claude(closed({}), temperature=0), 400, "temperature"),
        (claude(closed({}), model="claude-sonet-5-5"), 404, "claude-sonet"),
        (chat("/openai/v1/chat/completions", "mine", closed({"a": TEXT}, [])), 400, "'required'"),
        (chat("/api/v1/chat/completions", "openai/gtp-5"), 400, "not a valid model ID"),
        (chat(CHAT, "deepseek-v4-por"), 400, "Model Not Exist"),
        (chat(CHAT, "deepseek-v4-pro"), 400, "response_format type is unavailable"),
        (chat(CHAT, "deepseek-v4-pro", **FORGETFUL), 400, "reasoning_content"),
        (chat(CHAT, "no-format"), 400, "response_format"),
        (chat(CHAT, "mock", strict=None), 400, "valid boolean"),
        (Call("/v1/responses", {}, {"model": "gpt-5.5-pro"}), 403, "does not have access"),
    ],
)
def test_a_request_that_breaks_a_rule_is_refused(call, status, words):
    refusal = Rules().refusal(call)
    assert refusal.status == status
    assert words in refusal.text


def test_the_twenty_first_new_schema_in_a_minute_is_refused_and_a_known_one_is_not():
    rules, calls = Rules(), [claude(closed({f"f{n}": TEXT})) for n in range(21)]
    assert not any(map(rules.refusal, calls[:20]))
    assert "compilation rate limit" in rules.refusal(calls[20]).text
    assert rules.refusal(calls[0]) is None


def test_thinking_counts_against_the_limit():
    replies = [Rules().as_given(claude({}, max_tokens=limit), Raw("{}")) for limit in (2_000, 3_000)]
    assert [(reply.text, reply.finish) for reply in replies] == [("", "length"), ("{}", "stop")]


@pytest.mark.parametrize("path", ["/openai/v1/chat/completions", "/api/v1/chat/completions"])
def test_a_schema_that_is_not_strict_is_not_enforced(path):
    assert "prose" in Rules().as_given(chat(path, "openai/gpt-4o", strict=False), Raw("{}")).text


def test_openai_comments_before_it_answers_and_stores_the_call():
    rules, call = Rules(), Call("/v1/responses", {}, {"model": "gpt-5.4"})
    assert COMMENTARY in json.dumps(envelope(call, rules.as_given(call, Raw("{}"))))
    assert rules.stored == [call]
