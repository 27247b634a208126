"""A real SMTP server on loopback that demands a password, and keeps what it is sent."""

import asyncio
import email
import email.policy
import logging
import socket
from urllib.parse import quote

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USER, PASSWORD = "desk", "p@ss/w0rd #7&x"
SENDER, READER = "desk@example.com", "ana@example.com"
logging.getLogger("mail.log").disabled = True  # the server's own log, which warns at every login


class SmtpServer:
    """Use it with `with`, and put `address` in CITEDESK_SEND_TO. `received` has each email that it took, parsed.

    `script` holds what to do with the next emails: a reply such as "451 Try later", "drop" (take the email and
    close with no answer) or "hang" (take it and never answer). `on_request` is called after an email is taken
    and before it is answered. With `tls`, an SSL context, the server demands STARTTLS.
    """

    def __init__(self, tls=None):
        self.received, self.recipients, self.script, self.unknown_readers = [], [], [], set()
        self.on_request = lambda message: None
        self._tls = tls
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            server_hostname="localhost",
            ready_timeout=30,
            authenticator=self._authenticate,
            auth_require_tls=bool(tls),
            require_starttls=bool(tls),
            tls_context=tls,
        )

    @property
    def address(self):
        return self.address_with()

    def address_with(self, password=PASSWORD, to=READER):
        scheme = "mailtos" if self._tls else "mailto"
        return f"{scheme}://{USER}:{quote(password, safe='')}@127.0.0.1:{self.port}?from={SENDER}&to={to}"

    def _authenticate(self, server, session, envelope, mechanism, given):
        if (given.login, given.password) == (USER.encode(), PASSWORD.encode()):
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message=f"535 Wrong: {given.password.decode()}")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not session.authenticated:
            return "530 Authentication required"
        if address in self.unknown_readers:
            return f"550 No such user: {address}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        step = self.script.pop(0) if self.script else None
        if step not in (None, "drop", "hang"):
            return step
        self.received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients.append(envelope.rcpt_tos)
        self.on_request(self.received[-1])
        if step == "drop":
            server.transport.abort()
        if step == "hang":
            await asyncio.Event().wait()
        return "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *exception):
        self._controller.stop()
