"""A loopback server that treats its context as Ollama does: what overflows is dropped, and nothing is said."""

import io
import json
import re

from tests.support.model_server import ModelServer, _Handler


def tokens_in(text):
    """Words, digits and signs are a token each, much as they are for a small model."""
    return len(re.findall(r"[^\W\d_]+|\S", text or ""))


class OllamaServer(ModelServer):
    """It serves any model, with `context` tokens."""

    def __init__(self, context=4_096):
        super().__init__()
        self.RequestHandlerClass = _OllamaHandler
        self.context, self.parameters = context, 8_000_000_000
        self.cuts_to_half = False
        """Later versions keep half of the context, and earlier ones all of it."""
        self.counts_cached = True
        """A few versions count only the tokens that were not in the prompt cache."""
        self.has_own_api = True
        """A proxy may pass on nothing but `/v1`."""
        self.loaded, self.overflows, self.own_requests = set(), 0, []
        self.options = {"model": "ollama:mock", "base_url": f"{self.url}/v1"}
        self.flags = ["--model", "ollama:mock", "--base-url", f"{self.url}/v1"]

    def tokens_read(self, body):
        """Drop the oldest messages but the instructions and the last, and then cut what is left."""
        sizes = [(message["role"], tokens_in(message.get("content")) + 4) for message in body["messages"]]
        fixed = sum(size for role, size in sizes if role == "system")
        fixed += tokens_in(json.dumps(body["tools"])) if body.get("tools") else 0
        others = [size for role, size in sizes if role != "system"]
        self.overflows += fixed + sum(others) > self.context
        while len(others) > 1 and fixed + sum(others) > self.context:
            others.pop(0)
        read = fixed + sum(others)
        if read > self.context:
            return self.context // 2 + 2 if self.cuts_to_half else self.context
        return read if self.counts_cached else 1 + read // 10

    def own_reply(self, path, model):
        self.own_requests.append(path)
        if path == "/api/generate":
            self.loaded.add(model)
            return {"model": model, "response": "", "done": True, "done_reason": "load"}
        if path == "/api/show":
            details = {"general.architecture": "llama", "llama.context_length": 131_072}
            return {"model_info": details | {"general.parameter_count": self.parameters}}
        return {
            "models": [{"name": f"{name}:latest", "context_length": self.context} for name in self.loaded]
        }


class _OllamaHandler(_Handler):
    def do_GET(self):
        self._answer_own(None)

    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        body = json.loads(sent)
        if self.path.startswith("/api/"):
            self._answer_own(body["model"])
            return
        # The usual handler writes the reply, and its count of the prompt is then replaced.
        connection, self.rfile, self.wfile = self.wfile, io.BytesIO(sent), io.BytesIO()
        super().do_POST()
        head, _, payload = self.wfile.getvalue().partition(b"\r\n\r\n")
        read = self.server.tokens_read(body)
        payload = re.sub(rb'"prompt_tokens": \d+', b'"prompt_tokens": %d' % read, payload)
        payload = re.sub(rb'"cached_tokens": \d+', b'"cached_tokens": 0', payload)
        head = re.sub(rb"Content-Length: \d+", b"Content-Length: %d" % len(payload), head)
        self.wfile = connection
        self.wfile.write(head + b"\r\n\r\n" + payload)

    def _answer_own(self, model):
        if not self.server.has_own_api:
            self.send_error(404)
            return
        payload = json.dumps(self.server.own_reply(self.path, model)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)
