"""These records hold passages of documents and stories."""

from datetime import datetime
from typing import Literal

from citedesk.records.base import Record


class Passage(Record):
    """A passage is a short part of a document, or a story, that can be cited."""

    id: str
    """The same passage has the same id in every workspace, and on every date."""
    ticker: str
    document: str
    """This is the name of the file that it came from."""
    form: str | None = None
    """This is an SEC form such as `10-K`, or `transcript`, or `story`."""
    section: str | None = None
    """This is the form's item, such as `Item 1A`."""
    heading: str | None = None
    speaker: str | None = None
    page: int | None = None
    """A PDF's pages are counted from 1."""
    kind: Literal["text", "table"] = "text"
    known_at: datetime
    text: str
