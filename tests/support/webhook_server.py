"""A real HTTP server on loopback that keeps what is posted to it."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "hook-s3cret-7Qx9"


@dataclass
class Posted:
    path: str
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class WebhookServer:
    """Use it with `with`, and put `address` in CITEDESK_SEND_TO. `received` has each request that it took.

    `script` holds what to do with the next requests: an HTTP status, "drop" (take the message and close with
    no answer) or "hang" (take it and never answer). A refusal echoes the request, secrets included.
    `on_request` is called after a request is taken and before it is answered.
    """

    def __init__(self):
        self.received, self.refused, self.script = [], [], []
        self.on_request = lambda posted: None
        self._closing = threading.Event()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if reply := owner._handle(Posted(self.path, self.headers, body)):
                    status, text = reply
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(text.encode())))
                    if 300 <= status < 400:
                        self.send_header("Location", "/elsewhere")
                    self.end_headers()
                    self.wfile.write(text.encode())

            do_GET = do_POST

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def address(self):
        return f"json://127.0.0.1:{self.port}/hooks/{TOKEN}"

    def answer(self, posted):
        """Return the status and the body for a request. A mock of a service overrides this."""
        return 200, "{}"

    def _handle(self, posted):
        step = self.script.pop(0) if self.script else None
        if isinstance(step, int):
            status, text = step, f"No. You sent {posted.path}\n{posted.headers}"
        else:
            status, text = self.answer(posted)
        (self.received if status < 300 else self.refused).append(posted)
        self.on_request(posted)
        if step == "hang":
            self._closing.wait()
        return None if step in ("drop", "hang") else (status, text)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
