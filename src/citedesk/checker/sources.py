"""This module holds what a text may rely on, indexed by value."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

from citedesk.catalog import CATALOG
from citedesk.records.documents import Passage
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Fact, Post, Story
from citedesk.text.figures import CURRENCIES, Figure
from citedesk.text.formatting import format_value, one_line, scale_of, whole_currency
from citedesk.text.mentions import Mention
from citedesk.text.periods import day_of, fill_period
from citedesk.text.reader import read
from citedesk.text.vocabulary import COPULAS, DIRECTIONS, FILLERS, LEVEL_LINKS, Kind

_MOST_CANDIDATES = 300
_MOVEMENTS = {word for word, (_, kind) in DIRECTIONS.items() if kind not in (Kind.RESULT, Kind.SIZE)}
_NO_CONTENT = FILLERS | COPULAS | LEVEL_LINKS | _MOVEMENTS | {"in", "for", "on"}
_OWN_VARIETIES = ("net", "operating")


@dataclass(frozen=True, eq=False)
class Item:
    """An item is something that can be cited: a fact, or a text such as a story or a filing."""

    id: str
    text: str = ""
    fact: Fact | None = None
    aliases: tuple[str, ...] = ()
    company: str = ""
    """These are the symbol and the names of the company that it is about, where that is known."""
    period_name: str = ""
    """This is what the company calls a fact's period, such as `Q2 FY2025`."""
    personal: bool = False
    """A person said it in a conversation, so it supports only statements about that person."""

    @classmethod
    @lru_cache(maxsize=1024)  # one source is cited by many points, and reading it is the slow part
    def of(cls, record: Fact | Story | Post | CompanyEvent | Passage) -> Self:
        """Return a fact, a story, a post, an event or a passage as an item."""
        if isinstance(record, Fact):
            return cls(record.id, fact=record)
        if isinstance(record, Post):
            return cls(record.ref, record.text, aliases=(record.id,))
        if isinstance(record, Passage):  # its heading often says what the figures under it measure
            heading = record.heading if record.heading and record.heading not in record.text else None
            return cls(record.id, "\n\n".join(filter(None, [heading, record.text])))
        parts = (record.headline, record.lead, record.publisher, record.url)
        move = record.move_in_words if isinstance(record, CompanyEvent) else None
        return cls(record.ref, "\n\n".join(filter(None, [*parts, move])), aliases=(record.id,))

    @cached_property
    def entries(self) -> list["Entry"]:
        """Return the figures that the item states."""
        if self.fact:
            # A writer is shown the value rounded, and may rescale that: 95.36 billion as 95,360 million.
            shown, size = format_value(self.fact.value, self.fact.unit), scale_of(self.fact.value)
            values = dict.fromkeys(
                [self.fact.value, round(self.fact.value / size, 2) * size if size > 1 else self.fact.value]
            )
            return [Entry(self, _as_mention(self.fact, value), shown) for value in values]
        found = []
        for passage in read(self.text):
            for mention in passage.mentions:
                if mention.figure.slot is None:
                    start, end = passage.start + mention.figure.start, passage.start + mention.figure.end
                    found.append(Entry(self, mention, one_line(self.text[start:end])))
        return found + _at_implied_scale(found)

    @cached_property
    def currencies(self) -> frozenset[str]:
        """Return the currencies that the item names."""
        named = {e.mention.noun if e.mention.tabular else e.mention.figure.unit for e in self.entries}
        return frozenset(named).intersection(CURRENCIES.values())

    @cached_property
    def folded(self) -> str:
        """Return the item's text as `fold` leaves it."""
        return fold(self.text)


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """An entry is one figure in a source."""

    item: Item
    mention: Mention
    shown: str


