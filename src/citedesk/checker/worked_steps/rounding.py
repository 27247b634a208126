"""This module tells whether a written result is a fair rounding of what an expression comes to."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product

from citedesk.checker.worked_steps.constants import SCALE_CHANGES
from citedesk.checker.worked_steps.expressions import Node, evaluate
from citedesk.text.figures import PERCENT, POINTS, Figure

NEAR = 0.002
"""A result that is wrong by no more than this share of the value is a near miss."""
_MOST_DRIFT = 0.005
"""Operands that were rounded excuse at most this share of the value."""
_SHARES = (PERCENT, POINTS)


@dataclass(frozen=True, slots=True)
class Fit:
    """A fit is how a result compares with an expression, on the reading that brings them closest."""

    value: float
    """This is what the expression comes to, in the result's terms: 38.83 for a result of 39%."""
    miss: float
    """This is the error that rounding does not explain, as a share of the value."""
    rescaled: bool = False
    """A power of 1,000 in the expression only changed the scale in which the amount is written."""


@dataclass(frozen=True, slots=True)
class _Reading:
    """A reading is one way to take what an expression leaves open."""

    constants: Collection[Figure] = ()
    unsaid_scale: float = 1.0
    brackets_negate: bool = False
    rescales: bool = False
    nudged: Figure | None = None
    """This operand is taken at the most that rounds to it."""

    def worth(self, node: Node) -> float:
        """Return the value that a figure has in this reading."""
        figure = node.figure
        assert figure is not None
        value = figure.value + (figure.step / 2 if figure is self.nudged else 0)
        if figure.unit in _SHARES:
            value /= 100
        elif figure in self.constants:
            return 1.0 if self.rescales and value in SCALE_CHANGES else value
        elif figure.scale == 1:
            value *= self.unsaid_scale
        return -value if self.brackets_negate and node.bracketed else value


def value_of(node: Node) -> float:
    """Return the value of an expression as it is written, with percentages as fractions."""
    return evaluate(node, _Reading().worth)


def fit(node: Node, constants: Collection[Figure], result: Node, *, any_sign: bool = False) -> Fit:
    """Return how near the result, a figure or another expression, is to the value of `node`."""
    figure = result.figure
    if figure:
        stated, slack = -figure.value if result.negative else figure.value, figure.step / 2
    else:
        stated = value_of(result)
        slack = min(_drift(result, _Reading(), stated), _MOST_DRIFT * abs(stated))
    either_sign = not result.negative and (any_sign or result.bracketed)
    best = Fit(value_of(node), math.inf)
    for reading in _readings(node, constants):
        exact = evaluate(node, reading.worth)
        if not math.isfinite(exact):
            continue
        drift = min(_drift(node, reading, exact), _MOST_DRIFT * abs(exact))
        for factor in _factors(node, constants, figure):
            value = exact * factor
            error = abs((abs(value) if either_sign else value) - stated) - slack - drift * factor
            miss = 0.0 if error <= abs(value) * 1e-12 else error / max(abs(value), 1e-12)
            if miss < best.miss:
                best = Fit(value, miss, reading.rescales)
    return best


def _readings(node: Node, constants: Collection[Figure]) -> Iterator[_Reading]:
    scales = {figure.scale for figure in node.figures() if figure not in constants} | {1.0}
    brackets = {False, any(inner.bracketed for inner in node.walk())}
    rescales = {False, any(figure.value in SCALE_CHANGES for figure in constants)}
    for choice in product(sorted(scales), sorted(brackets), sorted(rescales)):
        yield _Reading(constants, *choice)


def _drift(node: Node, reading: _Reading, exact: float) -> float:
    """Return how far the value can move with the digits that operands with decimals may have lost."""
    rounded = [figure for figure in node.figures() if figure.step < figure.scale]
    moves = (abs(evaluate(node, replace(reading, nudged=figure).worth) - exact) for figure in rounded)
    return sum(move for move in moves if math.isfinite(move))


def _factors(node: Node, constants: Collection[Figure], result: Figure | None) -> list[float]:
    """Return what the value may be multiplied by to be in the result's terms."""
    operands = [figure for figure in node.figures() if figure not in constants]
    has_shares = any(figure.unit in _SHARES for figure in operands)
    scales = {figure.scale for figure in operands} - {1.0}
    if result is None:
        return [1.0, 100.0, 0.01, *scales, *(1 / scale for scale in scales)]
    if result.unit in _SHARES:
        if any(inner.figure in constants and _is_times_100(inner) for inner in node.walk()):
            return [1.0]
        is_ratio = any(part.divides and part.figure not in constants for n in node.walk() for part in n.parts)
        return [100.0] if has_shares or is_ratio or not node.parts else [100.0, 1.0]
    if result.scale != 1:
        return [1.0] if scales else [1.0, *SCALE_CHANGES]
    if has_shares and not result.unit and all(figure.unit in _SHARES for figure in operands):
        return [1.0, 100.0]
    return [1.0, *(1 / scale for scale in scales if abs(value_of(node)) >= scale / 1000)]


def _is_times_100(node: Node) -> bool:
    return node.figure is not None and (node.figure.value, node.figure.unit, node.divides) == (100, "", False)
