from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.webhook_server import WebhookServer


@pytest.fixture
def clock(workspace):
    """It is Monday 2024-06-10, which the test market's prices cover."""
    with time_machine.travel(datetime(2024, 6, 10, 12, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def hook(monkeypatch):
    """This is the default destination, for workspaces that are opened from now on."""
    with WebhookServer() as running:
        monkeypatch.setenv("CITEDESK_SEND_TO", running.address)
        yield running
