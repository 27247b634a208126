"""This module holds what a text may rely on: facts and texts, each read once into its figures."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Self

from citedesk.checker.fact_reading import read_fact
from citedesk.checker.implied_scale import with_implied_scale
from citedesk.documents.stored import STORY
from citedesk.records.documents import Passage
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Fact, Post, Story
from citedesk.text import sentences
from citedesk.text.figures import MONEY
from citedesk.text.formatting import format_value, one_line, scale_of
from citedesk.text.mentions import Mention
from citedesk.text.owners import Owner, name_terms
from citedesk.text.periods import Period, conflict, day_of, find_periods, only
from citedesk.text.reader import read
from citedesk.text.terms import NO_TERMS, Terms

_OWN_VOICE = frozenset("we our company".split())
_LINK_MARKS = re.compile(r"\[|\](?:\([^\s()]{1,2000}\))?")
_FEW_TERMS = 4
_OWNER_LASTS = 3
"""A company that a sentence names is taken to own the figures of this many sentences after it."""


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
    assumed: bool = False
    """The writer assumed this fact, so its placeholder is held only to its unit and its direction."""
    dated: date | None = None
    """This is the day on which a story or a post came out."""

    @classmethod
    def of(cls, record: Fact | Story | Post | CompanyEvent | Passage) -> Self:
        """Return a fact, a story, a post, an event or a passage as an item."""
        if isinstance(record, Fact):
            return cls(record.id, fact=record)
        day = record.known_at.date()
        if isinstance(record, Post):
            return cls(record.ref, record.text, aliases=(record.id,), dated=day)
        if isinstance(record, Passage):  # its heading often says what the figures under it measure
            heading = record.heading if record.heading and record.heading not in record.text else None
            return cls(
                record.id,
                "\n\n".join(filter(None, [heading, record.text])),
                dated=day if record.form == STORY else None,
            )
        parts = (record.headline, record.lead, record.publisher, record.url)
        move = record.move_in_words if isinstance(record, CompanyEvent) else None
        return cls(record.ref, "\n\n".join(filter(None, [*parts, move])), aliases=(record.id,), dated=day)

    @cached_property
    def passages(self) -> list[sentences.Passage]:
        """Return the sentences and the tables of its text."""
        return with_implied_scale(list(read(self.text))) if self.text else []

    @cached_property
    def entries(self) -> list["Entry"]:
        """Return the figures that the item states."""
        if self.fact:
            shown = format_value(self.fact.value, self.fact.unit)
            return [Entry(self, read_fact(self.fact, self.period_name), shown, self.company)]
        found = []
        carried: Owner | None = None
        since_named, previous = 0, NO_TERMS
        for passage in self.passages:
            since_named += 1
            if since_named > _OWNER_LASTS or not passage.clauses or not _OWN_VOICE.isdisjoint(passage.words):
                carried = None
            group = (self.id, None if passage.clauses else passage.start)
            for mention in passage.mentions:
                if passage.clauses and len(passage.terms) <= _FEW_TERMS:  # it leans on the sentence before
                    mention.context |= previous
                if mention.figure.slot is None:
                    start, end = passage.start + mention.figure.start, passage.start + mention.figure.end
                    found.append(Entry(self, mention, one_line(self.text[start:end]), group, carried, start))
            previous = passage.terms
            if reporting := [owner for owner in passage.owners if owner.is_company]:
                carried, since_named = reporting[0], 0
        return found

    def entries_of(self, passage: sentences.Passage) -> list["Entry"]:
        """Return the figures of one of its sentences."""
        return [
            self._entry_at[passage.start + m.figure.start] for m in passage.mentions if m.figure.slot is None
        ]

    @cached_property
    def _entry_at(self) -> dict[int, "Entry"]:
        # Two threads may each read the text, so a figure is known by its place and not by its identity.
        return {entry.position: entry for entry in self.entries if not entry.mention.tabular}

    def passages_up_to(self, position: int, most: int) -> list[sentences.Passage]:
        """Return the last few passages that start at or before a position."""
        end = bisect_right(self.passages, position, key=lambda passage: passage.start)
        return self.passages[max(end - most, 0) : end]

    @cached_property
    def terms(self) -> Terms:
        """Return all the terms of its sentences."""
        return NO_TERMS.union(*(passage.terms for passage in self.passages))

    @cached_property
    def companies_named(self) -> Terms:
        """Return the terms of the companies that its sentences have for their subjects."""
        owners = (owner for passage in self.passages for owner in passage.owners)
        return NO_TERMS.union(*(owner.terms for owner in owners if owner.is_subject or owner.is_symbol))

    def has_day(self, day: Period) -> bool:
        """Say whether it names this day of the year, or is dated by it."""
        return any(not conflict(day, known) for known in self.days.get(only(day, "month", "day"), ()))

    @cached_property
    def days(self) -> dict[Period, set[Period]]:
        """Return the dates that it names, the day that it came out and the day before, by their month and day."""
        periods = [span.period | span.base for passage in self.passages for span in passage.times]
        periods += [entry.mention.period for entry in self.entries]
        if known := self.dated or (self.fact.known_at.date() if self.fact else None):
            periods += [day_of(known), day_of(known - timedelta(days=1))]
        if self.fact:
            periods += [span.period for span in find_periods(self.fact.period.replace("/", " "))]
        found: dict[Period, set[Period]] = {}
        for period in set(periods):
            if only(period, "day"):
                found.setdefault(only(period, "month", "day"), set()).add(only(period, "year"))
        return found

    @cached_property
    def company_terms(self) -> Terms:
        """Return the terms of its company's names."""
        return name_terms(self.company)

    @cached_property
    def currencies(self) -> frozenset[str]:
        """Return the currencies that the item names."""
        named = {e.mention.noun if e.mention.tabular else e.mention.figure.unit for e in self.entries}
        return MONEY.intersection(named)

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
    group: object
    """Entries of one group that have the same terms are one thing at different times."""
    earlier_owner: Owner | None = None
    """This is the company that the sentences just before it speak of."""
    position: int = 0

    @property
    def value(self) -> float:
        """Return the value with its sign."""
        return self.mention.figure.value * (self.mention.direction or 1)

    @property
    def is_labelled(self) -> bool:
        """Say whether a label, and not a sentence, says what it is."""
        return self.mention.tabular or self.item.fact is not None

    def as_shown(self) -> "Entry | None":
        """Return a large fact as rounded for a writer, who may rescale 95.36 billion as 95,360 million."""
        figure = self.mention.figure
        size = scale_of(figure.value)
        if self.item.fact is None or size == 1:
            return None
        rounded = replace(figure, value=round(figure.value / size, 2) * size)
        return replace(self, mention=replace(self.mention, figure=rounded))


def fold(text: str) -> str:
    """Normalise case, apostrophes and Markdown, so that one text can be found in another."""
    text = _LINK_MARKS.sub("", text)
    return " ".join(text.casefold().replace("’", "'").replace("\\", "").split())
