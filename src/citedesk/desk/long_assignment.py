"""This module chooses what a long role is shown. Roles have no tools, so code chooses, within each role's room."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from citedesk.desk.assignment import Assignment, Citable, citable, most_relevant, proposed_facts
from citedesk.desk.long_roles import LongRole
from citedesk.desk.source_lines import Quoted, short_text, whole_text
from citedesk.evidence.audit.exhibit_facts import exhibit_facts
from citedesk.evidence.bases import basis_of
from citedesk.evidence.price_path import event_moves, notable_closes
from citedesk.records.documents import Passage
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.runs import Note

_OF_THE_RULE = ("score_", "sue", "book_to_price", "days_since_report", "news_tone", "own_past_months")
"""These facts serve the rule's scores, and would be jargon in a note."""
_MARKET_STORIES = 2


@dataclass(frozen=True, kw_only=True)
class LongAssignment(Assignment):
    """A long role may state any fact or cell of the evidence, and cite the texts that it or a note it reads has."""

    role: LongRole
    listed: tuple[Fact, ...]
    """The prompt lists these facts."""
    texts: dict[str, list[str]]
    """These are the lines of its events, stories, posts and passages, under the names of the prompt's blocks."""

    @property
    def has_material(self) -> bool:
        topics = self.role.topics
        if not topics:
            return bool(self.notes)
        has_passages = "fundamental" in topics and bool(self.texts["passages"])
        has_events = "news" in topics and bool(self.texts["events"] or self.texts["stories"])
        return has_passages or has_events or any(fact.topic in topics for fact in self.listed)


def facts_and_cells(evidence: Evidence) -> dict[str, Fact]:
    """Return every fact, a few past closes and moves, and every cell of the exhibits as a fact."""
    cells = {fact.id: fact for _, fact in exhibit_facts(evidence)}
    return {**evidence.facts, **notable_closes(evidence), **event_moves(evidence), **cells}


def long_assignment(
    role: LongRole, evidence: Evidence, earlier: Sequence[Note], lang: str, round: int | None = None
) -> LongAssignment:
    """Choose what the role sees. `earlier` is every note of the stages before, in order."""
    notes = tuple({note.role: note for note in earlier if note.role in role.reads}.values())
    facts = {key: fact for key, fact in facts_and_cells(evidence).items() if not key.startswith(_OF_THE_RULE)}
    levels = {key: fact for note in notes for key, fact in proposed_facts(note.plan, evidence).items()}
    basis = basis_of(evidence) if role.concludes else None
    wanted = (*role.facts, *(basis.further_facts if basis else ()))
    listed = [
        fact
        for key, fact in evidence.facts.items()
        if key in facts and (key in wanted or fact.topic in role.topics)
    ]
    if "technical" in role.topics:
        listed += notable_closes(evidence).values()
    events = sorted(evidence.events, key=lambda event: -event.importance)
    studied = {
        "events": _fitting(events, whole_text if "news" in role.topics else short_text, role.event_room),
        "stories": _fitting(_stories_for(role, evidence), whole_text, role.story_room),
        "passages": _fitting(_passages_for(role, evidence), whole_text, role.passage_room),
    }
    everything = citable(evidence)
    seen = {key for lines in studied.values() for key in lines}
    cited = {
        key: item
        for note in reversed(notes)
        for point in note.points
        for key in point.cites
        if key not in seen and not isinstance(item := everything.get(key), Fact | None)
    }
    studied["cited_texts"] = _fitting(cited.values(), short_text, role.recall_room)
    usable: dict[str, Citable] = {
        key: item for key, item in everything.items() if key in seen or key in cited
    }
    return LongAssignment(
        role=role,
        evidence=evidence,
        notes=notes,
        sources={**facts, **levels, **usable},
        lang=lang,
        round=round,
        listed=(*listed, *levels.values()),
        texts={block: list(lines.values()) for block, lines in studied.items()},
    )


def _stories_for(role: LongRole, evidence: Evidence) -> list[Quoted]:
    """A story that an event or another story tells already is left out."""
    found: list[Quoted] = []
    if "news" in role.topics:
        told = {event.headline for event in evidence.events}
        fresh = [story for story in most_relevant(evidence) if story.headline not in told]
        fresh.sort(key=lambda story: story.retells is not None)
        found += [*fresh[: role.texts], *evidence.market_news[:_MARKET_STORIES]]
    if "sentiment" in role.topics:
        found += evidence.posts[: role.texts]
    return found


def _passages_for(role: LongRole, evidence: Evidence) -> list[Passage]:
    """Those on the user's focus come first, and tables last, since the exhibits have most of what they hold."""
    wanted = [
        passage
        for passage in evidence.passages
        if passage.topic in role.passage_topics
        or ("fundamental" in role.topics and passage.topic != "dropped_risk")
    ]
    if "fundamental" not in role.topics:
        wanted.sort(key=lambda passage: role.passage_topics.index(passage.topic))
    return sorted(wanted, key=lambda passage: (passage.topic != "focus", passage.kind == "table"))


def _fitting(items: Iterable[Quoted], write: Callable[[Quoted], str], room: int) -> dict[str, str]:
    """Return the lines of as many texts as fit, in order, by their ids. One that is too long gives way to the next."""
    lines = {}
    for item in items:
        line = write(item)
        if len(line) <= room:
            lines[item.id if isinstance(item, Passage) else item.ref] = line
            room -= len(line) + 1
    return lines
