"""This module finds the proportions that are said with no number: "doubled", "by a third", "half of"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citedesk.text.numerals import SMALL_NUMBERS, any_of

_CHANGES = {
    word: percent
    for percent, words in {
        -50: "halved",
        100: "doubled duplicó duplicaron duplicado",
        200: "tripled trebled triplicó triplicaron triplicado",
        300: "quadrupled cuadruplicó cuadruplicaron cuadruplicado",
        400: "quintupled quintuplicó quintuplicaron quintuplicado",
    }.items()
    for word in words.split()
}
_PARTS = {
    word + plural: parts
    for parts, words in {
        2: "half",
        3: "third tercio",
        4: "quarter fourth",
        5: "fifth",
        6: "sixth",
        7: "seventh",
        8: "eighth",
        10: "tenth",
    }.items()
    for word in words.split()
    for plural in ("", "s")
}
_PROPORTION = re.compile(
    rf"""\b(?: (?P<change>{any_of(_CHANGES)})\b(?!\sdown)
      | (?P<count>an?|un|one|two|three|four|five|seven|nine|dos)[\s-](?P<part>{any_of(_PARTS)})
      | (?P<half>half|la\smitad)
      | (?P<twice>twice(?=\s(?:as|the|that|its|their|what)\b)|el\sdoble(?=\s(?:del?|que)\b))
    )(?![\w-])""",
    re.X,
)
_ANY = re.compile(any_of([*_CHANGES, *_PARTS, "mitad", "twice", "doble"]))
_OF_A_WHOLE = re.compile(r"\s(?:of|del?|higher|lower|more|less|larger|smaller|as\s(?:much|many|large|big))\b")
_LEADS_TO_A_SHARE = re.compile(
    r"\b(?:by|than|about|around|roughly|nearly|almost|approximately|over|under|up|down|rose|fell|(?:cut|split)\sin)\s$"
)
_ENDS_A_PHRASE = re.compile(
    r"\s?(?:[^\w\s]|\Z)|\s(?:to|in|from|since|and|the|its|their|over|on|at|last|this)\b"
)
_PART_OF_A_PERIOD = re.compile(
    r"\b(?:first|second|1st|2nd|back|front|latter|last|the|other|fiscal|upper|lower)[\s-]$"
)


class Proportion(NamedTuple):
    """A proportion is a percentage or a multiple, and is as rough as its `step` says."""

    start: int
    end: int
    value: float
    step: float
    sign: int = 0
    is_multiple: bool = False


def find_proportions(text: str) -> Iterator[Proportion]:
    """Yield the proportions in a lower-case sentence. "A third party" and "the first half of" are none."""
    if not _ANY.search(text):
        return
    for match in _PROPORTION.finditer(text):
        start, end = match.span()
        if match["change"]:
            change = _CHANGES[match["change"]]
            yield Proportion(start, end, abs(change), abs(change) / 5, 1 if change > 0 else -1)
        elif match["twice"]:
            yield Proportion(start, end, 2, 0.2, is_multiple=True)
        elif _is_share(match, text):
            share = (
                50 if match["half"] else 100 * SMALL_NUMBERS.get(match["count"], 1) / _PARTS[match["part"]]
            )
            if share < 100:
                yield Proportion(start, end, share, min(share / 10, 5))


def _is_share(match: re.Match[str], text: str) -> bool:
    start, end = match.span()
    reach = max(start - 16, 0)
    if _PART_OF_A_PERIOD.search(text, reach, start):
        return False
    part = match["part"] or ""
    is_plural = part.endswith("s") and part != "quarters"
    if is_plural or part == "tercio" or _OF_A_WHOLE.match(text, end):
        return True
    if match["count"] == "one" and "-" in match[0]:
        return True
    return bool(_LEADS_TO_A_SHARE.search(text, reach, start) and _ENDS_A_PHRASE.match(text, end))
