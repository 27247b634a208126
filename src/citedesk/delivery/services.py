"""This module hands a parcel to an address, in the form that its service takes.

A known service's plugin is given its final text through `send`. Apprise's `notify` would convert the text,
and could read emoji, escapes and mentions in it.
"""

import threading
from typing import Any

from apprise import AppriseAttachment, NotifyFormat, NotifyType, OverflowMode
from apprise.attachment.memory import AttachMemory

from citedesk.delivery import chat_text
from citedesk.delivery.addresses import DISCORD, EMAIL, SLACK, TELEGRAM, WEBHOOK, Address
from citedesk.delivery.failures import NO_ANSWER, Setback, may_have_left, of_complaints, of_exception
from citedesk.delivery.mail import send_email
from citedesk.delivery.parcel import Parcel
from citedesk.delivery.private_log import PluginLog, libraries_silenced

LONGEST_ATTEMPT = 120.0
"""A server that answers a byte at a time trips no socket's timeout, so a whole attempt gets this many seconds."""


def attempt(address: Address, parcel: Parcel, message_id: str) -> Setback | None:
    """Try once to send the parcel, and return what went wrong, if anything."""
    endings: list[Setback | None] = []

    def send() -> None:
        with libraries_silenced():
            if address.service == EMAIL:
                endings.append(send_email(address.plugin, parcel, message_id))
            else:
                endings.append(_send_by_plugin(address, parcel, message_id))

    thread = threading.Thread(target=send, name="citedesk-delivery", daemon=True)
    thread.start()
    thread.join(LONGEST_ATTEMPT)
    return endings[0] if endings else NO_ANSWER


def _send_by_plugin(address: Address, parcel: Parcel, message_id: str) -> Setback | None:
    address.plugin.logger = log = PluginLog()
    send = _SENDERS.get(address.service, _to_another_service)
    try:
        if send(address.plugin, parcel, message_id):
            return None
    except Exception as error:  # its text could hold a token
        log.exception_handled = error
    if raised := log.exception_handled:
        setback = of_exception(raised, handed_over=may_have_left(raised))
    else:
        setback = of_complaints(log.complaints)
    if log.text_was_sent and parcel.attachments:
        fix = (
            "`citedesk runs export` writes a note as a file." if setback.status == "unknown" else setback.fix
        )
        return setback._replace(status="sent", fix=fix)
    return setback


def _to_webhook(plugin: Any, parcel: Parcel, message_id: str) -> bool:
    plugin.headers["Idempotency-Key"] = message_id
    plugin.payload_extras |= {
        "id": message_id,
        "kind": parcel.kind,
        "run_id": parcel.run_id,
        "data": parcel.data,
    }
    return bool(plugin.send(parcel.message.text, parcel.subject, _tone(parcel), attach=_files(parcel)))


def _to_slack(plugin: Any, parcel: Parcel, message_id: str) -> bool:
    header, text = chat_text.for_slack(parcel)
    plugin.use_blocks = True  # only a block can be marked as plain text
    plugin.include_footer = False
    if plugin.workflow_path:  # a workflow gets one text, in which Apprise would not escape the header
        header, text = "", chat_text.for_slack_workflow(parcel)
    files = _files(parcel) if plugin.access_token else None  # an incoming webhook takes no files
    return bool(plugin.send(text, header, _tone(parcel), attach=files, body_format=NotifyFormat.TEXT))


def _to_telegram(plugin: Any, parcel: Parcel, message_id: str) -> bool:
    plugin.content, plugin.telegram_caption_maxlen = "before", 0  # the text goes first, and by itself
    text = chat_text.for_telegram(parcel)
    return bool(
        plugin.send(text, attach=_files(parcel), body_format=NotifyFormat.HTML, body_passthrough=False)
    )


def _to_discord(plugin: Any, parcel: Parcel, message_id: str) -> bool:
    plugin.fields = False
    return bool(plugin.send(chat_text.for_discord(parcel), attach=_files(parcel)))


def _to_another_service(plugin: Any, parcel: Parcel, message_id: str) -> bool:
    title, text = chat_text.for_another_service(parcel, plugin.body_maxlen)
    files = _files(parcel) if plugin.attachment_support else None
    form = {"body_format": NotifyFormat.TEXT, "overflow": OverflowMode.TRUNCATE}
    return bool(plugin.notify(body=text, title=title, notify_type=_tone(parcel), attach=files, **form))


_SENDERS = {WEBHOOK: _to_webhook, SLACK: _to_slack, TELEGRAM: _to_telegram, DISCORD: _to_discord}


def _tone(parcel: Parcel) -> NotifyType:
    return NotifyType.FAILURE if parcel.kind == "notice" else NotifyType.INFO


def _files(parcel: Parcel) -> AppriseAttachment | None:
    if not parcel.attachments:
        return None
    files = AppriseAttachment()
    for name, media_type, content in parcel.attachments:
        file = AttachMemory(content=content, name=name, mimetype=media_type)  # type: ignore[no-untyped-call]
        files.add(file)
    return files
