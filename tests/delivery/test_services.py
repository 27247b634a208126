"""What each service receives, and what is said when it refuses."""

import html
import ipaddress
import re
import socket
import ssl
from datetime import UTC, datetime, timedelta

import pytest

from citedesk.delivery.addresses import AddressBook
from citedesk.delivery.parcel import Attachment, Parcel
from citedesk.delivery.services import attempt
from citedesk.records.delivery import Message
from tests.support.chat_servers import SLACK_BOT, TELEGRAM_BOT
from tests.support.smtp_server import READER, SmtpServer

HEADLINE = (
    r"AT&T <!channel> <@U123> @everyone @here <https://evil.example|Results> [x](https://evil.example) "
    r"<b>up <i> &lt; *5%* _a_ `b` ||c|| :rocket: C:\new\table"
)
NOTE = Attachment("ACME-2024-06-14.html", "text/html", "<p>Año</p>".encode())


def send(address, subject="Subject", text="Text", *, attachments=(), **forms):
    (only,) = AddressBook({"CITEDESK_SEND_TO": address}).chosen(None)[1]
    message = Message(subject=subject, text=text, **forms)
    return attempt(only, Parcel("digest", message, attachments=attachments), "abc123")


def visible(text):
    return text.replace("\u200b", "")


def test_an_email_has_both_forms_its_file_and_one_stable_id(smtp):
    assert send(smtp.address, text="Plain −5%\n.\nEnd", html="<p>Rich</p>", attachments=(NOTE,)) is None
    (email,) = smtp.received
    assert email.get_body("plain").get_content().splitlines() == ["Plain −5%", ".", "End"]
    assert email.get_body("html").get_content() == "<p>Rich</p>"
    assert [(f.get_filename(), f.get_content()) for f in email.iter_attachments()] == [
        (NOTE.name, "<p>Año</p>")
    ]
    assert email.get_all("Message-ID") == ["<abc123@citedesk.invalid>"]


def test_a_subject_arrives_as_its_own_text_and_adds_no_header(smtp):
    subjects = [
        "Telefónica cae un −23 %, トヨタ sube 📈 y " + "señal " * 20 + "fin",
        "ACME\r\nBcc: eve@example.com\r\n\r\nBody",
        "ACME\u2028Bcc: eve@example.com\x85X: y",
        "=?utf-8?q?ACME=0D=0ABcc:_eve@example.com?=",
        HEADLINE,
    ]
    for subject in subjects:
        assert send(smtp.address, subject) is None
        assert smtp.received[-1]["Subject"] == " ".join(subject.split())
        assert smtp.received[-1].keys() == smtp.received[0].keys()
        assert smtp.recipients[-1] == [READER]


def test_starttls_is_used_and_the_certificate_is_checked(tmp_path, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate := _self_signed(tmp_path / "server.pem"))
    (tmp_path / "none.pem").touch()
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    with SmtpServer(tls=context) as smtp:
        assert send(smtp.address).code == "delivery_tls"
        assert send(smtp.address.replace("mailtos:", "mailto:")).code == "delivery_authentication"
        assert smtp.received == []
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert send(smtp.address) is None
        assert len(smtp.received) == 1


def _self_signed(path):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.now(UTC), timedelta(days=1)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed, pem = builder.add_extension(hosts, False).sign(key, hashes.SHA256()), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


@pytest.mark.parametrize("options", ["", "?format=markdown&emojis=yes&blocks=no"])
def test_slack_gets_plain_text_that_calls_on_nobody(slack, options):
    assert send(slack.address + options, HEADLINE[:90], "Long", short=HEADLINE, attachments=(NOTE,)) is None
    (posted,) = slack.received
    texts = [block["text"] for block in posted.json["attachments"][0]["blocks"]]
    assert [text["type"] for text in texts] == ["plain_text", "plain_text"]
    assert [visible(html.unescape(text["text"])) for text in texts] == [HEADLINE[:90].strip(), HEADLINE]
    assert not any(re.search(r"[<>]|@\w|:rocket:", text["text"]) for text in texts)
    assert b"github" not in posted.body


@pytest.mark.parametrize("options", ["", "?format=markdown&emojis=yes"])
def test_telegram_gets_html_in_which_only_the_subject_is_marked_up(telegram, options):
    assert send(telegram.address + options, HEADLINE, "Long", short=f"{HEADLINE}\nNext") is None
    text = telegram.received[0].json["text"]
    assert re.findall("<[^>]*>", text) == ["<b>", "</b>"]
    assert visible(html.unescape(re.sub("</?b>", "", text))) == f"{HEADLINE}\n{HEADLINE}\nNext"


def test_discord_gets_escaped_markdown(discord):
    short = f"{HEADLINE}\n# Big\n- item\n1. first\n-# small"
    assert send(discord.address, "ACME", short=short) is None
    heading, text = discord.received[0].json["content"].split("\n", 1)
    assert heading == "**ACME**"
    assert visible(re.sub(r"\\(.)", r"\1", text)) == short
    assert not re.search(r"[*_`|<>\[\]#]|@\w|:rocket:|^(-|\d\.) ", re.sub(r"\\.", "x", text), re.M)


