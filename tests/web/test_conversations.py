"""The chat's pages and routes, as a browser without scripts or a program uses them."""

import json
import re
import threading
import time

import httpx
import pytest
from lxml import html

from citedesk import Workspace
from tests.support.markets import DAY
from tests.support.model_server import Raw, script
from tests.support.web import running


@pytest.fixture
def web(url):
    with httpx.Client(base_url=url, timeout=60, follow_redirects=True) as client:
        yield client


def submit(web, page, button, **typed):
    """Send the form that has this button, with its own values under those that are typed."""
    (form,) = html.fromstring(page.text).xpath(f"//main//form[.//button[normalize-space()='{button}']]")
    return web.post(form.action, data=dict(form.form_values()) | typed)


def when(web, page, is_ready=lambda state: not state["under_way"]):
    """Return a conversation and its page, once it is ready."""
    deadline, reference = time.monotonic() + 60, page.url.path.rpartition("/")[2]
    while not is_ready(state := web.get(f"/api/v1/conversations/{reference}").json()):
        assert time.monotonic() < deadline, state
        time.sleep(0.02)
    return state, web.get(f"/chat/{reference}")


def test_a_message_of_spaces_is_refused_and_leaves_nothing(workspace, web):
    refused = submit(web, web.get("/chat"), "Send", text=" \n ", max_cost="2")
    assert (refused.status_code, "Write a message first." in refused.text) == (400, True)
    assert 'value="2"' in refused.text
    assert web.post("/api/v1/lines/research/turns", json={"text": "  "}).status_code == 400
    assert (workspace.runs.list(), workspace.jobs.list()) == ([], [])


def test_messages_wait_their_turn_and_a_double_click_sends_one(server, web):
    server.behave = script("Hello.")
    with server.holding(0):
        opening = web.get("/chat")
        submit(web, opening, "Send", text="First")
        page = submit(web, opening, "Send", text="First")
        assert 'http-equiv="refresh"' in page.text
        for text in ("Second", "Second", "Third"):
            assert submit(web, page, "Send", text=text).status_code == 200
    state, page = when(web, page)
    assert [(turn["message"], turn["state"]) for turn in state["turns"]] == [
        (text, "success") for text in ("First", "Second", "Third")
    ]
    assert 'http-equiv="refresh"' not in page.text
    assert len(web.get("/api/v1/conversations").json()) == 1


def test_a_cap_is_raised_up_to_the_servers_and_is_never_lowered(workspace, server):
    server.behave = script("Hello.")
    prices = {"compat:mock": {"input": 1, "output": 1}}
    with (
        running(Workspace(**server.options, prices=prices, max_cost=1, max_calls=1)) as url,
        httpx.Client(base_url=url, timeout=60, follow_redirects=True) as web,
    ):
        state, page = when(web, submit(web, web.get("/chat"), "Send", text="Hi", max_cost="0.001"))
        assert (state["turns"][0]["state"], server.calls) == ("capped", [])
        assert "The next call could cost up to $0.0" in page.text
        for cap, refusal in (("5", "at most $1."), ("0", "below this conversation")):
            refused = submit(web, page, "Raise the cap and ask again", max_cost=cap)
            assert (refused.status_code, refusal in refused.text) == (400, True)
        state, page = when(web, submit(web, page, "Raise the cap and ask again", max_cost="0.5"))
        assert (state["turns"][-1]["answer"]["text"], state["spend"]["max_cost"]) == ("Hello.", 0.5)
        assert "of $0.5" in page.text
        state, page = when(web, submit(web, page, "Send", text="More"))
        assert state["spend"]["max_cost"] == 0.5
        assert "own cap is 1," in page.text
        assert "Raise the cap" not in page.text


