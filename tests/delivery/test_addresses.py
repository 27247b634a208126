"""Where addresses come from, and that they go nowhere else."""

import json
import logging
import sys
from urllib.parse import quote, quote_plus

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.flows.delivering import send_notice
from tests.support.chat_servers import SLACK_BOT, SLACK_HOOK, TELEGRAM_BOT
from tests.support.markets import DAY
from tests.support.smtp_server import PASSWORD
from tests.support.webhook_server import TOKEN


def test_doctor_lists_the_workspaces_destinations_and_sends_nothing(empty, smtp, hook, slack, telegram, cli):
    empty.home.mkdir(exist_ok=True)
    (empty.home / ".env").write_text(
        f'CITEDESK_SEND_TO="{smtp.address}, {hook.address}"\n'
        f'CITEDESK_SEND_TO_MY_TEAM="{slack.address} {telegram.address} nonsense://{TOKEN}"\n'
    )
    done = cli("doctor", "--json")
    found = [(f["status"], f["message"]) for f in done.json["findings"] if f["topic"] == "delivery"]
    assert found[:2] == [
        ("ok", "default: email, webhook. Nothing was sent."),
        ("ok", "my_team: Slack, Telegram. Nothing was sent."),
    ]
    assert found[2][0] == "problem"
    assert "Address 3 of CITEDESK_SEND_TO_MY_TEAM cannot be parsed" in found[2][1]
    assert TOKEN not in done.out
    assert cli("deliver", "--test", "--to", "My-Team", "--json").json["error"]["code"] == "bad_destination"
    assert smtp.received + hook.received + slack.received + telegram.received == []
    assert cli("deliver", "--test").code == 0
    assert smtp.received[0]["Subject"] == hook.received[0].json["title"] == "A test from citedesk"


@pytest.mark.parametrize(
    ("address", "why"),
    [
        (f"tgram://{TELEGRAM_BOT}", "names no chat"),
        (f"slack://{SLACK_BOT}", "names no channel"),
        ("mailto://127.0.0.1?from=a@example.com&to=nobody", "no email address"),
        ("mailto://127.0.0.1?from=a@example.com&pgp=encrypt", "PGP"),
        ("ana@example.com", "cannot be parsed"),
        ("https://", "cannot be parsed"),
        ("tgram://123:", "cannot be parsed"),
    ],
)
def test_an_address_that_would_go_astray_is_refused(sending_to, address, why):
    (destination,) = sending_to(address).destinations()
    assert destination.services == []
    assert why in destination.problems[0]


def test_a_missing_destination_or_extra_names_its_fix(sending_to, hook, cli, monkeypatch):
    assert "Set CITEDESK_SEND_TO to" in cli("deliver", "--test").err
    workspace = sending_to(team=hook.address, desk_2025=hook.address)
    assert "Set CITEDESK_SEND_TO_BOSS to" in cli("deliver", "--test", "--to", "boss").err
    with pytest.raises(CitedeskError, match="These are set: desk_2025, team"):
        workspace.deliver_test()
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert "needs the `delivery` extra" in cli("deliver", "--test", "--to", "team").err
    assert hook.received == []


def test_an_address_on_the_command_line_is_refused_and_not_shown(sending_to, hook, cli):
    sending_to(hook.address)
    for given in (hook.address + "2", f"{TOKEN}@example.com", f"xoxb-{TOKEN}"):
        for arguments in (["--test", "--to", given], ["last", "--to", given], ["last", given], [given]):
            done = cli("deliver", *arguments, "--json")
            assert done.code == 2
            assert TOKEN.lower() not in (done.out + done.err).lower()
    assert hook.received == []


def test_no_secret_reaches_the_terminal_a_log_or_the_workspace(
    workspace, sending_to, smtp, hook, slack, telegram, cli, caplog, tmp_path
):
    wrong = "n0t/the p@ssword"
    addresses = [smtp.address, smtp.address_with(wrong, "bo@example.com"), hook.address]
    sending_to(*addresses, slack.address, telegram.address, broken=f"mailto://desk:{TOKEN}@?to=x")
    run = workspace.brief("ACME", DAY).run_id
    caplog.set_level(1)
    smtp.script = [f"554 {PASSWORD} {quote(PASSWORD)}"]
    hook.script, slack.script, telegram.script = [500], [500], ["drop"]  # a refusal echoes the request
    commands = [["deliver", run], ["deliver", run, "--json"], ["doctor"], ["runs", "show", run]]
    results = [cli(*command) for command in (*commands, ["runs", "export", run, "-o", tmp_path / "run.json"])]
    assert results[0].err.count("default (") == 5
    written = [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    everything = "".join([caplog.text, *written, *(done.out + done.err for done in results)])
    assert "delivery_ended" in everything
    secrets = [
        PASSWORD,
        wrong,
        TOKEN,
        SLACK_HOOK.split("/")[2],
        TELEGRAM_BOT.split(":")[1],
        "ana@example.com",
    ]
    for secret in secrets:
        assert not any(form in everything for form in (secret, quote(secret, safe=""), quote_plus(secret)))
    logging.getLogger("apprise").warning("The program's own use is still logged.")
    assert "own use" in caplog.text


def test_the_redactor_strikes_each_secret_part_and_no_ordinary_word(sending_to):
    email = f"mailtos://research:{quote(PASSWORD, safe='')}@smtp.example.com?to=ana@example.com"
    webhook = "jsons://example.com/notifications/aB3dE6gH9?+Authorization=Bearer%20t0ken-xyz-1&pass=hunter"
    others = [f"slack://{SLACK_BOT}/#earnings", f"tgram://{TELEGRAM_BOT}/42"]
    redact = sending_to(email, *others, team=webhook).redact
    encoded = [quote(PASSWORD, safe=""), quote_plus(PASSWORD), json.dumps(PASSWORD).replace("/", "\\/")[1:-1]]
    tokens = ["aB3dE6gH9", "t0ken-xyz-1", "hunter", SLACK_BOT, TELEGRAM_BOT.split(":")[1]]
    for secret in (email, webhook, PASSWORD, *encoded, *tokens):
        assert redact(f"It said {secret} twice") == "It said [redacted] twice"
    ordinary = "Our research on earnings and notifications at example.com has 123456789 shares and 42 notes."
    assert redact(ordinary) == ordinary


def test_a_notice_has_no_run_no_secret_and_an_id_from_its_key(sending_to, hook):
    runtime = sending_to(hook.address)._runtime
    for key in ("friday", "friday", "monday"):
        assert send_notice(runtime, "The fetch failed", f"It said {TOKEN}.", key=key).ok
    first, second, third = (posted.json for posted in hook.received)
    assert first["id"] == second["id"] != third["id"]
    assert (first["kind"], first["run_id"], first["message"]) == ("notice", None, "It said [redacted].")
    assert Workspace().runs.list() == []
