"""These records hold a message, where it can go, and what became of it. None holds an address."""

from typing import Literal

from citedesk.records.base import Record
from citedesk.records.runs import Failure

Status = Literal["sent", "already_sent", "failed", "unknown"]


def address_label(destination: str, service: str, position: int, recipient: int | None) -> str:
    """Return how a person is told which address is meant, with nothing of the address in it."""
    among = f", recipient {recipient}" if recipient else ""
    return f"{destination} ({service}, address {position}{among})"


class Message(Record):
    """A message has one form for each kind of service. All but `html` are plain text, with nothing escaped."""

    subject: str
    text: str
    html: str | None = None
    """This is a whole page for an email. Without one, the email shows `text`."""
    short: str | None = None
    """Chat services show this under the subject, cut to their limits. Without it, they show `text`."""


class Destination(Record):
    """A destination is a name for one or more addresses."""

    name: str
    variable: str
    """This variable of the environment holds the addresses."""
    services: list[str] = []
    """This has the service of each address that can be used, such as `email` or `Slack`."""
    problems: list[str] = []
    """These say why an address cannot be used."""


class Receipt(Record):
    """A receipt says what became of a message at one address."""

    destination: str
    position: int
    """This is the address's place among those of its destination, from 1."""
    recipient: int | None = None
    """This is the recipient's place in an address that has several."""
    service: str
    status: Status
    """It is `unknown` if the message went out and no answer came, so that it may have arrived."""
    message_id: str
    """Every attempt to bring this message to this address has the same id."""
    possible_repeat: bool = False
    """An earlier attempt has no known end, so the receiver may now have the message twice."""
    error: Failure | None = None
    """A message that was sent has one only if an attachment did not follow it."""

    @property
    def label(self) -> str:
        """Return the destination, the service and the address's place, in a few words."""
        return address_label(self.destination, self.service, self.position, self.recipient)


class Delivery(Record):
    """A delivery is the sending of one message to every address that was asked for."""

    run_id: str | None = None
    """A test and a notice have no run."""
    subject: str
    ok: bool
    """Every address has the message, from this attempt or an earlier one."""
    receipts: list[Receipt]
    left_out: list[str] = []
    """These say which notes were not attached, and why."""

    @property
    def failures(self) -> list[Failure]:
        """Return what went wrong. Each names the destination, the cause and the fix."""
        return [receipt.error for receipt in self.receipts if receipt.error]
