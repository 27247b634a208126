"""This module finds where each item of an SEC form starts.

Many lines look like an item's heading: those of the table of contents, cross-references and running headers. The
true headings are taken to be the most convincing series of them that follows the form's own order.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from citedesk.documents.blocks import Block, Paragraph, Table, ends_sentence
from citedesk.documents.forms import EXHIBIT, ITEMS, family_of

ITEM_NUMBER = re.compile(
    r"(?:part (?P<part>[IV]{1,3}|[12])\b[ .,:|–—-]{0,4}(?:(?:financial|other) information[ .,:–—-]{0,4})?)?"
    r"i ?t ?e ?ms?\.? ?(?:no\. )?(?P<number>\d ?\. ?\d\d(?!\d)|\d\d?(?!\d)|I\b)"
    r"(?:(?P<apart>[ .(-]{0,2})(?P<letter>[A-K])\b(?!['’&])\)?)?(?:\(?T\)|T\b)?"
    r"(?:\.?(?:,| and| &|, and) \d\d?[A-C]?\b){0,4}(?P<stop>[ .:|–—-]{0,6})",
    re.I,
)
_PART = re.compile(r"part ([IV]{1,3}|[12])\b[ .,:–—-]{0,4}(?:[A-Z][\w ()]{0,50})?\.?", re.I)
_REFERENCE = re.compile(
    r"\b(?:this|our|see|is|are|was|has|herein|above|below|contains|includes|describes|discusses|should)\b|[“”\"]"
)
_PAGE_AT_END = re.compile(r" (?:pages? )?(?:[A-Z]-)?\d{1,3}(?: ?[-–] ?\d{1,3})?$", re.I)
_CONTINUED = re.compile(r"\bcont(?:inued|['’]?d)\b", re.I)
_SIGNATURES = re.compile(r"signatures?\.?", re.I)
_STATEMENTS = re.compile(
    r"index to (?:the )?(?:consolidated )?financial statements|reports? of independent registered public",
    re.I,
)
_LONGEST_HEADING = 250


@dataclass(frozen=True)
class _Heading:
    """This is a paragraph that may be an item's heading."""

    position: int
    section: str
    rank: int
    """This is the item's place in the form."""
    titled: bool
    """This says whether its title is the one that the form gives the item."""
    weight: float


def mark_items(blocks: list[Block], form: str | None) -> list[str]:
    """Set each block's section, and return remarks on what was not found."""
    family = family_of(form) if form else None
    if family is not None:
        headings = _headings(blocks, family)
    elif form is None:
        family, headings = _likeliest_family(blocks)
    else:
        return []
    starts: dict[int, str | None] = {}
    for heading in headings:
        block = blocks[heading.position]
        if isinstance(block, Paragraph) and len(block.text) <= _LONGEST_HEADING:
            block.is_heading = not re.search(r"\w{3}\. \w", block.text[12:])
        under_part = heading.position > 0 and _PART.fullmatch(_text(blocks[heading.position - 1]))
        starts[heading.position - 1 if under_part else heading.position] = heading.section
    _spread(blocks, starts, family)
    if form and not headings:
        return [
            f"No items of a {family} were found in it, so its passages have no section. It can still be searched."
        ]
    return []


def _text(block: Block) -> str:
    return block.text if isinstance(block, Paragraph) else ""


def _likeliest_family(blocks: list[Block]) -> tuple[str, list[_Heading]]:
    """Return the form whose titles fit best, and its headings, for a document that has lost its cover."""
    found = {family: _headings(blocks, family) for family in (*ITEMS, "8-K")}
    titled = {family: sum(1 for heading in headings if heading.titled) for family, headings in found.items()}
    best = max(titled, key=titled.__getitem__)
    return best, found[best] if titled[best] else []


def _spread(blocks: list[Block], starts: dict[int, str | None], family: str) -> None:
    """Carry each section down to the next, or to the signatures. Statements may follow the form's last page."""
    last_item, statements = {"10-K": ("Item 16", "Item 8"), "20-F": ("Item 19", "Item 18")}.get(
        family, ("", "")
    )
    last_start = max(starts, default=len(blocks))
    section = None
    for position, block in enumerate(blocks):
        section = starts.get(position, section)
        if position > last_start and len(text := _text(block)) < 100:
            opens_page = block.page != blocks[position - 1].page
            if _SIGNATURES.fullmatch(text):
                section = None
            elif opens_page and (exhibit := EXHIBIT.match(text)):
                section = f"Exhibit {exhibit[1]}"
            elif statements and section in (None, last_item) and _STATEMENTS.match(text):
                section = statements
            elif section == statements and text.lower() in ("exhibit index", "index to exhibits"):
                section = None
        block.section = section


def _headings(blocks: list[Block], family: str) -> list[_Heading]:
    candidates = _without_contents(_candidates(blocks, family), blocks)
    if family == "8-K":
        return candidates
    chosen = _best_series(candidates)
    found = {heading.section for heading in chosen}
    taken = {heading.position for heading in chosen}
    for heading in candidates:
        # A few filers put an item out of order.
        if heading.section not in found and heading.position not in taken and heading.weight >= 5:
            if chosen[0].position < heading.position:
                chosen.append(heading)
                found.add(heading.section)
    first = min(taken, default=0)
    before, after = (sum(len(_text(block)) for block in part) for part in (blocks[:first], blocks[first:]))
    is_index_at_end = before > 50_000 and before > 5 * after
    return [] if is_index_at_end else chosen


