"""`citedesk digest` shows one page, and never ends quietly when a note or a delivery fails."""

import pytest

from tests.support.markets import DAY
from tests.support.webhook_server import WebhookServer


@pytest.fixture
def hook(monkeypatch):
    with WebhookServer() as running:
        monkeypatch.setenv("CITEDESK_SEND_TO_TEAM", running.address)
        yield running


def test_it_shows_the_page_and_names_an_unknown_ticker(workspace, cli):
    done = cli("digest", "ACME", "NOPE", "--as-of", DAY, "--language", "es")
    assert done.code == 0
    assert all(part in done.out for part in ("Resumen a", "Problemas", "NOPE", ".html"))
    assert "No prices" not in done.out
    assert "Resumen a" in cli("runs", "show", "last").out


def test_the_json_has_each_reason_and_problems_go_to_stderr(workspace, cli, tmp_path):
    (tmp_path / "held.csv").write_text("ticker,shares\nACME,100\n")
    done = cli("digest", "NOPE", "--holdings", "held.csv", "--as-of", DAY, "--json")
    [stock] = done.json["stocks"]
    assert stock["ticker"] == "ACME"
    assert "100" in {reason["code"]: reason["text"] for reason in stock["reasons"]}["over_limit"]
    assert "NOPE" in done.err


def test_a_capped_note_exits_1_and_is_finished_by_resuming_the_digest(workspace, server, cli, tmp_path):
    (tmp_path / "held.csv").write_text("ticker,shares\nACME,100\n")
    command = ["digest", "--holdings", "held.csv", "--as-of", DAY, "--analyze", 1, *server.flags, "--json"]
    assert cli(*command, "--quote").json["ceiling"]["calls"] > 2
    done = cli(*command, "--max-calls", 2)
    assert done.code == 1
    assert "No note on ACME" in done.err
    assert f"runs resume {done.json['run_id']}" in done.err
    resumed = cli("runs", "resume", done.json["run_id"], "--max-calls", 30)
    assert resumed.code == 0
    assert "Notes published: 1 of 1." in resumed.out


def test_nothing_is_sent_until_asked_and_a_failed_delivery_exits_1(workspace, cli, hook):
    command = ["digest", "ACME", "--as-of", DAY]
    assert cli(*command).code == 0
    assert not hook.received
    sent = cli(*command, "--send", "team", "--json")
    assert (sent.code, sent.json["delivery"]["ok"], len(hook.received)) == (0, True, 1)
    assert str(workspace.home).encode() not in hook.received[0].body
    hook.script = [403]
    failed = cli(*command, "--send=team")
    assert failed.code == 1
    assert "team" in failed.err
    assert "Digest as of" in failed.out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--send"], "CITEDESK_SEND_TO"),
        (["--send", "nobody"], "CITEDESK_SEND_TO_NOBODY"),
        (["--quote"], "--analyze"),
        (["--map", "shares=Units"], "--holdings"),
        (["--analyze", "-1"], "--analyze"),
    ],
)
def test_bad_input_is_refused_before_any_work(workspace, cli, arguments, said):
    done = cli("digest", "--as-of", DAY, *arguments)
    assert done.code == 2
    assert said in done.err
    assert not workspace.runs.list()
