"""Markup from outside: XML made safe to parse, and the words of HTML."""

import re

from citedesk.errors import CitedeskError
from citedesk.ingest.raw import too_large
from citedesk.text.decoding import decode

MAX_XML = 100 << 20
MAX_DEPTH = 1_000
_TAG = re.compile(r"<!\[CDATA\[.*?(?:]]>|\Z)|<(/?)\w[^<>]*+>", re.S)
_UNSEEN_TAGS = ("script", "style", "head")
_INLINE_TAGS = ("a", "b", "i", "u", "em", "strong", "span", "font", "sup")


def xml_text(data: bytes) -> str:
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


def words_of(markup: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring(b"<html>" + markup.encode(errors="replace"), parser)
    for element in list(page.iter(*_UNSEEN_TAGS)):
        element.clear(keep_tail=True)
    etree.strip_tags(page, *_INLINE_TAGS)  # these can stand inside a word, and every other tag ends one
    return " ".join(" ".join(map(str, page.itertext())).split())
