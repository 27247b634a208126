"""This fixture runs a test with each runner."""

import os

import pytest

from citedesk import Workspace
from tests.support.markets import DAY

RUNNERS = {
    "direct": ("compat:mock", "/v1"),
    "anthropic": ("anthropic:claude-sonnet-4-6", ""),
    "openai": ("openai:gpt-5.4", "/v1"),
    "claude-agent": ("anthropic:claude-sonnet-4-6", ""),
}


@pytest.fixture(params=RUNNERS)
def through(request, workspace, server, monkeypatch, tmp_path):
    """Chat through each runner, in an environment that holds nothing but a dummy key."""
    kept = {
        name: os.environ[name]
        for name in ("PATH", "CITEDESK_HOME", "SYSTEMROOT", "PYTEST_CURRENT_TEST")
        if name in os.environ
    }
    for name in os.environ.keys() - kept.keys():
        monkeypatch.delenv(name)
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "dummy-key-for-tests")
    monkeypatch.setenv("HOME", str(tmp_path))
    model, path = RUNNERS[request.param]
    options = {"runner": request.param, "model": model, "base_url": server.url + path}
    return lambda *arguments, **more: Workspace().chat(*arguments, as_of=DAY, **options | more)
