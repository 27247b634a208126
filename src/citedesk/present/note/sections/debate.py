"""This module gives the turns of a model's desk that the note's body does not."""

from citedesk.i18n import Phrase
from citedesk.present.labels import label, turn_label
from citedesk.present.note.voices import trader_was_overruled, without_overruled_levels
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Paragraph, Section
from citedesk.records.runs import Note

_IN_THE_BODY = (
    "fundamental",
    "news",
    "technical",
    "manager",
    "risk_aggressive",
    "risk_neutral",
    "risk_conservative",
)
"""The last turn of each of these roles stands in the section that it is about."""


def debate_section(note: NoteWriter) -> Section:
    """Return the other turns in the order in which they were taken. Templates have no debate to show."""
    shown_already = [note.said_by(role) for role in _IN_THE_BODY]
    blocks: list[Block] = []
    for turn in note.analysis.notes if note.analysis.by_model else ():
        if turn.role == "trader" and trader_was_overruled(note):
            blocks += [Heading(text=label("trader", note.lang)), note.paragraph(_overruled(note, turn))]
            continue
        points = without_overruled_levels(note, (*turn.points, *turn.against))
        if turn in shown_already or not points:
            continue
        blocks.append(Heading(text=_title(note, turn)))
        blocks += [note.paragraph(note.point(point)) for point in points]
        if turn.role == "trader" and note.analysis.proposed and note.has("base_value"):
            apart = Phrase(
                "These are levels for a trade. The desk's value is the base case on the first page."
            )
            blocks.append(Paragraph(text=note.text(apart), style="small"))
    return Section(id="debate", title=note.words(Phrase("The debate")), blocks=blocks, place="appendix")


def _overruled(note: NoteWriter, trader: Note) -> str:
    proposal = label(trader.stance or "hold", note.lang).lower()
    return Phrase(
        "The trader proposed to {proposal}. The fund manager overruled that, for the reasons on the first page.",
        proposal=proposal,
    )


def _title(note: NoteWriter, turn: Note) -> str:
    rounds = len([other for other in note.analysis.notes if other.role == turn.role])
    name = turn_label(turn.id.partition("#")[0] if rounds > 1 else turn.role, note.lang)
    if turn.role.startswith("risk_"):  # its advice is about a trade, and is no call on the stock
        return name
    if turn.role == "facilitator" and turn.stance in ("bull", "bear"):
        bull_won = turn.stance == "bull"
        winner = (
            Phrase("the bull has the better case") if bull_won else Phrase("the bear has the better case")
        )
        return f"{name}: {note.words(winner)}"
    return f"{name}: {label(turn.stance, note.lang)}" if turn.stance else name
