"""Conversations in Chromium."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import time_machine
from playwright.sync_api import expect

from citedesk import Workspace
from tests.support.browser import HOSTILE, assert_accessible, click
from tests.support.markets import DAY
from tests.support.model_server import ModelServer, Raw, script
from tests.support.web import running

SLOW_TO_LOAD = """
import time
from citedesk import tool

time.sleep(0.3)

@tool(confirm=True)
def note(text: str) -> str:
    "Keep."
    return "kept"
"""


def write_line(workspace, *tools):
    folder = workspace.home / "lines"
    folder.mkdir(exist_ok=True)
    (folder / "tools.py").write_text(SLOW_TO_LOAD)
    line = {"lineId": "notes", "tools": tools, "toolModules": ["tools.py"]}
    (folder / "notes.json").write_text(json.dumps(line))


def send(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".said.mine").last).to_have_text(text)


def test_an_answer_streams_with_no_unchecked_figure_and_opens_its_sources(workspace, server, url, page):
    close = workspace.chat("Close?", as_of=DAY, **_answering(server, "{close}")).answer
    good = f"It closed at **{{close}}**.\n\n- That is {{= close / sma_50 - 1}} from its average.\n\n{HOSTILE}"
    go_on = threading.Event()
    server.before_event = lambda event: b"Truly" in event and go_on.wait(60)
    server.behave = script(
        ("price_summary", {"ticker": "ACME"}),
        ("indicators", {"ticker": "ACME"}),
        lambda call: (
            good if "not shown" in call.text else "It closed at {close}. It hit $777.77. So. Truly so."
        ),
    )
    page.goto(f"{url}/chat?as_of={DAY}")
    page.get_by_label("Message").fill("How is")
    page.reload()
    expect(page.get_by_label("Message")).to_have_value("How is")
    send(page, "How is Acme?")

    expect(page.locator(".chat-draft")).to_have_text(f"It closed at {close}.")
    expect(page.locator(".chat-call summary")).to_contain_text(["Price summary", "Indicators"])
    assert re.fullmatch(rf"{url}/chat/\d{{8}}-\w+", page.url)
    assert "777" not in page.locator("main").inner_text()
    assert "777.77" not in httpx.get(page.url.replace("/chat/", "/api/v1/conversations/")).text
    assert_accessible(page)

    send(page, "And then?")  # a second Send while it is busy
    expect(page.get_by_text("This is sent once the message before it is answered.")).to_be_visible()
    page.get_by_label("Message").fill("Half written")
    go_on.set()
    expect(page.get_by_text("1 draft was withdrawn")).to_be_visible()
    expect(page.locator(".chat-grounds")).to_have_count(2)
    expect(page.get_by_label("Message")).to_have_value("Half written")
    expect(page.locator(".chat-progress, .chat-draft")).to_have_count(0)

    answer = page.locator(".chat-answer").first
    expect(answer).to_contain_text(HOSTILE)
    answer.locator("li a").click()
    expect(page.get_by_role("dialog")).to_contain_text("close / sma_50 - 1")
    expect(page.get_by_role("dialog")).to_contain_text(f"= {close} / $")
    page.keyboard.press("Escape")
    answer.locator("strong a").click()
    page.get_by_role("dialog").get_by_role("link", name="See the tool call").click()
    expect(page.locator("#call-1").get_by_role("row").filter(has_text=close).first).to_be_visible()
    assert_accessible(page)


def _answering(server, text):
    server.behave = script(("price_summary", {"ticker": "ACME"}), text)
    return server.options


def test_a_turn_and_its_approval_outlive_a_kill_and_then_todays_line_and_model_hold(
    workspace, server, page, spawn
):
    write_line(workspace, "note", "price_summary")
    server.behave = script(
        ("price_summary", {"ticker": "ACME"}), ("note", {"text": HOSTILE}), "Done <i>now</i>."
    )
    process = spawn("serve", "--port", 0, *server.flags)
    url = _address_of(process)
    page.goto(f"{url}/chat")
    page.get_by_label("Line").select_option("notes")
    page.get_by_label("Sees up to").fill(DAY)
    send(page, "Note Acme's price")
    expect(page.get_by_role("button", name="Allow")).to_be_visible()
    path = page.url.removeprefix(url)

    # A restart while a chat waits for a tool's approval.
    page.goto("about:blank")
    process.kill()
    process.wait()
    with ModelServer() as other, running(Workspace(**other.options | {"model": "compat:newer"})) as url:
        page.goto(url + path)
        expect(page.locator(".said.mine")).to_have_text("Note Acme's price")
        page.get_by_label("Your name").fill("Ben")
        click(page, "Allow")
        expect(page.get_by_text("Done <i>now</i>.")).to_be_visible()
        expect(page.locator(".chat-call summary")).to_contain_text(["Price summary", "Allowed by Ben"])
        assert len(server.calls) == 3
        assert "Note Acme's price" in server.calls[-1].text

        # A tool is taken off the line, and the server's model has changed.
        write_line(workspace, "note")
        other.behave = script("", "", ("price_summary", {"ticker": "ACME"}), "I cannot.")
        send(page, "Once more")
        expect(page.get_by_text("I cannot.")).to_be_visible()
        expect(page.locator("#call-3 summary")).to_contain_text("denied")
        expect(page.locator(".chat-bar")).to_contain_text("compat:newer")
        expect(page.locator(".chat-grounds")).to_contain_text(["compat:mock", "compat:newer"])
        assert (len(server.calls), len(other.calls)) == (3, 2)
        assert "Note Acme's price" in other.calls[0].text

        # The audit says who allowed the call.
        page.goto(f"{url}/audit")
        expect(page.get_by_text("allowed by Ben")).to_be_visible()


def _address_of(process):
    for line in process.stderr:
        if found := re.search(r"http://127\.0\.0\.1:\d+", line.decode()):
            return found[0]
    raise AssertionError("the server did not start")


def test_four_first_messages_wait_for_a_yes_and_hold_nothing_up(workspace, server, page):
    write_line(workspace, "note")
    server.behave = lambda call: Raw("Never mind.") if call.step else Raw(tools=(("note", {"text": "Hi"}),))
    with running(Workspace(**server.options)) as url, ThreadPoolExecutor(4) as people:
        # Four first messages just after a start all have the line's tools.
        def begin(number):
            sent = httpx.post(f"{url}/api/v1/lines/notes/turns", json={"text": f"Note {number}"}, timeout=60)
            return sent.json()["conversation_id"]

        conversations = list(people.map(begin, range(4)))
        for conversation in conversations:
            page.goto(f"{url}/chat/{conversation}")
            expect(page.get_by_role("button", name="Allow")).to_be_visible()
        assert len(server.calls) == 4
        assert all("Keep." in json.dumps(call.body["tools"]) for call in server.calls)

        # Four unanswered tool calls do not hold up a free decision.
        work = {"tickers": ["ACME"], "as_of": DAY, "model": "rules", "depth": "quick"}
        page.goto(f"{url}/tasks/{httpx.post(f'{url}/api/v1/tasks', json=work, timeout=60).json()['task_id']}")
        expect(page).to_have_url(re.compile("/runs/"))
        assert len(workspace.jobs.questions()) == 4

        page.goto(f"{url}/chat/{conversations[0]}")
        page.get_by_label("Message").fill("Half written")
        click(page, "Stop")
        expect(page.get_by_text("This was stopped before it was answered.")).to_be_visible()
        expect(page.get_by_label("Message")).to_have_value("Half written")

        # A call that is left unanswered says so, and not that a person said no.
        page.goto(f"{url}/chat/{conversations[1]}")
        with time_machine.travel(datetime.now(UTC) + timedelta(minutes=11)):
            expect(page.get_by_text("Never mind.")).to_be_visible()
        expect(page.locator(".chat-call summary")).to_contain_text("Nobody answered")
        assert "said no" not in page.content()
        page.goto(f"{url}/audit")
        expect(page.get_by_text(re.compile("nobody answered", re.I)).first).to_be_visible()
