"""This module refuses a formula whose result would come from its writer and not from its facts.

A writer has few constants, cannot combine them, and cannot make new ones out of facts that cancel.
"""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations

from citedesk.checker.formulas.syntax import (
    Call,
    Constant,
    FormulaError,
    Name,
    Node,
    Product,
    Sum,
    children,
    ids_in,
    walk,
    write,
)

WHOLES = (1, 100)
"""These stand for the whole of a ratio."""
FACTORS = (2, 3, 4, 12, 52, 252, 365)
"""One of these may scale a figure, as for a midpoint, a stop two ranges away, or a year's worth."""
MOST_CONSTANTS = 4
MOST_USES = 2
_NUDGE, _LEAST_RESPONSE = Fraction(101, 100), Fraction(1, 100_000)
"""When a fact moves by 1%, a result that moves by less than a thousandth of that is as good as a constant."""
_SHOVES = (Fraction(1, 10**6), Fraction(10**6))
"""A fact that loses in `min` or `max` shows its effect only when it moves this far."""


def require_plain_constants(tree: Node) -> None:
    """Refuse a formula that has no fact, has a constant that is not allowed, or builds a number from others."""
    if not ids_in(tree):
        raise FormulaError("The formula uses no fact. Write it with fact ids, as in {= target / close - 1}.")
    constants = list(_constants(tree))
    for constant in constants:
        if constant not in WHOLES + FACTORS:
            allowed = ", ".join(str(number) for number in sorted(WHOLES + FACTORS))
            raise FormulaError(
                f"{constant:g} is a typed number, which no source supports. Use a fact's id in its place. "
                f"The only constants are {allowed}."
            )
    if len(constants) > MOST_CONSTANTS or sum(constant in FACTORS for constant in constants) > 1:
        raise FormulaError(
            f"A formula can have {MOST_CONSTANTS} constants, and only one that is not 1 or 100. "
            "Use facts in place of the others."
        )
    for node in walk(tree):
        if children(node) and not ids_in(node):
            raise FormulaError(
                f"{write(node)} builds a number out of constants. Use a fact's id in its place."
            )
        _require_distinct_terms(node)
    for key, uses in Counter(node.id for node in walk(tree) if isinstance(node, Name)).items():
        if uses > MOST_USES:
            raise FormulaError(
                f"{key} appears {uses} times, and a fact can appear twice. Simplify the formula."
            )


def _constants(node: Node) -> Iterator[float]:
    """Yield the constants, apart from the years in `cagr`, which are held to the facts' dates."""
    if isinstance(node, Constant):
        yield node.value
    elif not (isinstance(node, Call) and node.function == "cagr"):
        for child in children(node):
            yield from _constants(child)


def has_factor(node: Node) -> bool:
    """Say whether any part of a node is scaled by a constant."""
    return any(constant in FACTORS for constant in _constants(node))


def _terms(node: Node) -> Iterator[Node]:
    """Yield what a node adds up or chooses among, looking through brackets and functions."""
    if isinstance(node, Sum) or (isinstance(node, Call) and node.function != "cagr"):
        for child in children(node):
            yield from _terms(child)
    else:
        yield node


def _require_distinct_terms(node: Node) -> None:
    """Refuse a sum such as `close + close / 4`, which is the close times a factor of the writer's choice."""
    for one, other in combinations(_terms(node), 2):
        ids, other_ids = set(ids_in(one)), set(ids_in(other))
        if ids == other_ids or (ids & other_ids and (has_factor(one) or has_factor(other))):
            raise FormulaError(
                f"{write(node)} has terms that cancel, or that build a factor of your own. "
                "Use each fact once in a sum."
            )


def require_dependence(tree: Node, values: Mapping[str, float]) -> None:
    """Refuse a formula in which a fact has no effect, or some part stays the same when its facts move."""
    # The values are made positive and unequal, so that a fact which happens to be zero hides no other's effect.
    start = {
        key: Fraction(abs(value) or 1) * Fraction(1009 + 7 * place, 1009)
        for place, (key, value) in enumerate(values.items())
    }
    for node in walk(tree):
        if children(node) and not any(
            _moves(node, start, key, _NUDGE, _LEAST_RESPONSE) for key in ids_in(node)
        ):
            raise FormulaError(
                f"{write(node)} is the same whatever its facts are, so it is a typed number in disguise. Leave it out."
            )
    for key in values:
        if not any(_moves(tree, start, key, factor, Fraction(0)) for factor in (_NUDGE, *_SHOVES)):
            raise FormulaError(f"{key} has no effect on the result. Leave it out.")


def _moves(node: Node, start: Mapping[str, Fraction], key: str, factor: Fraction, least: Fraction) -> bool:
    try:
        before, after = _exactly(node, start), _exactly(node, {**start, key: start[key] * factor})
    except ZeroDivisionError:
        return False
    return abs(after - before) > abs(before) * least


def _exactly(node: Node, values: Mapping[str, Fraction]) -> Fraction:
    """Work out a node in fractions, so that rounding cannot pass for an effect. A constant of 100 is a whole."""
    parts = [_exactly(child, values) for child in children(node)]
    match node:
        case Constant(value):
            return Fraction(1 if value in WHOLES else value)
        case Name(key):
            return values[key]
        case Sum(added, _):
            return Fraction(sum(parts[: len(added)]) - sum(parts[len(added) :]))
        case Product(above, _):
            return Fraction(math.prod(parts[: len(above)])) / math.prod(parts[len(above) :])
        case Call("min" | "max" as function, _):
            return min(parts) if function == "min" else max(parts)
        case Call("median", _):
            return statistics.median(parts)
        case Call("mean", _):
            return statistics.mean(parts)
        case Call("cagr", _):
            return (
                parts[0] / parts[1] - 1
            )  # the root changes the size of a response, and not whether there is one
        case Call("abs", _):
            return abs(parts[0])
    return Fraction(sum(parts))
