"""This module renders a chat answer's Markdown as HTML, with each figure as a link to its source.

A model wrote the text, so raw HTML, images and entities stay as the characters that they are. Its own links lead
only to their sources.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from citedesk.documents.stored import PASSAGE_ID
from citedesk.present.answers import linked_pieces
from citedesk.records.answers import AnswerSource, CheckedAnswer

# These characters, which Unicode leaves for private use, carry things through the Markdown parser untouched.
_LINK_START, _LINK_END, _STAR = "\ue000", "\ue001", "\ue002"
_RESERVED = re.compile(f"[{_LINK_START}{_LINK_END}{_STAR}]")
_LINK = re.compile(rf"{_LINK_START}(\d+){_LINK_END}")
_STARS_IN_A_NUMBER = re.compile(r"(?<=\d)\*+(?=\d)")
"""Read as emphasis, they would join `2*3*4` into a number that nothing checked."""
_BEFORE_SYNTAX = re.compile(r"[^*|`\n]*")
_MARK = rf"{_LINK_START}\d+{_LINK_END}"
_AROUND_A_CITATION = re.compile(rf"\[({_MARK}(?:[,; ]+{_MARK})*)\](?!\()|`({_MARK})`")
_CHECKED_LINK = re.compile(rf"(?<!!)\[([^\[\]\n]+)\]\(({_MARK})\)")
_ADDRESS = re.compile(r"https?://")
_SOURCE_ID = re.compile(rf"[\[`]?{PASSAGE_ID.pattern}[\]`]?|\[(?:[A-Z][\w.-]*\.)?[enp]\d+\]")
_REPORT_LINK = re.compile(r'<a id="[^"]*"></a>|(?<!\\)\[((?:\\.|[^\[\]\\])*)\]\([^()\s]*\)')


def answer_html(answer: CheckedAnswer, anchor: str = "") -> Markup:
    """Return an answer as HTML. A figure links to `anchor` followed by the place of its source."""
    text = _RESERVED.sub("\ufffd", answer.text)
    text = _STARS_IN_A_NUMBER.sub(lambda stars: _STAR * len(stars[0]), text)
    cited = {claim.text for claim in answer.claims if claim.kind == "citation"}
    marked, links, numbered = "", list[Markup](), set[str]()
    for piece, place in linked_pieces(answer.model_copy(update={"text": text})):
        figure = _BEFORE_SYNTAX.findall(piece)[0] if place else ""
        if place and figure:
            mark, shown = f"{_LINK_START}{len(links)}{_LINK_END}", figure
            if figure in cited or _ADDRESS.match(figure):  # an id or an address means nothing to a reader
                shown = f"[{place}]"
                numbered.add(mark)
            marked += mark
            links.append(_link(shown, f"#{anchor}{place}", answer.sources[place - 1]))
        marked += piece[len(figure) :]
    marked = _without_citation_syntax(marked, numbered)
    html = _LINK.sub(lambda found: links[int(found[1])], _parser().render(marked))
    return Markup(html.replace(_STAR, "*"))


def draft_html(text: str) -> Markup:
    """Return text whose sources are not yet numbered. It has a blank in place of each one's id."""
    return answer_html(CheckedAnswer(text=_SOURCE_ID.sub("[…]", text)))


def report_html(markdown: str) -> Markup:
    """Return a report that a flow gave as its answer. Its links and anchors leave only their words."""
    return answer_html(CheckedAnswer(text=_REPORT_LINK.sub(lambda link: link[1] or "", markdown)))


def _link(shown: str, address: str, source: AnswerSource) -> Markup:
    title = source.working or source.label
    return Markup('<a class="cite" href="{}" title="{}">{}</a>').format(address, title, shown)


def _without_citation_syntax(marked: str, numbered: set[str]) -> str:
    """Drop the brackets or backticks around the links that are `numbered`, since each has brackets of its own."""

    def bare(found: re.Match[str]) -> str:
        marks = found[1] or found[2]
        return marks if numbered.issuperset(re.findall(_MARK, marks)) else found[0]

    return _AROUND_A_CITATION.sub(bare, _CHECKED_LINK.sub(r"\1 \2", marked))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"breaks": True})
    parser.enable(["list", "table", "fence", "heading", "blockquote", "hr"])
    parser.enable(["emphasis", "backticks", "escape", "newline"])
    for name, html in (
        ("heading_open", '<p class="chat-heading">'),
        ("heading_close", "</p>"),
        ("table_open", '<div class="scroll" tabindex="0" role="group"><table>'),
        ("table_close", "</table></div>"),
    ):
        parser.add_render_rule(name, lambda *_, html=html: html)
    parser.add_render_rule("fence", _code_block)
    parser.add_render_rule("th_open", _cell)
    parser.add_render_rule("td_open", _cell)
    return parser


def _code_block(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return f'<pre tabindex="0">{escape(tokens[index].content)}</pre>'


def _cell(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """The parser aligns a cell with an inline style, which the app's pages forbid."""
    cell = tokens[index]
    return f'<{cell.tag} class="num">' if cell.attrGet("style") == "text-align:right" else f"<{cell.tag}>"
