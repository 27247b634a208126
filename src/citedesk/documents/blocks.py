"""Every format is first read into these blocks, from which items, headings and passages are then found."""

import re
from dataclasses import dataclass

from citedesk.text.formatting import without_controls

_HYPHENS = re.compile("[\ufffe\u2010\u2011]")
"""PDFium writes U+FFFE for a hyphen at the end of a line."""
_UNSEEN = re.compile("[\xad\u200c\u200d\u2060-\u2064\ufe00-\ufe0f\ufff9-\ufffb\uffff\U000e0000-\U000e01ef]")
_SYMBOL_FONT = re.compile("[\ue000-\uf8ff]")
_LIGATURES = re.compile("[\ufb00-\ufb04]")
_LIGATURE_LETTERS = {"\ufb00": "ff", "\ufb01": "fi", "\ufb02": "fl", "\ufb03": "ffi", "\ufb04": "ffl"}
_SENTENCE_END = re.compile(r"[.!?:;。][\"'”’)\]]*$")


@dataclass
class Paragraph:
    """A paragraph is a run of prose or a heading, on one line."""

    text: str
    emphasis: str = ""
    """These are its opening words that are bold, italic or underlined. For a heading, that is all of them."""
    page: int | None = None
    section: str | None = None
    speaker: str | None = None


@dataclass
class Table:
    """A table has a label and then one cell for each column, in its header and in each row."""

    header: list[str]
    """This is empty if the columns have no headers."""
    rows: list[list[str]]
    notes: list[str]
    """These lines, such as a title or a scale, were inside the table above its columns."""
    page: int | None = None
    section: str | None = None
    speaker: str | None = None


Block = Paragraph | Table
Page = list[Block]


def clean(text: str) -> str:
    """Return text on one line with single spaces, without control or invisible characters."""
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    text = _SYMBOL_FONT.sub("•", _HYPHENS.sub("-", _UNSEEN.sub("", without_controls(text))))
    text = _LIGATURES.sub(lambda ligature: _LIGATURE_LETTERS[ligature[0]], text)
    return " ".join(text.split())


def ends_sentence(text: str) -> bool:
    """Say whether a text ends with a full stop or the like."""
    return bool(_SENTENCE_END.search(text[-6:]))