def test_a_conversation_about_a_note_has_its_cutoff_and_cites_its_figures(workspace, server, web):
    note = workspace.analyze("ACME", f"{DAY}T15:30:00Z", depth="full")
    server.behave = script("It closed at {close}.")
    state, page = when(web, submit(web, web.get(f"/chat?about={note.run_id}"), "Send", text="The price?"))
    (source,) = state["turns"][0]["answer"]["sources"]
    assert (state["cutoff"], state["about"]) == (f"{DAY}T15:30:00Z", note.run_id)
    assert (source["report"], source["value"]) == (note.run_id, f"${note.evidence.facts['close'].value:,.2f}")
    assert note.report[:200] in server.calls[0].text
    assert f'href="/runs/{note.run_id}"' in page.text
    # The model reads each footnote as an id that it can cite, and no address that it would be refused for.
    briefing = server.calls[0].text
    cited = [source.id for source in note.note.sources.values() if f"[{source.number}]" in note.report]
    assert cited
    assert all(f"[{key}]" in briefing for key in cited)
    assert not re.search(r"\[\d+\]|\]\(http", briefing)
    assert "It shows what was not known then." not in page.text
    assert "It shows what was not known then." in web.get(f"{page.url.path}?as_of=2020-01-02").text
    server.behave = script("It closed at $777.77.")
    state, page = when(web, submit(web, page, "Send", text="Sure?"))
    assert (state["turns"][1]["answer"], state["turns"][1]["drafts_withdrawn"]) == (
        None,
        workspace.settings.max_drafts,
    )
    assert "Ningún borrador" in web.get(page.url, headers={"accept-language": "es"}).text
    assert web.get(f"/chat?about={state['run_id']}").status_code == 400
    assert workspace.runs.verify(state["run_id"]).problems == []


def test_conversations_are_listed_by_first_message_and_paged(workspace, server, web, monkeypatch):
    monkeypatch.setattr("citedesk.web.pages.chat.PAGE_SIZE", 2)
    server.behave = script("Hello.")
    for text in ("Oldest", "Middle", "Newest"):
        workspace.chat(text, as_of=DAY, **server.options)
    first = html.fromstring(web.get("/chat").text)
    assert first.xpath("//ul[@class='chat-list']//a/text()") == ["Newest", "Middle"]
    older = html.fromstring(web.get(first.xpath("//a[.='Older conversations']/@href")[0]).text)
    assert older.xpath("//ul[@class='chat-list']//a/text()") == ["Oldest"]
    assert "Newest" not in web.get("/chat?as_of=2020-01-02").text


def test_a_lines_mistakes_are_shown_and_spoil_no_other_line(workspace, web):
    folder = workspace.home / "lines"
    folder.mkdir()
    (folder / "typo.json").write_text(json.dumps({"lineId": "typo", "tools": ["price_sumary"], "promt": ""}))
    (folder / "broken.json").write_text("{")
    page = web.get("/chat")
    for words in ("Did you mean “price_summary”?", "“promt”", "broken.json is not valid JSON"):
        assert words in page.text
    assert str(workspace.home) not in page.text + web.get("/api/v1/lines").text
    state, _ = when(web, submit(web, page, "Send", text="Hi"))
    assert state["run_id"], state


def test_with_no_model_the_page_leads_to_settings(workspace):
    with running(Workspace()) as url:
        main = html.fromstring(httpx.get(f"{url}/chat").text).xpath("//main")[0]
    assert "/settings" in main.xpath(".//a/@href")


def test_a_turn_that_cannot_start_keeps_its_message(workspace, server):
    server.behave = script("Hello.")
    run = workspace.chat("Hi", **server.options).run_id
    with (
        running(Workspace(model="openai:gpt-5.5")) as url,  # it has no key
        httpx.Client(base_url=url, timeout=60, follow_redirects=True) as web,
    ):
        state, page = when(web, submit(web, web.get(f"/chat/{run}"), "Send", text="Still there?"))
    assert (state["turns"][1]["message"], state["turns"][1]["error"]["code"]) == (
        "Still there?",
        "missing_key",
    )
    assert "Ask again" in page.text


