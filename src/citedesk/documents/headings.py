"""This module decides which paragraphs are headings, and so which heading each block is under."""

import re
from collections import Counter
from typing import NamedTuple

from citedesk.documents.blocks import (
    BULLET,
    Block,
    Paragraph,
    Table,
    ends_sentence,
    is_scale_note,
    is_statement_title,
)

_LONGEST_HEADING = 200
_LONGEST_CAPTION = 1000
"""A risk factor's caption is a sentence or two."""
_SUBTITLE = re.compile(
    r"\(.*\)|unaudited|(?:(?:for|as) (?:of |at )?(?:the )?|at )?(?:[\w-]+ ){0,5}(?:years?|months|weeks|quarters?|periods?) ended\b.*"
    r"|(?:as of |as at |at )?(?:january|february|march|april|may|june|july|august|september|october|november|december) \d.*",
    re.I,
)
_RUN_IN_STOP = ".:–—-"


class Group(NamedTuple):
    """A group is the blocks under one heading."""

    heading: str | None
    titles: list[Paragraph]
    """These are the heading's own lines, with those just above and below it. A run-in heading has none."""
    body: list[Block]


def groups_of(blocks: list[Block], risk_section: str | None) -> list[Group]:
    """Return the blocks in groups. In the section of risk factors, each group is one factor, under its caption."""
    titles = [_title(blocks, position, risk_section) for position in range(len(blocks))]
    captions = Counter(
        block.section for block, title in zip(blocks, titles, strict=True) if _is_caption(title)
    )
    groups: list[Group] = []
    section = None
    for position, (block, title) in enumerate(zip(blocks, titles, strict=True)):
        if not groups or block.section != section:
            groups.append(Group(None, [], []))
            section = block.section
        group = groups[-1]
        if section and section == risk_section and captions[section] >= 5 and _is_caption(group.heading):
            if _is_within_factor(titles[position : position + 3]):
                title = None
        if isinstance(block, Table):
            group = _group_of_table(block, groups)
            group.body.append(block)
        elif title is None:
            under_title = (
                group.titles and not group.body and len(group.titles) < 8 and _is_subtitle(block.text)
            )
            (group.titles if under_title else group.body).append(block)
        else:
            _add_title(block, title, groups)
    return [group for group in groups if group.titles or group.body]


def _add_title(paragraph: Paragraph, title: str, groups: list[Group]) -> None:
    group = groups[-1]
    if group.body or sum(len(line.text) for line in group.titles) > 500:
        group = Group(None, [], [])
        groups.append(group)
    keeps_statement = group.heading and is_statement_title(group.heading) and not is_statement_title(title)
    if not keeps_statement:
        groups[-1] = group._replace(heading=title)
    if len(title) < len(paragraph.text) - 3:
        group.body.append(paragraph)
    else:
        group.titles.append(paragraph)


def _group_of_table(table: Table, groups: list[Group]) -> Group:
    """Return the table's group, which is a new one if it is a statement with its title inside it."""
    title = next(filter(is_statement_title, [*table.notes, *table.header[:1]]), None)
    if title and groups[-1].body:
        groups.append(Group(title, [], []))
    elif title:
        groups[-1] = groups[-1]._replace(heading=title)
    return groups[-1]


def _is_subtitle(text: str) -> bool:
    """Say whether a line gives the period or the scale of what its heading names."""
    return is_scale_note(text) or (
        len(text) < 130 and not text.endswith(".") and bool(_SUBTITLE.fullmatch(text))
    )


def _is_caption(title: str | None) -> bool:
    return (
        title is not None and len(title) > 40 and title.endswith(".") and not title.lower().startswith("item")
    )


def _is_within_factor(titles: list[str | None]) -> bool:
    """Say whether the first of these titles only divides a risk factor, and starts neither one nor a class of them."""
    title, *following = titles
    if title is None or _is_caption(title) or len(title) > 80 or "risk" in title.lower():
        return False
    return not following or following[0] is None


def _title(blocks: list[Block], position: int, risk_section: str | None) -> str | None:
    """Return the heading that a block is, or that it opens with."""
    block = blocks[position]
    if not isinstance(block, Paragraph):
        return None
    text = block.text
    if block.is_heading and len(text) <= _LONGEST_CAPTION:
        return text
    if block.speaker or _is_subtitle(text) or text[0].islower() or text.lower().startswith("/s/"):
        return None
    among_risks = block.section in (risk_section, None)
    emphasis = block.emphasis
    if bullet := BULLET.match(text):
        emphasis = emphasis[bullet.end() :]
        if not (among_risks and _is_caption(emphasis)):
            return None
        text = text[bullet.end() :]
    if not emphasis:
        return text if _looks_like_heading(blocks, position, text) else None
    if len(emphasis) > (_LONGEST_CAPTION if among_risks else _LONGEST_HEADING):
        return None
    if emphasis == text:
        is_remark = text.endswith(".") and len(text) > 60 and not among_risks
        return None if is_remark or re.match(r"see |the accompanying", text, re.I) else text
    return _run_in_title(text, emphasis)


def _run_in_title(text: str, emphasis: str) -> str | None:
    """Return the emphasized words that open a paragraph, if a stop sets them apart from the rest."""
    rest = text[len(emphasis) :].lstrip()
    words = re.sub(r"(?<=[.:–—]) [\W\d]{1,20}$", "", emphasis)
    if words[-1] in _RUN_IN_STOP:
        return words if len(words) > 40 and words[-1] == "." else words.rstrip(_RUN_IN_STOP + " ") or None
    return words if rest[:1] in _RUN_IN_STOP and rest[1:2] in ("", " ") else None


def _looks_like_heading(blocks: list[Block], position: int, text: str) -> bool:
    """Say whether a line without emphasis is a heading, by its capitals or by how it stands between paragraphs."""
    if (
        len(text) > 2 * _LONGEST_HEADING
        or position + 1 == len(blocks)
        or sum(map(str.isalpha, text)) < len(text) * 0.6
    ):
        return False
    if is_statement_title(text):
        return True
    below = blocks[position + 1]
    above = blocks[position - 1] if position else None
    if text.isupper():
        return len(text) > 3 and not (
            isinstance(below, Paragraph) and below.text.isupper() and len(text) > 100
        )
    if len(text) > 80 or ends_sentence(text) or not text[0].isupper() or text.endswith(",") or ": " in text:
        return False
    if isinstance(above, Paragraph) and above.text.endswith((":", ";", ",")):
        return False
    return isinstance(below, Table) or (len(below.text) > 80 and not below.text[0].islower())
