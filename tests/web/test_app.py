import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.records.runs import Progress
from citedesk.web.app import create_app
from citedesk.web.services.tasks import Task, Tasks
from tests.support.browser import PAGES
from tests.support.markets import DAY
from tests.support.model_server import script
from tests.support.vendor_server import VendorServer
from tests.support.web import running

TOKEN = "a-long-enough-secret"


@pytest.fixture
def web(workspace, server):
    with (
        running(Workspace(**server.options, max_calls=30)) as url,
        httpx.Client(base_url=url, timeout=60) as client,
    ):
        yield client


def finished(web, **work):
    return ended(web, web.post("/api/v1/tasks", json=work).json())


def ended(web, task):
    while task["state"] in ("queued", "running"):
        time.sleep(0.02)
        task = web.get(f"/api/v1/tasks/{task['task_id']}").json()
    return task


def test_an_empty_workspace_says_what_to_do_on_every_page(empty):
    with running(empty) as url:
        pages = {path: httpx.get(url + path, follow_redirects=True, timeout=60) for path in PAGES}
    assert [path for path, page in pages.items() if page.status_code != 200] == []
    never_empty = ("/api", "/settings", "/schedules", "/search")
    silent = [path for path, page in pages.items() if not re.search("empty|Try the sample market", page.text)]
    assert [path for path in silent if path not in never_empty] == []
    assert "Try the sample market" in pages["/"].text
    assert "citedesk fetch" not in pages["/"].text


def test_a_program_can_decide_propose_approve_and_export(web):
    work = {
        "kind": "proposal",
        "tickers": ["ACME"],
        "as_of": DAY,
        "holdings": "ticker,shares\nACME,10\nCASH,100",
    }
    assert web.post("/api/v1/quote", json=work).json()["expected"]["calls"] == 12
    (run,) = finished(web, **work)["runs"]
    assert [item["run_id"] for item in web.get("/api/v1/review").json()["runs"]] == [run]
    assert web.get(f"/api/v1/runs/{run}/trades").status_code == 409
    assert (
        web.post(f"/api/v1/runs/{run}/review", json={"approve": True, "by": "Ana"}).json()["outcome"]
        == "published"
    )
    assert "max_position" in web.get(f"/api/v1/runs/{run}/trades?format=csv").text
    assert [row["ticker"] for row in web.get("/api/v1/week").json()] == ["ACME"]
    assert web.get("/api/v1/spend").json()[0]["usage"]["calls"] == 12


def test_a_request_chooses_no_address_and_raises_no_cap(web, server):
    assert web.post("/api/v1/tasks", json={"base_url": "http://127.0.0.1:1"}).status_code == 422
    assert (
        web.post("/api/v1/tasks", json={"model": "local:/somewhere"}).json()["error"]["code"]
        == "unknown_model"
    )
    finished(web, as_of=DAY, max_calls=1_000)
    assert len(server.calls) == 30


def test_a_line_is_a_service_and_its_handoff_joins_the_queue(web, server):
    server.behave = script("Hello.")
    first = web.post("/api/v1/lines/research/messages", json={"text": "Hi", "as_of": DAY}).json()
    server.behave = script(("price_summary", {"ticker": "ACME"}))
    second = web.post(
        "/api/v1/lines/research/messages", json={"text": "Loop", "run_id": first["run_id"]}
    ).json()
    assert first["answer"] == "Hello."
    assert second["outcome"] == "handoff"
    assert second["turns"] == 2
    assert "waits for a person" in web.get(f"/runs/{first['run_id']}").text
    web.post(f"/api/v1/runs/{first['run_id']}/review", json={"approve": True, "by": "Ana"})
    assert not web.get("/api/v1/review").json()["runs"]
    assert web.get(f"/api/v1/runs/{first['run_id']}/verification").json()["ok"]


def test_two_people_approving_at_once_publish_once(workspace, web):
    run = workspace.analyze("ACME", DAY, review=True).run_id
    with running(Workspace()) as other, ThreadPoolExecutor(8) as people:
        urls = [f"{str(base).rstrip('/')}/api/v1/runs/{run}/review" for base in (web.base_url, other) * 4]
        answers = list(people.map(lambda url: httpx.post(url, json={"approve": True, "by": url}), urls))
    assert sorted(answer.status_code for answer in answers) == [200] + [409] * 7
    assert [event.kind for event in workspace.runs.get(run).events].count("approved") == 1


def test_other_hosts_other_sites_and_big_bodies_are_refused(web):
    home = web.get("/new")
    form = {"csrf": re.search(r'name="csrf" value="(.+?)"', home.text)[1], "tickers": "ACME", "as_of": DAY}
    assert "default-src 'none'" in home.headers["content-security-policy"]
    assert web.post("/quote", data=form, follow_redirects=True).status_code == 200
    refused = [
        web.get("/", headers={"Host": "evil.example"}),
        web.post("/quote", data=form, headers={"Origin": "http://127.0.0.1:1"}),
        web.post("/api/v1/track-record", headers={"Sec-Fetch-Site": "cross-site"}),
        web.post("/tasks", data=form | {"csrf": "guess"}),
        web.post("/api/v1/check", content=iter([b" " * 200_000] * 2)),
    ]
    assert [response.status_code for response in refused] == [421, 403, 403, 403, 413]
    assert web.post("/preferences", data=form | {"back": "//evil.example"}).headers["location"] == "/"


