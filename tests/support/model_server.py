"""A loopback server that speaks Chat Completions, Responses, Messages and Gemini's API to the real SDKs.

It refuses what the services refuse: see `model_rules`.
"""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from tests.support.model_answers import FILLER, answer, at_its_limits, filled, filled_pack, varied
from tests.support.model_calls import Call, Raw
from tests.support.model_envelopes import envelope as _envelope
from tests.support.model_rules import Rules
from tests.support.model_streams import events

__all__ = [
    "FILLER",
    "Call",
    "ModelServer",
    "Raw",
    "answer",
    "at_its_limits",
    "filled",
    "filled_pack",
    "script",
    "varied",
]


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


class ModelServer(ThreadingHTTPServer):
    """Set `behave` to a function from a `Call` to an answer, a `Raw` reply, or None for a filled schema."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls = []
        self.behave = lambda call: None
        self.can_stream = True
        """Without this, it ignores a request for a stream, as the simplest servers do."""
        self.before_event = lambda event: None
        """This is called with each event of a streamed reply before it is sent, and can hold the stream there."""
        self.change_events = lambda events: events
        """This is given a streamed reply's events and returns those to send, so it can break a stream off."""
        self.rules = Rules()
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

    def reply_to(self, call):
        """Return the service's refusal, or else what `behave` answers, as the call's model would give it."""
        if refusal := self.rules.refusal(call):
            call.refusal = refusal.text
            return refusal
        reply = self.behave(call) or at_its_limits(call)
        return self.rules.as_given(call, reply if isinstance(reply, Raw) else Raw(json.dumps(reply)))

    def refusals(self):
        return [call.refusal for call in self.calls if call.refusal]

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
        length = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(length)) < length:  # the client was killed
            return
        body = json.loads(sent)
        call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.calls.append(call)
        reply = self.server.reply_to(call)
        if reply.status == 0:  # the connection is dropped
            return
        envelope = _envelope(call, reply) if reply.status == 200 else {"error": {"message": reply.text}}
        if call.service == "anthropic" and reply.status == 200:
            envelope["usage"] |= self.server.rules.cached(call)
        if rate := self.server.characters_per_token:
            read, written = round(call.characters / rate), round(len(reply.text) / rate)
            envelope["usage"] = {
                "prompt_tokens": read,
                "completion_tokens": written,
                "total_tokens": read + written,
            }
        parts = [reply.body or json.dumps(envelope).encode()]
        if body.get("stream") and reply.status == 200 and self.server.can_stream:
            parts = [event.encode() for event in self.server.change_events([*events(call, envelope)])]
            reply.headers = {"Content-Type": "text/event-stream"}
        call.ended = time.monotonic()
        with suppress(OSError):  # the client may have been killed
            self.send_response(reply.status)
            for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(sum(map(len, parts))))
            self.end_headers()
            for part in parts:
                if body.get("stream"):
                    self.server.before_event(part)
                self.wfile.write(part)

    def log_message(self, *_):
        pass
