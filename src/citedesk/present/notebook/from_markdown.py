"""This module turns a report's Markdown into HTML that is safe to place in a notebook."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from citedesk.present.notebook.blocks import Block, Folded, Text
from citedesk.present.pages import web_link

_MOST_CHARACTERS = 60_000
_OWN_ANCHOR = re.compile(r'(?<!\\)<a id="[^"<>\\]*"></a>')


def report_blocks(markdown: str) -> Iterator[Block]:
    """Yield a report. What follows its first horizontal rule, as a note's later pages do, is folded away."""
    text = _OWN_ANCHOR.sub("", markdown)
    is_cut = len(text) > _MOST_CHARACTERS
    if is_cut:
        text = text[:_MOST_CHARACTERS].rpartition("\n")[0]
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(text)
    for token in tokens:
        token.children = token.children and list(_with_web_links_only(token.children))
    fold = next((place for place, token in enumerate(tokens) if token.type == "hr" and not token.level), None)
    yield Markup(parser.renderer.render(tokens[:fold], parser.options, {}))
    if fold is not None:
        rest = Markup(parser.renderer.render(tokens[fold + 1 :], parser.options, {}))
        yield Folded("The rest of the report", [rest])
    if is_cut:
        yield Text("The report is cut short here. Its `report` field has all of it.", "soft")


def _with_web_links_only(tokens: Sequence[Token]) -> Iterator[Token]:
    """Leave other links as their words, since a report's anchors and neighbouring files are not in the notebook."""
    is_kept = True
    for token in tokens:
        if token.type == "link_open":
            is_kept = web_link(str(token.attrs["href"])) is not None
            token.attrSet("rel", "noopener noreferrer")
        if is_kept or token.type not in ("link_open", "link_close"):
            yield token
