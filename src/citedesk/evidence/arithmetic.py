"""This module works out the formulas that code writes for exhibits and notes.

They are plain arithmetic on values as stored, so a percentage is `100 * a / b`. A model's formulas have units
and stricter rules, and belong to `checker.formulas`.
"""

import ast
import math
import operator
import statistics
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

Operand = float | Sequence[float]
"""An operand is one value, or all the values of a series."""


def _of_all(summary: Callable[[list[float]], float]) -> Callable[..., float]:
    """Return a function that takes either one series or several values."""

    def apply(*operands: Operand) -> float:
        return summary([v for item in operands for v in (item if isinstance(item, Sequence) else [item])])

    return apply


def _percent_below(values: Sequence[float], limit: float) -> float:
    return 100 * len([value for value in values if value < limit]) / len(values)


def _largest_fall(values: Sequence[float]) -> float:
    """Return the largest fall from an earlier peak, as a negative percentage."""
    peak, fall = values[0], 0.0
    for value in values:
        peak = max(peak, value)
        fall = min(fall, 100 * (value / peak - 1))
    return fall


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "count": _of_all(len),
    "largest_fall": _largest_fall,
    "max": _of_all(max),
    "mean": _of_all(statistics.fmean),
    "median": _of_all(statistics.median),
    "min": _of_all(min),
    "percent_below": _percent_below,
    "round": lambda value, decimals: round(value, int(decimals)),
    "sqrt": math.sqrt,
}
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}


def operands_in(formula: str) -> list[str]:
    """Return the ids that a formula names, in order, or raise a ValueError if it cannot be read."""
    names = [node for node in ast.walk(_parsed(formula)) if isinstance(node, ast.Name)]
    names.sort(key=lambda node: node.col_offset)
    return list(dict.fromkeys(node.id for node in names if node.id not in _FUNCTIONS))


def work_out(formula: str, operands: Mapping[str, Operand]) -> float:
    """Return a formula's value, or raise a ValueError if it has none. It is parsed, and never run as Python."""
    try:
        value = float(_value_of(_parsed(formula), operands))
    except (ArithmeticError, IndexError, KeyError, RecursionError, TypeError) as error:
        raise ValueError(f"{formula} cannot be worked out ({error!r}).") from None
    if not math.isfinite(value):
        raise ValueError(f"{formula} has no finite value.")
    return float(f"{value:.13g}") + 0.0


@lru_cache(maxsize=4_096)
def _parsed(formula: str) -> ast.expr:
    try:
        return ast.parse(formula, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"{formula[:80]!r} is not a formula.") from None


def _value_of(node: ast.expr, operands: Mapping[str, Operand]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            return operands[name]
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            return -float(_value_of(inner, operands))
        case ast.BinOp(left=left, op=sign, right=right):
            return _OPERATORS[type(sign)](float(_value_of(left, operands)), float(_value_of(right, operands)))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _FUNCTIONS[name](*(_value_of(argument, operands) for argument in arguments))
    raise ValueError(f"{ast.unparse(node)[:80]!r} is not arithmetic.")
