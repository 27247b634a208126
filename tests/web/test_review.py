"""Review shows an approver enough to decide, and the lists of results tell their rows apart."""

import json
import time
import zipfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import httpx
import lxml.html
import polars as pl
import pytest
import time_machine
from playwright.sync_api import expect

from citedesk import CitedeskError, Workspace
from citedesk.present.backtest.comparison import compare
from tests.support.browser import HOSTILE, assert_accessible, click
from tests.support.markets import DAY, load, prices
from tests.support.model_server import script
from tests.support.web import running

FRIDAY = date.fromisoformat(DAY)
MONDAY = FRIDAY - timedelta(4)
HELD = {"ACME": 500, "CASH": 9_000}
BLANK_NAMES = ["   ", "\t\n", "\u00a0\u3000", "\u200b\u200d", "\u3164", "\u2800", "\ufe0f", "\u00ad" * 199]
TOOLS = 'from citedesk import tool\n@tool(confirm=True)\ndef pay(paid_to: str) -> str:\n "Pay."\n return ""\n'


@pytest.fixture
def web(url):
    with httpx.Client(base_url=url, follow_redirects=True) as client:
        yield client


def words(response):
    return " ".join(lxml.html.fromstring(response.text).find(".//main").text_content().split())


def found(response, xpath):
    return lxml.html.fromstring(response.text).xpath(xpath)


def post(web, address, **fields):
    csrf = found(web.get("/review"), "//input[@name='csrf']/@value")[0]
    return web.post(address, data={"csrf": csrf, **fields})


def test_approve_a_proposal_and_read_the_week(workspace, url, page):
    workspace.analyze("ACME", MONDAY)
    proposal = workspace.propose(["ACME", "BOLT"], DAY, holdings=HELD)
    sale = next(trade for trade in proposal.trades if trade.ticker == "ACME")

    page.goto(f"{url}/review")
    expect(page.get_by_role("article")).to_contain_text(
        f"Sell ACME, {-sale.share_change * sale.price:,.0f} USD"
    )
    expect(page.get_by_role("article")).to_contain_text("Weight of one stock")
    assert_accessible(page)
    page.get_by_role("link", name="Decided by the rule").click()
    row = page.get_by_role("row", name="ACME")
    for figure in (f"{sale.price:,.2f}", "500", f"{500 + sale.share_change:.0f}"):
        expect(row.get_by_role("cell", name=figure, exact=True)).to_be_visible()
    cash = 9_000 - sum(trade.share_change * trade.price for trade in proposal.trades)
    expect(page.locator(".figures")).to_contain_text(f"Cash after, before fees{cash:,.0f} USD")
    expect(page.get_by_role("link", name="Download CSV")).to_have_count(0)

    # Approve with a name of only spaces: it is refused, and the reason stays.
    page.get_by_label("Your name").fill("   ")
    page.get_by_label("Reason").fill("Within the mandate")
    click(page, "Approve")
    expect(page.locator("input:invalid")).to_have_attribute("name", "by")
    assert workspace.runs.summary(proposal.run_id).outcome == "awaiting_review"
    page.get_by_label("Your name").fill("Ana")
    click(page, "Approve")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert "ACME" in download.value.path().read_text(encoding="utf-8")
    assert_accessible(page)
    page.emulate_media(media="print")
    expect(page.get_by_text("Approved by Ana").locator("visible=true")).to_contain_text("Within the mandate")
    page.emulate_media(media="screen")
    page.goto(f"{url}/review/decided")
    expect(page.get_by_role("row").last).to_contain_text("Within the mandate")

    # Decide as of Friday and as of Monday, and open Week: the dates are told apart.
    page.goto(f"{url}/week?day=")
    friday, monday = page.locator("main section").all()
    expect(friday.get_by_role("heading")).to_contain_text(f"Friday {FRIDAY.day} ")
    expect(monday.get_by_role("heading")).to_contain_text(f"Monday {MONDAY.day} ")
    expect(friday.get_by_role("rowheader")).to_have_count(2)
    expect(monday.get_by_role("link", name="ACME", exact=True)).to_have_attribute("href", "/companies/ACME")


