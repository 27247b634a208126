"""This module writes what would change the call."""

import re
from itertools import pairwise

from citedesk.i18n import Phrase
from citedesk.present.note.outlook import Outlook
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Bullets, Paragraph, Section, Text, TextSpan
from citedesk.records.points import Condition

_COMPARES = re.compile(
    r"\b(above|below|under|over|beyond|past|than|(?:encima|debajo) de|(?:superior|inferior) a)l? $", re.I
)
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
        threshold = f"condition_{place + 1}"
        meaning = _MOVES[condition.moves_to] if by_manager else outlook.watches[place].meaning
        item = note.text(_stated(note, condition, threshold), meaning)
        if by_manager and condition.reason:
            reason = note.text(note.point(condition.reason))
            item += [TextSpan(text=" "), *_without_the_threshold(note, reason, threshold)]
        items.append(item)
    blocks: list[Block] = [Bullets(items=items)] if items else []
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


def _without_the_threshold(note: NoteWriter, reason: Text, threshold: str) -> Text:
    """Turn "above 5%" in a reason into "above that level", since the item has just given the threshold."""
    spans = list(reason)
    for place, (before, span) in enumerate(pairwise(reason)):
        if span.figure == threshold and _COMPARES.search(before.text):
            spans[place] = before.model_copy(update={"text": _COMPARES.sub(r"\1 ", before.text)})
            spans[place + 1] = TextSpan(text=note.words(Phrase("that level")))
    return spans


def _stated(note: NoteWriter, condition: Condition, threshold: str) -> str:
    values = {
        "figure": note.strong(note.ledger.figures[condition.fact].label),
        "threshold": note.show(threshold),
        "now": note.show(condition.fact),
    }
    if condition.comparison == "<":
        return Phrase("{figure}: below {threshold}, from {now} now.", **values)
    return Phrase("{figure}: above {threshold}, from {now} now.", **values)
