"""This module sets a role's own paragraphs in a section, and keeps an overruled trade out of them."""

from collections.abc import Iterable

from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block
from citedesk.records.points import Point

_WHAT_THEY_LOOK_AT = {
    "risk_conservative": Phrase("What could go worse"),
    "risk_neutral": Phrase("What a holder should expect"),
    "risk_aggressive": Phrase("What may be overdone"),
}
"""A risk voice's advice is about the trader's proposal, which the reader of the body has not met."""


def paragraphs_of(note: NoteWriter, role: str) -> list[Block]:
    """Return what a model wrote in this role, led by its name or its subject. Templates give nothing."""
    said = note.said_by(role)
    points = without_overruled_levels(note, said.points) if said else []
    if not points:
        return []
    lead = Phrase("{role}.", role=_WHAT_THEY_LOOK_AT.get(role) or label(role, note.lang))
    first, *others = points
    blocks: list[Block] = [note.paragraph(note.strong(lead), note.point(first))]
    return blocks + [note.paragraph(note.point(point)) for point in others]


def trader_was_overruled(note: NoteWriter) -> bool:
    """Say whether the desk's call is another than the trader proposed."""
    trader, decision = note.said_by("trader"), note.analysis.decision
    return bool(trader and trader.stance and decision and trader.stance != decision.action)


def without_overruled_levels(note: NoteWriter, points: Iterable[Point]) -> list[Point]:
    """Return the points that name no entry, stop or target of a proposal that was overruled."""
    levels = set(note.analysis.proposed) if trader_was_overruled(note) else set()
    return [point for point in points if levels.isdisjoint(_figures_in(point))]


def _figures_in(point: Point) -> list[str | None]:
    operands = [key for claim in point.claims if claim.calculation for key in claim.calculation.operands]
    return [*(claim.source for claim in point.claims), *operands]
