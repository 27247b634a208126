"""This module writes a note's headline, where no model has: the company's situation, and then the call."""

from datetime import date

from citedesk.i18n import Phrase
from citedesk.present.note.history import enter_charted_return
from citedesk.present.note.margin_change import margin_change
from citedesk.present.note.price_returns import before_the_first_shock, stock_return
from citedesk.present.note.sections.rule import is_price_signal
from citedesk.present.note.situation import (
    is_loss_making,
    margin_is_distorted,
    revenue_direction,
    sharp_move,
    shocks,
    statements_are_current,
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
_SIGNAL_IS = {
    "buy": Phrase("The price signal is positive."),
    "hold": Phrase("The price signal is neutral."),
    "sell": Phrase("The price signal is negative."),
}
_KINDS_OF_SHOCK = {
    "results": Phrase("its results"),
    "guidance": Phrase("a change of guidance"),
    "management": Phrase("a change of management"),
    "legal": Phrase("legal news"),
    "regulatory": Phrase("regulatory news"),
    "deal": Phrase("news of a deal"),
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
    if is_price_signal(note):
        return [_situation(note), _SIGNAL_IS[action]]
    return [_situation(note), (_RULE_SAYS if note.analysis.model == "rules" else _DESK_SAYS)[action]]


def _situation(note: NoteWriter) -> str:
    if eve := before_the_first_shock(note):
        return _after_shocks(note, eve)
    if sharp_move(note) != "flat":
        return _sharp_move(note)
    sales = revenue_direction(note)
    if statements_are_current(note) and is_loss_making(note):
        return _LOSSES[sales]
    if statements_are_current(note) and sales:
        margin = margin_change(note)
        is_telling = margin is not None and not margin_is_distorted(note, margin)
        return _SALES_AND_MARGIN[sales, margin.direction if margin and is_telling else None]
    return _whole_chart(note)


def _after_shocks(note: NoteWriter, eve: date) -> str:
    """Measure the fall from before the first shock, and name what came with the shocks, in order."""
    values = {"move": note.show(stock_return(note, eve), unsigned=True), "day": note.day(eve)}
    events = sorted(
        (one for one in shocks(note) if one.session and one.session > eve), key=lambda one: one.known_at
    )
    kinds = dict.fromkeys(event.kind for event in events if event.kind in _KINDS_OF_SHOCK)
    if not kinds:
        return Phrase("The price is down {move} since {day}.", **values)
    *others, last = (_KINDS_OF_SHOCK[kind] for kind in kinds)
    news = Phrase("{others} and {last}", others=Phrase.joined(", ", others), last=last) if others else last
    return Phrase("The price is down {move} since {day}, after {news}.", news=news, **values)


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
    return Phrase("The price is down {move} in 20 sessions.", move=move)