class Index:
    """An index finds the figures of some sources by their value or by the words around them."""

    def __init__(self, items: Iterable[Item]) -> None:
        distinct = {_identity(entry): entry for item in items for entry in reversed(item.entries)}
        self._entries = sorted(distinct.values(), key=lambda entry: entry.mention.figure.value)
        self._values = [entry.mention.figure.value for entry in self._entries]

    def twins(self, claim: Mention) -> list[Entry]:
        """Return the figures that a source states in the very words of the claim, but for their direction."""
        key = content_words(claim)
        return self._by_content_words.get(key, [])[:_MOST_CANDIDATES] if key else []

    @cached_property
    def _by_content_words(self) -> dict[frozenset[str], list[Entry]]:
        found = defaultdict(list)
        for entry in self._entries:
            found[content_words(entry.mention)].append(entry)
        return found

    def between(self, low: float, high: float) -> list[Entry]:
        """Return the figures whose size is in this range."""
        first, last = bisect_left(self._values, low), bisect_right(self._values, high)
        return self._entries[first : min(last, first + _MOST_CANDIDATES)]

    def nearest(self, value: float, each_side: int = 25) -> Iterator[Entry]:
        """Return the figures nearest to a value, the closest first."""
        at = bisect_left(self._values, value)
        near = self._entries[max(at - each_side, 0) : at + each_side]
        return iter(sorted(near, key=lambda entry: abs(entry.mention.figure.value - value)))


def _at_implied_scale(entries: list[Entry]) -> list[Entry]:
    """Return the cells of a table that states no scale, at the one which the prose around it gives the same
    amounts.
    """
    cells = [
        e
        for e in entries
        if e.mention.tabular and e.mention.figure.scale == 1 and e.mention.figure.unit != "%"
    ]
    values = sorted(entry.mention.figure.value for entry in cells)
    prose = [e.mention.figure for e in entries if not e.mention.tabular] if cells else []
    amounts = {(f.value, f.step / 2) for f in prose if f.scale > 1 and f.value >= 10 * f.step}

    def matches(scale: float) -> int:
        matched = [
            value
            for value, half in amounts
            if bisect_left(values, (value - half) / scale) < bisect_right(values, (value + half) / scale)
        ]
        return len(matched)

    scale = max((1.0, 1e3, 1e6, 1e9), key=matches)
    if scale == 1 or matches(scale) < 2:
        return []
    figures = (
        replace(f := e.mention.figure, value=f.value * scale, step=f.step * scale, scale=scale) for e in cells
    )
    return [
        replace(e, mention=replace(e.mention, figure=figure))
        for e, figure in zip(cells, figures, strict=True)
    ]


def content_words(mention: Mention) -> frozenset[str]:
    """Return the words around a figure that say what it measures."""
    return mention.words - _NO_CONTENT


def fold(text: str) -> str:
    """Normalise case, apostrophes and Markdown, so that one text can be found in another."""
    text = re.sub(r"\[|\](?:\([^\s()]{1,2000}\))?", "", text)
    return " ".join(text.casefold().replace("’", "'").replace("\\", "").split())


def _identity(entry: Entry) -> tuple[object, ...]:
    m, f = entry.mention, entry.mention.figure
    return entry.item.id, f.value, f.unit, f.follows, m.direction, m.trend, m.period, m.subjects, m.words


def _as_mention(fact: Fact, value: float) -> Mention:
    spec = CATALOG.get(fact.id)
    period = spec.period if spec else frozenset()
    variety = fact.id.partition("_")[0]
    varieties = [variety] if variety in _OWN_VARIETIES else _OWN_VARIETIES
    if spec and spec.varieties:
        varieties = spec.varieties.split()
    period |= {("variety", name) for name in varieties}
    if fact.span:
        period = fill_period(frozenset({("span", fact.span)}), period)
    elif fact.id == "close":
        period |= day_of(fact.period_end)
    elif fact.topic == "fundamental" and "/" in fact.period:
        year = fact.period_end.year  # a fiscal year may be named for the calendar year after
        period |= {("year", year), ("year", year + 1)}
    unit, worth = whole_currency("" if fact.unit in ("count", "shares") else fact.unit)
    value = abs(value) * worth
    return Mention(
        Figure(0, 0, value, 0.0, -1 if fact.value < 0 else 0, unit),
        sign=1 if fact.value > 0 else 0,
        moves=bool(spec and spec.change),
        period=period,
        subjects=frozenset(spec.subjects.split() if spec else ()),
    )
