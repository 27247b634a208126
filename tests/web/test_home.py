"""The home page: its digest, its watchlists and its schedules."""

import html
import re
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import lxml.html
import pytest
from playwright.sync_api import expect

from citedesk import Workspace
from citedesk.flows.digest.flow import DigestFlow
from tests.support.browser import assert_accessible, click
from tests.support.markets import DAY, load, prices
from tests.support.web import running
from tests.support.webhook_server import TOKEN, WebhookServer

SPANISH = {"Accept-Language": "es"}
PRICED = {"prices": {"compat:mock": {"input": 1, "output": 2}}}


class Reader(httpx.Client):
    """It reads pages and posts forms as a browser with no scripts would, as of `DAY`."""

    def submit(self, path, **fields):
        csrf = re.search(r'name="csrf" value="([^"]+)"', self.get("/digests").text)[1]
        return self.post(path, data=fields | {"csrf": csrf})

    def settled(self, path="/", **options):
        for _ in range(1_200):
            if "data-live" not in (text := self.get(path, **options).text):
                return html.unescape(text)
            time.sleep(0.05)
        raise AssertionError(f"{path} never finished")

    def ended(self, task):
        while task["state"] in ("queued", "running"):
            time.sleep(0.03)
            task = self.get(f"/api/v1/tasks/{task['task_id']}").json()
        return task


@contextmanager
def reading(workspace):
    with running(workspace) as url, Reader(base_url=url, timeout=60, cookies={"as_of": DAY}) as reader:
        yield reader


@pytest.fixture
def hook(monkeypatch):
    with WebhookServer() as listening:
        monkeypatch.setenv("CITEDESK_SEND_TO_TEAM", listening.address)
        yield listening


def test_a_list_its_digest_on_two_dates_and_a_schedule_that_runs(workspace, hook, page):
    with running(Workspace()) as url:
        page.goto(url)
        expect(page.locator(".digest h1")).to_have_text("All stocks")
        page.get_by_label("Stocks", exact=True).fill("acme, BOLT nope")
        click(page, "Make the watchlist")
        expect(page.locator(".digest h1")).to_have_text("My stocks")
        expect(page.locator("#watchlist")).to_contain_text("No prices yet for NOPE")

        page.get_by_label("Add stocks").fill("crux ind")
        expect(page.locator("#suggested-stocks option")).to_have_attribute("value", "CRUX")
        click(page, "Add")
        click(page, "CRUX · Crux Industries")
        click(page, "Remove NOPE")
        expect(page.locator(".chips a")).to_have_text(["ACME", "BOLT", "CRUX"])
        expect(page.locator(".dateline")).to_contain_text("13 September 2024")

        page.locator(".as-of [name=day]").fill(DAY)
        page.locator(".as-of").evaluate("form => form.requestSubmit()")
        expect(page.locator(".dateline")).to_contain_text("14 June 2024")
        expect(page.locator(".stock", has_text="ACME")).to_contain_text("Write a note")
        assert_accessible(page)
        assert workspace.runs.list() == []

        page.get_by_role("link", name="Add a schedule").click()
        page.get_by_label("Mondays").check()
        page.get_by_label("Time of day").select_option("time")
        page.get_by_label("Time zone").select_option(label="London")
        page.get_by_label("Fetch the latest").uncheck()
        page.get_by_label("Send to").select_option("team")
        click(page, "Add the schedule")
        expect(page.locator("main")).to_contain_text("Mondays, Fridays at 07:30")
        page.get_by_role("link", name="Edit", exact=True).click()
        page.get_by_label("Fridays").uncheck()
        click(page, "Save the changes")
        expect(page.locator("main")).to_contain_text("Mondays at 07:30")
        expect(page.locator(".schedule-facts")).to_contain_text("Mon ")
        click(page, "Run now")
        expect(page.locator(".schedule-runs")).to_contain_text("Made and sent")
        assert_accessible(page)
        assert TOKEN not in page.content()

        page.goto(url)
        page.locator(".schedule-brief a[href^='/runs/']").click()
        expect(page.locator(".digest h1")).to_have_text("My stocks")
        expect(page.locator(".digest-sending .badge")).to_have_text("Sent")
        expect(page.get_by_label("Send to")).to_have_count(0)  # a second Send would do nothing
    assert [posted.json["data"]["watchlist"] for posted in hook.received] == ["My stocks"]
    assert workspace.schedules.show("Weekly").plan.zone == "Europe/London"


