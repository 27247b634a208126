"""This module finds the sentence in which a company names a one-off that its figures show."""

import re
from datetime import date

from citedesk.present.note.writing import NoteWriter
from citedesk.text.language import sentences

_AMOUNT = re.compile(r"(?i)(\d[\d,]*(?:\.\d+)?)\s(million|billion)")
_SIZES = {"million": 1e6, "billion": 1e9}
_AN_ITEM = re.compile(
    r"(?i)\b(?:one-time|non-?recurring|charges?|impairments?|reversal|reversed|write-?(?:down|off)s?|settlement"
    r"|(?:gain|loss) on)\b"
)
_NEAR = 0.1
"""A filed amount is taken for the one-off if it is within this share of the estimate."""
_LONGEST_SENTENCE = 420
_ASIDE = re.compile(r"\s*\((?:refer|see)\b.*", re.IGNORECASE)


def filed_sentence(note: NoteWriter, size: float, period_end: date) -> tuple[str, str] | None:
    """Return a passage's id and its shortest sentence that names an unusual item of about this size, if any does."""
    found = []
    for passage in note.evidence.passages:
        if passage.known_at.date() < period_end:
            continue
        for line in passage.text.splitlines():
            for start, end in sentences(line):
                sentence = _ASIDE.sub(" …", line[start:end].strip())
                if len(sentence) <= _LONGEST_SENTENCE and _names_an_item(sentence, abs(size)):
                    found.append((passage.id, sentence))
    return min(found, key=lambda pair: len(pair[1]), default=None)


def _names_an_item(sentence: str, size: float) -> bool:
    """Say whether an amount near the size stands within a few words of the name of an unusual item."""
    for amount in _AMOUNT.finditer(sentence):
        value = float(amount[1].replace(",", "")) * _SIZES[amount[2].lower()]
        around = sentence[max(amount.start() - 45, 0) : amount.end() + 45]
        if abs(value - size) <= _NEAR * size and _AN_ITEM.search(around):
            return True
    return False
