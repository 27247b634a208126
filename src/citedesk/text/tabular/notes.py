"""This module reads the notes that give a table its scale, such as "(In millions, except per share data)"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from citedesk.text.figures import CURRENCIES
from citedesk.text.language import lowered

_HEADING_SCALES = [
    (re.compile(pattern, re.I), scale)
    for pattern, scale in (
        (r"\bbillions\b|(?:in|usd|eur|[(\[$€£])\s?(?:billion|bn|b)\b|miles de millones", 1e9),
        (r"\bmillions\b|(?:in|usd|eur|rmb|[($€£])\s?['’]?\s?(?:million|mn|mm|m)\b|\bmillones\b", 1e6),
        (
            r"\bthousands\b|(?:in|[($€£])\s?(?:thousand|k)\b|(?<![\d,.])['’]?000['’]?s?\b|\(1,000s?\)|\bmiles\b",
            1e3,
        ),
    )
]
_SCALE = re.compile(
    r"""(?P<billions>billions|miles\sde\smillones|(?:in|usd|eur|[(\[$€£])\s?['’]?(?:billion|bn)\b
        | (?:\bin|usd|eur|[$€£])\s?['’]?b\b)
    | (?P<millions>millions|(?<![\d]\s)millones|(?:in|usd|eur|gbp|rmb|[($€£])\s?['’]?\s?(?:million|mn|mm|m)\b
        | \bm€|\bnumber\sm\b)
    | (?P<thousands>thousands|(?:in|[($€£])\s?(?:thousand|k)\b|(?<![\d,.])(?<!\d\s)['’]?000['’]?s?\b|\(1,000s?\)
        | (?:\ben\s|\()miles\b|\bmiles\sde\b)""",
    re.X,
)
_WORTH = {"billions": 1e9, "millions": 1e6, "thousands": 1e3}
_IN_PROSE = re.compile(
    r"(?:(?<![a-z])(?:in|en)|dollars\s?in|amounts\s?in)\s?(?:\S{1,4}\s)?(?:thousands|[mb]illions?|miles|millones)"
    r"(?!\sof\s(?!u\.?s|dollar|euro|pound|share|canad|unit|rmb|renm|yen|\$))"
    r"|\(\W{0,3}(?:\w{3}\s)?(?:thousands|[mb]illions?|miles|millones|000)|[$€£]\s?['’]?(?:000|[mb]illions?)"
    r"|\b(?:thousands|[mb]illions|miles|millones)\s(?:of|de)\s(?:u\.?s\.?\s)?(?:d[oó]l|euros|pesos)"
)
_NOTE_END = re.compile(r"[)|]|\.\s+[a-z]{3}|\n\s*\n|:")
_EXCEPT = re.compile(r"except|salvo|other than|excluding")
_PER_SHARE = re.compile(r"per[\s-]{0,2}(?:common\s?|ordinary\s?)?(?:share|unit)|por acción")
_PER_SCALE = re.compile(r"\bper\s(?:\S{1,3}\s?)?(?:thousand|[mb]illion|m\b)")
_DENOMINATED = re.compile(r"\S{1,12}[\s-]denominated")
_SHARES = re.compile(r"share(?!holder|-based)|acciones")
_MONEY = re.compile(r"dollar|[$€£]|euro|usd|dólar")
_CURRENCY = re.compile(
    r"(?:US|CA|HK|\b[CASR])\$|[$€£¥₹]|\b(?:USD|EUR|GBP|RMB|CHF|JPY|CAD)|[Dd]ollars|DOLLARS|\b[Ee]uros\b|[Dd]ólares"
)
_CURRENCY_WORDS = {"dollars": "$", "dólares": "$", "euros": "eur"}


@dataclass(frozen=True, slots=True)
class Note:
    """A note says what scale a table's amounts have."""

    scale: float
    shares: float | None
    """This is the scale of share counts. It is None if the note speaks of money alone."""
    exceptions: str = ""
    """These are the words after "except"."""
    currency: str = ""
    shares_only: bool = False
    """This is true for "(shares in thousands)", which says nothing of money."""


def heading_scale(text: str) -> float | None:
    """Return the scale that a heading gives its numbers, as in "$m" or "(000s)"."""
    return next((scale for pattern, scale in _HEADING_SCALES if pattern.search(text)), None)


def currency_in(text: str) -> str:
    """Return the first currency that a text names, or ""."""
    found = _CURRENCY.search(_DENOMINATED.sub("", text))
    name = found[0].lower() if found else ""
    return CURRENCIES.get(_CURRENCY_WORDS.get(name, name), "")


@lru_cache(maxsize=4096)
def read_note(text: str) -> Note | None:
    """Return the note in a heading or a label, if it has one."""
    lower = _PER_SCALE.sub("", text.lower())
    scales = list(_SCALE.finditer(lower))
    if not scales:
        return None
    excepting = _EXCEPT.search(lower)
    exceptions = lower[excepting.end() :] if excepting else ""
    general = shares = None
    position = 0
    subjects = ""
    for match in scales:
        subject = _PER_SHARE.sub("", lower[position : match.start()])[-60:]
        subject += "".join(re.findall(r"\A of \w+", lower[match.end() : match.end() + 20]))
        position = match.end()
        worth = _WORTH[match.lastgroup or ""]
        if _SHARES.search(subject):
            shares = shares or worth
            if not re.search(r"(?:dollars|amounts|\$)\s?(?:and|&)|(?:and|&)\s?(?:dollars|\$)", subject):
                continue
        if general is None:
            general, subjects = worth, subject + match[0]
    if general is None:
        return Note(shares or 1.0, shares, exceptions, shares_only=True)
    if shares is None and _SHARES.search(_PER_SHARE.sub("", exceptions)):
        shares = 1.0
    elif shares is None and not _MONEY.search(subjects):
        shares = general
    return Note(general, shares, exceptions, currency_in(text))


def notes_in_prose(text: str, start: int, end: int) -> list[tuple[int, Note]]:
    """Return each note between two positions, with where it ends. "Millions of customers" is not one."""
    lower = lowered(text[start:end])
    found, position = [], 0
    for match in _IN_PROSE.finditer(lower):
        if match.start() < position:
            continue
        first = max(match.start() - 30, position)
        opening = max(lower.rfind(mark, first, match.start() + 1) for mark in "(\n.")
        closing = _NOTE_END.search(lower, match.end(), match.end() + 160)
        position = closing.start() if closing else min(match.end() + 160, len(lower))
        line_end = lower.find("\n", match.end(), position)
        if line_end >= 0 and not (closing and closing[0] == ")"):
            position = line_end
        if note := read_note(text[start + max(opening, first) : start + position]):
            found.append((start + position, note))
    return found
