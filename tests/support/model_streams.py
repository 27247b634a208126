"""The mock model server's replies, as streams."""

import json
import re


def events(call, envelope):
    """Return a reply as the server-sent events of its protocol."""
    if "/messages" in call.path:
        return _message_events(envelope)
    return _response_events(envelope) if "/responses" in call.path else _chunks(envelope)


def _response_events(response):
    sent = [{"type": "response.created", "response": response | {"output": [], "status": "in_progress"}}]
    for index, item in enumerate(response["output"]):
        begun = item | {"content": []} if item["type"] == "message" else item
        sent.append({"type": "response.output_item.added", "output_index": index, "item": begun})
        place = {"item_id": item["id"], "output_index": index, "content_index": 0, "logprobs": []}
        for part in item.get("content", ()):
            for word in re.findall(r"\s*\S+", part["text"]):
                sent.append({"type": "response.output_text.delta", "delta": word} | place)
            sent.append({"type": "response.output_text.done", "text": part["text"]} | place)
        sent.append({"type": "response.output_item.done", "output_index": index, "item": item})
    sent.append({"type": f"response.{response['status']}", "response": response})
    return [f"data: {json.dumps(event | {'sequence_number': n})}\n\n" for n, event in enumerate(sent)]


def _message_events(message):
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(message["content"]):
        text = block["type"] == "text"
        delta = (
            {"type": "text_delta", "text": block["text"]}
            if text
            else {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        )
        events += [
            {
                "type": "content_block_start",
                "index": index,
                "content_block": block | ({"text": ""} if text else {"input": {}}),
            },
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    ending = {
        "type": "message_delta",
        "delta": {"stop_reason": message["stop_reason"]},
        "usage": message["usage"],
    }
    return [
        f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
        for event in (*events, ending, {"type": "message_stop"})
    ]


def _chunks(completion):
    """A word at a time."""
    (choice,) = completion["choices"]
    words = [{"content": word} for word in re.findall(r"\s*\S+", choice["message"]["content"])]
    if thinking := choice["message"].get("reasoning_content"):
        words.insert(0, {"reasoning_content": thinking})
    deltas = [
        *((word, None) for word in words),
        ({"tool_calls": choice["message"].get("tool_calls")}, choice["finish_reason"]),
    ]
    for delta, finish in deltas:
        chunk = {
            "object": "chat.completion.chunk",
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
        }
        yield f"data: {json.dumps(completion | chunk | ({} if finish else {'usage': None}))}\n\n"
    yield "data: [DONE]\n\n"