def test_the_digest_follows_all_that_it_is_made_from_and_keeps_nothing(workspace, server):
    workspace.watchlists.add("Core", ["ACME", "NEWCO"])
    with reading(Workspace(**server.options)) as web:
        assert web.get("/?kind=brief").headers["location"] == "/new?kind=brief"
        first = web.settled()
        assert 'href="/companies/ACME"' in first
        assert 'href="/new?kind=analyze&tickers=ACME"' in first
        assert "No prices for NEWCO" in first
        assert "Last note" not in first
        assert f'href="/companies/ACME?as_of={DAY}"' in web.settled(f"/?as_of={DAY}")
        story = re.search(r'href="(/documents/s\w+)"', first)[1]
        assert "Acme Industries" in web.get(story).text
        assert "ACME" in web.get("/digests/download?list=core&format=md").text
        assert (workspace.runs.list(), server.calls) == ([], [])

        load(workspace, {"prices": prices("NEWCO", [10.0] * 60)})
        assert "No prices for NEWCO" not in web.settled()
        note, later = (workspace.analyze("ACME", day).run_id for day in (DAY, "2024-06-21"))
        assert f'href="/runs/{note}">Last note' in web.settled()
        assert later not in web.settled()
        workspace.digest(watchlist="Core", as_of="2024-06-05")
        assert "since the last digest, of 5 June 2024" in web.settled()
        workspace.watchlists.add("Other", ["BOLT"])
        together = web.get(f"/api/v1/digests/preview?watchlist=*&as_of={DAY}").json()["preview"]["digest"]
        assert {one["ticker"] for one in together["stocks"] + together["quiet"]} == {"ACME", "BOLT", "NEWCO"}
        assert "has a price by this date" in web.settled("/?as_of=2001-01-05")


def test_a_slow_digest_is_said_to_be_on_its_way_and_an_old_one_to_be_old(workspace, monkeypatch):
    may_go, preview = threading.Event(), DigestFlow.preview

    async def slowly(*arguments):
        may_go.wait(60)
        return await preview(*arguments)

    monkeypatch.setattr(DigestFlow, "preview", slowly)
    workspace.watchlists.add("Core", ["ACME"])
    with reading(workspace) as web:
        assert "Working out the digest" in web.get("/").text
        may_go.set()
        assert "Keep this digest" in web.settled()
        may_go.clear()
        workspace.watchlists.add("Core", ["BOLT"])
        old = web.get("/").text
        may_go.set()
        assert "This digest is out of date" in old
        assert "Keep this digest" not in old
        assert "out of date" not in web.settled()


