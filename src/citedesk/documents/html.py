"""This module parses HTML, and inline XBRL with it, into a tree."""

import re

from lxml import etree

from citedesk.documents.limits import MAX_TAGS, too_large
from citedesk.errors import CitedeskError

Element = etree._Element
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.I)


def parse_html(text: str) -> Element:
    """Return the root of a whole page. Names of tags and attributes are in lower case, as in `ix:nonfraction`.

    No entity that the page declares is expanded, and nothing is fetched.
    """
    if text.count("<") > 2 * MAX_TAGS:
        raise too_large(f"{MAX_TAGS:,} HTML elements")
    # A browser shows what follows these end tags, but lxml would leave it out of the tree.
    markup = _END_OF_PAGE.sub("", text).encode(errors="replace")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root: Element | None = etree.fromstring(markup, parser) if markup.strip() else None
    if parser.error_log.filter_from_fatals():
        raise CitedeskError(
            "bad_file",
            "its HTML is damaged or nested too deeply to be read to the end. "
            "Open it in a browser, and print it to a PDF.",
        )
    return etree.Element("html") if root is None else root
