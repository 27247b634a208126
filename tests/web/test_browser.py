import threading
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import HOSTILE, click
from tests.support.markets import DAY, load
from tests.support.model_server import answer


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
    page.goto(f"{url}/new")
    page.get_by_label("Tickers").fill("acme")
    page.get_by_label("As of the close on").fill(DAY)
    page.get_by_label("Hold it for review").check()
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="Expected").get_by_role("cell").first).to_have_text("12")
    assert not server.calls
    click(page, "Start")
    expect(page.get_by_role("row", name="Trader")).to_contain_text("done")
    expect(page.get_by_role("row", name="Fund manager")).to_contain_text("writing")

    page.goto(f"{url}/runs")  # leaving stops nothing
    page.goto(f"{url}/new")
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
