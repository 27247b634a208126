import json
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from citedesk import Workspace
from tests.support.markets import DAY, load
from tests.support.model_server import answer, script
from tests.support.web import running

HOSTILE = "Acme <script>document.title='hacked'</script> <img src=x onerror=alert(1)> wins"
PAGES = (
    "/",
    "/week",
    "/review",
    "/runs",
    "/backtests",
    "/record",
    "/chat",
    "/spend",
    "/audit",
    "/data",
    "/api",
)


@pytest.fixture
def url(workspace, server):
    with running(Workspace(**server.options)) as address:
        yield address


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_run_a_decision_open_a_source_and_approve_it(workspace, server, url, page):
    load(
        workspace,
        {"news": f'ticker,published_at,headline,url\nACME,{DAY}T19:59Z,"{HOSTILE}",javascript:alert(1)\n'},
    )
    may_decide = threading.Event()

    def behave(call):
        if call.role == "manager" and may_decide.wait(60):
            return answer(
                call, "It closed at {close}." if "rejected" in call.text else "It is up 99%.", ["close"]
            )
        return answer(call, "A <b>story</b>.", ["n1"]) if call.role == "news" else None

    server.behave = behave
    page.goto(url)
    page.get_by_label("Tickers").fill("acme")
    page.get_by_label("As of").fill(DAY)
    page.get_by_label("Hold it for review").check()
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="expected").get_by_role("cell").first).to_have_text("12")
    assert not server.calls
    click(page, "Start")
    expect(page.get_by_role("row", name="Trader")).to_contain_text("done")
    expect(page.get_by_role("row", name="Fund manager")).to_contain_text("writing")

    page.goto(f"{url}/runs")  # leaving stops nothing
    page.goto(url)
    page.get_by_role("link", name="Decision ACME", exact=True).click()
    may_decide.set()
    page.get_by_role("listitem").filter(has_text="It closed at").get_by_role("link").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(
        f"Period{DAY}Sourceprices.csvKnown at (UTC){DAY} 20:00"
    )
    page.keyboard.press("Escape")
    page.get_by_role("listitem").filter(has_text="A <b>story</b>.").get_by_role("link").click()
    expect(page.get_by_role("dialog")).to_contain_text("<script>document.title='hacked'</script>")
    assert page.locator("main script, main img, a[href^=javascript]").count() == 0
    click(page, "Close")

    page.get_by_label("Your name").fill("Ana")
    page.keyboard.press("Enter")
    assert workspace.runs.get("last").outcome == "awaiting_review"
    click(page, "Approve")
    expect(page.locator(".bar")).to_contain_text("Approved: Ana")
    assert page.pdf().startswith(b"%PDF")
    page.get_by_role("link", name="Drafts, prompts and costs").click()
    expect(page.locator("details[open]")).to_contain_text("It is up 99%.")

    page.goto(Path(workspace.runs.get("last").documents["result"]["files"]["html"]).as_uri())
    expect(page.locator("#n1")).to_contain_text("<script>")
    assert "hacked" not in page.title()


def test_chat_shows_its_tool_calls_and_waits_for_a_yes(workspace, server, page):
    (workspace.home / "lines").mkdir()
    (workspace.home / "lines/tools.py").write_text(
        'from citedesk import tool\n@tool(confirm=True)\ndef note(text: str) -> str:\n "Keep."\n return ""\n'
    )
    line = {"lineId": "notes", "tools": ["note", "price_summary"], "toolModules": ["tools.py"]}
    (workspace.home / "lines/notes.json").write_text(json.dumps(line))
    server.behave = script(
        ("price_summary", {"ticker": "ACME"}), ("note", {"text": HOSTILE}), "Done <i>now</i>."
    )
    with running(Workspace(**server.options)) as url:
        page.goto(f"{url}/chat")
        page.get_by_label("Line").select_option("notes")
        page.get_by_label("Lock its clock").fill(DAY)
        page.get_by_label("Message").fill("Note Acme's price")
        page.keyboard.press("Enter")
        expect(page.get_by_text("A conversation asks to run")).to_be_visible()
        page.goto(f"{url}/review")
        click(page, "Allow")
        expect(page.get_by_text("Done <i>now</i>.")).to_be_visible()
        expect(page.locator("summary")).to_contain_text(["price_summary ok", "note ok"])
        page.get_by_label("Message").fill("Thanks")
        click(page, "Send")
        expect(page.locator(".said")).to_have_count(4)


def test_read_and_compare_tear_sheets_and_see_every_page_in_spanish_on_a_phone(workspace, url, page):
    workspace.backtest(cost_bp=30)
    workspace.propose(["ACME", "BOLT"], DAY, holdings={"ACME": 500, "CASH": 9_000})
    page.goto(f"{url}/?kind=backtest")
    click(page, "See the quote")
    click(page, "Start")
    expect(page.get_by_role("heading", name="Strategies")).to_be_visible()
    assert page.locator("svg polyline").count() > 8
    sheet = page.url
    page.goto(f"{url}/backtests")
    for box in page.get_by_role("checkbox").all():
        box.check()
    click(page, "Compare the two that are ticked")
    expect(page.get_by_role("row", name="cost_bp")).to_contain_text("30.0")

    click(page, "Español")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_title("Cambiar el tema").click()
    expect(page.locator("body")).not_to_have_css("background-color", light)
    page.set_viewport_size({"width": 360, "height": 700})
    runs = [f"/runs/{run.run_id}{part}" for run in workspace.runs.list() for part in ("", "/trace")]
    for path in (*PAGES, *runs):
        assert page.goto(url + path).ok
        assert page.evaluate("document.documentElement.lang") == "es", path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    page.goto(sheet)
    expect(page.locator(".answers").first).to_contain_text("La mesa simulada")
