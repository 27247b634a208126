"""This module reads what a page's styles say of its text: what is hidden, raised, emphasized or on a new page."""

import re
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from citedesk.documents.blocks import clean
from citedesk.documents.html import Element, text_in

_UNSEEN_TAGS = "ix:header script style title template noscript svg select iframe noembed noframes".split()
_SITE_TAGS = ("nav", "dialog")
"""These hold a site's menus and notices, which are no part of a page that is saved from it."""
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")
_CSS_TOKEN = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|([{}])", re.S)
_FOOTNOTE_MARK = re.compile(r"\(?(\d{1,2}(?:, ?\d{1,2}){0,5})\)?")
_LONGEST_RULES = 2000


class Style(NamedTuple):
    """This is what an element's `style` attribute says that bears on reading."""

    emphasized: bool
    plain: bool
    block: bool
    spaced: bool
    break_before: bool
    break_after: bool


@lru_cache(maxsize=4096)
def style_of(attribute: str) -> Style:
    """Return what a `style` attribute says."""
    style = "".join(attribute.lower().split())
    emphasis = re.search(r"font(?:-weight|-style)?:[^;]{0,30}?(?:bold|italic|[6-9]00\b)|:underline", style)
    return Style(
        emphasized=bool(emphasis),
        plain=bool(re.search("font-weight:(?:normal|400)", style)),
        block="display:block" in style,
        spaced=bool(re.search(r"display:inline-block|(?:padding|margin)-(?:left|right):[1-9]", style)),
        break_before=bool(re.search("break-before:(?:always|page)", style)),
        break_after=bool(re.search("break-after:(?:always|page)", style)),
    )


def apply_styles(root: Element) -> None:
    """Remove from a tree what no reader sees, and put footnotes' marks in brackets.

    A raised 1 becomes "(1)" in a `sup` element, so that it is not read as a digit of the number before it.
    """
    _inline_classes(root)
    etree.strip_elements(root, *_UNSEEN_TAGS, *_SITE_TAGS, with_tail=False)
    for element in root.iterdescendants():
        style = element.get("style")
        if element.get("hidden") is not None or (style and _is_hidden(style)):
            element.tag = "template"
        elif style and element.tag in ("span", "font") and _is_raised(style):
            element.tag = "sup"
    etree.strip_elements(root, "template", with_tail=False)
    for raised in list(root.iter("sup")):
        if next(raised.iterdescendants("sup"), None) is None:
            text = text_in(raised)
            if mark := _FOOTNOTE_MARK.fullmatch(text.strip()):
                del raised[:]
                raised.text = f" ({mark[1]}) " if text[-1].isspace() else f" ({mark[1]})"


@lru_cache(maxsize=4096)
def _is_hidden(style: str) -> bool:
    return bool(_HIDDEN.search(style))


@lru_cache(maxsize=4096)
def _is_raised(style: str) -> bool:
    compact = ";" + style.lower().replace(" ", "")
    return "vertical-align:super" in compact or ("position:relative" in compact and ";top:-" in compact)


def _inline_classes(root: Element) -> None:
    """Copy the rules for plain classes, such as `.hidden`, into the `style` of their elements."""
    rules = _class_rules("".join(sheet.text or "" for sheet in root.iter("style")))
    if not rules:
        return
    for element in root.iter():
        if found := [rules[name] for name in element.get("class", "").split()[:20] if name in rules]:
            style = ";".join([*found, element.get("style", "")])
            element.set("style", clean(style))


def _class_rules(sheet: str) -> dict[str, str]:
    """Return what bears on reading in each class's rules. Those within `@media` hold only at times."""
    rules: dict[str, str] = {}
    depth, start, selectors, text = 0, 0, "", ""
    for token in _CSS_TOKEN.finditer(sheet):
        text += sheet[start : token.start()]
        start = token.end()
        if token[1] == "{":
            selectors = text if depth == 0 else ""
            depth += 1
        elif token[1] == "}":
            depth = max(depth - 1, 0)
            declarations = re.findall(
                r"(?:display|visibility|font|vertical-align|page-break)[^;]{1,60}", text
            )
            for selector in selectors.split(","):
                if declarations and (named := _CLASS_SELECTOR.fullmatch(selector)):
                    rules[named[1]] = ";".join(declarations[:8])
            selectors = ""
        text = "" if token[1] else text[-_LONGEST_RULES:]
    return rules