def test_a_blank_name_is_refused_everywhere(workspace, web, cli):
    run = workspace.analyze("ACME", DAY, review=True).run_id
    for name in BLANK_NAMES:
        with pytest.raises(CitedeskError, match="name is blank"):
            workspace.runs.reject(run, by=name)
    assert cli("runs", "approve", run, "--by", " ").code != 0
    refused = web.post(f"/api/v1/runs/{run}/review", json={"approve": True, "by": " "})
    assert (refused.status_code, refused.json()["error"]["code"]) == (400, "no_reviewer")
    again = post(web, f"/runs/{run}/review", approve="true", by="\u200b", reason=HOSTILE)
    assert (again.status_code, found(again, "//input[@name='reason']/@value")) == (400, [HOSTILE])
    assert "The name is blank" in words(again)
    assert workspace.runs.decided() == []

    for _click in range(2):
        answered = post(web, f"/runs/{run}/review", approve="true", by="李", back="/review")
        assert answered.url.path == "/review"
        assert "ACME · Decision. Approved by 李" in words(answered)
    assert len(workspace.runs.decided()) == 1
    assert post(web, f"/runs/{run}/review", approve="false", by="李").status_code == 409
    late = post(web, f"/runs/{run}/review", approve="false", by="Ben", reason="Too thin")
    assert late.status_code == 409
    assert "Approved by 李" in words(late)
    assert "Too thin" in words(late)


def test_a_report_shows_its_call_and_a_long_queue_is_paged(workspace, web, server, monkeypatch):
    monkeypatch.setattr("citedesk.web.pages.review._CARDS", 1)
    held = workspace.analyze("ACME", DAY, review=True, **server.options)
    workspace.analyze("BOLT", DAY, review=True)
    first = web.get("/review")
    second = web.get(found(first, "//a[@rel='next']/@href")[0])
    assert "BOLT" in words(first)
    assert "ACME" not in words(first)
    assert not found(second, "//a[@rel='next']")
    for shown in (
        held.notes[-1].points[0].text,
        f"Desk{held.decision.action.title()}",
        "review was asked for",
    ):
        assert shown in words(second)


def test_tool_calls_and_handoffs_say_who_decided_what(workspace, server):
    (workspace.home / "lines").mkdir()
    (workspace.home / "lines/tools.py").write_text(TOOLS)
    line = {"lineId": "help", "toolModules": ["tools.py"], "tools": ["pay"]}
    (workspace.home / "lines/help.json").write_text(json.dumps(line))
    server.behave = script(("pay", {"paid_to": HOSTILE}), "Done.")
    jobs = Workspace(**server.options).jobs
    jobs.submit("chat", {"line": "help", "text": "Nobody is in."})
    jobs.run()
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=11)):
        jobs.run()
    jobs.submit("chat", {"line": "help", "text": "Refund me."})
    jobs.run()

    with running(Workspace(**server.options)) as url, httpx.Client(base_url=url) as web:
        card = web.get("/review")
        for shown in ("On the line help", "Refund me.", f"paid to{HOSTILE}", "If nobody answers by"):
            assert shown in words(card)
        (address,) = found(card, "//main//form/@action")
        assert found(card, "//input[@name='by']/@required")
        assert "The name is blank" in words(post(web, address, approve="true", by=" "))
        assert post(web, address, approve="true", by="Ben").status_code == 303
        while not jobs.get("last").over:
            jobs.run()
        audit = words(web.get("/audit"))
        assert "allowed by Ben" in audit
        assert ("not made" in audit, "denied" in audit, "turn_1" in audit) == (True, False, False)

        server.behave = script(("price_summary", {"ticker": "ACME"}))
        handoff = web.post("/api/v1/lines/research/messages", json={"text": "Go round"}).json()
        assert handoff["reason"] in words(web.get("/review"))
        post(web, f"/runs/{handoff['run_id']}/review", approve="false", by="Ana", reason="A test")
        settled = words(web.get(f"/runs/{handoff['run_id']}", follow_redirects=True))
        assert "Dismissed by Ana" in settled
        assert handoff["reason"] in settled
        assert "Go round dismissed" in words(web.get("/runs"))
        assert "nobody answered" in words(web.get("/review/decided"))
        rulings = {(r["verdict"], r["by"], r["tool"]) for r in web.get("/api/v1/review/decided").json()}
    assert rulings == {("expired", None, "pay"), ("allowed", "Ben", "pay"), ("dismissed", "Ana", None)}


def test_the_sector_that_bound_is_named(workspace, web):
    sector = "Industrials"
    load(workspace, {"sectors": pl.DataFrame({"ticker": ["ACME"], "sector": [sector]})})
    proposal = workspace.propose(["ACME"], DAY, holdings=HELD, max_position=1, max_sector=0.05)
    assert f"Weight of one sector ({sector})" in words(web.get("/review"))
    shown = words(web.get(f"/runs/{proposal.run_id}"))
    assert f"Cut trades in {sector}" in shown
    assert "max_" not in shown


