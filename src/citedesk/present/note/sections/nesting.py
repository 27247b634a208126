"""This module orders the rows of a breakdown, so that a subtotal and its parts are never shuffled together."""

from itertools import combinations

from citedesk.records.exhibits import ExhibitRow

_MOST_SEARCHED = 12
_ROUNDING = 0.0005


def nested(rows: list[ExhibitRow], whole: float | None) -> list[tuple[ExhibitRow, bool]]:
    """Return the rows to show, largest first, each with whether it is a part of the subtotal above it.

    If the amounts do not show which parts make each subtotal, one level is shown: the one that covers more of
    the company's revenue, `whole`.
    """
    subtotals, leaves = [row for row in rows if row.subtotal], [row for row in rows if not row.subtotal]
    parts = {row.label: _parts_of(row, leaves) for row in subtotals}
    inside = [part.label for found in parts.values() for part in found]
    if all(parts.values()) and len(inside) == len(set(inside)):
        ordered = []
        for row in rows:
            if row.label not in inside:
                ordered += [(row, False), *((part, True) for part in parts.get(row.label, []))]
        return ordered
    covered = _total(subtotals)
    are_wider = whole is not None and _total(leaves) * (1 + _ROUNDING) < covered <= whole * (1 + _ROUNDING)
    return [(row, False) for row in (subtotals if are_wider else leaves)]


def _parts_of(subtotal: ExhibitRow, leaves: list[ExhibitRow]) -> list[ExhibitRow]:
    """Return the rows that add up to a subtotal, if just one choice of them does."""
    if len(leaves) > _MOST_SEARCHED:
        return []
    amount = _total([subtotal])
    choices = [
        list(chosen)
        for count in range(2, len(leaves) + 1)
        for chosen in combinations(leaves, count)
        if abs(_total(list(chosen)) - amount) <= _ROUNDING * abs(amount)
    ]
    return choices[0] if len(choices) == 1 else []


def _total(rows: list[ExhibitRow]) -> float:
    return sum(row.cells[0].value for row in rows if row.cells[0])