@pytest.mark.parametrize(
    "short", ["\n".join(["📈 <&> fell 12.5 billion"] * 900), "&*📈" * 9000, "", "& " * 5000]
)
def test_a_long_or_empty_message_fits_every_chat(slack, telegram, discord, short):
    for mock in (slack, telegram, discord):
        assert send(mock.address, "📈 & < @a " * 60, short) is None
        assert len(mock.received) == 1
    if "\n" in short:
        assert telegram.received[0].json["text"].endswith("fell 12.5 billion\n…")


def test_files_follow_the_text_in_a_chat_that_takes_them(slack, telegram, discord):
    bot = f"slack://{SLACK_BOT}/#research"
    for mock, address in ((slack, bot), (telegram, telegram.address), (discord, discord.address)):
        assert send(address, attachments=(NOTE,)) is None
        assert b"Text" in mock.received[0].body
        assert sum(NOTE.content in posted.body for posted in mock.received) == 1


def test_a_file_that_fails_does_not_make_the_text_count_as_unsent(slack, telegram):
    slack.may_upload = False
    setback = send(f"slack://{SLACK_BOT}/#research", attachments=(NOTE,))
    assert (setback.status, setback.cause) == ("sent", "the token lacks a scope")
    telegram.script = [None, 413]
    assert send(telegram.address, attachments=(NOTE,)).status == "sent"
    telegram.script = [500]
    assert send(telegram.address, attachments=(NOTE,)).status == "failed"


def test_a_chats_refusal_is_explained(slack, telegram):
    causes = {
        slack.address[:-1] + "X": "authentication failed (HTTP 403)",
        f"slack://{SLACK_BOT}X/#research": "authentication failed",
        f"slack://{SLACK_BOT}/#other": "the channel or chat was not found",
        f"tgram://{TELEGRAM_BOT}X/42": "authentication failed (HTTP 401)",
        f"tgram://{TELEGRAM_BOT}/7": "the channel or chat was not found (HTTP 400)",
    }
    assert {address: send(address).cause for address in causes} == causes


def test_a_plain_web_address_is_a_webhook_and_keeps_its_query(hook):
    assert send(f"{hook.url}/in/a%2Fb?sig=x%2By&v=1", HEADLINE, HEADLINE) is None
    (posted,) = hook.received
    assert posted.path == "/in/a%2Fb?sig=x%2By&v=1"
    assert (posted.json["title"], posted.json["message"]) == (HEADLINE, HEADLINE)
    assert posted.json["id"] == posted.headers["Idempotency-Key"] == "abc123"


def test_another_of_apprises_services_gets_the_short_form(hook):
    assert send(f"form://127.0.0.1:{hook.port}/in", short="Short @everyone") is None
    assert b"message=Short+%40%E2%80%8Beveryone" in hook.received[0].body


@pytest.mark.parametrize(
    ("step", "status", "code", "said"),
    [
        (302, "failed", "delivery_http", "redirects (HTTP 302)"),
        (401, "failed", "delivery_authentication", "HTTP 401"),
        (404, "failed", "delivery_http", "HTTP 404"),
        (429, "failed", "delivery_http", "HTTP 429"),
        (503, "failed", "delivery_http", "HTTP 503"),
        ("drop", "unknown", "delivery_cut_off", "closed"),
        ("hang", "unknown", "delivery_timeout", "timeout"),
    ],
)
def test_a_webhooks_failure_is_explained(hook, step, status, code, said):
    hook.script = [step]
    setback = send(hook.address + ("?rto=0.1" if step == "hang" else ""))
    assert (setback.status, setback.code) == (status, code)
    assert said in setback.cause
    assert len(hook.received + hook.refused) <= 1


def test_a_mail_servers_failure_is_explained(smtp):
    def ending(address=smtp.address, *script):
        smtp.script = list(script)
        setback = send(address)
        return setback.status, setback.cause

    assert ending(smtp.address_with("wrong")) == ("failed", "authentication failed (SMTP 535)")
    assert ending(smtp.address, "451 Later") == ("failed", "the server put it off (SMTP 451)")
    smtp.unknown_readers = {"bo@example.com"}
    assert ending(smtp.address + "&cc=bo@example.com") == (
        "failed",
        "the server refused a recipient (SMTP 550)",
    )
    assert smtp.received == []
    assert ending(smtp.address, "drop") == ("unknown", "the connection closed before the answer")
    assert ending(smtp.address + "&cto=1", "hang") == (
        "unknown",
        "the server did not answer in time (timeout)",
    )


def test_a_server_that_is_down_or_silent_is_known_not_to_have_the_message():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{ours.getsockname()[1]}"
        email = f"mailto://{place}?from=a@example.com&cto=0.1"
        for address in (f"json://{place}/in", email):
            assert send(address)[::3] == ("delivery_refused", "failed")
        ours.listen()
        assert send(email)[::3] == ("delivery_timeout", "failed")


def test_a_whole_attempt_is_bounded(hook, monkeypatch):
    monkeypatch.setattr("citedesk.delivery.services.LONGEST_ATTEMPT", 0.1)
    hook.script = ["hang"]
    assert send(hook.address)[::3] == ("delivery_timeout", "unknown")
