"""This module writes a note's headline, where no model has: the company's situation, and then the call."""

from citedesk.i18n import Phrase
from citedesk.present.note.history import enter_charted_return
from citedesk.present.note.situation import (
    comparison_is_distorted,
    is_loss_making,
    margin_direction,
    revenue_direction,
    sharp_move,
    shocks,
    statements_are_current,
    statements_predate_a_fall,
)
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Action

_RULE_SAYS = {
    "buy": Phrase("The rule says buy."),
    "hold": Phrase("The rule says hold."),
    "sell": Phrase("The rule says sell."),
}
_DESK_SAYS = {
    "buy": Phrase("The desk says buy."),
    "hold": Phrase("The desk says hold."),
    "sell": Phrase("The desk says sell."),
}
_LOSSES = {
    "up": Phrase("Sales are growing, but the company is losing money."),
    "flat": Phrase("Sales are flat, and the company is losing money."),
    "down": Phrase("Sales are shrinking, and the company is losing money."),
    None: Phrase("The company is losing money."),
}
_SALES_AND_MARGIN = {
    ("up", "up"): Phrase("Sales are growing, and the margin is widening."),
    ("up", "flat"): Phrase("Sales are growing at a steady margin."),
    ("up", "down"): Phrase("Sales are growing, but the margin is narrowing."),
    ("up", None): Phrase("Sales are growing."),
    ("flat", "up"): Phrase("Sales are flat, but the margin is widening."),
    ("flat", "flat"): Phrase("Sales and the margin are both flat."),
    ("flat", "down"): Phrase("Sales are flat, and the margin is narrowing."),
    ("flat", None): Phrase("Sales are flat."),
    ("down", "up"): Phrase("Sales are shrinking, but the margin is widening."),
    ("down", "flat"): Phrase("Sales are shrinking at a steady margin."),
    ("down", "down"): Phrase("Sales are shrinking, and the margin is narrowing."),
    ("down", None): Phrase("Sales are shrinking."),
}


def headline_of_code(note: NoteWriter, action: Action) -> list[str]:
    """Return the headline's sentences."""
    return [_situation(note), (_RULE_SAYS if note.analysis.model == "rules" else _DESK_SAYS)[action]]


def _situation(note: NoteWriter) -> str:
    if sharp_move(note) != "flat":
        return _sharp_move(note)
    if statements_predate_a_fall(note):
        return Phrase("The stock has had a sharp fall since its latest statements.")
    sales = revenue_direction(note)
    if statements_are_current(note) and is_loss_making(note):
        return _LOSSES[sales]
    if statements_are_current(note) and sales:
        distorted = note.has("operating_margin") and comparison_is_distorted(
            note, "operating_margin", above_the_line=True
        )
        return _SALES_AND_MARGIN[sales, None if distorted else margin_direction(note)]
    return _whole_chart(note)


def _whole_chart(note: NoteWriter) -> str:
    change = enter_charted_return(note)
    if change is None:
        return Phrase("There is little to go on.")
    values = {"move": note.show(change, unsigned=True), "day": note.day(min(note.evidence.closes))}
    if note.value(change) < 0:
        return Phrase("The price is down {move} since {day}.", **values)
    return Phrase("The price is up {move} since {day}.", **values)


def _sharp_move(note: NoteWriter) -> str:
    move = note.show("return_20d", unsigned=True)
    if sharp_move(note) == "up":
        return Phrase("The price is up {move} in 20 sessions.", move=move)
    if len(shocks(note)) > 1:
        return Phrase("The stock is down {move} in 20 sessions, amid a run of shocks.", move=move)
    return Phrase("The price is down {move} in 20 sessions.", move=move)
