"""Work is started from a form that loses nothing, under a cap that is never lowered in silence."""

import base64
import io
import re
import time
from collections import Counter
from contextlib import contextmanager
from html import unescape

import httpx
import polars as pl
import pytest
from playwright.sync_api import expect

from citedesk import Workspace
from tests.lab.helpers import SPAN
from tests.support.batch_server import BatchServer
from tests.support.browser import assert_accessible, click
from tests.support.markets import DAY, TICKERS
from tests.support.web import running

PRICES = {"compat:mock": {"input": 1.0, "output": 10.0}}
HOLDINGS = "ticker,shares\nACME,900\nBOLT,10\nCRUX,10\nCASH,100"
SLOW_MS = 120_000


@contextmanager
def client_of(workspace):
    with running(workspace) as url, httpx.Client(base_url=url, timeout=60, follow_redirects=True) as web:
        yield web


def post_form(web, path, files=None, **fields):
    csrf = re.search(r'name="csrf" value="(.+?)"', web.get("/tasks").text)[1]
    return web.post(path, data={"csrf": csrf, **fields}, files=files)


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def task_once(web, task_id, is_ready):
    deadline = time.monotonic() + SLOW_MS / 1000
    while not is_ready(task := web.get(f"/api/v1/tasks/{task_id}").json()):
        assert time.monotonic() < deadline, task
        time.sleep(0.05)
    return task


def ended(web, task_id):
    return task_once(web, task_id, lambda task: task["state"] in ("done", "failed"))


def test_a_form_survives_and_a_capped_proposal_is_finished(workspace, server, page):
    server.characters_per_token = 4
    page.set_default_timeout(SLOW_MS)
    with running(Workspace(**server.options, prices=PRICES, max_cost=5)) as url:
        # Switching the kind, the language or the theme, and reloading, keep what was typed.
        page.goto(f"{url}/new?tickers=ACME&as_of={DAY}")
        page.get_by_label("Tickers").fill("ACME BOLT cr")
        page.get_by_role("button", name="CRUX").click()
        page.get_by_role("radio", name="Proposal").check()
        page.get_by_label("Or paste them").fill("no holdings here")
        page.get_by_label("Who decides").select_option("desk")
        page.get_by_label("Depth").select_option("quick")
        page.get_by_label("Cap, in dollars").fill("0.01")
        click(page, "Español")
        expect(page.get_by_label("O péguelas")).to_have_value("no holdings here")
        click(page, "English")
        expect(page.get_by_label("Or paste them")).to_have_value("no holdings here")
        page.reload()
        expect(page.get_by_label("Tickers")).to_have_value("ACME BOLT CRUX ")
        assert_accessible(page)

        # Bad holdings come back as the filled form, with no flag and no path of the server's.
        click(page, "See the quote")
        expect(page.get_by_role("alert")).to_contain_text("holdings.csv")
        assert not re.search(r"--\w|/tmp", page.get_by_role("alert").inner_text())
        expect(page.get_by_label("Or paste them")).to_have_value("no holdings here")
        page.get_by_label("Or paste them").fill("")
        file = {"name": "mine.txt", "mimeType": "text/plain", "buffer": HOLDINGS.encode("utf-16")}
        page.get_by_label("Your broker's file").set_input_files(file)
        click(page, "See the quote")
        expect(page.locator(".quote")).to_contain_text("It will not fit under the cap.")
        expect(page.locator(".quote")).to_contain_text("One cap is shared by the 3 stocks")
        expect(page.get_by_role("row", name="ACME")).to_contain_text("900")
        assert_accessible(page)

        # A desk proposal capped at $0.01 says so, and does not wait for approval with a trade.
        click(page, "Start")
        expect(page.locator(".resume")).to_contain_text(
            "The cap stopped the work on every stock.", timeout=SLOW_MS
        )
        assert_accessible(page)
        capped = workspace.runs.result("last")
        assert (capped.outcome, capped.trades) == ("capped", [])
        assert capped.reason == "The cap stopped every decision, so no trade is proposed."
        assert not workspace.runs.count_waiting()

        # One Resume finishes every stock, and the proposal then shows what its decisions cost.
        page.get_by_label("Cap, in dollars").fill("4")
        click(page, "Resume")
        page.wait_for_url("**/runs/*")
        proposal = workspace.runs.result("last")
        assert (proposal.outcome, proposal.usage.calls) == ("awaiting_review", len(server.calls))
        assert len(server.calls) == len(set(server.prompts())) > 30
        cost = f"${proposal.usage.cost_usd:.4f}"
        expect(page.locator("main")).to_contain_text(cost)
        trace = words(httpx.get(f"{page.url}/trace", timeout=60))
        assert cost in trace
        assert "No model was called" not in trace

        # Back is never ERR_CACHE_MISS, and the file is still there.
        page.go_back()  # to the task, which leads on to its result
        page.go_back()
        expect(page.get_by_role("row", name="ACME")).to_contain_text("900")
        page.go_back()
        page.go_forward()
        page.get_by_role("link", name="Change it").click()
        expect(page.get_by_label("Keep using mine.txt")).to_be_checked()
        page.goto(f"{url}/runs")
        expect(page.get_by_role("row", name="Proposal").first).to_contain_text(cost)


