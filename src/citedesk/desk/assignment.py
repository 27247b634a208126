"""This module says what one role gets to see, and so what it may cite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from citedesk.catalog import make_fact
from citedesk.desk.roles import Role
from citedesk.records.documents import Passage
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Fact, Post, Story
from citedesk.records.runs import Note, Plan
from citedesk.signals.story_order import are_ranked, by_importance

LEVELS = ("entry", "stop", "target")

_EVENTS_READ, _PASSAGES_READ = 5, 6

Citable = Fact | Story | Post | CompanyEvent | Passage


@dataclass(frozen=True)
class Assignment:
    """An assignment holds the notes and sources that one turn is shown."""

    role: Role
    evidence: Evidence
    notes: tuple[Note, ...]
    sources: dict[str, Citable]
    lang: str
    round: int | None = None
    formulas: bool = True
    """The role is told that it may write formulas."""

    @classmethod
    def of(
        cls, role: Role, evidence: Evidence, earlier: Sequence[Note], lang: str, round: int | None = None
    ) -> Self:
        """Choose what the role sees. `earlier` is every note of the stages before, in order."""
        everything = citable(evidence)
        notes = tuple({note.role: note for note in earlier if note.role in role.reads}.values())
        wanted = {*role.facts, *(key for note in notes for point in note.points for key in point.cites)}
        for note in notes:
            levels = proposed_facts(note.plan, evidence)
            everything |= levels
            wanted |= levels.keys()
        wanted |= {key for key, fact in evidence.facts.items() if fact.topic in role.topics}
        if "news" in role.topics:
            wanted |= {story.ref for story in (*most_relevant(evidence)[: role.texts], *evidence.market_news)}
            weightiest = sorted(evidence.events, key=lambda event: -event.importance)
            wanted |= {event.ref for event in weightiest[:_EVENTS_READ]}
        if "fundamental" in role.topics:
            wanted |= {passage.id for passage in evidence.passages[:_PASSAGES_READ]}
        if "sentiment" in role.topics:
            wanted |= {post.ref for post in evidence.posts[: role.texts]}
        return cls(
            role, evidence, notes, {k: item for k, item in everything.items() if k in wanted}, lang, round
        )

    @property
    def answerable(self) -> list[str]:
        """Return the turns that this one can reply to: only those that were really taken."""
        return [note.id for note in self.notes if note.role in self.role.rivals]

    @property
    def has_material(self) -> bool:
        """Say whether there is anything to write about."""
        if self.role.topics:
            return any(not key.startswith("score_") for key in self.sources)
        return bool(self.notes)


def citable(evidence: Evidence) -> dict[str, Citable]:
    """Return every fact, story, post, event and passage by the id that cites it."""
    texts: list[Story | Post | CompanyEvent] = [
        *evidence.news,
        *evidence.market_news,
        *evidence.posts,
        *evidence.events,
    ]
    passages = {passage.id: passage for passage in evidence.passages}
    return {**evidence.facts, **{item.ref: item for item in texts}, **passages}


def proposed_facts(plan: Plan | None, evidence: Evidence) -> dict[str, Fact]:
    """Make a plan's levels citable. Their source says that they are proposals and not data."""
    levels = {name: getattr(plan, name, None) for name in LEVELS}
    source = "the trader's proposal"
    return {
        name: make_fact(
            name,
            level,
            end=evidence.as_of,
            source=source,
            known_at=evidence.cutoff,
            currency=evidence.currency,
        )
        for name, level in levels.items()
        if level is not None
    }


def most_relevant(evidence: Evidence) -> list[Story]:
    """Order the stories by importance. Unranked ones that name the company come first, and then the newest."""
    if are_ranked(evidence.news):
        return by_importance(evidence.news)
    return sorted(
        evidence.news, key=lambda story: not names_company(story.headline, evidence.ticker, evidence.name)
    )


def names_company(headline: str, symbol: str, name: str | None) -> bool:
    """Say whether a headline has the company's symbol, or the first word of its name."""
    first_word = re.findall(r"\w{3,}", re.sub(r"(?i)^the\s", "", name or ""))[:1]
    pattern = "|".join([re.escape(symbol), *(f"(?i:{word.removesuffix('S')}['’]?s?)" for word in first_word)])
    return bool(re.search(rf"\b(?:{pattern})\b", headline))
