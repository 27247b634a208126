"""A loopback server that speaks Chat Completions, Responses and Messages to the real SDKs."""

import json
import re
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.support.fixed_answers import fixed_answer, is_fixed
from tests.support.long_answers import completed, is_long

FILLER = "The evidence is mixed and deserves a careful second look before anyone acts on it. " * 10
ROLE_MARKS = {
    **{f"the {name} analyst": name for name in ("fundamental", "technical", "news", "sentiment")},
    **{f"the {name} voice": f"risk_{name}" for name in ("aggressive", "neutral", "conservative")},
    "are the bull": "bull",
    "are the bear": "bear",
    "judge the debate": "facilitator",
    "are the trader": "trader",
    "fund manager": "manager",
    "decide alone": "solo",
}


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    started: float = field(default_factory=time.monotonic)
    ended: float = 0.0

    @property
    def text(self):
        """Every word of the prompt."""
        return "\n".join(
            _strings([self.body.get(key) for key in ("system", "instructions", "messages", "input")])
        )

    @property
    def schema(self):
        return next(_found(self.body, "schema"), None) or json.loads(
            re.search(r'\{"type": "object".*\}', self.text)[0]
        )

    @property
    def role(self):
        """A prompt opens with its own role's mark, and the notes that it quotes may hold others."""
        text = self.text
        return min(
            ((text.index(mark), role) for mark, role in ROLE_MARKS.items() if mark in text),
            default=(0, "writer"),
        )[1]

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]

    @property
    def step(self):
        """How many rounds of tool calls the conversation has had."""
        return len(set(re.findall(r"call_(\d+)_", json.dumps(self.body))))

    @property
    def characters(self):
        return len(self.text) + len(json.dumps(self.schema))


@dataclass
class Raw:
    """A reply other than a well-formed answer."""

    text: str = ""
    finish: str = "stop"
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    tools: tuple = ()
    """Calls, as pairs of a name and its arguments."""


def script(*steps):
    """Behave by step within a turn: a text, a (tool, arguments) pair, a list of those, or a function of the call."""

    def behave(call):
        step = steps[min(call.step, len(steps) - 1)]
        step = step(call) if callable(step) else step
        return (
            Raw(step)
            if isinstance(step, str)
            else Raw(tools=tuple(step if isinstance(step, list) else [step]))
        )

    return behave


def filled_pack(call, salt=0):
    """For each stock of a pack, a valid answer that cites that stock's own sources."""
    shape, answers = call.schema["$defs"]["answer"], {}
    for label, block in re.findall(r"<(s\d+)>\n(.*?)\n</\1>", call.text, re.S):
        ids = re.findall(r"\{(\w+)\} = ", block) + re.findall(r"^([nmp]\d+)\b", block, re.M)
        shape["properties"]["points"]["items"]["properties"]["cites"]["items"]["enum"] = ids
        shape["properties"] |= dict.fromkeys(
            shape["properties"].keys() & {"against"}, shape["properties"]["points"]
        )
        answers[label] = filled(shape, salt + zlib.crc32(block.encode()))
    return answers


def varied(call, salt=0):
    """A valid answer to any call, which depends on its prompt alone."""
    return at_its_limits(call, salt if "$defs" in call.schema else salt + zlib.crc32(call.text.encode()))


def at_its_limits(call, salt=0):
    """A valid answer of the greatest length, for a pack, a quick role or a long one."""
    if is_fixed(call):
        return fixed_answer(call, salt)
    if "$defs" in call.schema:
        return filled_pack(call, salt)
    reply = filled(call.schema, salt)
    return completed(reply, call) if is_long(call) else reply


def filled(schema, salt=0):
    """A valid answer at the schema's limits. It cites as many different sources as it can."""
    turn = iter(range(salt, 10**12))

    def fill(node):
        if "anyOf" in node:
            return None
        if "enum" in node:
            return node["enum"][next(turn) % len(node["enum"])]
        if node["type"] == "object":
            return {name: fill(child) for name, child in node["properties"].items()}
        if node["type"] == "array":
            return [fill(node["items"]) for _ in range(node.get("maxItems", 1))]
        start = next(turn) % 40
        return FILLER[start : start + node.get("maxLength", 80)]

    return fill(schema)


def answer(call, text=None, cites=None, **fields):
    """A valid answer, but for the given first point and fields."""
    reply = at_its_limits(call) | fields
    if text:
        reply["points"] = [{"text": text, "cites": cites or reply["points"][0]["cites"]}]
    return reply


