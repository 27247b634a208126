from playwright.sync_api import expect

from tests.support.browser import PAGES, click
from tests.support.markets import DAY


def test_read_and_compare_tear_sheets_and_see_every_page_in_spanish_on_a_phone(workspace, url, page):
    workspace.backtest(cost_bp=30)
    workspace.propose(["ACME", "BOLT"], DAY, holdings={"ACME": 500, "CASH": 9_000})
    page.goto(f"{url}/?kind=backtest")
    click(page, "See the quote")
    click(page, "Start")
    expect(page.get_by_role("heading", name="Strategies")).to_be_visible()
    expect(page.locator("svg polyline").nth(8)).to_be_attached()
    sheet = page.url
    page.goto(f"{url}/backtests")
    for box in page.get_by_role("checkbox").all():
        box.check()
    click(page, "Compare the two that are ticked")
    expect(page.get_by_role("row", name="Trading cost")).to_contain_text("30.0")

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
