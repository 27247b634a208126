"""This module turns the Markdown of a quick report or a brief into the data that the PDF's template draws."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from citedesk.present.pages import web_link
from citedesk.present.pdf.typesetting import Data

_ANCHOR = re.compile(r'<a id="([^"]+)">')


def markdown_blocks(markdown: str) -> list[Data]:
    """Return a report's blocks, without its title, which the masthead gives."""
    nodes = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(markdown)).children
    return [_block(node) for node in nodes if node.tag != "h1"]


def _block(node: SyntaxTreeNode) -> Data:
    if node.type == "heading":
        return {"type": "heading", "level": int(node.tag[1]) - 1, "text": _words(node)}
    if node.type in ("bullet_list", "ordered_list"):
        return {"type": "bullets", "items": [list(_spans(item, {})) for item in node.children]}
    if node.type == "table":
        return _table(node)
    return {"type": "paragraph", "style": "plain", "text": list(_spans(node, {}))}


def _table(node: SyntaxTreeNode) -> Data:
    head, *rows = (row for part in node.children for row in part.children)
    return {
        "type": "table",
        "title": "",
        "columns": [_words(cell) for cell in head.children],
        "prose_columns": [
            place for place, cell in enumerate(head.children) if cell.attrs.get("style") != "text-align:right"
        ],
        "rows": [
            {"cells": [list(_spans(cell, {})) for cell in row.children], "strong": False} for row in rows
        ],
        "notes": "",
    }


def _words(node: SyntaxTreeNode) -> str:
    return "".join(span["text"] for span in _spans(node, {}))


def _spans(node: SyntaxTreeNode, look: Data) -> Iterator[Data]:
    """Yield the text under a node. Each block within a list's item, after the first, starts a new line."""
    if node.type == "html_inline" and (anchor := _ANCHOR.fullmatch(node.content)):
        yield {"text": "", "anchor": anchor[1]}
    elif node.type in ("softbreak", "hardbreak"):
        yield {"text": " " if node.type == "softbreak" else "\n"}
    elif not node.children:
        if node.token and not (node.type == "html_inline" and node.content == "</a>"):
            yield look | {"text": node.content}
    else:
        for place, child in enumerate(node.children):
            if place and child.block:
                yield {"text": "\n"}
            yield from _spans(child, look | _look_of(node))


def _look_of(node: SyntaxTreeNode) -> Data:
    if node.type == "link":
        target = str(node.attrs["href"])
        if not target.startswith("#"):
            return {"url": web_link(target)}
        return {"link": target[1:], "kind": "calculation" if "title" in node.attrs else "linked"}
    return {node.type: True} if node.type in ("strong", "em", "blockquote") else {}
