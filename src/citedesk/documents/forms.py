"""This module knows the SEC's forms: their items in order, and how a cover page names them."""

import re

from citedesk.documents.blocks import Block, Paragraph

_ANNUAL = """
    1 business|description; 1A risk; 1B unresolved; 1C cyber; 2 propert|description; 3 legal;
    4 mine|submission|reserved|removed; 4A executive|information; 5 market; 6 selected|reserved|removed;
    7 management|combined; 7A qua; 8 financial|consolidated; 9 change|disagree; 9A control; 9B other; 9C disclosure;
    10 director|trustee; 11 executive; 12 security; 13 certain; 14 principal|exhibit|control; 15 exhibit; 16 form|summary
"""
_QUARTERLY_PART_1 = "1 financial|condensed|consolidated|unaudited|interim; 2 management; 3 qua; 4 control"
_QUARTERLY_PART_2 = """
    1 legal; 1A risk; 2 unregistered|change|issuer|purchase|share; 3 default; 4 mine|submission|reserved|removed;
    5 other; 6 exhibit
"""
_FOREIGN_ANNUAL = """
    1 identity; 2 offer; 3 key; 4 information; 4A unresolved; 5 operating; 6 director; 7 major; 8 financial;
    9 theoffer|offer; 10 additional; 11 qua; 12 description; 13 default; 14 material; 15 control; 16 reserved;
    16A audit; 16B code; 16C principal; 16D exemption; 16E purchase; 16F change; 16G corporate; 16H mine;
    16I disclosure; 16J insider; 16K cyber; 17 financial; 18 financial; 19 exhibit
"""


def _items(listing: str, part: str = "") -> dict[str, tuple[str, ...]]:
    entries = (entry.split() for entry in listing.split(";"))
    return {f"{part}Item {number}": tuple(openings.split("|")) for number, openings in entries}


ITEMS = {
    "10-K": _items(_ANNUAL),
    "10-Q": _items(_QUARTERLY_PART_1, "Part I, ") | _items(_QUARTERLY_PART_2, "Part II, "),
    "20-F": _items(_FOREIGN_ANNUAL),
}
"""Each form's items are in their order, with the ways in which their titles start, today or in the past."""

_FAMILY = re.compile(r"(?:form ?)?(10-?K|10-?Q|20-?F|8-?K)", re.I)
_COVER_FORM = re.compile(
    r"\bFORM ?((?:10 ?[-–—] ?[KQ](?:SB|405|T)?|[24]0 ?[-–—] ?F|[68] ?[-–—] ?K)(?:/A)?)(?![\w-])", re.I
)
_COMMISSION = re.compile(r"securities and exchange commission|washington,? d\.? ?c", re.I)
EXHIBIT = re.compile(r"(?:exhibit |EX-)(\d{1,3}(?:\.\d{1,3})?)", re.I)
_BLOCKS_BEFORE_A_COVER = 400
"""An annual report may open with a letter to shareholders."""


def family_of(form: str) -> str | None:
    """Return the form whose items this one has, as `10-K` for `10-K/A`, or None if it has no items."""
    found = _FAMILY.match(form.strip())
    if found is None:
        return None
    name = found[1].upper().replace("-", "")
    return f"{name[:-1]}-{name[-1]}"


def form_on_cover(blocks: list[Block]) -> str | None:
    """Return the form or the exhibit that a document's first page says it is."""
    texts = [block.text for block in blocks[:_BLOCKS_BEFORE_A_COVER] if isinstance(block, Paragraph)]
    for text in texts[:3]:
        if exhibit := EXHIBIT.fullmatch(text):
            return f"EX-{exhibit[1]}"
    for number, text in enumerate(texts):
        found = _COVER_FORM.search(text) if len(text) < 300 else None
        if found is None:
            continue
        above = [*texts[max(number - 5, 0) : number], text[: found.start()]]
        under_commission = any(_COMMISSION.search(line) for line in above if len(line) < 120)
        starts_line = found.start() == 0 or text[: found.start()].rstrip().endswith("20549")
        if (under_commission and starts_line) or (number < 8 and found[0] == text):
            return re.sub(" ?[-–—] ?", "-", found[1].upper())
    return None
