"""Which runs are sent, and what a retry repeats."""

import asyncio
import base64
from pathlib import Path

import pytest

from citedesk import CitedeskError, Point
from citedesk.delivery import services
from citedesk.flows.mcp import clock_at, local_tools
from citedesk.present.report_message import report_message
from citedesk.tools.gate import Gate
from tests.journal.edits import edit_journal
from tests.support.markets import CUTOFF, DAY, TICKERS
from tests.support.smtp_server import READER


def statuses(delivery):
    return [receipt.status for receipt in delivery.receipts]


def refusal(workspace, run):
    with pytest.raises(CitedeskError) as caught:
        workspace.deliver(run)
    return caught.value.code


@pytest.fixture
def brief(workspace):
    return workspace.brief("ACME", DAY).run_id


def test_a_digest_takes_its_data_and_only_its_published_notes(workspace, sending_to, smtp, hook, quick_depth):
    workspace = sending_to(smtp.address, hook.address)
    digest = workspace.digest(TICKERS[:4], DAY, since="2024-03-01", analyze=2, review=True)
    approved, held = digest.notes
    assert smtp.received + hook.received == []
    workspace.runs.approve(approved.run_id, by="Ana")
    delivery = workspace.deliver(digest.run_id)
    assert statuses(delivery) == ["sent", "sent"]
    (why,) = delivery.left_out
    assert held.ticker in why
    assert "awaits review" in why
    (email,), (posted,) = smtp.received, hook.received
    assert email["Subject"] == posted.json["title"] == delivery.subject
    assert all(approved.ticker in email.get_body(form).get_content() for form in ("plain", "html"))
    assert [file.get_filename() for file in email.iter_attachments()] == [f"{approved.ticker}-{DAY}.html"]
    (file,) = posted.json["attachments"]
    assert (
        base64.b64decode(file["base64"])
        == Path(workspace.runs.result(approved.run_id).files["html"]).read_bytes()
    )
    assert (posted.json["kind"], posted.json["run_id"]) == ("digest", digest.run_id)
    assert posted.json["data"]["stocks"] == digest.to_json()["stocks"]
    assert str(workspace.home).encode() not in posted.body


def test_last_is_the_digest_and_not_its_note(workspace, sending_to, hook, quick_depth):
    workspace = sending_to(hook.address)
    digest = workspace.digest(TICKERS[:2], DAY, since="2024-03-01", analyze=1)
    assert workspace.runs.summary("last").kind == "analyze"
    assert workspace.deliver("last").run_id == digest.run_id
    brief = workspace.brief("ACME", DAY)
    assert workspace.deliver("last").run_id == brief.run_id


def test_a_ticker_after_send_is_told_where_to_go(sending_to, hook, cli):
    sending_to(hook.address)
    for ticker in ("ACME", "BRK.B"):
        refused = cli("digest", "--send", ticker)
        assert (refused.code, "Put tickers first" in refused.err) == (2, True)
    assert hook.received == []


def test_only_what_is_published_and_unaltered_is_sent(workspace, brief, sending_to, hook, quick_depth):
    workspace = sending_to(hook.address)
    held = workspace.analyze("ACME", DAY, review=True).run_id
    assert refusal(workspace, held) == "not_sendable"
    workspace.runs.reject(held, by="Ana", reason="No.")
    assert refusal(workspace, held) == "not_sendable"
    edit_journal(workspace, "UPDATE runs SET outcome = 'published' WHERE id = ?", held)
    assert refusal(workspace, held) == "altered"
    with workspace._runtime.run("mcp") as other:
        other.finish({})
    assert refusal(workspace, other.id) == "not_sendable"
    Path(workspace.runs.result(brief).files["markdown"]).write_text("Buy it all.")
    assert refusal(workspace, brief) == "altered"
    assert hook.received == []


def test_a_retry_skips_each_recipient_who_has_it(brief, sending_to, smtp, hook, cli):
    both = smtp.address_with(to=f"{READER},bo@example.com")
    sending_to(both, hook.address)
    smtp.unknown_readers, hook.script = {"bo@example.com"}, [503]
    first = cli("deliver", brief)
    assert first.code == 1
    assert "Sent to default (email, address 1, recipient 1)." in first.out
    assert (
        "Not delivered to default (webhook, address 2): the server failed (HTTP 503). Try again" in first.err
    )
    smtp.unknown_readers = set()
    workspace = sending_to(hook.address + "?rto=30", both, team=smtp.address_with("a new password"))
    retry = workspace.deliver(brief, ["default", "team"])
    assert statuses(retry) == ["sent", "already_sent", "sent"]
    assert not any(receipt.possible_repeat for receipt in retry.receipts)
    assert smtp.recipients == [[READER], ["bo@example.com"]]
    assert hook.refused[0].json["id"] == hook.received[0].json["id"]
    assert statuses(workspace.deliver(brief, "team")) == ["already_sent"]
    assert cli("deliver", brief, "--again", "--json").json["ok"]
    assert hook.received[1].json["id"] != hook.received[0].json["id"]


