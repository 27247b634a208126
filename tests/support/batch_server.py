"""A loopback server for the batch APIs of OpenAI, Anthropic and Gemini, which refuses what they refuse.

Each line of a batch is put to the server's own ordinary route, so it meets `behave` and every rule of that route.
"""

import json
import re
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from http.client import HTTPConnection, HTTPException
from urllib.parse import parse_qs, urlsplit

from tests.support import batch_formats
from tests.support.model_server import ModelServer, _Handler

IN_A_BATCH = "x-in-batch"
LIMITS = {"openai": (50_000, 200_000_000), "anthropic": (100_000, 256_000_000), "google": (10**9, 2 * 10**9)}
"""A batch can hold so many requests, and so many bytes."""
_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key")


class Refused(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


@dataclass
class Job:
    provider: str
    lines: list
    """Each is a pair of an id and a request's body."""
    route: str
    headers: dict
    model: str = ""
    input_file: str = ""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    created: datetime = field(default_factory=lambda: datetime.now(UTC))
    state: str = "running"
    """It ends as `done`, `expired`, `cancelled` or `failed`."""
    error: dict | None = None
    results: list = field(default_factory=list)
    """Each has an id, a status and a body. The status is None for a request that was not run."""


class BatchServer(ModelServer):
    """A batch ends when it is first asked after, unless `ready` says no.

    `ending` gives a batch's last state and how many of its lines are run. `creating` gives None, `refuse` for a 429,
    `fail` for a 500 with no batch, `fail_but_create` or `drop_but_create`.
    """

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _BatchHandler
        self.jobs, self.files, self.limits = [], {}, dict(LIMITS)
        self.queue_limit = None
        """OpenAI fails a batch of more lines than this, as it does one that passes the account's queued tokens."""
        self.page = 2
        self.ready = lambda job: True
        self.ending = lambda job: ("done", len(job.lines))
        self.creating = lambda job: None
        self.lock = threading.RLock()

    def options_for(self, model):
        return {"model": model, "base_url": f"{self.url}/v1" if model.startswith("openai") else self.url}

    def billed(self):
        """The id of every line that was answered."""
        return [name for job in self.jobs for name, status, _ in job.results if status == 200]

    def advance(self, job):
        with self.lock:
            if job.state == "running" and self.ready(job):
                state, run = self.ending(job)
                answers = [(name, *self._answer(job, body)) for name, body in job.lines[:run]]
                job.results = [*answers, *((name, None, None) for name, _ in job.lines[run:])][::-1]
                job.state = state
        return job

    def _answer(self, job, body):
        connection = HTTPConnection("127.0.0.1", self.server_port)
        try:
            connection.request("POST", job.route, json.dumps(body), job.headers | {IN_A_BATCH: job.id})
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        except (HTTPException, OSError, ValueError):
            return 500, {"error": {"message": "The request failed."}}
        finally:
            connection.close()


class _BatchHandler(_Handler):
    def do_POST(self):
        if re.search(r"/batches|/files|:batchGenerateContent|/upload", self.path):
            self._serve(self._post)
        else:
            super().do_POST()

    def do_GET(self):
        self._serve(self._get)

    def do_DELETE(self):
        self._serve(self._delete)

    def _serve(self, route):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, self.extra = 200, {}
        try:
            if not any(self.headers.get(name) for name in _KEY_HEADERS) and "/uploading/" not in self.path:
                raise Refused(401, "No key was given.")
            reply = route(urlsplit(self.path).path, content)
        except Refused as refusal:
            status, reply = refusal.status, {"error": {"code": refusal.status, "message": refusal.message}}
            self.extra = {"Retry-After": "0"}
        if status == 0:
            return
        payload = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with suppress(OSError):  # the client may have been killed
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(payload),
                **self.extra,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)

    def _post(self, path, content):
        name = uuid.uuid4().hex
        if path == "/v1/files":
            form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + content)
            parts = {
                part.get_param("name", header="content-disposition"): part for part in form.get_payload()
            }
            if parts["purpose"].get_payload() != "batch" or not parts["file"].get_filename().endswith(
                ".jsonl"
            ):
                raise Refused(400, "A batch needs a .jsonl file with the purpose `batch`.")
            self.server.files[name] = parts["file"].get_payload(decode=True)
            return {"id": name, "object": "file", "purpose": "batch"}
        if path == "/upload/v1beta/files":
            self.extra = {"X-Goog-Upload-URL": f"{self.server.url}/uploading/{name}"}
            return {}
        if path.startswith("/uploading/"):
            name = path.rpartition("/")[2]
            self.server.files[name] = self.server.files.get(name, b"") + content
            final = "finalize" in self.headers["X-Goog-Upload-Command"]
            self.extra = {"X-Goog-Upload-Status": "final" if final else "active"}
            return {"file": {"name": f"files/{name}", "state": "ACTIVE"}}
        if path == "/v1/batches":
            return self._create(self._openai_job(json.loads(content)))
        if path == "/v1/messages/batches":
            return self._create(self._anthropic_job(content))
        if found := re.fullmatch(r"/v1beta/(models/[^/]+):batchGenerateContent", path):
            return self._create(self._gemini_job(found[1], json.loads(content)))
        raise Refused(404, f"There is no {path}.")

    def _openai_job(self, asked):
        if asked["completion_window"] != "24h":
            raise Refused(400, "completion_window must be 24h.")
        content = self._file(asked["input_file_id"])
        lines = [json.loads(line) for line in content.splitlines()]
        job = self._job("openai", [(line["custom_id"], line["body"]) for line in lines], asked["endpoint"])
        job.input_file, (most, largest) = asked["input_file_id"], self.server.limits["openai"]
        faults = {
            "duplicate_custom_id": len(dict(job.lines)) < len(lines),
            "mismatched_model": len({body["model"] for _, body in job.lines}) > 1,
            "invalid_url": any((line["method"], line["url"]) != ("POST", job.route) for line in lines),
            "too_many_tasks": len(lines) > most,
            "file_too_large": len(content) > largest,
            "token_limit_exceeded": len(lines) > (self.server.queue_limit or most),
        }
        if code := next(
            (code for code, found in faults.items() if found), None
        ):  # it is accepted, and then fails
            job.state, job.error = "failed", {"code": code, "message": code.replace("_", " ")}
        return job

    def _anthropic_job(self, content):
        lines = [(line["custom_id"], line["params"]) for line in json.loads(content)["requests"]]
        if not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name, _ in lines):
            raise Refused(400, "custom_id must be 1 to 64 letters, digits, _ or -.")
        self._check("anthropic", lines, content)
        return self._job("anthropic", lines, "/v1/messages")

    def _gemini_job(self, model, asked):
        content = self._file(asked["batch"]["inputConfig"]["fileName"].removeprefix("files/"))
        lines = [(line["key"], line["request"]) for line in map(json.loads, content.splitlines())]
        self._check("google", lines, content)
        return self._job("google", lines, f"/v1beta/{model}:generateContent", model=model)

    def _check(self, provider, lines, content):
        most, largest = self.server.limits[provider]
        if len(content) > largest:
            raise Refused(413, "The batch is too large.")
        if not 0 < len(lines) <= most or len(dict(lines)) < len(lines):
            raise Refused(400, f"A batch holds 1 to {most} requests, each with an id of its own.")

    def _job(self, provider, lines, route, **more):
        passed_on = (*_KEY_HEADERS, "anthropic-version", "anthropic-beta")
        headers = {name: self.headers[name] for name in passed_on if name in self.headers}
        return Job(provider, lines, route, headers | {"Content-Type": "application/json"}, **more)

    def _create(self, job):
        fault = self.server.creating(job)
        if fault not in ("refuse", "fail"):
            self.server.jobs.append(job)
        if fault:
            raise Refused({"refuse": 429, "drop_but_create": 0}.get(fault, 500), "Try again later.")
        return batch_formats.status(job, self.server.url)

    def _get(self, path, _):
        if provider := {
            "/v1/batches": "openai",
            "/v1/messages/batches": "anthropic",
            "/v1beta/batches": "google",
        }.get(path):
            return self._list(provider)
        if found := re.search(r"/files/(?:(output|errors)-)?(\w+)(?:/content|:download)$", path):
            return batch_formats.results(self._find(found[2]), found[1]) if found[1] else self._file(found[2])
        if found := re.search(r"/batches/(\w+)/results$", path):
            return batch_formats.results(self._find(found[1], ended=True), "output")
        return batch_formats.status(self.server.advance(self._find(path.rpartition("/")[2])), self.server.url)

    def _list(self, provider):
        query = parse_qs(urlsplit(self.path).query)
        after = next((query[name][0] for name in ("after", "after_id", "pageToken") if name in query), None)
        jobs = [job for job in reversed(self.server.jobs) if job.provider == provider]
        jobs = jobs[[job.id for job in jobs].index(after) + 1 :] if after else jobs
        page, more = jobs[: self.server.page], len(jobs) > self.server.page
        listed, last = (
            [batch_formats.status(job, self.server.url) for job in page],
            page[-1].id if page else None,
        )
        if provider == "google":
            return {"operations": listed} | ({"nextPageToken": last} if more else {})
        return {"object": "list", "data": listed, "has_more": more, "last_id": last}

    def _delete(self, path, _):
        name = path.rpartition("/")[2]
        self._file(name)
        del self.server.files[name]
        return {"id": name, "object": "file", "deleted": True}

    def _file(self, name):
        if name not in self.server.files:
            raise Refused(404, f"There is no file {name}.")
        return self.server.files[name]

    def _find(self, name, *, ended=False):
        job = next((job for job in self.server.jobs if job.id == name), None)
        if job is None or (ended and job.state == "running"):
            raise Refused(404, f"There is no batch {name}, or it has no results yet.")
        return job