class ModelServer(ThreadingHTTPServer):
    """Set `behave` to a function from a `Call` to an answer, a `Raw` reply, or None for a filled schema."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls = []
        self.behave = lambda call: None
        self.characters_per_token = None
        """If this is set, a chat completion reports usage that follows the length of its prompt and reply."""
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.options = {"model": "compat:mock", "base_url": f"{self.url}/v1"}
        self.flags = ["--model", "compat:mock", "--base-url", f"{self.url}/v1"]
        self.full_options = self.options | {"depth": "full"}
        self.full_flags = [*self.flags, "--depth", "full"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @contextmanager
    def holding(self, after):
        """Answer this many more calls, and hold the rest until the block ends, so that a kill cannot come late.

        It yields a function that waits until a call is held, and fails if the given process ends first.
        """
        behave, numbers = self.behave, count()
        held, released = threading.Event(), threading.Event()

        def hold(call):
            if next(numbers) >= after:
                held.set()
                released.wait()
            return behave(call)

        def wait_until_held(process):
            while not held.wait(0.05):
                assert process.poll() is None, f"the process ended within {after} calls"

        self.behave = hold
        try:
            yield wait_until_held
        finally:
            self.behave = behave
            released.set()

    def of(self, role):
        return [call for call in self.calls if call.role == role]

    def prompts(self):
        return sorted(json.dumps(call.body) for call in self.calls)

    def sequential_steps(self):
        """The longest chain of calls in which each began after the one before had ended."""
        depth = []
        for call in sorted(self.calls, key=lambda call: call.started):
            depth.append((call, 1 + max((d for other, d in depth if other.ended <= call.started), default=0)))
        return max(d for _, d in depth)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.calls.append(call)
        reply = self.server.behave(call) or at_its_limits(call)
        reply = reply if isinstance(reply, Raw) else Raw(json.dumps(reply))
        if reply.status == 0:  # the connection is dropped
            return
        envelope = _envelope(call, reply) if reply.status == 200 else {"error": {"message": reply.text}}
        if rate := self.server.characters_per_token:
            read, written = round(call.characters / rate), round(len(reply.text) / rate)
            envelope["usage"] = {
                "prompt_tokens": read,
                "completion_tokens": written,
                "total_tokens": read + written,
            }
        payload = reply.body or json.dumps(envelope).encode()
        if body.get("stream") and reply.status == 200:
            events = _message_events(envelope) if "/messages" in call.path else _chunks(envelope)
            payload, reply.headers = "".join(events).encode(), {"Content-Type": "text/event-stream"}
        call.ended = time.monotonic()
        with suppress(OSError):  # the client may have been killed
            self.send_response(reply.status)
            for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _envelope(call, reply):
    """Every reply reports 1,000 tokens in, 200 of them cached, and 100 out, 30 of them reasoning."""
    common = {"id": f"reply_{id(call)}", "model": call.body["model"]}
    # A tool goes by whatever name the SDK has offered it under.
    calls = [
        (f"call_{call.step}_{n}", next((t for t in call.tools if t.endswith(f"__{name}")), name), arguments)
        for n, (name, arguments) in enumerate(reply.tools)
    ]
    if "/messages" in call.path:
        return common | {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
            or [{"type": "text", "text": reply.text}],
            "stop_reason": "tool_use" if calls else "end_turn",
            "usage": {"input_tokens": 800, "cache_read_input_tokens": 200, "output_tokens": 100},
        }
    cached, reasoning = {"cached_tokens": 200}, {"reasoning_tokens": 30}
    if "/responses" in call.path:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
        return common | {
            "object": "response",
            "created_at": 1,
            "status": "completed",
            "output": [
                {"type": "function_call", "id": i, "call_id": i, "name": n, "arguments": json.dumps(a)}
                for i, n, a in calls
            ]
            or [
                {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}
            ],
            "usage": usage | {"input_tokens_details": cached, "output_tokens_details": reasoning},
        }
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    message = {"role": "assistant", "content": reply.text}
    if calls:
        functions = ((i, {"name": n, "arguments": json.dumps(a)}) for i, n, a in calls)
        message["tool_calls"] = [
            {"index": n, "id": i, "type": "function", "function": f} for n, (i, f) in enumerate(functions)
        ]
    return common | {
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish}],
        "usage": usage | {"prompt_tokens_details": cached, "completion_tokens_details": reasoning},
    }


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


def _strings(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from _strings(child)
    elif isinstance(node, dict):
        yield from _strings([node.get("content"), node.get("text"), node.get("output")])


def _found(node, key):
    if isinstance(node, dict):
        for name, child in node.items():
            yield from [child] if name == key else _found(child, key)
