"""The mock model server's replies, in each service's own form."""

import json
import re

COMMENTARY = "I will weigh the evidence first."
_COMMENTS = re.compile(r"gpt-5\.[4-9]")


def envelope(call, reply):
    """Every reply reports 1,000 tokens in, 200 of them cached, and 100 out, 30 of them reasoning.

    A model that thought reports that as well, and a reply that it left no room for has used its whole limit.
    """
    # A tool goes by whatever name the SDK has offered it under.
    calls = [
        (f"call_{call.step}_{n}", next((t for t in call.tools if t.endswith(f"__{name}")), name), arguments)
        for n, (name, arguments) in enumerate(reply.tools)
    ]
    written = min(reply.thought + 100, call.limit) if reply.thought and call.limit else reply.thought + 100
    forms = {"/messages": _message, "/responses": _response, "enerateContent": _candidates}
    form = next((form for mark, form in forms.items() if mark in call.path), _completion)
    return {"id": f"reply_{id(call)}", "model": call.model} | form(call, reply, calls, written)


def _message(call, reply, calls, written):
    ending = "max_tokens" if reply.finish == "length" else "end_turn"
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
        or [{"type": "text", "text": reply.text}],
        "stop_reason": "tool_use" if calls else ending,
        "usage": {"input_tokens": 800, "cache_read_input_tokens": 200, "output_tokens": written},
    }


def _response(call, reply, calls, written):
    output = [
        {"type": "function_call", "id": i, "call_id": i, "name": n, "arguments": json.dumps(a)}
        for i, n, a in calls
    ] or [_said("m", reply.text)]
    cut_off = reply.finish == "length"
    if _COMMENTS.search(call.model) and not calls and not cut_off:
        output = [_said("c", COMMENTARY) | {"phase": "commentary"}, output[0] | {"phase": "final_answer"}]
    return {
        "object": "response",
        "created_at": 1,
        "status": "incomplete" if cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
        "output": output,
        "usage": {
            "input_tokens": 1000,
            "output_tokens": written,
            "total_tokens": 1000 + written,
            "input_tokens_details": {"cached_tokens": 200},
            "output_tokens_details": {"reasoning_tokens": reply.thought or 30},
        },
    }


def _said(name, text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": name, "role": "assistant", "status": "completed", "content": content}


def _completion(call, reply, calls, written):
    message = {"role": "assistant", "content": reply.text}
    if calls:
        functions = ((i, {"name": n, "arguments": json.dumps(a)}) for i, n, a in calls)
        message["tool_calls"] = [
            {"index": n, "id": i, "type": "function", "function": f} for n, (i, f) in enumerate(functions)
        ]
    if call.service == "deepseek" and reply.thought:
        message["reasoning_content"] = f"Thinking over {len(call.body['messages'])} messages."
    return {
        "object": "chat.completion",
        "created": 1,
        "provider": "mock",
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish}],
        "usage": {
            "prompt_tokens": 1000,
            "completion_tokens": written,
            "total_tokens": 1000 + written,
            "prompt_tokens_details": {"cached_tokens": 200},
            "completion_tokens_details": {"reasoning_tokens": reply.thought or 30},
        },
    }


def _candidates(call, reply, calls, written):
    parts = [{"functionCall": {"id": i, "name": n, "args": a}} for i, n, a in calls] or [{"text": reply.text}]
    ending, thought = "MAX_TOKENS" if reply.finish == "length" else "STOP", reply.thought or 30
    return {
        "modelVersion": call.model,
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": ending}],
        "usageMetadata": {
            "promptTokenCount": 1000,
            "cachedContentTokenCount": 200,
            "candidatesTokenCount": written - thought,
            "thoughtsTokenCount": thought,
            "totalTokenCount": 1000 + written,
        },
    }
