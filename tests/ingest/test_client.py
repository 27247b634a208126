"""A source's client keeps to its rate, and retries only what waiting may mend."""

from contextlib import closing

import pytest

from citedesk import Source
from citedesk.ingest.vendors.client import Client, SourceError
from tests.support.vendor_server import Status, in_turn


@pytest.fixture
def clock(monkeypatch):
    """Sleeping moves this clock on, and takes no real time."""

    class Clock:
        now = 1_000.0

        def time(self):
            return self.now

        monotonic = time

        def sleep(self, seconds):
            self.now += seconds

    clock = Clock()
    for module in ("citedesk.ingest.vendors.client", "limits.storage.memory", "limits.strategies"):
        monkeypatch.setattr(f"{module}.time", clock)
    return clock


@pytest.mark.parametrize(("rate", "seconds"), [(2, [0, 0, 1, 1, 2]), (0.5, [0, 2, 4, 6, 8])])
def test_requests_keep_to_the_rate(clock, rate, seconds):
    client, start = Client("", "", rate), clock.now
    assert [client.with_retries(clock.time) - start for _ in seconds] == pytest.approx(seconds, abs=0.01)


@pytest.mark.parametrize(
    ("refusals", "waited"), [([Status(503)] * 3, 1 + 2 + 4), ([Status(429, retry_after="30")], 30)]
)
def test_a_retry_backs_off_or_waits_as_asked(vendors, clock, monkeypatch, refusals, waited):
    monkeypatch.setattr("citedesk.ingest.vendors.client.FIRST_WAIT", 1)
    vendors.routes["/bars"], start = in_turn(*refusals, b"done"), clock.now
    with closing(Client(vendors.url, "", 1_000)) as client:
        assert client.get("/bars") == b"done"
    assert clock.now - start == waited


@pytest.mark.parametrize(
    ("reply", "tries", "lasting"),
    [
        (Status(500), 4, False),
        (Status(429), 4, True),
        (Status(429, retry_after="3600"), 1, True),
        (Status(404), 1, False),
        (Status(401), 1, True),
    ],
)
def test_what_is_retried(vendors, reply, tries, lasting):
    vendors.routes["/bars"] = reply
    with closing(Client(vendors.url, "", 1_000)) as client, pytest.raises(SourceError) as caught:
        client.get("/bars")
    assert f"HTTP {reply.code}" in caught.value.message
    assert caught.value.lasting is lasting
    assert len(vendors.requests) == tries


@pytest.mark.parametrize("first", ["requests_per_second", "a_second"])
@pytest.mark.parametrize("second", ["requests_per_second", "a_second"])
def test_a_sources_rate_has_two_names(first, second):
    parent = type("Parent", (Source,), {first: 5})
    rates = {
        type("Plain", (Source,), {}): 2,
        parent: 5,
        type("Inherits", (parent,), {}): 5,
        type("Overrides", (parent,), {second: 7}): 7,
        type("Mixed", (type("Mixin", (), {second: 9}), parent), {}): 9,
    }
    for source, rate in rates.items():
        assert source.requests_per_second == rate, source
        assert source.a_second == rate, source