def test_a_watched_task_outlives_a_kill_and_names_the_servers_ceiling(workspace, server, spawn, page):
    (workspace.home / "citedesk.toml").write_text('prices."compat:mock" = { input = 1.0, output = 10.0 }')
    serving = spawn("serve", "--port", 0, "--concurrency", 1, *server.flags)
    url = re.search(r"http://[\d.:]+", serving.stderr.readline().decode())[0]
    page.context.set_default_timeout(SLOW_MS)
    tab = page.context.new_page()  # the browser logs each look that finds no server as an error

    # Five stocks, and a kill in the middle: nothing is lost, and only the call in flight is sent again.
    with server.holding(after=2) as wait_until_held:
        tab.goto(f"{url}/new?kind=brief&tickers={','.join(TICKERS[:5])}&as_of={DAY}")
        tab.get_by_label("Cap, in dollars").fill("3")
        click(tab, "See the quote")
        click(tab, "Start")
        wait_until_held(serving)
        expect(tab.locator(".gauges")).to_contain_text("2 of 5", timeout=SLOW_MS)
        expect(tab.get_by_role("meter", name="Cost")).to_have_attribute("max", "3.0")
        assert_accessible(tab)
        tab.get_by_role("searchbox").fill("half a thou")
        serving.kill()
        serving.wait()
        expect(tab.get_by_text("The server is not answering.")).to_be_visible()

    # Only the server that is killed needs a process, which is slow to start.
    restarted = Workspace(**server.options, max_cost=0.07, concurrency=1)
    with running(restarted, port=httpx.URL(url).port):
        expect(tab.locator(".gauges")).to_contain_text("5 of 5", timeout=SLOW_MS)
        expect(tab.get_by_role("link", name="Change it and start again")).to_be_visible()
        expect(tab.get_by_role("searchbox")).to_be_focused()
        expect(tab.get_by_role("searchbox")).to_have_value("half a thou")
        assert [run.outcome for run in workspace.runs.list()] == ["published"] * 5
        assert Counter(Counter(server.prompts()).values()) == {1: 4, 2: 1}
        tab.close()

        # Under `serve --max-cost 0.07`, resuming with 5 names the server's ceiling and how to raise it.
        server.characters_per_token = 1
        page.goto(f"{url}/new?tickers=ACME,BOLT&as_of={DAY}")
        click(page, "See the quote")
        expect(page.locator(".quote")).to_contain_text("The server's ceiling is $0.07")
        click(page, "Start")
        page.locator(".resume").get_by_label("Cap, in dollars").fill("5")
        click(page, "Resume")
        expect(page.locator(".resume")).to_contain_text("You asked for $5.00", timeout=SLOW_MS)
        expect(page.locator(".resume")).to_contain_text("restarts it with a higher --max-cost")


