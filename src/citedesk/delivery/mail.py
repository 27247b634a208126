"""This module sends an email.

Apprise reads the address, knows the providers, and connects. The email itself is made here, because Apprise
would give each attempt a new Message-ID, and would derive the plain text from the HTML.
"""

import smtplib
from email.encoders import encode_base64
from email.header import Header
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import formataddr, formatdate
from typing import Any

from apprise.plugins.email.smtp import AppriseSMTPController

from citedesk.delivery.failures import RecipientRefused, Setback, of_exception
from citedesk.delivery.parcel import Parcel


class _Connection(AppriseSMTPController):
    """This is Apprise's connection, which here lets a refusal be seen, and notes how far the email got."""

    handed_over = False

    def submit(self, sender: str, recipients: list[str], email: bytes) -> None:
        """Send the email to all of the recipients, or else to none."""
        server: Any = self._socket
        server.ehlo_or_helo_if_needed()
        _expect(server.mail(sender), smtplib.SMTPResponseException)
        for recipient in recipients:
            _expect(server.rcpt(recipient), RecipientRefused)
        self.handed_over = True
        _expect(server.data(email), smtplib.SMTPDataError)


def _expect(reply: tuple[int, bytes], refusal: type[smtplib.SMTPResponseException]) -> None:
    if not 200 <= reply[0] < 300:
        raise refusal(*reply)


def send_email(plugin: Any, parcel: Parcel, message_id: str) -> Setback | None:
    """Send the parcel to the plugin's one recipient, and return what went wrong, if anything."""
    connection = _Connection(
        plugin.smtp_host,
        plugin.port,
        plugin.secure_mode,
        plugin.user,
        plugin.password,
        plugin.verify_certificate,
        plugin.socket_connect_timeout,
    )
    recipients = list(dict.fromkeys([plugin.targets[0][1], *sorted(plugin.cc | plugin.bcc)]))
    try:
        email = _composed(plugin, parcel, message_id)
        with connection:
            connection.submit(plugin.from_addr[1], recipients, email)
    except Exception as error:  # its text could hold the password
        return of_exception(error, handed_over=connection.handed_over)
    return None


def _composed(plugin: Any, parcel: Parcel, message_id: str) -> bytes:
    email = _content(parcel)
    # A reader's program would decode "=?utf-8?...?=" in a plain subject, so such a subject is itself encoded.
    plain = parcel.subject.isascii() and "=?" not in parcel.subject
    headers = {
        "Subject": Header(parcel.subject, "us-ascii" if plain else "utf-8", header_name="Subject").encode(),
        "From": formataddr(tuple(plugin.from_addr)),
        "To": formataddr(plugin.targets[0]),
        "Cc": ", ".join(sorted(plugin.cc - plugin.bcc)),
        "Reply-To": ", ".join(sorted(plugin.reply_to)),
        "Date": formatdate(localtime=True),
        "Message-ID": f"<{message_id}@citedesk.invalid>",
        "Auto-Submitted": "auto-generated",
    }
    for name, value in [*headers.items(), *plugin.headers.items()]:
        if value and name not in email:
            email[name] = value
    return email.as_bytes(policy=compat32.clone(linesep="\r\n", max_line_length=None))


def _content(parcel: Parcel) -> MIMEBase:
    body: MIMEBase = MIMEText(parcel.message.text, "plain", "utf-8")
    if parcel.message.html:
        body = MIMEMultipart("alternative", None, [body, MIMEText(parcel.message.html, "html", "utf-8")])
    if not parcel.attachments:
        return body
    whole = MIMEMultipart("mixed", None, [body])
    for attachment in parcel.attachments:
        part = MIMEBase(*attachment.media_type.split("/"))
        if part.get_content_maintype() == "text":
            part.set_param("charset", "utf-8")
        part.set_payload(attachment.content)
        encode_base64(part)
        part.add_header("Content-Disposition", "attachment", filename=attachment.name)
        whole.attach(part)
    return whole
