"""This module reads a whole text into passages of figures."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from citedesk.text.language import Dialect, dialect_of, sentences
from citedesk.text.mentions import Mention, read_sentence
from citedesk.text.tables import TABLE, read_table, scale_note

# Same-length stand-ins, so that positions in the text hold.
_PLAIN = str.maketrans({"*": " ", "`": " ", "．": ".", "，": ",", "＄": "$", "‑": "-", "\u200b": " "})
_MARKUP = re.compile(
    r"\[(?P<words>[^\[\]\n]{1,300})\]\((?:#[a-z]\w{0,60}|https?://[^\s()]{1,2000})\)"
    r'|</?(?:a|b|i|em|strong|span|br|p)(?: id="[a-z]\w{0,60}")?>'
)
_LONGEST = 2_000
"""A longer sentence is read in pieces, which keeps the time linear."""


@dataclass(frozen=True)
class Passage:
    """A passage is a sentence or a table. Its figures' positions count from `start`."""

    start: int
    end: int
    mentions: list[Mention]


def read(text: str, percent_slots: Container[str] = ()) -> Iterator[Passage]:
    """Yield the passages that hold a figure."""
    text = _MARKUP.sub(_unmarked, text).translate(_PLAIN)
    dialect = dialect_of(text)
    tables = list(TABLE.finditer(text)) if "|" in text else []
    general_scale = scale_note(TABLE.sub("", text)) if tables else None
    position = 0
    for table in tables:
        yield from _prose(text, position, table.start(), dialect, percent_slots)
        scale = scale_note(text[position : table.start()]) or general_scale
        mentions, prose = read_table(table[0], dialect, scale)
        yield Passage(table.start(), table.end(), mentions)
        for start, end in prose:
            yield from _prose(text, table.start() + start, table.start() + end, dialect, percent_slots)
        position = table.end()
    yield from _prose(text, position, len(text), dialect, percent_slots)


def _unmarked(match: re.Match[str]) -> str:
    """Return a link's words where they stood, and spaces for the rest of the markup."""
    return f" {match['words'] or ''}".ljust(len(match[0]))


def _prose(text: str, first: int, last: int, dialect: Dialect, slots: Container[str]) -> Iterator[Passage]:
    for start, end in sentences(text[first:last]):
        start, end = start + first, end + first
        while start < end:
            cut = end if end - start <= _LONGEST else max(text.rfind(" ", start, start + _LONGEST), 0)
            cut = cut if cut > start else start + _LONGEST
            if mentions := read_sentence(text[start:cut], dialect, slots):
                yield Passage(start, cut, mentions)
            start = cut
