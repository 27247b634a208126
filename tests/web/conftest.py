import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from citedesk import Workspace
from tests.support.web import running

expect.set_options(timeout=30_000)

BROWSERS = ("chromium-headless-shell", "chromium", "google-chrome")
"""The first that is on the path is used. The shell is Chromium without its windows, and takes half the time."""


@pytest.fixture
def page():
    """It fails the test on any console error, dialog or request to another address."""
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if chromium is None:
        pytest.skip("needs Chromium on the PATH")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        tab, faults = (
            playwright.chromium.launch(executable_path=chromium, args=quiet).new_context().new_page(),
            [],
        )
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", faults.append)
        tab.on("dialog", faults.append)
        tab.on(
            "request",
            lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(sent.url),
        )
        yield tab
    assert not faults


@pytest.fixture
def url(workspace, server):
    with running(Workspace(**server.options)) as address:
        yield address
