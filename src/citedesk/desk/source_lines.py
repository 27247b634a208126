"""This module writes the sources of a long role as the lines of its prompt. Other people's words are made inert."""

from citedesk.desk.prompts import inert
from citedesk.evidence.price_path import move_ids
from citedesk.records.documents import Passage
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Fact, Post, Story
from citedesk.records.points import Point
from citedesk.records.runs import Note
from citedesk.text.rounding import format_rounded

Quoted = Story | Post | CompanyEvent | Passage

_LONGEST_PLACE, _LONGEST_HEADLINE, _LONGEST_LEAD, _RECALLED = 120, 200, 420, 260


def shown(value: float, unit: str) -> str:
    """Write a value as the note will show it."""
    return format_rounded(value, unit).replace("−", "-")


def fact_line(fact: Fact, evidence: Evidence) -> str:
    """Write a fact with its id, and with the end of its period unless that is today."""
    when = f" (a {fact.span}'s)" if fact.span else ""
    if fact.period_end != evidence.as_of:
        when += f", {fact.period_end}"
    line = f"{fact.label}{when}: {{{fact.id} → {shown(fact.value, fact.unit)}}}"
    return f"{line}. On reflection: {inert(fact.quote)}" if fact.topic == "memory" and fact.quote else line


def whole_text(item: Quoted) -> str:
    """Write a text for a role that studies it."""
    if isinstance(item, Post):
        return f"{item.ref}: {inert(item.text, _LONGEST_LEAD)}"
    if isinstance(item, Passage):
        # Each line is marked as quoted, so that none can pose as a fact or as another passage.
        quoted = (f"  > {inert(line)}" for line in item.text.splitlines() if line.strip())
        return "\n".join([f"{_named(item)}:", *quoted])
    parts = [inert(item.headline, _LONGEST_HEADLINE), inert(item.lead, _LONGEST_LEAD)]
    if isinstance(item, CompanyEvent):
        parts.append(_move(item))
    return f"{_named(item)}: {' | '.join(filter(None, parts))}"


def short_text(item: Quoted) -> str:
    """Write the start of a text, for a role that has another's note on it."""
    if isinstance(item, Post | Passage):
        return f"{_named(item)}: {inert(item.text, _RECALLED)}"
    move = f" | {_move(item)}" if isinstance(item, CompanyEvent) and _move(item) else ""
    return f"{_named(item)}: {inert(item.headline, _LONGEST_HEADLINE)}{move}"


def note_lines(note: Note, facts: dict[str, Fact]) -> list[str]:
    """Write a role's note for those who come after it."""
    horizon = f" over {note.plan.horizon_sessions} sessions" if note.plan else ""
    heading = f"{note.id}: {note.stance or ''}{horizon}".rstrip()
    return [heading, *(_point_line(point, facts) for point in note.points)]


def _move(event: CompanyEvent) -> str:
    if event.session is None or event.stock_return is None:
        return ""
    own_id, market_id = move_ids(event.session)
    words = f"On {event.session} the stock moved {{{own_id} → {shown(event.stock_return, '%')}}}"
    if event.market_return is None:
        return words
    return f"{words}, and the market {{{market_id} → {shown(event.market_return, '%')}}}"


def _named(item: Quoted) -> str:
    if isinstance(item, Post):
        return item.ref
    if isinstance(item, Passage):
        about = [item.form or "note", f"filed {item.day}", item.place]
        return f"{item.id} ({inert(', '.join(filter(None, about)), _LONGEST_PLACE)})"
    day = item.known_at.date()
    if (
        isinstance(item, CompanyEvent) and item.session
    ):  # a filing with no time is known only once its day is over
        day = min(day, item.session)
    about = [str(day), item.publisher or ""]
    return f"{item.ref} ({inert(', '.join(filter(None, about)), _LONGEST_PLACE)})"


def _point_line(point: Point, facts: dict[str, Fact]) -> str:
    """Each placeholder and formula is followed by its value, so that no list of facts is needed to read it."""
    parts, position = [], 0
    for claim in point.claims:
        known = claim.calculation or (facts.get(claim.source or "") if claim.kind == "placeholder" else None)
        closing = point.draft.rfind("}", claim.start, claim.end)
        if known and closing >= position:
            parts += [point.draft[position:closing], f" → {shown(known.value, known.unit)}"]
            position = closing
    texts = [key for key in point.cites if key not in facts and key not in point.draft]
    return f"- {inert(''.join([*parts, point.draft[position:]]))}" + (
        f" [{', '.join(texts)}]" if texts else ""
    )