def test_a_quote_says_whose_cap_holds_and_whether_the_work_fits(workspace, server):
    providers = {"cheap": server.options | {"max_cost": 0.002}}
    work = {"kind": "brief", "tickers": ["ACME"], "as_of": DAY}
    with client_of(Workspace(**server.options, prices=PRICES, max_cost=2, providers=providers)) as web:

        def quoted(**more):
            quote = web.post("/api/v1/quote", json=work | more).json()
            return quote["fit"], [(cap["value"], cap["set_by"], cap["asked"]) for cap in quote["caps"]]

        assert quoted() == ("fits", [(2, "server", None)])
        assert quoted(max_cost=5) == ("fits", [(2, "server", 5)])
        assert quoted(max_calls=1) == ("tight", [(1, "request", None), (2, "server", None)])
        assert quoted(model="cheap", max_cost=1) == ("too_low", [(0.002, "provider", 1)])
        offer = web.post("/api/v1/quote", json=work).json()
        assert quoted(max_cost=offer["expected"]["cost_usd"] * 1.2)[0] == "tight"  # no room for a call
        assert quoted(max_cost=offer["safe_caps"]["max_cost"])[0] == "likely"
        assert quoted(model="rules")[0] == "free"
        assert not server.calls
        task = web.post("/api/v1/tasks", json=work | {"max_cost": 5}).json()
        assert [(cap["value"], cap["asked"]) for cap in task["caps"]] == [(2, 5)]
        ended(web, task["task_id"])


def test_a_quote_refuses_what_start_would_and_the_form_comes_back(workspace, server):
    refused = {
        "unknown_price": {"tickers": "ACME", "as_of": DAY, "max_cost": "1"},
        "unknown_ticker": {"kind": "backtest", "tickers": "ACME NOPE", "model": "rules"},
        "stale_data": {"tickers": "ACME", "as_of": "2026-06-01"},
        "bad_holdings": {
            "kind": "proposal",
            "as_of": DAY,
            "holdings": "ticker,shares\nUS0378331005,5\nACME,1",
        },
        "bad_option": {"tickers": "ACME", "rounds": "99"},
    }
    with client_of(Workspace(**server.options)) as web:
        for code, work in refused.items():
            assert web.post("/api/v1/quote", json=work).json()["error"]["code"] == code
            for path in ("/quote", "/tasks"):
                form = post_form(web, path, **work)
                assert form.request.method == "GET"
                problem = re.search(r'<p class="problem" role="alert">(.+?)</p>', form.text)[1]
                assert not re.search(r"--\w|`citedesk", problem), problem
                assert all(value in form.text for value in work.values())
        assert "no longer kept" in web.get("/new/quote?draft=../citedesk").text
    assert not workspace.jobs.list()


