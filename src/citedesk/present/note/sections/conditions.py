"""This module writes what would change the call."""

from citedesk.i18n import Phrase
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Paragraph, Section
from citedesk.records.points import Condition

_MOVES = {
    "buy": Phrase("The call would become buy."),
    "hold": Phrase("The call would become hold."),
    "sell": Phrase("The call would become sell."),
}


def conditions_section(note: NoteWriter, outlook: Outlook) -> Section:
    """Return the manager's conditions, or else code's things to watch."""
    manager = note.said_by("manager")
    by_manager = bool(manager and manager.conditions)
    items = []
    for place, condition in enumerate(outlook.conditions):
        if by_manager:
            rest = [_MOVES[condition.moves_to], *([note.point(condition.reason)] if condition.reason else [])]
        else:
            rest = [outlook.watches[place].meaning]
        items.append(Phrase.joined(" ", [_stated(note, condition, f"condition_{place + 1}"), *rest]))
    blocks: list[Block] = [note.bullets(items)] if items else []
    if manager and not by_manager:
        if "conditions" in manager.withdrawn:
            blocks.append(note.gap(Phrase("The fund manager's conditions did not pass the checks.")))
        else:
            blocks.append(note.gap(Phrase("The fund manager named nothing that would change the call.")))
    if outlook.watches:
        caution = Phrase("Code chose these as reasons to look again. They are not triggers of the rule.")
        blocks.append(Paragraph(text=note.text(caution), style="small"))
    title = Phrase("What would change the call") if by_manager else Phrase("What to watch")
    return Section(id="conditions", title=note.words(title), blocks=blocks, place="page_one")


def _stated(note: NoteWriter, condition: Condition, threshold: str) -> str:
    values = {
        "figure": note.strong(note.ledger.figures[condition.fact].label),
        "threshold": note.show(threshold),
        "now": note.show(condition.fact),
    }
    if condition.comparison == "<":
        return Phrase("{figure}: below {threshold}, from {now} now.", **values)
    return Phrase("{figure}: above {threshold}, from {now} now.", **values)
