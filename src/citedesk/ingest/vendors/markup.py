"""This module makes XML from outside safe to parse, and extracts the text of HTML."""

import re
from typing import Any, cast

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import too_large
from citedesk.text.decoding import decode

MAX_XML = 100 << 20
MAX_DEPTH = 1_000
_TAG = re.compile(r"<!\[CDATA\[.*?(?:]]>|\Z)|<(/?)\w[^<>]*+>", re.S)
_UNSEEN_TAGS = ("script", "style", "head")
_INLINE_TAGS = ("a", "b", "i", "u", "em", "strong", "span", "font", "sup")
"""These tags can stand inside a word. Every other tag ends one."""


def xml_text(data: bytes) -> str:
    """Return XML as text, or refuse it if it is too large, is nested too deep or declares entities."""
    if len(data) > MAX_XML:
        raise too_large(MAX_XML)
    text = re.sub(r"\A\s*<\?xml\s[^>]*>", "", decode(data)).strip()
    if "<!ENTITY" in text:
        raise CitedeskError(
            "bad_file", "it declares XML entities, which can expand without end. Remove them."
        )
    depth = 0
    for tag in _TAG.finditer(text):
        if tag[1] is not None and not tag[0].endswith("/>"):
            depth += -1 if tag[1] else 1
        if depth > MAX_DEPTH:
            raise CitedeskError("too_large", f"it is nested over {MAX_DEPTH:,} levels deep. Check the file.")
    return text


def html_to_text(markup: str) -> str:
    """Return the visible words of an HTML page or fragment, with single spaces between them."""
    from lxml import etree

    # Events are used, not a tree, which would drop text after `</html>` or under many unclosed tags.
    text = _VisibleText()
    parser = etree.HTMLParser(target=cast(Any, text), encoding="utf-8", huge_tree=True)
    etree.fromstring(b"<html>" + markup.encode(errors="replace"), parser)
    return text.close()


class _VisibleText:
    """This collects a page's words from the events of lxml's parser."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._unseen_depth = 0

    def start(self, tag: str, attributes: object) -> None:
        if tag in _UNSEEN_TAGS:
            self._unseen_depth += 1
        if tag not in _INLINE_TAGS:
            self._pieces.append(" ")

    def end(self, tag: str) -> None:
        if tag in _UNSEEN_TAGS:
            self._unseen_depth -= 1
        if tag not in _INLINE_TAGS:
            self._pieces.append(" ")

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._pieces.append(text)

    def close(self) -> str:
        return " ".join("".join(self._pieces).split())