def test_free_work_starts_at_once_from_a_watchlist_or_a_workbook_of_weights(workspace, server):
    workspace.watchlists.save("Mine", ["ACME", "BOLT"])
    pl.DataFrame({"ticker": ["ACME", "BOLT"], "weight": [0.5, 0.05]}).write_excel(content := io.BytesIO())
    file = {"name": "../../book.xlsx", "content_base64": base64.b64encode(content.getvalue()).decode()}
    with client_of(Workspace(**server.options)) as web:
        assert "Mine (2)" in web.get("/new").text
        assert [stock["ticker"] for stock in web.get("/api/v1/tickers?q=bo").json()] == ["BOLT"]
        paid = post_form(web, "/new/start", kind="brief", watchlist="Mine", as_of=DAY)
        assert (paid.url.path, workspace.jobs.list()) == ("/new/quote", [])
        free = post_form(web, "/new/start", kind="brief", watchlist="Mine", as_of=DAY, model="rules")
        assert ended(web, free.url.path.rpartition("/")[2])["title"] == "ACME, BOLT"
        assert "Brief ACME, BOLT done 2 of 2" in words(web.get("/tasks"))

        work = {"kind": "proposal", "as_of": DAY, "model": "rules", "holdings_file": file, "capital": 1e6}
        assert web.post("/api/v1/quote", json=work).json()["holdings"]["source"] == "book.xlsx"
        (run,) = ended(web, web.post("/api/v1/tasks", json=work).json()["task_id"])["runs"]
        large = post_form(web, "/quote", {"holdings_file": ("a.csv", b"x" * 200_000)}, kind="proposal")
        assert "at most 180 KB" in large.text
    proposal = workspace.runs.result(run)
    assert proposal.value == 1e6
    assert proposal.trades[0].share_change < 0


def test_a_cap_that_is_too_low_is_raised_to_one_that_is_enough(workspace, server):
    server.characters_per_token = 4
    with client_of(Workspace(**server.options, prices=PRICES)) as web:
        quote = post_form(web, "/quote", kind="brief", tickers="ACME", as_of=DAY, max_cost="0.0001")
        raising = quote.text.partition('id="raise-cap"')[2].partition("</form>")[0]
        raised = dict(re.findall(r'name="(\w+)" value="(.*?)"', raising))
        assert "fit under the cap. Only" in words(web.post("/quote", data=raised))

        post_form(web, "/tasks", draft=quote.url.params["draft"])
        task_page = f"/tasks/{ended(web, 'last')['task_id']}"
        assert f'step="any" value="{raised["max_cost"]}"' in web.get(task_page).text
        for no_higher in ("", "0.0001", "0"):
            assert "Give a higher cap" in post_form(web, f"{task_page}/resume", max_cost=no_higher).text
        post_form(web, f"{task_page}/resume", max_cost=raised["max_cost"])
        assert ended(web, "last")["cut_short"] is None


def test_work_that_ends_while_it_is_being_stopped_is_counted(workspace, server):
    with client_of(Workspace(**server.options)) as web:
        with server.holding(after=0):
            web.post("/api/v1/tasks", json={"kind": "brief", "tickers": ["ACME", "BOLT"], "as_of": DAY})
            task_once(web, "last", lambda _: len(server.calls) == 2)
            web.post("/api/v1/tasks/last/stop")
        task = ended(web, "last")
    assert (task["job_state"], task["done"], task["total"]) == ("done", 2, 2)


def test_a_proposals_quote_and_page_say_what_could_surprise(workspace, server):
    form = {"kind": "proposal", "as_of": DAY, "decide": "rule", "depth": "quick"}
    surprises = {
        "this pays only for the desk's reports": {"holdings": HOLDINGS},
        "starts from cash alone": {"tickers": "ACME"},
        "In stocks 130.0%": {"holdings": "ticker,weight\nACME,60%\nBOLT,70%"},
        "replaces the holdings' own value": {"holdings": HOLDINGS, "capital": "10"},
        "The holdings have NOPE": {"holdings": f"{HOLDINGS}\nNOPE,5"},
        "Fetch EURUSD=X": {"holdings": HOLDINGS, "currency": "EUR"},
    }
    with client_of(Workspace(**server.options)) as web:
        for said, fields in surprises.items():
            assert said in words(post_form(web, "/quote", **form, **fields))
        post_form(web, "/new/start", **form, holdings=HOLDINGS, model="rules")
        (run,) = ended(web, "last")["runs"]
        assert "larger than the view asks: ACME." in words(web.get(f"/runs/{run}"))


