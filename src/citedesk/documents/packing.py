"""This module packs the blocks under each heading into passages of a size to quote."""

import re
from collections.abc import Iterator
from itertools import groupby

from citedesk.documents.blocks import Paragraph, Table, is_scale_note, states_scale
from citedesk.documents.headings import Group
from citedesk.documents.limits import MAX_CHARACTERS, MAX_PASSAGES, too_large
from citedesk.documents.parsed import PassageText
from citedesk.text.language import sentences

LONGEST_TEXT = 1500
LONGEST_TABLE = 2500
_LONGEST_WHOLE_PARAGRAPH = 2000
_SHORTEST_TEXT = 250
"""A shorter piece joins its neighbour, though the passage then runs a little long."""
_LONGEST_INTRODUCTION = 450
_INTRODUCES = re.compile(
    r":$|\b(?:following|below) (?:\w+ )?(?:table|is a|summar)|\btable below|as follows", re.I
)
_MONEY = re.compile("[$€£¥₹]")


def passages_from(groups: list[Group]) -> list[PassageText]:
    """Return the passages that these groups make, in order."""
    passages: list[PassageText] = []
    characters = 0
    standing_scales: dict[str | None, str] = {}
    for group in groups:
        for passage in _passages(group, standing_scales):
            passages.append(passage)
            characters += len(passage.text)
            if len(passages) > MAX_PASSAGES:
                raise too_large(f"{MAX_PASSAGES:,} passages")
            if characters > MAX_CHARACTERS:
                raise too_large(f"{MAX_CHARACTERS:,} characters")
    return passages


def _passages(group: Group, standing_scales: dict[str | None, str]) -> Iterator[PassageText]:
    """Yield a group's passages. A scale that heads prose, as at the start of the notes, stands for its section."""
    titles = [title.text for title in group.titles]
    if not group.body:
        yield from _prose(group.titles, [], group.heading)
        return
    if isinstance(group.body[0], Paragraph) and (scale := next(filter(is_scale_note, titles), None)):
        standing_scales[group.body[0].section] = scale
    waiting: list[Paragraph] = []
    above: Table | None = None
    caption: list[str] = []
    for block in group.body:
        if isinstance(block, Paragraph):
            waiting.append(block)
            continue
        if above is None or waiting:
            introduction = _take_introduction(waiting, block)
            if waiting:
                yield from _prose(waiting, titles, group.heading)
                titles = []
            heading = [group.heading] if group.heading and len(group.heading) < 200 else []
            if introduction and heading and introduction[0].startswith(heading[0]):
                heading = []
            caption = [*(titles or heading), *introduction]
        elif not block.header and len(above.header) == max(map(len, block.rows)):
            block.header, block.notes = above.header, above.notes
        elif not block.notes and not states_scale(" ".join(block.header)):
            block.notes = list(filter(is_scale_note, [*above.notes, *above.header[:1]]))
        yield from _table(
            block, caption, group.heading, block.page_scale or standing_scales.get(block.section)
        )
        titles, waiting, above = [], [], block
    yield from _prose(waiting, titles, group.heading)


def _take_introduction(paragraphs: list[Paragraph], table: Table) -> list[str]:
    """Return the lines that lead into a table. Those that are whole paragraphs on its page move to the table."""
    lines: list[str] = []
    for paragraph in reversed(paragraphs[-3:]):
        text = paragraph.text
        if len(text) <= _LONGEST_INTRODUCTION and (is_scale_note(text) or _INTRODUCES.search(text)):
            lines.insert(0, text)
            if paragraph.page == table.page and paragraph is paragraphs[-1]:
                paragraphs.pop()
            if is_scale_note(text):
                continue
        else:
            ending = text[-3 * _LONGEST_INTRODUCTION :]
            leading_in = [sentence for sentence in _sentences(ending) if _INTRODUCES.search(sentence)]
            lines[:0] = [sentence for sentence in leading_in[-1:] if len(sentence) <= _LONGEST_INTRODUCTION]
        break
    return lines