def test_beyond_loopback_it_needs_a_token_and_keeps_to_a_rate(workspace, monkeypatch):
    with pytest.raises(CitedeskError, match="CITEDESK_WEB_TOKEN"):
        create_app(workspace, "0.0.0.0")
    monkeypatch.setenv("CITEDESK_WEB_TOKEN", TOKEN)
    with (
        running(Workspace(rate_limit=2), host="0.0.0.0") as url,
        httpx.Client(base_url=url) as web,
    ):  # on loopback
        assert web.get("/api/v1/runs").status_code == 401
        assert web.get("/runs").headers["location"] == "/login?next=%2Fruns"
        assert web.get("/api/v1/runs", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        form = {"csrf": re.search(r'name="csrf" value="(.+?)"', web.get("/login").text)[1]}
        assert web.post("/login", data=form | {"token": "wrong"}).status_code == 401
        assert TOKEN not in web.post("/login", data=form | {"token": TOKEN}).headers["set-cookie"]
        assert web.get("/runs").status_code == 200
        assert 429 in [web.get("/static/icon.svg").status_code for _ in range(40)]
        in_a_browser = [web.get("/static/icon.svg", headers={"Accept": "text/html"}).text for _ in range(20)]
        assert "Too many requests. Wait a few seconds, and reload the page." in in_a_browser


def test_schemathesis_finds_no_server_error(workspace, monkeypatch):
    """Fetches and live checks reach only the mock, which stands for the one source that is turned on."""
    workspace.propose(["ACME"], DAY, holdings={"ACME": 5})
    monkeypatch.setenv("FINNHUB_API_KEY", "a-key-for-the-mock")
    options = "--checks not_a_server_error,response_schema_conformance --max-examples 4 --seed 1 --no-color"
    Path("schemathesis.toml").write_text(
        "[phases.coverage]\nunexpected-methods = []"
    )  # the router answers those
    with VendorServer() as vendors:
        settings = f'[fetch]\nsources = ["finnhub"]\n{vendors.configuration()}'
        (workspace.home / "citedesk.toml").write_text(settings)
        with running(Workspace(rate_limit=10_000)) as url:
            routes = sum(map(len, httpx.get(f"{url}/openapi.json", timeout=60).json()["paths"].values()))
            command = [
                sys.executable,
                "-m",
                "schemathesis.cli",
                "run",
                f"{url}/openapi.json",
                *options.split(),
            ]
            done = subprocess.run([*command, "--phases", "coverage,fuzzing"], capture_output=True, text=True)
        vendors.shutdown()
    assert done.returncode == 0, done.stdout[-8_000:]
    assert f"Tested: {routes}" in done.stdout


def test_progress_leaves_out_the_turns_that_the_note_leaves_out(empty, monkeypatch):
    steps = [
        Progress(run_id="r", ticker=ticker, step="news", state="writing", in_report=shown)
        for ticker, shown in (("KEPT", True), ("GONE", False))
    ]
    task_id = empty.jobs.submit("analyze", {"tickers": ["KEPT"]}).job_id
    task = Task(task_id=task_id, kind="analyze", title="A", state="running", steps=steps)
    monkeypatch.setattr(Tasks, "get", lambda *_: task)
    with running(empty) as url:
        page = httpx.get(f"{url}/tasks/{task_id}", timeout=60).text
    assert "KEPT" in page
    assert "GONE" not in page


def test_a_second_click_joins_the_first(web, server):
    work = {"kind": "backtest", "tickers": ["ACME", "BOLT"], "start": "2024-05-20", "end": DAY, "pack": 2}
    with server.holding(after=0):  # or it could end between the clicks
        first, second, third = (web.post("/api/v1/tasks", json=work).json() for _ in range(3))
    assert first["task_id"] == second["task_id"] == third["task_id"]
    assert ended(web, first)["runs"]
    assert not any("CRUX" in call.text for call in server.calls)


def test_a_capped_run_goes_on_under_a_new_cap(web):
    (run,) = finished(web, tickers=["ACME"], as_of=DAY, max_calls=3)["runs"]
    task = web.post(f"/api/v1/runs/{run}/resume", json={"max_calls": 500}).json()
    while web.get(f"/api/v1/tasks/{task['task_id']}").json()["state"] != "done":
        time.sleep(0.02)
    record = web.get(f"/api/v1/runs/{run}").json()
    assert record["outcome"] == "published"
    assert record["settings"]["max_calls"] == 30


def test_the_resume_form_offers_both_caps_and_takes_either(web):
    (run,) = finished(web, tickers=["ACME"], as_of=DAY, max_calls=3)["runs"]
    page = web.get(f"/runs/{run}").text
    fields = dict(re.findall(r'<input name="(max_\w+)"([^>]*)>', page))
    assert sorted(fields) == ["max_calls", "max_cost"]
    assert "required" not in "".join(fields.values())
    form = {"csrf": re.search(r'name="csrf" value="(.+?)"', page)[1], "max_calls": "30", "max_cost": ""}
    task = web.post(f"/runs/{run}/resume", data=form).headers["location"]
    while web.get(f"/api/v1{task}").json()["state"] in ("queued", "running"):
        time.sleep(0.02)
    assert web.get(f"/api/v1/runs/{run}").json()["outcome"] == "published"


def test_the_week_shows_each_stocks_latest_decision_and_not_a_failure(web):
    (run,) = finished(web, tickers=["ACME"], as_of=DAY)["runs"]
    finished(web, tickers=["ACME"], as_of="2024-06-11")
    finished(web, tickers=["ACME"], as_of=DAY, max_calls=1)
    assert [row["run_id"] for row in web.get("/api/v1/week").json()] == [run]


@pytest.mark.parametrize(
    "work",
    [
        {"kind": "backtest", "model": "rules", "start": DAY, "end": "2024-01-01"},
        {"kind": "proposal", "holdings": "garbage", "as_of": DAY},
    ],
)
def test_a_quote_refuses_what_cannot_run(web, work):
    assert web.post("/api/v1/quote", json=work).status_code == 400