def test_lists_obey_the_date_and_take_empty_filters(workspace, web):
    early = FRIDAY - timedelta(60)
    workspace.analyze("ACME", early)
    workspace.analyze("BOLT", DAY, horizon=250)
    scored = post(web, "/record")
    assert scored.history[0].status_code == 303
    while not workspace.jobs.get(scored.url.params["task"]).over:
        time.sleep(0.02)
    scored = web.get(scored.url)
    assert "1 decision waits" in words(scored)
    assert "ACME" in words(scored)
    assert "ACME" not in words(web.get("/record", params={"as_of": early + timedelta(1)}))
    for path in ("/runs", "/week"):
        shown = words(web.get(path, params={"as_of": early}))
        assert ("ACME" in shown, "BOLT" in shown, "are hidden" in shown) == (True, False, True), path
        assert "are hidden" not in words(web.get(path, params={"as_of": DAY}))
    assert "BOLT" not in words(web.get("/week", params={"day": DAY, "as_of": MONDAY}))
    for path in ("/runs", "/week", "/review", "/review/decided", "/audit", "/spend", "/record", "/backtests"):
        assert web.get(f"{path}?day=&before=&skip=&ticker=&kind=&outcome=&as_of=").is_success, path
        assert web.get(f"{path}?as_of=1995-01-03").is_success, path


def test_the_track_record_names_no_flag_and_is_translated(workspace, web):
    closes = prices("^GSPC", [100 + step for step in range(120)], DAY)
    load(workspace, {"prices": closes})
    workspace.analyze("ACME", FRIDAY - timedelta(60))
    assert "--again" in workspace.runs.score(benchmark="^GSPC").notes[-1]
    english = words(web.get("/record"))
    assert "^GSPC is an index" in english
    assert "--" not in english
    assert "^GSPC es un índice" in words(web.get("/record", headers={"accept-language": "es"}))


def test_a_tear_sheet_in_the_app_keeps_its_warnings_and_names_no_flag(empty):
    zipfile.ZipFile(Path(__file__).parents[1] / "released/workspace-0.1.0.zip").extractall(empty.home)
    stored = Workspace()
    (run,) = stored.runs.list(kind="backtest")
    with running(stored) as url:
        shown = words(httpx.get(f"{url}/runs/{run.run_id}", timeout=60))
    assert "the model may remember these dates." in shown
    assert "The desk ran at quick depth." in shown
    assert "--" not in shown
    assert "desk_unfiltered" not in shown


def test_a_fitted_rule_is_saved_and_a_mean_is_not_drawn(workspace, web):
    fitted = workspace.backtest(signal_weights={"technical": 1}, runs=2)
    sweep = workspace.sweep({"cost_bp": [5, 10]})
    swept = words(web.get(f"/runs/{sweep.run_id}"))
    assert "The best point is cost in bp = 10." in swept
    assert "cost_bp" not in swept
    listed = web.get("/backtests")
    assert "Sweep, the best of 2 settings" in words(listed)
    assert found(listed, "//a[.='Save the rule']/@href") == [f"/backtests/rules?run={fitted.run_id}"]
    refused = post(web, "/backtests/rules", run=fitted.run_id, name="a/b")
    assert (refused.status_code, found(refused, "//input[@name='name']/@value")) == (400, ["a/b"])
    post(web, "/backtests/rules", run=fitted.run_id, name="Trend")
    assert "Trend in use" in words(post(web, "/backtests/rules/use", name="Trend"))
    assert web.get("/api/v1/rules").json()["in_use"] == "Trend"
    assert "No rule is saved" in words(post(web, "/backtests/rules/remove", name="Trend"))

    curves = workspace.runs.get(fitted.run_id).documents["curves"]
    idle = fitted.strategies["rule"].model_copy(update={"turnover": 0, "net_pct": 0})
    other = fitted.model_copy(update={"strategies": fitted.strategies | {"rule": idle}})
    compared = compare((fitted, curves), (other, curves))
    rows = {row[0]: row for row in compared["tables"][-1].rows}
    drawn = {series.name for series in compared["chart"].series}
    assert rows["rule"][2] == "never traded"
    assert "desk, mean of its runs" in rows
    assert drawn == {"A: rule", "A: fitted", "B: fitted"}
