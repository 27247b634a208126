"""This module says why a message did not arrive, and what to do.

A server can echo a secret in any encoding, so none of its words are passed on: only its status, and which
known phrase it used.
"""

import re
import smtplib
import socket
import ssl
from collections.abc import Iterator
from typing import Literal, NamedTuple


class Setback(NamedTuple):
    """A setback is why an attempt went wrong, and what became of the message."""

    code: str
    cause: str
    fix: str
    status: Literal["failed", "unknown", "sent"] = "failed"
    """It is `sent` if the text arrived, and only an attachment did not."""


_CHECK_SECRET = "Check the password or token in {variable}."
_CHECK_HOST = "Check the host and the port in {variable}, and that the server is running."
_CHECK_RECIPIENT = "Check the recipient in {variable}."
_TRY_LATER = "Try again later."
_SEE_IF_ARRIVED = "It may have arrived. Another try sends it again, under the same id."

NO_ANSWER = Setback(
    "delivery_timeout", "the server did not answer in time (timeout)", _SEE_IF_ARRIVED, "unknown"
)
_CUT_OFF = Setback("delivery_cut_off", "the connection closed before the answer", _SEE_IF_ARRIVED, "unknown")
_KNOWN_PHRASES = {
    "invalid_auth|not_authed|invalid_token|token_revoked|token_expired|account_inactive": Setback(
        "delivery_authentication", "authentication failed", _CHECK_SECRET
    ),
    "channel_not_found|channel_is_archived|is_archived|chat not found": Setback(
        "delivery_recipient", "the channel or chat was not found", _CHECK_RECIPIENT
    ),
    "not_in_channel|bot was blocked|bot was kicked|bot is not a member|initiate conversation": Setback(
        "delivery_recipient",
        "the bot may not write there",
        "Add the bot to the channel, or start a chat with it.",
    ),
    "missing_scope": Setback(
        "delivery_authentication", "the token lacks a scope", "Give the app chat:write and files:write."
    ),
}


def of_complaints(complaints: list[str]) -> Setback:
    """Explain a refusal from what Apprise logged of it."""
    said = "\n".join(complaints)
    found = re.search(r"error=(\d{3})\b", said)
    status = int(found[1]) if found else None
    for phrases, setback in _KNOWN_PHRASES.items():
        if re.search(phrases, said):
            return setback if status in (None, 200) else _with_status(setback, f"HTTP {status}")
    if status is None or status < 300:
        return Setback("delivery_failed", "the service did not take it", "Check the address in {variable}.")
    return _with_status(_of_http_status(status), f"HTTP {status}")


def _of_http_status(status: int) -> Setback:
    if status in (401, 403, 407):
        return Setback("delivery_authentication", "authentication failed", _CHECK_SECRET)
    if status < 400:
        return Setback("delivery_http", "the server redirects", "Put the final address in {variable}.")
    if status in (404, 410):
        return Setback("delivery_http", "there is no such address", "Check the path or token in {variable}.")
    if status == 413:
        return Setback("delivery_http", "the message is too large", "Raise the server's limit on a request.")
    if status == 429:
        return Setback("delivery_http", "the server has had too many requests", _TRY_LATER)
    if status == 504:
        return Setback("delivery_timeout", "a gateway got no answer (timeout)", _SEE_IF_ARRIVED, "unknown")
    if status >= 500:
        return Setback("delivery_http", "the server failed", _TRY_LATER)
    return Setback(
        "delivery_http", "the server refused it", "Check the address in {variable}, and the server's log."
    )


def of_exception(error: BaseException, *, handed_over: bool) -> Setback:
    """Explain an exception. `handed_over` says whether the server may have had the whole message by then."""
    causes = list(_causes(error))

    def caused_by(kind: type[BaseException]) -> bool:
        return any(isinstance(cause, kind) for cause in causes)

    if isinstance(error, smtplib.SMTPResponseException | smtplib.SMTPNotSupportedError):
        return _of_smtp_reply(error)
    if caused_by(ssl.SSLCertVerificationError):
        fix = "Use the host's name that is on its certificate, or add its authority to those that you trust."
        return Setback("delivery_tls", "the server's certificate is not trusted", fix)
    if caused_by(ConnectionRefusedError):
        return Setback("delivery_refused", "the connection was refused", _CHECK_HOST)
    if caused_by(socket.gaierror):
        return Setback("delivery_unreachable", "the host was not found", _CHECK_HOST)
    if handed_over:
        return NO_ANSWER if caused_by(TimeoutError) else _CUT_OFF
    if caused_by(TimeoutError):
        return Setback("delivery_timeout", NO_ANSWER.cause, _CHECK_HOST)
    if caused_by(ssl.SSLError):
        return Setback(
            "delivery_tls", "TLS could not be set up", "Check the scheme and the port in {variable}."
        )
    if isinstance(error, OSError):
        return Setback("delivery_unreachable", "the server could not be reached", _CHECK_HOST)
    cause = f"the message could not be made ({type(error).__name__})"
    return Setback(
        "delivery_failed", cause, "Check {variable} for characters that the service does not take."
    )


def may_have_left(error: BaseException) -> bool:
    """Say whether an HTTP request that raised this can have reached the server."""
    from urllib3.exceptions import MaxRetryError

    # `requests` tries once, and urllib3 reports a connection that was never made as having run out of tries.
    never_connected = any(isinstance(cause, MaxRetryError) for cause in _causes(error))
    return isinstance(error, OSError) and not isinstance(error, ValueError) and not never_connected


def _of_smtp_reply(error: smtplib.SMTPException) -> Setback:
    if not isinstance(error, smtplib.SMTPResponseException):
        fix = (
            "Use mailtos:// for a server that needs TLS, and mailto:// for one that has none, in {variable}."
        )
        return Setback("delivery_authentication", "the server does not offer that TLS or authentication", fix)
    if 400 <= error.smtp_code < 500:
        setback = Setback("delivery_smtp", "the server put it off", _TRY_LATER)
    elif isinstance(error, smtplib.SMTPAuthenticationError) or error.smtp_code == 530:
        fix = "Check the user and the password in {variable}. Many providers need mailtos:// and an app password."
        setback = Setback("delivery_authentication", "authentication failed", fix)
    elif isinstance(error, RecipientRefused):
        setback = Setback("delivery_recipient", "the server refused a recipient", _CHECK_RECIPIENT)
    elif error.smtp_code == 552:
        setback = Setback(
            "delivery_smtp", "the email is too large", "Raise the server's limit, or the mailbox's."
        )
    else:
        setback = Setback("delivery_smtp", "the server refused it", "Check the sender (from=) in {variable}.")
    return _with_status(setback, f"SMTP {error.smtp_code}")


class RecipientRefused(smtplib.SMTPResponseException):
    """The mail server refused one of an email's recipients."""


def _with_status(setback: Setback, status: str) -> Setback:
    return setback._replace(cause=f"{setback.cause} ({status})")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
