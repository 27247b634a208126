"""Each address may make so many requests a second, counted over a few seconds."""

import time

import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from citedesk.http_server import Guard


@pytest.mark.parametrize(("rate", "burst", "seconds"), [(2, 10, 5), (0.1, 1, 10)])
def test_a_burst_is_let_in_and_the_rest_are_told_when_to_return(monkeypatch, rate, burst, seconds):
    monkeypatch.setattr(time, "time", lambda: 1_000.0)
    guard = Guard(Response(), None, rate)
    first, other = (TestClient(guard, client=(address, 1)) for address in ("127.0.0.1", "127.0.0.2"))
    assert [first.get("/").status_code for _ in range(burst)] == [200] * burst
    refused = first.get("/")
    assert refused.status_code == 429
    assert refused.headers["Retry-After"] == str(seconds)
    assert other.get("/").status_code == 200
    monkeypatch.setattr(time, "time", lambda: 1_000.0 + seconds)
    assert first.get("/").status_code == 200
