"""The settings page says what works, and its checks are tried against the loopback mocks."""

import re
import time

import httpx
import pytest
from playwright.sync_api import expect

from citedesk import Workspace
from tests.support.browser import assert_accessible, click
from tests.support.model_server import Raw, script
from tests.support.vendor_server import VendorServer
from tests.support.web import running

KEY = "sk-Qx7Lm2Vb9Tr4Zp8Wk3Jd"
PASSWORD = "Hn5Ys1Gf6Ue0Rc"
PRICES = {"compat:mock": {"input": 2, "output": 8}}
USES_THE_TOOL = script(("last_price", {"ticker": "ACME"}), "It is 42.")


@pytest.fixture
def finnhub(workspace, monkeypatch):
    """This mock is the only source that is turned on and has its key."""
    vendors = VendorServer()
    vendors.routes["/company-news"] = []
    settings = f'[fetch]\nsources = ["finnhub", "fred"]\n{vendors.configuration()}'
    (workspace.home / "citedesk.toml").write_text(settings)
    for name in ("FINNHUB_API_KEY", "CITEDESK_API_KEY"):
        monkeypatch.setenv(name, KEY)
    yield vendors
    vendors.shutdown()
    vendors.server_close()


def checked(url, **asked):
    assert httpx.post(f"{url}/api/v1/settings/checks", json=asked, timeout=60).status_code == 202
    while True:
        checks = httpx.get(f"{url}/api/v1/settings/checks").json()
        (check,) = (check for check in checks if check["subject"] == asked["subject"])
        if check["finished_at"]:
            return check
        time.sleep(0.05)


def pieces_of(secret):
    return {secret[start : start + 4] for start in range(len(secret) - 3)}


def test_the_buttons_run_real_checks_and_opening_the_page_runs_none(finnhub, server, page):
    server.behave = lambda call: USES_THE_TOOL(call) if call.tools else {"stance": "up", "reason": "It rose."}
    with running(Workspace(**server.options, prices=PRICES, max_cost=0.05)) as url:
        page.goto(f"{url}/settings")
        main = page.locator("main")
        expect(main).to_contain_text("$2.00 in and $8.00 out, per million tokens")
        expect(main).to_contain_text("It makes at most 6 real calls, capped at $0.05.")
        expect(page.locator("li", has_text="FRED_API_KEY")).to_contain_text("No key")
        assert not server.calls
        assert not finnhub.requests

        with server.holding(after=1):
            click(page, "Check the model")
            expect(main).to_contain_text("Checking…")
        expect(main).to_contain_text("it called the tool, and answered with the result")
        expect(main).to_contain_text(re.compile(r"Checked on [\d :-]+ UTC\.\s+Calls: 3"))
        assert not finnhub.requests

        click(page, "Check the sources")
        expect(page.locator("li", has_text="Finnhub")).to_contain_text("Works")
        assert (len(server.calls), len(finnhub.requests)) == (3, 1)
        assert_accessible(page)


def test_no_part_of_a_key_an_address_or_a_path_is_shown(finnhub, server, workspace, monkeypatch):
    monkeypatch.setenv("CITEDESK_SEND_TO_TEAM", f"json://ana:{PASSWORD}@127.0.0.1:9/hook")
    monkeypatch.setenv("CITEDESK_SEND_TO_TYPO", f"nothing://{PASSWORD}")
    refusal = f'{{"error": {{"message": "Incorrect API key: {KEY[:7]}******{KEY[-4:]}, or {KEY}."}}}}'
    server.behave = lambda call: Raw(status=401, body=refusal.encode())
    providers = {"own": {"model": f"local:{workspace.home}/weights"}}
    with running(Workspace(**server.options, providers=providers)) as url:
        model = checked(url, subject="model")
        assert checked(url, subject="workspace")["findings"]
        paths = (
            "/settings",
            "/api/v1/settings",
            "/api/v1/settings/checks",
            f"/api/v1/tasks/{model['task_id']}",
        )
        answers = [httpx.get(url + path) for path in paths]
    assert "Incorrect API key" in answers[0].text
    assert "Address 1 of CITEDESK_SEND_TO_TYPO" in answers[0].text
    assert {"provider": "compat", "variable": "CITEDESK_API_KEY", "is_set": True} in answers[1].json()["keys"]
    assert answers[1].json()["models"][1]["model"] == "local:weights"
    for answer in answers:
        assert not [piece for piece in pieces_of(KEY) | pieces_of(PASSWORD) if piece in answer.text]
        assert str(workspace.home) not in answer.text
    assert not re.search(r"\s--[a-z]", answers[0].text)


def test_a_model_without_its_key_says_which_and_a_result_outlasts_a_restart(empty):
    with running(empty) as url:
        assert httpx.post(f"{url}/api/v1/settings/checks", json={"subject": "model"}).status_code == 400
        checked(url, subject="workspace")
    with running(Workspace(model="openai:gpt-4o")) as url:
        page = httpx.get(f"{url}/settings", timeout=60, headers={"Accept-Language": "es"}).text
        (model,) = httpx.get(f"{url}/api/v1/settings").json()["models"]
        unknown = httpx.post(f"{url}/api/v1/settings/checks", json={"subject": "model", "provider": "other"})
    assert "No se puede usar hasta que se defina OPENAI_API_KEY." in page
    assert "No hay precios." in page
    assert "citedesk fetch" not in page
    assert model["prices"] == [{"model": "openai:gpt-4o", "input_usd": 2.5, "output_usd": 10}]
    assert unknown.json()["error"]["code"] == "unknown_model"


def test_the_api_page_puts_every_route_in_an_area(empty):
    with running(empty) as url:
        page, spec = httpx.get(f"{url}/api", timeout=60).text, httpx.get(f"{url}/openapi.json").json()
    assert page.count('class="operation"') == sum(map(len, spec["paths"].values()))
    assert ">Other</h2>" not in page