def test_edits_keep_comments_and_a_refusal_keeps_what_was_typed(workspace):
    file = Path(workspace.watchlists.add("citedesk.toml", []).file)
    file.write_text("# Mine\nACME  # bought in May\nBOLT\n")
    Path("citedesk.toml").write_text("KITE\n")  # a name is never taken for a file of the server's folder
    address = "/watchlists/citedesk.toml"
    with reading(workspace) as web:
        added = web.submit(f"{address}/add", tickers="crux", back="/companies/CRUX")
        assert added.headers["location"] == "/companies/CRUX"
        web.submit(f"{address}/remove", tickers="BOLT")
        assert file.read_text() == "# Mine\nACME  # bought in May\nCRUX\n"
        assert "KITE" not in web.settled()
        web.post("/api/v1/schedules", json={"name": "w", "days": ["friday"], "watchlist": "citedesk.toml"})
        assert workspace.schedules.show("w").plan.watchlist == "citedesk.toml"

        refused = web.submit("/watchlists", name="../up", tickers="ACME BOLT")
        assert refused.status_code == 400
        assert "cannot name a watchlist" in refused.text
        assert 'value="ACME BOLT"' in refused.text
        assert "is not a symbol" in web.submit(f"{address}/add", tickers="ACME <b>").text
        asked = web.submit(f"{address}/add", tickers="crux industries, acme; NEWCO").text
        assert 'name="picked" value="CRUX ACME NEWCO"' in asked
        assert "INDUSTRIES" not in file.read_text()
        file.write_text("12.50\n")
        for text in (web.settled(), web.get("/api/v1/watchlists").text):
            assert "is not a symbol" in text
            assert str(workspace.home) not in text

        assert web.submit(f"{address}/delete").status_code == 303
        assert not file.exists()
        assert web.get(f"/api/v1{address}").status_code == 404
        web.submit("/schedules/w/run")
        assert "No se pudo hacer el resumen. No hay ninguna lista" in web.settled(headers=SPANISH)


def test_notes_are_quoted_then_written_under_the_cap_and_the_digest_is_sent(workspace, server, hook):
    workspace.watchlists.add("Core", ["ACME"])
    asked = {"watchlist": "core", "as_of": DAY, "analyze": 1, "max_cost": 0.000001}
    with reading(Workspace(**server.options, **PRICED, max_cost=0.5)) as web:
        quoted = web.post("/api/v1/digests/quote", json=asked | {"max_cost": 9}).json()
        assert (quoted["tickers"], quoted["max_cost"]) == (["ACME"], 0.5)
        assert "not expected to fit" in web.get("/digests/new", params=asked).text
        assert (workspace.runs.list(), server.calls) == ([], [])

        task = web.ended(web.post("/api/v1/digests", json=asked).json())
        (run,) = task["runs"]
        assert [note.outcome for note in workspace.runs.result(run).notes] == ["capped"]
        web.ended(web.post(f"/api/v1/tasks/{task['task_id']}/resume", json={"max_cost": 0.5}).json())
        assert [note.outcome for note in workspace.runs.result(run).notes] == ["published"]
        assert [(one["run_id"], one["watchlist"]) for one in web.get("/api/v1/digests").json()] == [
            (run, "Core")
        ]
        assert run in web.get("/digests").text
        assert "Calls: 0" not in web.get(f"/runs/{run}").text
        home = web.settled()
        assert f'href="/runs/{run}">Open the kept copy' in home
        assert 'href="/imports/fetch?tickers=ACME">Update prices' in home
        workspace.digest(as_of=DAY)
        assert "<td>All stocks</td>" in web.get("/digests").text
        assert run not in web.get("/digests?as_of=2024-06-13").text

        send = f"/api/v1/digests/{run}/send"
        assert web.post(send, json={"to": [hook.address]}).json()["error"]["code"] == "no_destination"
        hook.script = [401]
        assert web.ended(web.post(send, json={"to": ["team"]}).json())["state"] == "failed"
        assert "El destino rechazó la contraseña" in web.get(f"/runs/{run}", headers=SPANISH).text
        assert web.ended(web.post(send, json={"to": ["team"]}).json())["state"] == "done"
    assert [posted.json["run_id"] for posted in hook.received] == [run]


