"""This module reads what a headline says that the stock did, as in "Acme jumps 5.9% on its merger"."""

import re
from typing import NamedTuple

_ROSE = (
    r"ris(?:es?|ing)|rose|(?:jump|soar|climb|gain|rebound)(?:s|ed|ing)?|(?:surg|spik)(?:es?|ed|ing)"
    r"|rall(?:y|ies|ied)|pops?|suben?|se disparan?"
)
_FELL = (
    r"fall(?:s|ing)?|fell|drop(?:s|ped|ping)?|sinks?|sank|slid(?:es?|ing)?|slips?|(?:slump|plummet|tank)(?:s|ed|ing)?"
    r"|(?:tumbl|plung|div)(?:es?|ed|ing)|(?:(?<=stock )|(?<=shares ))crash(?:es|ed)?|caen?|se desploman?"
)
_MOVE = re.compile(
    rf"\b(?:(?P<rose>{_ROSE})|{_FELL})\b"
    r"(?: by| un)?(?: (?P<at_least>over|more than|más de un)| nearly| almost| about)?"
    r"(?: (?P<size>\d+(?:[.,]\d+)?) ?(?:%|percent))?",
    re.I,
)
_THE_STOCK = re.compile(r"\b(?:stock|shares|acciones)(?: (?:is|are|was|were))? $", re.I)
_A_MEASURE = re.compile(
    r"\b(?:revenues?|sales|profits?|earnings|income|eps|loss(?:es)?|margins?|costs?|prices?|orders|deliveries|shipments"
    r"|demand|output|dividend|users|subscribers|traffic|share|beneficios?|ingresos|ventas)\b",
    re.I,
)
_A_REASON = re.compile(r" (?:on|as|after|amid|despite|tras)\b", re.I)
_LONGEST_NAME = 4
_POINTS_APART, _SHARE_APART = 0.6, 0.2


class StatedMove(NamedTuple):
    """This is a rise or a fall that a headline reports."""

    sign: int
    size: float | None
    """This is in percent, if the headline gives it."""
    at_least: bool = False

    def agrees_with(self, change: float) -> bool:
        """Say whether this could describe a session's return, which is in percent."""
        if change * self.sign <= 0:
            return False
        if self.size is None or (self.at_least and abs(change) >= self.size):
            return True
        return abs(abs(change) - self.size) <= max(_POINTS_APART, _SHARE_APART * self.size)


def stated_move(headline: str) -> StatedMove | None:
    """Return the move of the stock that a headline reports. A rise in sales, or a plan that is dropped, is none."""
    for found in _MOVE.finditer(headline):
        before = headline[: found.start()]
        follows_a_name = 0 < len(before.split()) <= _LONGEST_NAME and not _A_MEASURE.search(before)
        is_of_a_price = found["size"] or _A_REASON.match(headline, found.end())
        if _THE_STOCK.search(before) or (follows_a_name and is_of_a_price):
            size = float(found["size"].replace(",", ".")) if found["size"] else None
            return StatedMove(1 if found["rose"] else -1, size, bool(found["at_least"]))
    return None


def contradicts(headline: str, change: float | None) -> bool:
    """Say whether a headline reports another move than a session's return."""
    stated = stated_move(headline)
    return stated is not None and change is not None and not stated.agrees_with(change)