def _prose(paragraphs: list[Paragraph], titles: list[str], heading: str | None) -> Iterator[PassageText]:
    for (section, speaker, page), run in groupby(
        paragraphs, lambda each: (each.section, each.speaker, each.page)
    ):
        pieces = [piece for paragraph in run for piece in _pieces(paragraph.text)]
        if titles:
            pieces[0] = "\n".join([*titles, pieces[0]])
            titles = []
        for text in _packed(pieces, "\n"):
            yield PassageText(text, "text", section, heading, speaker, page)


def _sentences(text: str) -> list[str]:
    """Return a paragraph's sentences. A stop before a small letter, as in "Inc. and", ends none."""
    cuts = [start for start, _ in sentences(text) if start and text[start - 1 : start + 1].count(" ")]
    cuts = [cut for cut in cuts if not text[cut : cut + 2].lstrip()[:1].islower()]
    found = (text[start:end].strip() for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))
    return [sentence for sentence in found if sentence]


def _pieces(text: str) -> list[str]:
    """Return a paragraph whole, or a long one in parts that end with sentences."""
    if len(text) <= _LONGEST_WHOLE_PARAGRAPH:
        return [text]
    return _packed([part for sentence in _sentences(text) for part in _within(sentence, LONGEST_TABLE)], " ")


def _within(text: str, longest: int) -> Iterator[str]:
    """Yield a text in parts of at most this length, cut after a semicolon or at a space if there is one."""
    start = 0
    while len(text) - start > longest:
        window = (start + longest // 2, start + longest)
        cut = (text.rfind("; ", *window) + 1) or (text.rfind(" ", *window) + 1) or window[1]
        yield text[start:cut].strip()
        start = cut
    yield text[start:].strip()


def _packed(pieces: list[str], separator: str) -> list[str]:
    """Join neighbouring pieces into texts of about the same length."""
    total = sum(len(piece) + 1 for piece in pieces)
    target = total / -(-total // LONGEST_TEXT)
    texts = pieces[:1]
    for number, piece in enumerate(pieces[1:], 2):
        length = len(texts[-1])
        fits = length < target and length + len(piece) < LONGEST_TEXT
        is_scrap = length < _SHORTEST_TEXT or (number == len(pieces) and len(piece) < _SHORTEST_TEXT)
        if fits or (is_scrap and length + len(piece) < _LONGEST_WHOLE_PARAGRAPH):
            texts[-1] += separator + piece
        else:
            texts.append(piece)
    return texts


def _table(
    table: Table, caption: list[str], heading: str | None, usual_scale: str | None
) -> Iterator[PassageText]:
    """Yield a table in parts that each have its caption, its scale and its header."""
    top = list(dict.fromkeys([*caption, *table.notes]))
    header = [_row(table.header)] if table.header else []
    rows = [_row(cells) for cells in table.rows]
    if usual_scale and not any(map(states_scale, top + header + rows)) and any(map(_MONEY.search, rows)):
        top.append(usual_scale)
    top += header
    if sum(map(len, top)) > LONGEST_TABLE:
        top, rows = [], top + rows
    room = max(LONGEST_TABLE - sum(len(line) + 1 for line in top), LONGEST_TABLE // 2)
    for part in _parts([piece for row in rows for piece in _within(row, LONGEST_TABLE)], room):
        yield PassageText("\n".join(top + part), "table", table.section, heading, table.speaker, table.page)


def _row(cells: list[str]) -> str:
    """Write a row as Markdown does, which is how the checker reads a table."""
    return "| " + " | ".join(cell.replace("|", "¦") for cell in cells) + " |"


def _parts(rows: list[str], room: int) -> list[list[str]]:
    """Cut rows into parts of about the same length. A label such as "Earnings per share:" stays above its rows."""
    total = sum(len(row) + 1 for row in rows)
    target = total / -(-total // room)
    parts: list[list[str]] = [[]]
    length = 0
    label = None
    for row in rows:
        is_label = row.count("|") == 2
        full = length + len(row) > room or (length > target * 0.9 and is_label and total > room)
        if parts[-1] and full:
            if parts[-1][-1] == label and len(parts[-1]) > 1 and not is_label:
                parts[-1].pop()
            parts.append([label] if label and len(label) < 150 and not is_label else [])
            total -= length
            length = 0
        parts[-1].append(row)
        length += len(row) + 1
        if is_label or row.lower().startswith("| total"):
            label = row if is_label else None
    return parts
