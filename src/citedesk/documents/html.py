"""This module parses HTML, and inline XBRL with it, into a tree."""

import re

from lxml import etree

from citedesk.documents.limits import MAX_TAGS, too_large
from citedesk.errors import CitedeskError

Element = etree._Element
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.I)
_FONT_TAG = re.compile(r"</?font\b[^<>]*>", re.I)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_html(text: str) -> Element:
    """Return the root of a whole page. Names of tags and attributes are in lower case, as in `ix:nonfraction`.

    No entity that the page declares is expanded, and nothing is fetched.
    """
    if text.count("<") > 2 * MAX_TAGS:
        raise too_large(f"{MAX_TAGS:,} HTML elements")
    # A browser shows what follows these end tags, but lxml would leave it out of the tree.
    text = _END_OF_PAGE.sub("", text)
    root = _parsed(text)
    if root is None:
        # An old filing may open a `font` for each paragraph and close none.
        root = _parsed(_FONT_TAG.sub("", text))
    if root is None:
        raise CitedeskError(
            "bad_file",
            "its HTML is damaged or nested too deeply to be read to the end. "
            "Open it in a browser, and print it to a PDF.",
        )
    return root


def text_in(element: Element) -> str:
    """Return all the text within an element."""
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def prefixed(prefix: str, text: str | None) -> str:
    """Return an element's text after a prefix. lxml parses control characters, but will not take them back."""
    return prefix + _NOT_IN_XML.sub(" ", text) if text else prefix


def _parsed(text: str) -> Element | None:
    """Return the tree, or None if the parser gave up, which it does without raising an error."""
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root: Element | None = etree.fromstring(text.encode(errors="replace") or b" ", parser)
    if parser.error_log.filter_from_fatals():
        return None
    return etree.Element("html") if root is None else root
