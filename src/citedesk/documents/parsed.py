"""These types hold a document as it was read, before it has a company or a date."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class PassageText(NamedTuple):
    """A passage is a few paragraphs, or a table, short enough to quote. It never crosses a heading or a page."""

    text: str
    """A table has its title and scale first, and then one row to a line, as in `| Revenue | $510 | $480 |`."""
    kind: Literal["text", "table"] = "text"
    section: str | None = None
    """This is the item of an SEC form, such as `Item 1A`. A 10-Q's also has its part: `Part II, Item 1A`.

    An exhibit in the same file as its form has a section such as `Exhibit 99.1`.
    """
    heading: str | None = None
    speaker: str | None = None
    page: int | None = None
    """A PDF's pages are counted from 1."""


@dataclass(frozen=True)
class ParsedDocument:
    """This is a document's passages in their order, with what it says of itself."""

    format: Literal["HTML", "PDF", "Markdown", "text"]
    passages: list[PassageText]
    form: str | None = None
    """This is an SEC form or exhibit, such as `10-K` or `EX-99.1`, or `transcript`. A note has none."""
    title: str | None = None
    pages: int | None = None
    remarks: list[str] = field(default_factory=list)
    """These sentences say what the reader could not do, such as find the form's items."""
