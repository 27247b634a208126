"""Signing in and out, and a restart, never lose the reader's place."""

import re
import stat

import httpx
import pytest
from playwright.sync_api import expect

from citedesk import Workspace
from citedesk.web.addresses import own_page
from tests.support.browser import assert_accessible, click
from tests.support.web import running

TOKEN = "a-long-enough-secret"


@pytest.fixture
def _token(monkeypatch):
    monkeypatch.setenv("CITEDESK_WEB_TOKEN", TOKEN)


def field(response, name):
    return re.search(rf'name="{name}" value="(.*?)"', response.text)[1]


@pytest.mark.usefixtures("_token")
def test_a_deep_link_the_switches_and_signing_out(workspace, page):
    def sign_in(button):
        page.locator("[name=token]").fill(TOKEN)
        click(page, button)

    with running(Workspace()) as url:
        link = f"{url}/new?kind=brief&tickers=ACME,BOLT"
        page.goto(link)
        assert_accessible(page)
        click(page, "Español")  # the switch works before signing in, and the link is not forgotten
        sign_in("Entrar")
        expect(page).to_have_url(link)
        click(page, "English")
        assert "tickers=ACME" in page.url

        page.goto(f"{url}/settings")
        page.context.clear_cookies(name="citedesk_session")
        click(page, "Check the workspace")  # a form that is posted when signed out
        expect(page.get_by_role("alert")).to_contain_text("your form was not sent")
        sign_in("Sign in")
        expect(page).to_have_url(f"{url}/settings")
        assert not workspace.jobs.list()

        click(page, "Sign out")
        page.goto(f"{url}/runs")
        expect(page.locator("[name=token]")).to_be_visible()


def test_a_form_outlasts_a_restart_but_holds_in_no_other_workspace(empty, tmp_path):
    with running(empty) as url:
        form = {"csrf": field(httpx.get(f"{url}/settings"), "csrf"), "subject": "workspace"}
    with running(Workspace()) as url:
        assert httpx.post(f"{url}/settings/checks", data=form).status_code == 303
    with running(Workspace(tmp_path / "other")) as url:
        assert httpx.post(f"{url}/settings/checks", data=form).status_code == 403
    assert stat.S_IMODE((empty.home / ".form-secret").stat().st_mode) == 0o600


@pytest.mark.usefixtures("_token")
def test_the_sign_in_page_gives_away_nothing_that_other_forms_need(empty):
    with running(Workspace()) as url, httpx.Client(base_url=url) as web:
        form = {"csrf": field(web.get("/login"), "csrf"), "subject": "workspace"}
        signed_in = web.post("/login", data=form | {"token": TOKEN, "next": "//elsewhere.example"})
        assert signed_in.headers["location"] == "/"
        assert web.post("/settings/checks", data=form).status_code == 403
        other_name = web.get("/", headers={"Host": "elsewhere.example", "Accept": "text/html"})
    assert other_name.text == "This server is not known by that name. Add it to allowed_hosts."


@pytest.mark.parametrize(
    "address", ["", "//a.example", "/\\a.example", "/\t/a.example", "https://a.example/"]
)
def test_only_an_own_page_is_gone_back_to(address):
    assert own_page(address) == "/"


def test_the_switches_on_a_page_that_answers_a_form_lead_to_a_page(empty):
    with running(empty) as url, httpx.Client(base_url=url, follow_redirects=True) as web:
        from_a_page = web.post("/settings/checks", headers={"Referer": f"{url}/new?kind=brief"})
        from_another_answer = web.post("/settings/checks", headers={"Referer": f"{url}/preferences"})
        assert field(from_a_page, "back") == "/new?kind=brief"
        assert field(from_another_answer, "back") == "/settings"
        form = {"csrf": field(from_a_page, "csrf"), "lang": "es", "back": "/settings/checks"}
        switched = web.post("/preferences", data=form)
    assert (switched.status_code, switched.url.path) == (200, "/settings")
    assert '<html lang="es"' in switched.text
