"""What the relay needs of a provider's reply: its text, its tool calls and its usage."""

import json
from typing import Any

from citedesk.models.interface import Finish, Reply, ToolCall, arguments_of
from citedesk.records.runs import Usage

_FINISHES: dict[str | None, Finish] = {
    **dict.fromkeys(("max_tokens", "length", "max_output_tokens"), "length"),
    **dict.fromkeys(("refusal", "content_filter"), "filtered"),
}


def read_reply(path: str, text: str) -> Reply:
    if path.endswith("/messages"):
        return _messages(json.loads(text) if text.lstrip().startswith("{") else _from_events(text))
    return (_responses if path.endswith("/responses") else _completions)(json.loads(text))


def _messages(body: Any) -> Reply:
    used = body["usage"]
    read, written = used.get("cache_read_input_tokens") or 0, used.get("cache_creation_input_tokens") or 0
    tokens = {"input_tokens": used["input_tokens"] + read + written, "output_tokens": used["output_tokens"]}
    blocks = body["content"]
    return Reply(
        "".join(block["text"] for block in blocks if block["type"] == "text"),
        Usage(calls=1, cache_read_tokens=read, cache_write_tokens=written, **tokens),
        _FINISHES.get(body.get("stop_reason"), "stop"),
        tuple(
            ToolCall(b["id"], b["name"], arguments_of(b["input"])) for b in blocks if b["type"] == "tool_use"
        ),
    )


def _from_events(text: str) -> Any:
    """A streamed message, put together."""
    events = [json.loads(line[5:]) for line in text.split("\n") if line.startswith("data:")]
    message, arguments = events[0]["message"] | {"content": []}, dict[int, str]()
    for event in events:
        delta = event.get("delta", {})
        if event["type"] == "error":
            raise ValueError(event["error"])
        if event["type"] == "content_block_start":
            message["content"].append(event["content_block"])
        elif "text" in delta:
            message["content"][event["index"]]["text"] += delta["text"]
        elif delta.get("partial_json"):
            arguments[event["index"]] = arguments.get(event["index"], "") + delta["partial_json"]
        elif event["type"] == "message_delta":
            message |= delta
            message["usage"] |= {name: count for name, count in event["usage"].items() if count is not None}
    for index, written in arguments.items():
        message["content"][index]["input"] = written
    return message


def _responses(body: Any) -> Reply:
    items = body["output"]
    return Reply(
        "".join(
            part.get("text", "") for item in items if item["type"] == "message" for part in item["content"]
        ),
        _openai_usage(body, "input", "output"),
        _FINISHES.get((body.get("incomplete_details") or {}).get("reason"), "stop"),
        tuple(
            ToolCall(i["call_id"], i["name"], arguments_of(i["arguments"]))
            for i in items
            if i["type"] == "function_call"
        ),
    )


def _completions(body: Any) -> Reply:
    choice = body["choices"][0]
    calls = choice["message"].get("tool_calls") or ()
    return Reply(
        choice["message"].get("content") or "",
        _openai_usage(body, "prompt", "completion"),
        _FINISHES.get(choice.get("finish_reason"), "stop"),
        tuple(
            ToolCall(c["id"], c["function"]["name"], arguments_of(c["function"]["arguments"])) for c in calls
        ),
    )


def _openai_usage(body: Any, inward: str, outward: str) -> Usage:
    used = body.get("usage") or {}
    return Usage(
        calls=1,
        input_tokens=used.get(f"{inward}_tokens", 0),
        output_tokens=used.get(f"{outward}_tokens", 0),
        cache_read_tokens=(used.get(f"{inward}_tokens_details") or {}).get("cached_tokens") or 0,
        reasoning_tokens=(used.get(f"{outward}_tokens_details") or {}).get("reasoning_tokens") or 0,
    )