def test_the_forms_of_the_first_release_still_work(workspace, server):
    backtest = {"kind": "backtest", "model": "simulated", "every": "monthly", "cost_bp": "", "pack": ""}
    brief = {"kind": "brief", "lang": "en", "tickers": "ACME", "as_of": DAY, "model": "rules", "max_cost": ""}
    with client_of(Workspace(**server.options)) as web:
        to_change = post_form(web, "/quote", **backtest, accept_quote="true").text
        assert '<option value="simulated" selected' in to_change.partition('name="backtest_model"')[2]
        assert "Free: no model will be called." in post_form(web, "/quote", **brief).text
        post_form(web, "/tasks", **brief, accept_quote="true")
        assert len(ended(web, "last")["runs"]) == 1


def test_a_queued_task_says_what_it_waits_for(workspace, server):
    with client_of(Workspace(**server.options)) as web, server.holding(after=0):
        for ticker in TICKERS[:6]:
            work = {"kind": "brief", "tickers": [ticker], "as_of": DAY}
            task_id = web.post("/api/v1/tasks", json=work).json()["task_id"]
        task_once(web, task_id, lambda task: task["queue"] == {"running": 4, "ahead": 1})
        assert "4 tasks are running now. 1 more is ahead of it" in words(web.get(f"/tasks/{task_id}"))
        assert "A person stopped it." in words(post_form(web, f"/tasks/{task_id}/stop"))
        again = post_form(web, f"/tasks/{task_id}/resume", max_cost="-1")
        assert (again.status_code, 'value="-1"' in again.text) == (400, True)


@pytest.mark.parametrize(("decide", "outcome"), [("desk", "capped"), ("rule", "awaiting_review")])
def test_only_the_rule_proposes_trades_when_a_decision_was_cut_short(workspace, server, decide, outcome):
    settings = server.options | {"max_calls": 13, "concurrency": 1, "depth": "quick"}
    proposal = workspace.propose(["ACME", "BOLT"], DAY, holdings={"BOLT": 900}, decide=decide, **settings)
    assert (proposal.outcome, bool(proposal.trades)) == (outcome, decide == "rule")
    assert "BOLT" in (proposal.reason or proposal.notes[-1])
    assert workspace.runs.verify(proposal.run_id).problems == []


def test_a_backtest_fits_a_rule_and_saves_it(workspace):
    with client_of(Workspace(backtest={"runs": 2})) as web:
        form = {"kind": "backtest", "backtest_model": "rules", "fit": "true", "save_rule": "mine"}
        assert "A fitted rule needs" in post_form(web, "/quote", start="2024-05-01", end=DAY, **form).text
        post_form(web, "/new/start", **form)
        (run,) = ended(web, "last")["runs"]
        assert '<option value="mine"' in web.get("/new").text
        assert "already a saved rule" in post_form(web, "/quote", **form).text
    assert workspace.rules.show("mine").backtest.run_id == run


def test_a_backtest_says_that_it_waits_for_a_batch(workspace, monkeypatch):
    work = {"kind": "backtest", "tickers": ["ACME", "BOLT"], "pack": 2, "batch": True, "max_cost": 50}
    work |= {name: str(SPAN[name]) for name in ("start", "end")}
    with BatchServer() as provider:
        options = provider.options_for("anthropic:claude-haiku-4-5")
        with client_of(Workspace(**options, backtest={"detach": True, "batch": True})) as web:
            assert web.post("/api/v1/quote", json=work).json()["error"]["code"] == "missing_key"
        monkeypatch.setenv("ANTHROPIC_API_KEY", "key-for-the-mock")
        with client_of(Workspace(**options, backtest={"detach": True, "batch": True})) as web:
            web.post("/api/v1/tasks", json=work)
            task = task_once(web, "last", lambda task: task["job_state"] not in ("queued", "running"))
            assert task["job_state"] == "waiting"
            for path in ("/tasks/last", f"/runs/{task['runs'][0]}"):
                said = words(web.get(path))
                assert "waiting for the provider to answer a batch" in said
                assert "unfinished" not in said
