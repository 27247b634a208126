import socket

import pytest
from apprise import Apprise

from citedesk import Workspace
from tests.support.chat_servers import DiscordServer, SlackServer, TelegramServer
from tests.support.smtp_server import SmtpServer
from tests.support.webhook_server import WebhookServer


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """A plugin that was not pointed at its mock fails the test, and reaches nobody."""
    strays, look_up = [], socket.getaddrinfo

    def guarded(host, *arguments, **keywords):
        if host != "127.0.0.1":
            strays.append(host)
            raise socket.gaierror("only loopback is allowed")
        return look_up(host, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")
    yield
    assert strays == []


@pytest.fixture
def sending_to(monkeypatch):
    """Set the default destination and any named ones, and open the workspace again to see them."""

    def open_workspace(*addresses, **named):
        monkeypatch.setenv("CITEDESK_SEND_TO", " ".join(addresses))
        for name, address in named.items():
            monkeypatch.setenv(f"CITEDESK_SEND_TO_{name.upper()}", address)
        return Workspace()

    return open_workspace


@pytest.fixture
def smtp():
    with SmtpServer() as running:
        yield running


@pytest.fixture
def hook():
    with WebhookServer() as running:
        yield running


def _point(monkeypatch, mock, **attributes):
    plugin = type(Apprise.instantiate(mock.address))
    for name, value in (attributes | {"request_rate_per_sec": 0}).items():
        monkeypatch.setattr(plugin, name, value)


@pytest.fixture
def slack(monkeypatch):
    with SlackServer() as mock:
        urls = {"webhook_url": "services", "api_url": "api/{}"}
        _point(monkeypatch, mock, **{name: f"{mock.url}/{path}" for name, path in urls.items()})
        yield mock


@pytest.fixture
def telegram(monkeypatch):
    with TelegramServer() as mock:
        _point(monkeypatch, mock, notify_url=f"{mock.url}/bot")
        yield mock


@pytest.fixture
def discord(monkeypatch):
    with DiscordServer() as mock:
        _point(monkeypatch, mock, notify_url=mock.url)
        yield mock
