import json

from playwright.sync_api import expect

from citedesk import Workspace
from tests.support.browser import HOSTILE, click
from tests.support.markets import DAY
from tests.support.model_server import script
from tests.support.web import running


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
