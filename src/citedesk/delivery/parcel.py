"""This module holds what is handed to a service: a message, with its files and its data."""

from typing import Any, NamedTuple

from citedesk.records.delivery import Message
from citedesk.text.formatting import one_line

_LONGEST_SUBJECT = 200


class Attachment(NamedTuple):
    """An attachment is a file that goes with a message, where the service takes files."""

    name: str
    media_type: str
    content: bytes


class Parcel(NamedTuple):
    """A parcel is a message and all that goes with it."""

    kind: str
    """This is the kind of its run, or else `notice` or `test`."""
    message: Message
    run_id: str | None = None
    data: dict[str, Any] | None = None
    """A webhook gets this, for a program to read."""
    attachments: tuple[Attachment, ...] = ()

    @property
    def subject(self) -> str:
        """Return the subject as one line, so that nothing in it can start another header."""
        return one_line(self.message.subject, _LONGEST_SUBJECT)