def test_an_attempt_with_no_known_end_is_repeated_under_its_id(brief, sending_to, smtp, hook, monkeypatch):
    workspace, attempt = sending_to(smtp.address, hook.address), services.attempt

    def die_after_the_webhook(address, *arguments):
        ending = attempt(address, *arguments)
        if address.service == "webhook":
            raise KeyboardInterrupt
        return ending

    smtp.script = ["drop"]
    with monkeypatch.context() as patch:
        patch.setattr(services, "attempt", die_after_the_webhook)
        with pytest.raises(KeyboardInterrupt):
            workspace.deliver(brief)
    hook.script = [500]  # a failure in between does not settle the doubt
    retries = [workspace.deliver(brief), workspace.deliver(brief)]
    endings = [[(r.status, r.possible_repeat) for r in retry.receipts] for retry in retries]
    assert endings == [[("sent", True), ("failed", True)], [("already_sent", False), ("sent", True)]]
    for ids in ([email["Message-ID"] for email in smtp.received], [p.json["id"] for p in hook.received]):
        assert ids == [ids[0], ids[0]]


def test_the_intent_is_recorded_first_and_the_seal_holds(brief, sending_to, hook, tmp_path):
    workspace, meanwhile = sending_to(hook.address), []
    before = workspace.runs.verify(brief)
    hook.on_request = lambda _: meanwhile.extend(
        [workspace.runs.get(brief).events[-1].kind, refusal(workspace, brief)]
    )
    assert workspace.deliver(brief).ok
    assert meanwhile == ["delivery_started", "run_busy"]
    for run in (brief, workspace.runs.export(brief, tmp_path / "run.json")):
        after = workspace.runs.verify(run)
        assert (after.problems, after.seal, after.entries) == ([], before.seal, before.entries + 2)
    edit_journal(
        workspace, "UPDATE events SET body = replace(body, 'sent', 'failed') WHERE kind = 'delivery_ended'"
    )
    assert "delivery_ended" in workspace.runs.verify(brief).problems[0]


def test_a_forged_call_is_still_found_after_a_delivery(brief, sending_to, hook):
    workspace = sending_to(hook.address)
    assert workspace.deliver(brief).ok
    columns = "id, run_id, step, key, model, status, started_at, request"
    values = "'c', ?, 'brief', 'k', 'm', 'answered', '2024-06-14T20:00:00+00:00', '{}'"
    edit_journal(workspace, f"INSERT INTO calls ({columns}) VALUES ({values})", brief)
    assert "The calls in the record differ" in " ".join(workspace.runs.verify(brief).problems)


def test_a_points_text_stays_text_in_a_reports_email(workspace, brief):
    result = workspace.runs.result(brief)
    point = Point(text="<img src=x> & more\r\nNext", draft="", cites=[])
    notes = [result.notes[-1].model_copy(update={"points": [point]})]
    message = report_message(result.model_copy(update={"notes": notes}))
    assert "&lt;img src=x&gt; &amp; more Next" in message.html
    assert "• <img src=x> & more Next\n" in message.short


def test_no_tool_sends_or_takes_a_recipient(workspace, sending_to, hook):
    """Contracts of import-linter hold the rest: no module that serves a model can import the code that sends."""
    runtime = sending_to(hook.address, team=hook.address)._runtime
    tools = local_tools(runtime, runtime.settings)
    clock = clock_at(runtime, runtime.settings, CUTOFF)
    usual = {"ticker": "ACME", "tickers": ["ACME", "BOLT"]}
    sending = {"to", "send", "deliver", "destination", "recipient", "notify", "email", "address", "webhook"}
    with runtime.run("mcp") as run:
        gate = Gate(tools, list(tools), clock, runtime.journal, run.id, redact=runtime.redactor())
        endings = set()
        for name, tool in tools.items():
            parameters = tool.input_schema["properties"]
            assert sending.isdisjoint([*name.split("_"), *parameters])
            arguments = {key: value for key, value in usual.items() if key in parameters}
            endings.add(asyncio.run(gate.call(name, arguments)).status)
            assert asyncio.run(gate.call(name, arguments | {"to": "team"})).status != "ok"
    assert "ok" in endings
    assert hook.received == []
