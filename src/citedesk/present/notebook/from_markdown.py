"""This module turns a report's Markdown into HTML that is safe to place in a notebook."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from citedesk.present.notebook.blocks import Block, Folded, Text
from citedesk.present.pages import web_link

_MOST_CHARACTERS, _MOST_OPEN_HEADINGS = 60_000, 9
_OWN_ANCHOR = re.compile(r'(?<!\\)<a id="[^"<>\\]*"></a>')


def report_blocks(markdown: str) -> Iterator[Block]:
    """Yield a report. A note's later pages are folded away, and so are a digest's later stocks."""
    text = _OWN_ANCHOR.sub("", markdown)
    is_cut = len(text) > _MOST_CHARACTERS
    if is_cut:
        text = text[:_MOST_CHARACTERS].rpartition("\n")[0]
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = parser.parse(text)
    for token in tokens:
        token.children = token.children and list(_with_web_links_only(token.children))
    fold = _where_to_fold(tokens)
    yield Markup(parser.renderer.render(tokens[:fold], parser.options, {}))
    if rest := [token for token in tokens[fold:] if token.type != "hr"]:
        yield Folded("The rest of the report", [Markup(parser.renderer.render(rest, parser.options, {}))])
    if is_cut:
        yield Text("The report is cut short here. Its `report` field has all of it.", "soft")


def _where_to_fold(tokens: Sequence[Token]) -> int:
    """Return the place of the first horizontal rule, which ends a note's first page, or else of a late heading."""
    outer = [(place, token.type) for place, token in enumerate(tokens) if token.level == 0]
    rules = [place for place, kind in outer if kind == "hr"]
    headings = [place for place, kind in outer if kind == "heading_open"]
    return [*rules, *headings[_MOST_OPEN_HEADINGS:], len(tokens)][0]


def _with_web_links_only(tokens: Sequence[Token]) -> Iterator[Token]:
    """Leave other links as their words, since a report's anchors and neighbouring files are not in the notebook."""
    is_kept = True
    for token in tokens:
        if token.type == "link_open":
            is_kept = web_link(str(token.attrs["href"])) is not None
            token.attrSet("rel", "noopener noreferrer")
        if is_kept or token.type not in ("link_open", "link_close"):
            yield token