def test_a_schedule_keeps_to_the_servers_models_caps_and_destinations(workspace, server, hook):
    plan = {"name": "weekly", "days": ["friday"], "analyze": 2}
    with reading(Workspace(**server.options, **PRICED, max_cost=0.5)) as web:
        for change, code in [
            ({}, "caps_needed"),
            ({"model": "openai:gpt-5"}, "unknown_model"),
            ({"to": [hook.address]}, "no_destination"),
            ({"watchlist": str(workspace.home / "citedesk.toml")}, "not_found"),
            ({"days": ["sunday"], "analyze": 0}, "bad_calendar"),
        ]:
            error = web.post("/api/v1/schedules", json=plan | change).json()["error"]
            assert error["code"] == code
            assert "--" not in error["message"]
            assert TOKEN not in error["message"]
        refused = web.submit("/schedules", name="Mine", tuesday="true", analyze="2")
        assert refused.status_code == 400
        assert "one for each month" in refused.text
        assert 'value="Mine"' in refused.text
        assert 'name="tuesday" value="true" checked' in refused.text

        added = web.post(
            "/api/v1/schedules", json=plan | {"max_cost": 3, "max_monthly_cost": 9, "to": ["team"]}
        )
        assert (added.json()["max_cost"], added.json()["when"]) == (0.5, "Fridays after the close")
        assert TOKEN not in added.text
        assert server.url not in added.text
        assert "viernes tras el cierre" in web.get("/schedules/weekly", headers=SPANISH).text
        assert web.post("/api/v1/schedules/weekly/pause").json()["next_at"] is None
        assert web.post("/api/v1/schedules/weekly/resume").json()["next_at"] == added.json()["next_at"]
        assert web.delete("/api/v1/schedules/weekly").status_code == 200
        assert web.get("/api/v1/schedules/weekly").status_code == 404


def test_an_edit_keeps_a_schedules_runs_and_loses_none_of_its_options(workspace, server):
    workspace.watchlists.add("Core", ["ACME"])
    workspace.schedules.add("own", "Fridays after the close", ["ACME"], fetch=False)
    plan = {"days": ["friday"], "watchlist": "Core", "lang": "es"}
    paid = plan | {"analyze": 2, "max_cost": 0.25, "max_monthly_cost": 3}
    with reading(Workspace(**server.options, **PRICED, max_calls=50)) as web:
        web.post("/api/v1/schedules", json=plan | {"name": "weekly"})
        (run,) = workspace.schedules.run("weekly", now=True)
        web.post("/api/v1/schedules/weekly/pause")
        edited = web.put("/api/v1/schedules/weekly", json=paid).json()
        assert (edited["analyze"], edited["paused"], edited["editable"]) == (2, True, True)
        assert [one["id"] for one in edited["runs"]] == [run.id]

        before = workspace.schedules.show("weekly").plan
        (form,) = lxml.html.fromstring(web.get("/schedules/weekly/edit").text).find_class("plan-form")
        fields = dict(form.form_values())
        assert web.submit(form.action, **fields).status_code == 303
        assert workspace.schedules.show("weekly").plan == before

        workspace.watchlists.delete("Core")
        refused = web.submit(form.action, **fields | {"analyze": "7"})
        assert refused.status_code == 400
        assert "Core (no longer available)" in refused.text
        assert 'value="7"' in refused.text

        assert "cannot be edited here" in web.put("/api/v1/schedules/own", json={"days": ["monday"]}).text
        assert "/own/edit" not in web.get("/schedules").text
        assert web.put("/api/v1/schedules/gone", json=plan).status_code == 404


def test_a_stopped_digest_goes_on_with_its_note(workspace, server):
    called, may_answer = threading.Event(), threading.Event()

    def hold(call):
        called.set()
        may_answer.wait(60)

    server.behave = hold
    with reading(Workspace(**server.options)) as web:
        task = web.post("/api/v1/digests", json={"as_of": DAY, "analyze": 1}).json()
        assert called.wait(60)
        web.post(f"/api/v1/tasks/{task['task_id']}/stop")
        may_answer.set()
        assert web.ended(task)["job_state"] == "stopped"
        (run,) = web.ended(web.post(f"/api/v1/tasks/{task['task_id']}/resume", json={}).json())["runs"]
    assert [note.outcome for note in workspace.runs.result(run).notes] == ["published"]
    assert len(workspace.runs.list()) == 2