def test_a_key_that_is_echoed_across_chunks_never_reaches_the_page(workspace, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy key for tests")  # the mock sends a word at a time
    go_on = threading.Event()
    server.before_event = lambda event: b"Truly" in event and go_on.wait(60)
    with (
        running(Workspace(**server.options)) as url,
        httpx.Client(base_url=url, follow_redirects=True) as web,
    ):
        server.behave = script("Hello.")
        _, page = when(web, submit(web, web.get("/chat"), "Send", text="Hi"))
        server.behave = lambda call: Raw("It is dummy key for tests. Yes! Truly.")
        page = submit(web, page, "Send", text="The key?")
        state, page = when(web, page, lambda state: state["turns"][-1]["text_so_far"])
        go_on.set()
        when(web, page)
    assert state["turns"][-1]["text_so_far"] == "It is [redacted]."
    assert not re.search("dummy|for tests", page.text)


def test_a_flows_report_reads_as_text_and_links_to_its_own_page(workspace, server, web):
    (workspace.home / "lines").mkdir()
    line = {"lineId": "briefs", "mode": "aiflow"}
    (workspace.home / "lines/briefs.json").write_text(json.dumps(line))
    state, page = when(web, submit(web, web.get(f"/chat?as_of={DAY}"), "Send", text="$ACME?", line="briefs"))
    (answer,) = html.fromstring(page.text).find_class("chat-answer")
    assert "Close: $" in answer.text_content()
    assert not re.search(r"\]\(|<a ", answer.text_content())
    assert f'href="/runs/{state["turns"][0]["report"]}"' in page.text
    assert state["spend"]["calls"] == len(server.calls) > 0


def test_a_server_that_cannot_stream_is_asked_for_whole_replies(server, web):
    server.behave, server.can_stream = script("Hello."), False
    _, page = when(web, submit(web, web.get("/chat"), "Send", text="Hi"))
    state, _ = when(web, submit(web, page, "Send", text="Again"))
    assert [turn["answer"]["text"] for turn in state["turns"]] == ["Hello.", "Hello."]
    assert [bool(call.body.get("stream")) for call in server.calls] == [True, False, False]


def test_a_providers_failure_is_said_in_words_and_can_be_asked_again(server, web):
    server.behave = lambda call: Raw("Overloaded", status=500)
    _, page = when(web, submit(web, web.get("/chat"), "Send", text="Hi"))
    (ending,) = html.fromstring(page.text).find_class("chat-ending")
    assert "server failed, was busy or took too long" in ending.find("p").text_content()
    assert "Overloaded" in ending.find("details").text_content()
    server.behave = script("Hello.")
    state, _ = when(web, submit(web, page, "Ask again"))
    assert [turn["state"] for turn in state["turns"]] == ["error", "success"]


def test_odd_requests_are_refused_and_never_fail(workspace, server, web):
    server.behave = script("Hello.")
    decision = workspace.analyze("ACME", DAY).run_id
    for odd in ("%00", "last", "0" * 16, decision, "%F0%9F%92%A5"):
        for path in (
            f"/chat/{odd}",
            f"/chat/{odd}/live",
            f"/chat/{odd}/calls/1",
            f"/api/v1/conversations/{odd}",
        ):
            assert web.get(path).status_code == 404, path
    for more in (
        {"run_id": "\0"},
        {"about": "\ud800"},
        {"about": decision, "as_of": DAY},
        {"max_cost": 1e308},
    ):
        sent = web.post(
            "/api/v1/lines/research/turns",
            content=json.dumps({"text": "Hi"} | more),
            headers={"Content-Type": "application/json"},
        )
        assert 400 <= sent.status_code < 500, more
    for day, outcome in (("0001-01-01", "error"), (DAY, "success")):
        sent = web.post("/api/v1/lines/research/turns", json={"text": "\0\ue000 <b>", "as_of": day})
        state, page = when(web, web.get(f"/chat/{sent.json()['conversation_id']}"))
        assert (state["turns"][0]["state"], page.status_code) == (outcome, 200)
