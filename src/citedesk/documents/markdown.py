"""This module turns Markdown into HTML, which is then read as any other page is."""

import re

from citedesk.documents.limits import MAX_MARKDOWN_CHARACTERS, too_large
from citedesk.errors import CitedeskError

_FRONT_MATTER = re.compile(r"\A---\n((?:\w[\w -]*:[^\n]*\n|[ -] [^\n]*\n){1,50})---\n")
_DEEPEST = 60


def markdown_as_html(text: str) -> str:
    """Return the HTML of a Markdown text. Its front matter becomes plain lines."""
    from markdown_it import MarkdownIt

    if len(text) > MAX_MARKDOWN_CHARACTERS:
        raise too_large(f"{MAX_MARKDOWN_CHARACTERS:,} characters of Markdown")
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": _DEEPEST}).enable("table")
    tokens = parser.parse(_FRONT_MATTER.sub(r"\1\n", text))
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        raise CitedeskError(
            "bad_file", "its lists or quotations are nested too deeply to be read. Flatten them."
        )
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html
