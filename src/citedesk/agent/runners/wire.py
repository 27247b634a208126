"""This module reads providers' HTTP bodies for the relay: a request's words, and a reply's text, calls and usage."""

import json
from typing import Any

import genai_prices

from citedesk.models.interface import Finish, Message, Reply, Request
from citedesk.models.redaction import Redactor, redacted_reply
from citedesk.records.runs import Usage

MESSAGES, RESPONSES, CHAT_COMPLETIONS = "/v1/messages", "/v1/responses", "/v1/chat/completions"

_FINISHES: dict[str | None, Finish] = {
    **dict.fromkeys(("max_tokens", "length", "max_output_tokens"), "length"),
    **dict.fromkeys(("refusal", "content_filter"), "filtered"),
}
_DELTA_FIELDS = {"text_delta": "text", "input_json_delta": "partial_json", "thinking_delta": "thinking"}
"""Each kind of streamed piece has its content in this field."""
_WORDED_FIELDS = ("content", "text", "output", "tool_calls", "function", "arguments")
"""In any of the three APIs, what a message shows the model is under these keys."""


def read_request(body: Any, max_tokens: int) -> Request:
    """Return what an SDK's request shows the model, so that its size can be estimated."""
    system = [body.get("system"), body.get("instructions")]
    messages = []
    for message in body.get("messages") or body.get("input") or ():
        if message.get("role") in ("system", "developer"):
            system.append(message)
        else:
            messages.append(Message("user", _words_in(message)))
    tools = [{"name": "", "description": ""} | tool.get("function", tool) for tool in body.get("tools") or ()]
    return Request(_words_in(system), "", None, max_tokens, messages=messages, tools=tools)


def _words_in(part: Any) -> str:
    if isinstance(part, dict):
        part = [part.get(name) for name in _WORDED_FIELDS]
    if isinstance(part, list):
        return " ".join(filter(None, map(_words_in, part)))
    return part if isinstance(part, str) else ""


def read_reply(path: str, text: str, redact: Redactor, *, streamed: bool) -> tuple[Reply, str]:
    """Return the reply, and the body to pass on to the SDK. Neither holds a key."""
    if streamed:  # only the Claude Agent SDK streams, and it calls the Messages API
        events = _whole_events(text)
        body = _message_from(events)
        text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    else:
        body = json.loads(text)
    readers = {MESSAGES: _read_message, RESPONSES: _read_response, CHAT_COMPLETIONS: _read_completion}
    return readers[path](body, redact), redact(text)


def _read_message(body: Any, redact: Redactor) -> Reply:
    blocks = body["content"]
    return redacted_reply(
        redact,
        "".join(block["text"] for block in blocks if block["type"] == "text"),
        _usage(body, "anthropic", "default"),
        _FINISHES.get(body.get("stop_reason"), "stop"),
        [(block["id"], block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"],
    )


def _read_response(body: Any, redact: Redactor) -> Reply:
    said = [item for item in body["output"] if item["type"] == "message"]
    answers = [item for item in said if item.get("phase") != "commentary"] or said
    parts = [part for item in answers for part in item["content"]]
    calls = [item for item in body["output"] if item["type"] == "function_call"]
    return redacted_reply(
        redact,
        "".join(part.get("text", "") for part in parts),
        _usage(body, "openai", "responses"),
        _FINISHES.get((body.get("incomplete_details") or {}).get("reason"), "stop"),
        [(call["call_id"], call["name"], call["arguments"]) for call in calls],
    )


def _read_completion(body: Any, redact: Redactor) -> Reply:
    choice = body["choices"][0]
    calls = choice["message"].get("tool_calls") or ()
    return redacted_reply(
        redact,
        choice["message"].get("content") or "",
        _usage(body, "openai", "chat"),
        _FINISHES.get(choice.get("finish_reason"), "stop"),
        [(call["id"], call["function"]["name"], call["function"]["arguments"]) for call in calls],
    )


def _usage(body: Any, provider: str, api_flavor: str) -> Usage:
    """Return the tokens that the reply reports. If it reports none, the call is charged its ceiling."""
    reported = {"usage": body.get("usage")}  # given the model's name too, the library refuses an unknown one
    try:
        used = genai_prices.extract_usage(reported, provider_id=provider, api_flavor=api_flavor).usage
    except ValueError:
        return Usage(calls=1)
    return Usage(
        calls=1,
        input_tokens=used.input_tokens,
        output_tokens=used.output_tokens,
        reasoning_tokens=used.output_reasoning_tokens,
        cache_read_tokens=used.cache_read_tokens,
        cache_write_tokens=used.cache_write_tokens,
    )


def _whole_events(stream: str) -> list[Any]:
    """Return a stream's events with each block's pieces joined, so that no key is split between two."""
    events = []
    first_pieces: dict[tuple[int, str], dict[str, str]] = {}
    for line in stream.split("\n"):
        name, _, data = line.partition(":")
        if name != "data":
            continue
        event = json.loads(data)
        if event["type"] == "content_block_delta" and (field := _DELTA_FIELDS.get(event["delta"]["type"])):
            first = first_pieces.setdefault((event["index"], field), event["delta"])
            if first is not event["delta"]:
                first[field] += event["delta"][field]
                continue
        events.append(event)
    return events


def _message_from(events: list[Any]) -> Any:
    """Put a streamed message together from its whole events."""
    message = events[0]["message"] | {"content": []}
    for event in events:
        delta = event.get("delta", {})
        if event["type"] == "error":
            raise ValueError(event["error"])
        if event["type"] == "content_block_start":
            message["content"].append(dict(event["content_block"]))
        elif "text" in delta:
            message["content"][event["index"]]["text"] += delta["text"]
        elif delta.get("partial_json"):
            message["content"][event["index"]]["input"] = delta["partial_json"]
        elif event["type"] == "message_delta":
            counts = {name: count for name, count in event["usage"].items() if count is not None}
            message |= delta | {"usage": message["usage"] | counts}
    return message