def _candidates(blocks: list[Block], family: str) -> list[_Heading]:
    candidates = []
    part = "I"
    for position, block in enumerate(blocks):
        if not isinstance(block, Paragraph) or block.text[0] not in "IiPp":
            continue
        if named := _PART.fullmatch(block.text):
            part = _roman(named[1])
        number = ITEM_NUMBER.match(block.text)
        if number is None:
            continue
        part = _roman(number["part"] or part)
        following = blocks[position + 1 : position + 4]
        title = block.text[number.end() : number.end() + _LONGEST_HEADING].partition(". ")[0]
        emphasized = len(block.emphasis) > number.start("number")
        if _is_reference(block, title, emphasized) or _PAGE_AT_END.search(title):
            continue
        if not title and following:
            title = _text(following[0])[:_LONGEST_HEADING]
        weight = 1.0
        weight += 1 if emphasized or block.text[:30].isupper() else 0
        weight += 1 if any(map(_is_content, following)) else 0
        weight -= 0.9 if _CONTINUED.search(title) else 0
        weight -= 0.9 if any(map(_lists_items, blocks[max(position - 1, 0) : position + 3])) else 0
        for section, rank, titled in _readings(number, title, family):
            other_part = section.startswith("Part") and not section.startswith(f"Part {part},")
            bonus = (2 if titled else 0) - (0.5 if other_part else 0)
            candidates.append(_Heading(position, section, rank, titled, weight + bonus))
    return candidates


def _roman(part: str) -> str:
    return {"1": "I", "2": "II"}.get(part, part.upper())


def _is_reference(paragraph: Paragraph, title: str, emphasized: bool) -> bool:
    """Say whether a paragraph is a sentence that happens to start with an item's number."""
    if title and (title[0] in ',;)“"' or (title[0].islower() and not emphasized)):
        return True
    if paragraph.emphasis == paragraph.text:
        return len(paragraph.text) > 2 * _LONGEST_HEADING
    if emphasized and title[:12] in paragraph.emphasis:
        after = paragraph.text[len(paragraph.emphasis) :].lstrip()
        return after[:1].islower() or after.startswith(",")
    return bool(_REFERENCE.search(title))


def _readings(number: re.Match[str], title: str, family: str) -> list[tuple[str, int, bool]]:
    """Return the items that a heading could be, each with its rank and whether the title is the right one."""
    digits = number["number"].replace(" ", "").upper().replace("I", "1")
    if family == "8-K":
        return [(f"Item {digits}", int(digits.replace(".", "")), "." in digits)] if float(digits) < 13 else []
    letters = "".join(filter(str.isalpha, title[:60].lower()))
    letter = (number["letter"] or "").upper()
    readings = []
    for rank, (section, openings) in enumerate(ITEMS[family].items()):
        titled = letters.startswith(openings)
        if section.endswith(f"Item {digits}{letter}") and (titled or not number["apart"]):
            readings.append((section, rank, titled))
    if letter and not readings:
        # "Item 3.D" is a part of Item 3.
        ranked = enumerate(ITEMS[family])
        readings = [(section, rank, False) for rank, section in ranked if section.endswith(f"Item {digits}")]
    return [reading for reading in readings if reading[2]] or readings


def _is_content(block: Block) -> bool:
    if isinstance(block, Table):
        return not _lists_items(block)
    return not ITEM_NUMBER.match(block.text) and (ends_sentence(block.text) or len(block.text) > 200)


def _lists_items(block: Block) -> bool:
    return isinstance(block, Table) and any(ITEM_NUMBER.match(row[0]) for row in block.rows[:30])


def _without_contents(candidates: list[_Heading], blocks: list[Block]) -> list[_Heading]:
    """Drop each list of headings with nothing between them, if it starts with an item that comes again later."""
    runs = [candidates[:1]]
    for above, heading in pairwise(candidates):
        between = blocks[above.position + 1 : min(heading.position, above.position + 30)]
        if heading.position != above.position and (
            heading.rank <= above.rank or any(map(_is_content, between))
        ):
            runs.append([])
        runs[-1].append(heading)
    last = {heading.section: heading.position for heading in candidates}
    kept = []
    for run in runs:
        lines = len({heading.position for heading in run})
        again = sum(1 for heading in run if last[heading.section] > run[-1].position)
        if lines < 2 or again < (1 if lines > 2 else 2):
            kept += run
    return kept


def _best_series(candidates: list[_Heading]) -> list[_Heading]:
    """Return the series in the form's order that has the most weight. Of two equal headings, the first wins."""
    best: dict[int, tuple[float, list[_Heading]]] = {}
    for heading in candidates:
        earlier = [
            series
            for rank, series in best.items()
            if rank < heading.rank and series[1][-1].position < heading.position
        ]
        weight, series = max(earlier, key=lambda series: series[0], default=(0.0, []))
        if heading.rank not in best or weight + heading.weight > best[heading.rank][0]:
            best[heading.rank] = (weight + heading.weight, [*series, heading])
    return max(best.values(), key=lambda series: series[0], default=(0.0, []))[1]
