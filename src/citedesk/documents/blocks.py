"""Every format is first read into these blocks, from which items, headings and passages are then found."""

import re
from dataclasses import dataclass

from citedesk.text.formatting import without_controls

_HYPHENS = re.compile("[\ufffe\u2010\u2011]")
"""PDFium writes U+FFFE for a hyphen at the end of a line."""
_UNSEEN = re.compile("[\xad\u200c\u200d\u2060-\u206f\ufe00-\ufe0f\ufff9-\ufffb\uffff\U000e0000-\U000e01ef]")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
_SYMBOL_FONT = re.compile("[\ue000-\uf8ff]")
_LIGATURES = re.compile("[\ufb00-\ufb04]")
_LIGATURE_LETTERS = {"\ufb00": "ff", "\ufb01": "fi", "\ufb02": "fl", "\ufb03": "ffi", "\ufb04": "ffl"}
_SENTENCE_END = re.compile(r"[.!?:;。][\"'”’)\]]*$")
_SCALE = re.compile(
    r"(?:\b(?:in|en) (?:\S{1,4} )?|\(|[$€£] ?|^)(?:thousands|millions|billions|miles de|millones)\b"
    r"(?! of (?!(?:\S{1,9} )?(?:dollars|euros|pounds|yen|shares|US|U\.S|\$)))"
    r"|[($€£]['’]?000['’]?s?\b|[$€£] ?(?:m|mm|bn|million|billion)\b",
    re.I,
)
BULLET = re.compile(r"[•·▪■●◦○‣⁃§Ø➢►✓] ?|[*o–—-] ")
_NAMED_STATEMENT = re.compile(r"consolidated (?:statements? of \w|balance sheets?\b)", re.I)
_STATEMENT_TITLE = re.compile(
    r"(?:(?:unaudited|condensed|consolidated|combined|interim|group|and|u\.s\. gaap|gaap) ){0,5}"
    r"(?:statements? of \w|balance sheets?\b|(?:comprehensive )?income statements?\b|cash flows? statements?\b"
    r"|(?:stock|share)holders['’] equity statements?\b)",
    re.I,
)


@dataclass
class Paragraph:
    """A paragraph is a run of prose or a heading, on one line."""

    text: str
    emphasis: str = ""
    """These are its opening words that are bold, italic or underlined. For a heading, that is all of them."""
    is_heading: bool = False
    """This is set when more than its looks say so, as an `h2` tag or an item's number does."""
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
    page_scale: str | None = None
    """This is the scale that its page's running header or footer gives."""
    page: int | None = None
    section: str | None = None
    speaker: str | None = None


Block = Paragraph | Table
Page = list[Block]


def clean(text: str) -> str:
    """Return text on one line with single spaces, without control or invisible characters."""
    text = " ".join(text.split())
    if text.isprintable() and (text.isascii() or max(text) < "\ufb00") and "\u2011" not in text:
        return text.replace("\u2010", "-")
    text = _UNSEEN.sub("", without_controls(_TERMINAL_CODE.sub("", text)))
    text = _SYMBOL_FONT.sub("•", _HYPHENS.sub("-", text))
    text = _LIGATURES.sub(lambda ligature: _LIGATURE_LETTERS[ligature[0]], text)
    return " ".join(text.split())


def ends_sentence(text: str) -> bool:
    """Say whether a text ends with a full stop or the like."""
    return bool(_SENTENCE_END.search(text[-6:]))


def is_statement_title(text: str) -> bool:
    """Say whether a line is the title of a financial statement, perhaps after the company's name."""
    if len(text) > 160 or text.endswith((".", ":", ",")):
        return False
    if _STATEMENT_TITLE.match(text):
        return not text[0].islower()
    named = _NAMED_STATEMENT.search(text)
    return named is not None and text[: named.start()] == text[: named.start()].upper()


def states_scale(text: str) -> bool:
    """Say whether a text gives the scale of a table's figures, as "(in millions)" does."""
    return bool(_SCALE.search(text))


def is_scale_note(text: str) -> bool:
    """Say whether a text is a short line that only gives a scale, and is not a sentence that mentions one."""
    if len(text) > 160 or text.endswith(":") or not states_scale(text):
        return False
    return text.startswith("(") or states_scale(text[:32])
